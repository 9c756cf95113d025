import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("wavecast")


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WAVECAST_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def data():
    return Path(os.environ["WAVECAST_DATA"])


@pytest.fixture
def command():
    """Runs the installed command."""
    return lambda *words: subprocess.run([COMMAND, *words], capture_output=True, text=True)


@pytest.fixture
def command_json(command):
    return lambda *words: json.loads(command(*words, "--json").stdout)
