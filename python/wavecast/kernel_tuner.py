"""Kernel Tuner's searches, on predicted times in place of a GPU's.

Kernel Tuner can replay a cache of times. A strategy of ours wraps the user's, and puts each
prediction into that cache just before the search asks for it.
"""

from __future__ import annotations

import hashlib
import os
import threading
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import kernel_tuner
import numpy
from kernel_tuner import util
from kernel_tuner.accuracy import Tunable
from kernel_tuner.interface import strategy_map
from kernel_tuner.searchspace import Searchspace

from . import _inputs, _native
from ._errors import CannotLaunch, Caveat, DoesNotCompile, Error, FileError, InvalidInput
from ._inputs import Code, Options, Values
from ._native import Device
from ._results import Forecast
from ._workload import opened

__all__ = ["tune_kernel"]

_Entry = dict[str, Any]

# What needs a kernel to run.
_UNSUPPORTED = ["answer", "verify", "observers", "parallel", "simulation_mode"]
_ASSUMED_DATA = "assumptions about data"
# One launch on arrays already takes all cores.
_ON_ARRAYS = threading.Lock()


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: dict[str, Sequence[Any]],
    *,
    device: _inputs.Path | Device,
    assume: Values | None = None,
    **options: Any,
) -> tuple[list[_Entry], dict[str, Any]]:
    """As `kernel_tuner.tune_kernel` for a HIP kernel, with `device` naming the card to model.

    Each result has `time` in milliseconds, its 80% interval in `time_low` and `time_high`, and
    `bound`. A `cache` file names the device as predicted, so it never mixes with measurements.
    """
    for name in _UNSUPPORTED:
        if options.pop(name, None):
            raise InvalidInput(f"`{name}` does not go with predicted times; leave it out")
    how: Options = {
        "device": Device(device),
        "assume": assume or {},
        "compiler": options.pop("compiler", None),
        "compiler_flags": options.pop("compiler_options", None) or [],
    }
    if isinstance(kernel_source, str | Path) and os.path.isfile(kernel_source):
        kernel_source = Path(kernel_source)
        how["includes"] = [kernel_source.parent]
    search = _Search(options.pop("strategy", None), options.pop("cache", None), Device(device), how)
    options |= {"lang": "HIP", "strategy": search, "simulation_mode": True, "parallel": False}
    results, environment = kernel_tuner.tune_kernel(
        kernel_name, kernel_source, problem_size, arguments, tune_params, **options
    )
    return results, environment


class _Search:
    """A strategy that runs another on predictions."""

    def __init__(self, strategy: Any, cache: Any, device: Device, how: Options) -> None:
        self.name = strategy or "brute_force"
        self.strategy = strategy_map.get(self.name, strategy)
        if not hasattr(self.strategy, "tune"):
            known = ", ".join(strategy_map)
            raise InvalidInput(f"unknown strategy `{strategy}`; choose from {known}")
        self.cache = cache and os.fspath(cache).removesuffix(".json") + ".json"
        self.device, self.how = device, how

    def label(self) -> str:
        """The device of a cache. Kernel Tuner refuses to resume a cache under another."""
        model = (_native.VERSION, self.device.parameters, self.how["assume"])
        digest = hashlib.sha256(repr(model).encode()).hexdigest()[:8]
        return f"{self.device.name} as predicted by wavecast ({digest})"

    def tune(self, _space: Any, replay: Any, tuning: Any) -> Any:
        # The space that Kernel Tuner has made for a replay knows no largest workgroup.
        largest = int(self.device.parameters["cu.max_workgroup"])
        construction = tuning.strategy_options.get("searchspace_construction_options", {})
        space = Searchspace(
            tuning.tune_params, tuning.restrictions_unmodified, largest, **construction
        )
        tuning.budget.max_fevals = min(tuning.budget.max_fevals, space.size)
        tuning.strategy = self.name
        replay.dev = replay.dev._replace(max_threads=largest)
        replay.dev.env["device_name"] = self.label()
        replay.units = {"time": "ms"}
        if self.cache:
            tuning.cache = self.resume(replay, tuning)
        runner = _Runner(replay, self.cache, self.how)
        try:
            results = self.strategy.tune(space, runner, tuning)
        finally:
            runner.threads.shutdown(wait=False, cancel_futures=True)
            if self.cache:
                util.close_cache(self.cache)
        results = [result for result in results if result]
        if runner.refusal and not any("time" in result for result in results):
            raise runner.refusal
        return results

    def resume(self, replay: Any, tuning: Any) -> dict[str, _Entry]:
        """The times in the cache, which is made if need be. What failed may have been mended."""
        recording = copy(tuning)
        recording.simulation_mode = False
        recorder = SimpleNamespace(get_device_info=lambda: replay.dev, simulation_mode=False)
        entries = util.process_cache(self.cache, replay.kernel_options, recording, recorder)
        return {key: entry for key, entry in entries.items() if "time" in entry}


