// The few HIP words that these examples use, from clang's built-in functions. They compile without ROCm.
#pragma once
#ifndef __global__
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#endif
#define LAUNCH_BOUNDS(size) __attribute__((amdgpu_flat_work_group_size(1, size)))

#define LOCAL(axis) int(__builtin_amdgcn_workitem_id_##axis())
#define GROUP(axis) int(__builtin_amdgcn_workgroup_id_##axis())
#define GLOBAL(axis) (GROUP(axis) * __builtin_amdgcn_workgroup_size_##axis() + LOCAL(axis))

#define ATOMIC_ADD(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define BARRIER()                                          \
  do {                                                     \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); \
  } while (0)
