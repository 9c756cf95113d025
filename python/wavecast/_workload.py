"""An input that is opened once and predicted many times."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

from . import _native
from ._inputs import Code, Engine, Input, Options, Values
from ._results import Forecast

if TYPE_CHECKING:
    from typing_extensions import Unpack

Configuration = TypeVar("Configuration", bound=Values)


def opened(input: Input, options: Mapping[str, object]) -> _native.Workload:
    if isinstance(input, Code):
        return _native.Workload(input.name, input.text, _native.Options(options))
    return _native.Workload(input, None, _native.Options(options))


class Workload:
    """The launches of an input. Any number of threads may use it at once.

    >>> copy = Workload("copy", device="mi210")
    >>> copy.prune([{"stride": 16}, {"stride": 1}, {"stride": 4}], keep=2)
    [{'stride': 1}, {'stride': 4}]
    """

    def __init__(self, input: Input, **options: Unpack[Options]) -> None:
        self._native = opened(input, options)

    def predict(
        self,
        configuration: Values | None = None,
        *,
        engine: Engine = "analytic",
        exact: bool = False,
        advice: bool = False,
    ) -> Forecast:
        """Predicts it with some kernel parameters, macros or device keys set."""
        variant = self._native if configuration is None else self._native.at(configuration)
        return Forecast(variant.predict(engine, exact, advice))

    def prune(
        self, configurations: Iterable[Configuration], keep: int, *, engine: Engine = "analytic"
    ) -> list[Configuration]:
        """The `keep` fastest configurations, the fastest first.

        Those that do not compile or cannot launch are left out, which is an error only if all are.
        """
        listed = list(configurations)
        variants = [self._native.at(configuration) for configuration in listed]
        return [listed[place] for place in _native.prune(variants, keep, engine)]

    def __repr__(self) -> str:
        return f"<wavecast.Workload {self._native.name}>"
