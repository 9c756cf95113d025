"""What the studies take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Literal, SupportsFloat, TypeAlias, TypedDict

from ._native import Device

Path: TypeAlias = str | PathLike[str]
Engine: TypeAlias = Literal["analytic", "sim"]
Value: TypeAlias = str | SupportsFloat
"""A number, a word, an expression of parameters, or a factor such as `"2x"`."""
Values: TypeAlias = Mapping[str, Value]


@dataclass(frozen=True)
class Code:
    """HIP source, assembly or a kernel description that is not in a file.

    The ending of `name` says which: `.hip`, `.s` or `.toml`.
    """

    text: str
    name: str = "kernel.hip"


Input: TypeAlias = Path | Code
"""Anything that the command line takes, or `Code`."""


class Reading(TypedDict, total=False):
    """The options that `what_if` shares with the other studies.

    `args` has a compiled kernel's arguments, in a list or by position or name. A NumPy array
    gives a buffer its contents, a tuple gives a struct its fields, and `None` leaves one out.
    `default_device` serves a kernel that names no device.
    """

    device: Path | Device | None
    default_device: Path | Device | None
    params: Values
    launch: Literal["cold", "warm", "queued"] | None
    kernel: str | None
    defines: Values
    includes: Sequence[Path]
    compiler: Path | None
    compiler_flags: Sequence[str]
    grid: Value | Sequence[Value]
    workgroup: Value | Sequence[Value]
    args: Sequence[object] | Mapping[str, object] | Mapping[int, object]
    matrix: Path
    assume: Values
    with_files: Sequence[Path]


class Options(Reading, total=False):
    """How to take an input. Each keyword is the command line's flag of about the same name."""

    set: Values
    lds: Value
