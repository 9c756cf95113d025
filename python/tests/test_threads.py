"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import wavecast

# Each of these takes far longer than a test may.
ENDLESS = {
    "sweep": lambda: wavecast.sweep("laplacian", {"pitch": range(512, 100_000)}, device="mi210"),
    "simulation": lambda: wavecast.predict(
        "copy", device="mi210", params={"n": 2**30}, engine="sim", exact=True
    ),
}


@pytest.fixture(autouse=True)
def listening():
    """A test run in a shell's background starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt_soon():
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()


def some_times():
    sweep = wavecast.sweep("copy", {"stride": [1, 2, 3]}, device="mi210")
    return [row["predicted_ns"] for row in sweep.rows]


# The signal comes from a Python thread, which can run only if the GIL is released.
@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_stops_the_work_and_leaves_the_next_alone(work):
    before = some_times()
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[work]()
    assert some_times() == before


def test_ctrl_c_ends_the_compiler(tmp_path):
    compiler = tmp_path / "compiler"
    compiler.write_text("#!/bin/sh\necho $$ > pid\nkill -INT $PPID\nexec sleep 3600\n")
    compiler.chmod(0o755)
    code = wavecast.Workload(wavecast.Code(""), device="mi210", compiler=compiler)
    with pytest.raises(KeyboardInterrupt):
        code.predict()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_ctrl_c_ends_the_command():
    words = ["sweep", "laplacian", "--vary=pitch=512..100000", "--device=mi210"]
    with subprocess.Popen([sys.executable, "-m", "wavecast", *words]) as command:
        try:
            with pytest.raises(subprocess.TimeoutExpired):
                command.wait(2)
            command.send_signal(signal.SIGINT)
            assert command.wait(120) == -signal.SIGINT
        finally:
            command.kill()


def test_threads_share_a_workload():
    copy, strides = wavecast.Workload("copy", device="mi210"), [1, 2, 3] * 4
    with ThreadPoolExecutor(4) as threads:
        times = threads.map(lambda stride: copy.predict({"stride": stride}).predicted_ns, strides)
    assert list(times) == some_times() * 4


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_sweep():
    before = some_times()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(some_times).get(120) == before
