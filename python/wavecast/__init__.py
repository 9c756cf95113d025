"""Predicts kernel times and hardware counters on AMD Instinct GPUs, without the GPU.

>>> import wavecast
>>> wavecast.predict("copy", device="mi210", params={"n": 2**24}).bound
'dram'
"""

from ._errors import CannotLaunch, Caveat, DoesNotCompile, Error, FileError, InvalidInput
from ._inputs import Code, Options
from ._native import VERSION, Device, devices
from ._results import Calibration, Forecast, Page, Plot, Profile, Report, Result, Sweep
from ._studies import calibrate, compare, predict, prune, run, sweep, validate, what_if
from ._workload import Workload

__version__ = VERSION

__all__ = [
    "Calibration",
    "CannotLaunch",
    "Caveat",
    "Code",
    "Device",
    "DoesNotCompile",
    "Error",
    "FileError",
    "Forecast",
    "InvalidInput",
    "Options",
    "Page",
    "Plot",
    "Profile",
    "Report",
    "Result",
    "Sweep",
    "Workload",
    "calibrate",
    "compare",
    "devices",
    "predict",
    "prune",
    "run",
    "sweep",
    "validate",
    "what_if",
]
