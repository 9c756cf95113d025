#!/bin/bash
# One sweep, split over a Slurm job array. It needs no GPU.
#
#   sbatch examples/sweep.sbatch
#
# Each task writes strides-TASK.csv. docs/sweeps.md shows how to join them.
#SBATCH --job-name=wavecast-sweep
#SBATCH --array=1-8
#SBATCH --cpus-per-task=8
#SBATCH --mem=2G
#SBATCH --time=00:30:00
set -euo pipefail

export RAYON_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}"
part="strides-${SLURM_ARRAY_TASK_ID}.csv"

# A task that is killed leaves no file that looks whole.
wavecast sweep strided-read --device mi210 \
    --vary element=4,8,16 --vary stride=1..1024 \
    --shard "${SLURM_ARRAY_TASK_ID}/${SLURM_ARRAY_TASK_COUNT}" \
    --csv >"$part.partial"
mv "$part.partial" "$part"
