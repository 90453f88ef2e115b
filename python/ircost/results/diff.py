"""The results of `diff` and `diff_runs`. docs/guides/ci.md explains the fields.

The fields of a side are None where a function is not on it."""

from dataclasses import dataclass
from typing import Literal

from .record import Bound, Checked, Cost, CostSource, Named, Position, Record, Status


@dataclass(repr=False)
class _Sides(Record):
    """The bytes are llc's where the comparison is `exact`."""

    old_bytes: int | None
    new_bytes: int | None
    old_insns: int | None
    new_insns: int | None
    old_latency: float | None
    new_latency: float | None
    old_throughput: float | None
    new_throughput: float | None
    old_source: CostSource | None
    new_source: CostSource | None
    old_estimated_bytes: int | None
    new_estimated_bytes: int | None
    exact: bool


@dataclass(repr=False)
class _Total(Record):
    target: str
    mismatch: str | None
    """Why the sides are not comparable."""


@dataclass(repr=False)
class Total(_Sides, _Total):
    exact_error: str | None


@dataclass(repr=False)
class Loop(Record):
    header: str
    cycles_per_iteration: float
    bound: str


@dataclass(repr=False)
class LineChange(Cost, Position):
    side: Literal["old", "new"]


@dataclass(repr=False)
class _Change(Named):
    target: str
    status: Literal["added", "removed", "changed"]


@dataclass(repr=False)
class FunctionChange(_Sides, _Change):
    file: str
    old_unknown: int | None
    new_unknown: int | None
    old_loops: list[Loop]
    new_loops: list[Loop]
    lines: list[LineChange]


@dataclass(repr=False)
class ObjectChange(Named):
    section: str
    old: int
    new: int


@dataclass(repr=False)
class MemoryChange(Record):
    old_flash: int | None
    new_flash: int | None
    old_ram: int | None
    new_ram: int | None
    old_stack: int | None
    new_stack: int | None
    old_lower_bounds: list[str]
    new_lower_bounds: list[str]
    exact: bool
    objects: list[ObjectChange]


@dataclass(repr=False)
class BoundChange(Named):
    target: str
    old: Bound | None
    new: Bound | None


@dataclass(repr=False)
class Diff(Checked):
    totals: list[Total]
    memory: list[MemoryChange]
    bounds: list[BoundChange]
    functions: list[FunctionChange]
    """Those that changed."""
    unchanged: int


@dataclass(repr=False)
class RunTotal(_Total):
    old_cycles: float
    new_cycles: float
    old_status: Status
    new_status: Status
    old_error: float
    new_error: float
    old_causes: dict[str, float]
    new_causes: dict[str, float]


@dataclass(repr=False)
class RunFunctionChange(_Change):
    old_self: float | None
    new_self: float | None
    old_inclusive: float | None
    new_inclusive: float | None
    old_causes: dict[str, float]
    new_causes: dict[str, float]


@dataclass(repr=False)
class RunDiff(Checked):
    totals: list[RunTotal]
    functions: list[RunFunctionChange]
    unchanged: int
