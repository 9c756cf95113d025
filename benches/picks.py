"""How near the best of five picks comes to the best of 400 timed variants of a convolution.

Run `python benches/picks.py [SEED...]`, with `WAVECAST_DATA` set and this package, pandas and
clang-19 installed.
"""

import math
import os
import random
import sys
from pathlib import Path
from typing import Any

import pandas

import wavecast

SIDE, SAMPLE, PICKS = 4096, 400, 5


def is_usable(row: dict[str, int]) -> bool:
    """Whether clang 19 compiles it to code like that which was timed, by the recording's notes."""
    outputs = row["tile_size_x"] * row["tile_size_y"]
    is_ragged = any(SIDE % (row[f"block_size_{axis}"] * row[f"tile_size_{axis}"]) for axis in "xy")
    if row["use_shmem"]:
        return outputs <= (9 if is_ragged else 4)
    if is_ragged:
        return outputs <= 3
    return row["read_only"] == 1 and (row["tile_size_y"] != 4 or outputs * row["block_size_y"] <= 8)


def median_of_random_picks(times: list[int]) -> int:
    """The time that the best of some random picks reaches in half of all draws."""
    draws = math.comb(len(times), PICKS)
    ranked = enumerate(sorted(times), start=1)
    return next(time for rank, time in ranked if 2 * math.comb(len(times) - rank, PICKS) <= draws)


def main() -> None:
    folder = Path(os.environ["WAVECAST_DATA"], "tuning")
    rows: list[Any] = pandas.read_csv(folder / "convolution.csv").to_dict("records")
    times = {id(row): row.pop("time_ns") for row in rows}
    convolution = wavecast.Workload(
        folder / "convolution.hip",
        device="mi250x",
        compiler="clang-19",
        grid=[f"ceil_div({SIDE}, block_size_{a} * tile_size_{a}) * block_size_{a}" for a in "xy"],
        workgroup=["block_size_x", "block_size_y"],
    )
    for seed in map(int, sys.argv[1:] or ["0"]):
        sample = random.Random(seed).sample(list(filter(is_usable, rows)), SAMPLE)
        measured = [times[id(row)] for row in sample]
        picked = min(times[id(row)] for row in convolution.prune(sample, PICKS))
        chance, best = median_of_random_picks(measured), min(measured)
        print(f"seed {seed}: picked {picked / best - 1:+.1%}, at random {chance / best - 1:+.0%}")


if __name__ == "__main__":
    main()
