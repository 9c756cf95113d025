"""Searches a convolution's variants with Kernel Tuner's genetic algorithm, and no GPU.

Give it the source: `python tune_convolution.py $WAVECAST_DATA/tuning/convolution.hip`.
"""

import sys

import numpy

from wavecast.kernel_tuner import tune_kernel

SIDE, HALO = 4096, 14
image = numpy.zeros((SIDE + HALO, SIDE + HALO), numpy.float32)

results, environment = tune_kernel(
    "convolution",
    sys.argv[1],
    (SIDE, SIDE),
    [image, image, image],
    {
        "block_size_x": list(range(16, 257, 16)),
        "block_size_y": [1, 2, 4, 8, 16],
        "tile_size_x": [1, 2, 3, 4],
        "tile_size_y": [1, 2, 3, 4],
        "read_only": [0, 1],
        "use_padding": [0, 1],
        "use_shmem": [0, 1],
    },
    grid_div_x=["block_size_x", "tile_size_x"],
    grid_div_y=["block_size_y", "tile_size_y"],
    restrictions=[
        "use_padding == 0 or (use_shmem == 1 and block_size_x % 32 != 0)",
        # The others spill, and some take ten seconds to compile.
        f"{SIDE} % (block_size_x * tile_size_x) == 0",
        f"{SIDE} % (block_size_y * tile_size_y) == 0",
        # These compile to code like that which was timed on a card.
        "tile_size_x * tile_size_y <= 4 and (use_shmem == 1 or read_only == 1)",
    ],
    device="mi250x",
    compiler="clang-19",
    strategy="genetic_algorithm",
    strategy_options={"max_fevals": 20, "popsize": 10},
    seed=0,
    cache="convolution.json",
)
