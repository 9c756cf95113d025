"""The studies. Each does what the command of its name does, and takes that one's flags."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from . import _native
from ._errors import InvalidInput
from ._inputs import Engine, Input, Options, Path, Reading, Value, Values
from ._results import Calibration, Forecast, Profile, Report, Result, Sweep
from ._workload import Workload, opened

if TYPE_CHECKING:
    from typing_extensions import Unpack

Configuration = TypeVar("Configuration")


def predict(
    input: Input,
    *,
    engine: Engine = "analytic",
    exact: bool = False,
    advice: bool = False,
    **options: Unpack[Options],
) -> Forecast:
    """Predicts time, counters, occupancy and the limiting unit.

    `advice` adds what would make a kernel faster, at the cost of a few more predictions.
    """
    return Forecast(opened(input, options).predict(engine, exact, advice))


def run(
    command: Path | Sequence[Path],
    *,
    device: Path | _native.Device,
    set: Values | None = None,
    execute: bool = True,
    record: Path | None = None,
) -> Profile:
    """Runs an unmodified HIP program with no GPU, and predicts each of its launches.

    `command` is the program, or a list of it and its arguments. No shell reads it.
    Without `execute` the kernels are only predicted, and the program's results are void.
    """
    words = [command] if isinstance(command, str | os.PathLike) else command
    options = _native.Options({"device": device, "set": set or {}})
    # The program writes to the same stream.
    sys.stdout.flush()
    native, status, errors = _native.run([os.fspath(w) for w in words], options, execute, record)
    profile = Profile(native)
    profile.status, profile.errors = status, errors
    return profile


def _axis(values: str | Iterable[Value]) -> str | list[Value]:
    # A range that is past the limit is refused without being written out.
    if isinstance(values, range) and values and values.step > 0:
        return f"{values[0]}..{values[-1]}+{values.step}"
    return values if isinstance(values, str) else list(values)


def sweep(
    input: Input,
    vary: Mapping[str, str | Iterable[Value]],
    *,
    where: str | Sequence[str] | None = None,
    best: int | None = None,
    cost: str | None = None,
    measured: Path | None = None,
    engine: Engine = "analytic",
    exact: bool = False,
    **options: Unpack[Options],
) -> Sweep:
    """Predicts every combination of the values of some kernel parameters, macros or device keys.

    The values are listed, or spelt as on the command line: `range(1, 65)` or `"1..64"`.
    """
    if callable(where):
        raise TypeError("`where` takes expressions as strings, such as 'x * y <= 1024'")
    if best is not None and best < 1:
        raise InvalidInput("`best` is at least 1")
    axes = {name: _axis(values) for name, values in vary.items()}
    if devices := axes.get("device"):
        first = devices.split(",")[0].strip() if isinstance(devices, str) else devices[0]
        options.setdefault("default_device", str(first))
    grid = {
        "vary": list(axes.items()),
        "conditions": [where] if isinstance(where, str) else where or [],
        "best": best,
        "cost": cost,
        "measured": measured,
    }
    return Sweep(_native.sweep(opened(input, options), grid, engine, exact))


def prune(
    configurations: Iterable[Configuration],
    keep: int,
    workload: Callable[[Configuration], Workload],
    *,
    engine: Engine = "analytic",
) -> list[Configuration]:
    """As `Workload.prune`, for configurations of any kind, each with a workload of its own."""
    listed = list(configurations)
    variants = [workload(configuration)._native for configuration in listed]
    return [listed[place] for place in _native.prune(variants, keep, engine)]


def what_if(
    trace: Input,
    *,
    to: Path | _native.Device | None = None,
    set: Values | None = None,
    vgprs: int | None = None,
    agprs: int | None = None,
    lds: int | None = None,
    **options: Unpack[Reading],
) -> Report:
    """Predicts a recorded run, a kernel or a mix on other hardware, and ranks what to improve.

    `device` is the one to start from; `to` and `set` give the one to run on.
    """
    change = {"to": to, "set": set or {}, "vgprs": vgprs, "agprs": agprs, "lds_bytes": lds}
    return Report(_native.what_if(opened(trace, {**options, "target": to}), change))


def validate(
    *inputs: Path,
    engine: Engine | Literal["both"] = "analytic",
    exact: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Sets predictions beside measurements; with no input, those of the bundled cases."""
    return Report(_native.validate(inputs, _native.Options(options), engine, exact))


def compare(
    a: Path,
    b: Path,
    *,
    before: Values | None = None,
    after: Values | None = None,
    engine: Engine = "analytic",
    exact: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Compares two builds, descriptions or profiles, kernel by kernel.

    `before` and `after` set kernel parameters for one of them alone.
    """
    sides = [
        (path, _native.Options({**options, "params": {**options.get("params", {}), **(own or {})}}))
        for path, own in [(a, before), (b, after)]
    ]
    return Result(_native.compare(sides, engine, exact))


def calibrate(
    *inputs: Path,
    name: str = "calibrated",
    fit: Sequence[str] | None = None,
    quick: bool = False,
    seed: int = 0,
    engine: Engine = "analytic",
    **options: Unpack[Options],
) -> Calibration:
    """Fits a device to measurements, and calls it `name`.

    `fit` has the keys to fit in place of the usual ones; with none, only the errors are measured.
    """
    how = {"name": name, "keys": fit, "quick": quick, "seed": seed}
    return Calibration(_native.calibrate(inputs, _native.Options(options), how, engine))
