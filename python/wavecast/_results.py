"""What the studies answer."""

from __future__ import annotations

import html
import json
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import Caveat
from ._inputs import Path
from ._native import Device

if TYPE_CHECKING:
    import pandas

# From here up to the user's line: the result, the study, and its caller.
_CALLER = 3

_Sum = tuple[float | None, float | None, float | None, str | None, list[str]]


class Result:
    """A study's answer. It prints as its command does, and has the fields of that one's JSON."""

    def __init__(self, native: _native.Document) -> None:
        self._native = native
        self.warnings = native.warnings()
        """What to know of the input and the answer, a sentence each."""
        for warning in self.warnings:
            warnings.warn(warning, Caveat, stacklevel=_CALLER)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each launch, point or pair of kernels. What is not known is `None`."""
        return list(self._fields["rows"])

    @property
    def summary(self) -> dict[str, Any]:
        """What the study finds in the rows taken together."""
        return dict(self._fields["summary"] or {})

    def to_pandas(self) -> pandas.DataFrame:
        """The rows, with nested fields named by dots, as in `counters.SQ_WAVES`."""
        import pandas

        frame = pandas.json_normalize(self.rows)
        # An object that is `None` in some row has the columns of its fields, and none of its own.
        objects = {name.partition(".")[0] for name in frame.columns if "." in name}
        return frame.drop(columns=list(objects), errors="ignore")

    def to_json(self) -> str:
        """What `--json` prints."""
        return self._native.json()

    def to_csv(self) -> str:
        """What `--csv` prints."""
        return self._native.csv()

    def __repr__(self) -> str:
        return self._native.table().rstrip()


class Forecast(Result):
    """Predictions, with their sum. That is `None` if a launch has none, and a warning says why."""

    _native: _native.Forecast
    _sum: _Sum | None = None

    # The lock of a `cached_property` would take longer than summing one launch.
    def _total(self) -> _Sum:
        if self._sum is None:
            self._sum = self._native.total() or (None, None, None, None, [])
        return self._sum

    @property
    def predicted_ns(self) -> float | None:
        """The time of all launches."""
        return self._total()[0]

    @property
    def low_ns(self) -> float | None:
        """The lower end of its 80% interval."""
        return self._total()[1]

    @property
    def high_ns(self) -> float | None:
        """The upper end of its 80% interval."""
        return self._total()[2]

    @property
    def bound(self) -> str | None:
        """The unit that limits most of that time."""
        return self._total()[3]

    @property
    def unvalidated(self) -> list[str]:
        """What it rests on that no recording covers."""
        return self._total()[4]


class Plot:
    """A picture, which shows in a notebook."""

    def __init__(self, native: _native.Sweep) -> None:
        self._native = native

    def save(self, path: Path) -> None:
        """Writes it as SVG or PNG, by the ending of the name."""
        self._native.draw(path)

    def _repr_svg_(self) -> str:
        return self._native.svg()


class Sweep(Result):
    """Predictions over a grid, with its regimes, its values to avoid or its best variants."""

    _native: _native.Sweep

    def plot(self) -> Plot:
        """What `--plot` draws."""
        return Plot(self._native)

    def page(self) -> Page:
        """What `--report` writes."""
        return Page(self._native.html())


class Page:
    """An HTML page that needs no other file, and shows in a notebook."""

    def __init__(self, text: str) -> None:
        self.text = text

    def save(self, path: Path) -> None:
        """Writes it to a file."""
        _native.write_file(path, self.text)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles from the notebook's, and the base keeps its links inside.
        page = self.text + '<base href="about:srcdoc">'
        style = "width: 100%; height: 45em; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Report(Result):
    """A validation or a what-if study."""

    _native: _native.Report

    def page(self) -> Page:
        """What `--report` writes."""
        return Page(self._native.html())


class Profile(Report):
    """A program's launches, as a profiler would have seen them on the card."""

    status: int
    """The program's exit status, as a shell gives it."""
    errors: list[str]
    """What a kernel has done that aborted it, such as an access outside any allocation."""


class Calibration(Result):
    """A fitted device, and how good it is."""

    _native: _native.Calibration

    @property
    def device(self) -> Device:
        """The fitted device."""
        return self._native.device()
