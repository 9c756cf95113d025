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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas

import wavecast

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "cebea44"
ROUNDS = 5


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


def on_threads(count: int) -> object:
    """A thousand strides, of which each thread takes the next that is left."""
    copy, strides = wavecast.Workload("copy", device="mi210"), iter(range(1, 1001))

    def predict(_thread: int) -> object:
        return [copy.predict({"stride": stride}).predicted_ns for stride in strides]

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(predict, range(count)))


def main() -> None:
    trees = [build(sys.argv[1] if sys.argv[1:] else FIRST_RELEASE), build("HEAD")]
    runs = [[headline(tree) for tree in trees] for _ in range(ROUNDS)]
    then, now = (
        {case: min(run[at][case] for run in runs) for case in runs[0][at]} for at in (0, 1)
    )
    pairs = {case: [then[case], now[case]] for case in ["counters", "sweep", "simulator"]}
    pairs["pandas.read_csv, validate --json"] = beside_pandas(trees[1])
    pairs["one thread, two"] = least(lambda: on_threads(1), lambda: on_threads(2))
    for case, (before, after) in pairs.items():
        print(f"{case}: {before:.3g} s, {after:.3g} s: {before / after:.2f} times as fast")
    from_python = min(timeit.repeat(call, number=10, repeat=200 * ROUNDS)) / 10
    print(f"a call from Rust, from Python: {1e6 * now['call']:.0f} µs, {1e6 * from_python:.0f} µs")
    copy = wavecast.Workload("copy", device="mi210")
    again = min(timeit.repeat(lambda: copy.predict({"n": 256}).predicted_ns, number=1000)) / 1000
    print(f"a call from Python that reuses its analysis: {1e6 * again:.0f} µs")


if __name__ == "__main__":
    main()
