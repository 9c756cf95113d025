"""Measures the headline speeds in one run: against an earlier commit, pandas and Rust.

Run `python benches/targets.py [COMMIT]` in a clone, with `WAVECAST_DATA` set and this package and
pandas installed. Each figure is the least of several runs, which take turns.
"""

import os
import shutil
import subprocess
import sys
import timeit
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas

import wavecast

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "cebea44"
ROUNDS = 5

Space = tuple[str, str, range]
SPACES: list[Space] = [("copy", "stride", range(1, 501)), ("laplacian", "pitch", range(512, 552))]


def build(commit: str) -> Path:
    """A folder with that commit's `wavecast` and `headline`."""
    name = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    target = ROOT / "target"
    kept = target / "commits" / name
    if not (kept / "headline").exists():
        kept.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as tree:
            archive = subprocess.check_output(["git", "archive", name], cwd=ROOT)
            # With new times on its files, cargo cannot take it for the commit that it built before.
            subprocess.run(["tar", "--extract", "--touch"], input=archive, cwd=tree, check=True)
            Path(tree, "src/bin").mkdir()
            shutil.copy(ROOT / "benches/headline.rs", Path(tree, "src/bin"))
            command = ["cargo", "build", "--release", f"--target-dir={target}"]
            subprocess.run(command, cwd=tree, check=True)
        for program in ["wavecast", "headline"]:
            shutil.copy(target / "release" / program, kept)
    return kept


def headline(tree: Path) -> dict[str, float]:
    lines = subprocess.check_output(tree / "headline", cwd=ROOT, text=True).splitlines()
    return {name: float(seconds) for name, seconds in map(str.split, lines)}


def least(*calls: Callable[[], object]) -> list[float]:
    rounds = [[timeit.timeit(call, number=1) for call in calls] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def beside_pandas(tree: Path) -> list[float]:
    recording = Path(os.environ["WAVECAST_DATA"], "workloads/mixbench-mi210")
    header, _, rows = (recording / "pmc_perf.csv").read_text().partition("\n")
    with TemporaryDirectory() as folder:
        shutil.copy(recording / "sysinfo.csv", folder)
        profile = Path(folder, "pmc_perf.csv")
        profile.write_text(f"{header}\n{100 * rows}")
        command: list[str | Path] = [tree / "wavecast", "validate", profile, "--json"]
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
    trees = [build(sys.argv[1] if sys.argv[1:] else FIRST_RELEASE), build("HEAD")]
    runs = [[headline(tree) for tree in trees] for _ in range(ROUNDS)]
    then, now = (
        {case: min(run[at][case] for run in runs) for case in runs[0][at]} for at in (0, 1)
    )
    pairs = {case: [then[case], now[case]] for case in ["counters", "sweep", "simulator"]}
    pairs["pandas.read_csv, validate --json"] = beside_pandas(trees[1])
    for case, (before, after) in pairs.items():
        print(f"{case}: {before:.3g} s, {after:.3g} s: {before / after:.2f} times as fast")
    with ProcessPoolExecutor(2) as processes, ThreadPoolExecutor(2) as threads:
        for space in SPACES:
            gains = [f"{gain_of_two(workers, space):.2f}" for workers in (processes, threads)]
            print(f"{space[0]} on two processes, on two threads: {', '.join(gains)} times one")
    from_python = min(timeit.repeat(call, number=10, repeat=200 * ROUNDS)) / 10
    print(f"a call from Rust, from Python: {1e6 * now['call']:.0f} µs, {1e6 * from_python:.0f} µs")
    copy = wavecast.Workload("copy", device="mi210")
    again = min(timeit.repeat(lambda: copy.predict({"n": 256}).predicted_ns, number=1000)) / 1000
    print(f"a call from Python that reuses its analysis: {1e6 * again:.0f} µs")


if __name__ == "__main__":
    main()
