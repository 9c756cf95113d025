#!/bin/sh
# Compiles each example to the assembly beside it. No GPU is needed.
set -e
cd "$(dirname "$0")"
flags="--offload-arch=${1:-gfx90a} -std=c++17 -O3 -S"
for name in copy mixbench streams; do
  clang-19 -x hip --offload-device-only -nogpulib -nogpuinc $flags "$name.hip" -o "$name.s"
done
clang-19 -x hip --offload-device-only -nogpulib -nogpuinc -fhip-kernel-arg-name $flags spmv.hip -o spmv.s
for name in seismic stencil strides transpose; do
  hipcc --cuda-device-only $flags "$name.hip" -o "$name.s"
done