class _Runner:
    """Kernel Tuner's runner for replays, whose cache is filled as it goes."""

    def __init__(self, replay: Any, cache: str | None, how: Options) -> None:
        self.replay, self.cache, self.how = replay, cache, how
        self.batch = _native.cores()
        self.threads = ThreadPoolExecutor(self.batch)
        self.refusal: Error | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.replay, name)

    def run(self, points: Iterable[Sequence[Any]], tuning: Any) -> list[_Entry | None]:
        waiting, results = list(points), list[_Entry | None]()
        while len(results) < len(waiting) and not tuning.budget.is_done():
            count = min(4 * self.batch, tuning.budget.get_evaluations_remaining())
            some = waiting[len(results) : len(results) + count]
            keyed = {",".join(map(str, point)): point for point in some}
            new = [key for key in keyed if key not in tuning.cache]
            configurations = [dict(zip(tuning.tune_params, keyed[key], strict=True)) for key in new]
            for key, entry in zip(new, self.threads.map(self.entry, configurations), strict=True):
                util.store_cache(key, entry, self.cache, tuning.cache)
            results += self.replay.run(some, tuning)
        return results + [None] * (len(waiting) - len(results))

    def entry(self, configuration: _Entry) -> _Entry:
        entry = configuration | {"compile_time": 0, "verification_time": 0, "benchmark_time": 0}
        try:
            forecast = self.predict(configuration)
            if not (forecast.predicted_ns and forecast.low_ns and forecast.high_ns):
                raise CannotLaunch("; ".join(forecast.warnings))
        except (DoesNotCompile, CannotLaunch) as refusal:
            self.refusal = self.refusal or refusal
            compiles = isinstance(refusal, CannotLaunch)
            failure = util.RuntimeFailedConfig if compiles else util.CompilationFailedConfig
            return entry | {"__error__": failure()}
        return entry | {
            "time": forecast.predicted_ns / 1e6,
            "time_low": forecast.low_ns / 1e6,
            "time_high": forecast.high_ns / 1e6,
            "bound": forecast.bound,
        }

    def predict(self, configuration: _Entry) -> Forecast:
        kernel = self.replay.kernel_options
        names = kernel.block_size_names or util.default_block_size_names
        divisors = (kernel.grid_div_x, kernel.grid_div_y, kernel.grid_div_z)
        workgroup, workgroups = util.setup_block_and_grid(
            kernel.problem_size, divisors, configuration, names
        )
        name, text, headers = self.replay.kernel_source.prepare_list_of_files(
            kernel.kernel_name, configuration, workgroups, workgroup, names
        )
        how: Options = {
            **self.how,
            "kernel": name,
            "grid": [count * size for count, size in zip(workgroups, workgroup, strict=True)],
            "workgroup": workgroup,
            "lds": util.get_smem_args(kernel.smem_args or {}, configuration).get("size", 0),
        }
        if headers:
            how["includes"] = [*how.get("includes", []), "."]
        code = _as_hiprtc_takes(name, text)
        arguments = [
            one.select_for_configuration(dict(configuration)) if isinstance(one, Tunable) else one
            for one in kernel.arguments
        ]
        try:
            return _on_arguments(code, how, arguments)
        except FileError:
            if "<" not in name:
                raise
            # The compiler may spell a template's arguments otherwise, as in `k<64u>`.
            return _on_arguments(code, {**how, "kernel": name.partition("<")[0]}, arguments)
        finally:
            for header in headers.values():
                util.delete_temp_file(header)


def _as_hiprtc_takes(name: str, text: str) -> Code:
    """Kernel Tuner's compiler needs no header, and instantiates a template by its name."""
    header = "#include <hip/hip_runtime.h>\n" if "__global__" in text else ""
    instance = f"\nauto wavecast_instance = &{name};\n" if "<" in name else ""
    return Code(header + text + instance)


def _on_arguments(code: Code, how: Options, arguments: Sequence[Any]) -> Forecast:
    """Arrays are slow to follow, so only those of integers are given, and only if they matter."""

    def predict(kinds: str) -> _native.Forecast:
        given = [
            None if isinstance(one, numpy.ndarray) and one.dtype.kind not in kinds else one
            for one in arguments
        ]
        options: Options = {**how, "args": given}
        return opened(code, options).predict("analytic", False, False)

    forecast = predict("")
    total = forecast.total()
    if total and _ASSUMED_DATA in total[4]:
        try:
            with _ON_ARRAYS:
                forecast = predict("iub")
        except FileError as overrun:
            warnings.warn(f"a variant is left out: {overrun}", Caveat, stacklevel=1)
            raise CannotLaunch(str(overrun)) from overrun
        except InvalidInput as mismatch:
            warnings.warn(f"the arrays' contents are not used: {mismatch}", Caveat, stacklevel=1)
    return Forecast(forecast)
