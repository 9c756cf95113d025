"""Measures the headline speeds in one run, some of them beside pandas and Rust.

Run `python benches/targets.py` in a clone, with `WAVECAST_DATA` set and this package and
pandas installed. Each figure is the least of several runs, which take turns.
"""

import os
import shutil
import subprocess
import timeit
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas

import wavecast

ROOT = Path(__file__).parents[1]
COMMAND = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release/wavecast")
ROUNDS = 5

Space = tuple[str, str, range]
SPACES: list[Space] = [("copy", "stride", range(1, 501)), ("laplacian", "pitch", range(512, 552))]


def headline() -> dict[str, float]:
    """The seconds that each case takes from Rust. This also builds the command."""
    command = ["cargo", "bench", "--quiet", "--bench", "headline"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return {name: float(seconds) for name, seconds in map(str.split, lines)}


def least(*calls: Callable[[], object]) -> list[float]:
    rounds = [[timeit.timeit(call, number=1) for call in calls] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def beside_pandas() -> list[float]:
    recording = Path(os.environ["WAVECAST_DATA"], "workloads/mixbench-mi210")
    header, _, rows = (recording / "pmc_perf.csv").read_text().partition("\n")
    with TemporaryDirectory() as folder:
        shutil.copy(recording / "sysinfo.csv", folder)
        profile = Path(folder, "pmc_perf.csv")
        profile.write_text(f"{header}\n{100 * rows}")
        command: list[str | Path] = [COMMAND, "validate", profile, "--json"]
        quiet = subprocess.DEVNULL
        return least(
            lambda: pandas.read_csv(profile),
            lambda: subprocess.run(command, stdout=quiet, stderr=quiet, check=True),
        )


def call() -> object:
    return wavecast.predict("copy", device="mi210", params={"n": 256}).predicted_ns


def search(space: Space) -> None:
    kernel, name, values = space
    workload = wavecast.Workload(kernel, device="mi210")
    for value in values:
        workload.predict({name: value})


def gain_of_two(workers: Executor, space: Space) -> float:
    """How much more two workers get done than one. Processes show what the machine allows."""
    alone, both = least(
        lambda: list(workers.map(search, [space])),
        lambda: list(workers.map(search, [space, space])),
    )
    return 2 * alone / both


def main() -> None:
    runs = [headline() for _ in range(ROUNDS)]
    from_rust = {case: min(run[case] for run in runs) for case in runs[0]}
    for case in ["counters", "sweep", "simulator"]:
        print(f"{case}: {from_rust[case]:.3g} s")
    read, validated = beside_pandas()
    print(f"pandas.read_csv, validate --json: {read:.3g} s, {validated:.3g} s")
    with ProcessPoolExecutor(2) as processes, ThreadPoolExecutor(2) as threads:
        for space in SPACES:
            gains = [f"{gain_of_two(workers, space):.2f}" for workers in (processes, threads)]
            print(f"{space[0]} on two processes, on two threads: {', '.join(gains)} times one")
    from_python = min(timeit.repeat(call, number=10, repeat=200 * ROUNDS)) / 10
    calls = [f"{1e6 * seconds:.0f} µs" for seconds in (from_rust["call"], from_python)]
    print(f"a call from Rust, from Python: {', '.join(calls)}")
    copy = wavecast.Workload("copy", device="mi210")
    again = min(timeit.repeat(lambda: copy.predict({"n": 256}).predicted_ns, number=1000)) / 1000
    print(f"a call from Python that reuses its analysis: {1e6 * again:.0f} µs")


if __name__ == "__main__":
    main()
