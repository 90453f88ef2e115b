"""The result of `run`. docs/guides/run.md explains the fields."""

from dataclasses import dataclass
from typing import Literal

from .record import Checked, Ending, Named, Place, Position, Record, Saveable, StackDoubt


@dataclass(repr=False)
class _Spent(Record):
    cycles: float
    causes: dict[str, float]
    """Each cycle has one."""


@dataclass(repr=False)
class Function(Position, Named):
    self: float
    inclusive: float
    calls: int
    steps: int
    insns: int
    causes: dict[str, float]


@dataclass(repr=False)
class _Header(Record):
    function: str
    header: str
    iterations: int


@dataclass(repr=False)
class Loop(_Spent, Position, _Header):
    pass


@dataclass(repr=False)
class Line(_Spent, Place):
    pass


@dataclass(repr=False)
class LibraryCall(_Spent, Named):
    calls: int
    priced: bool
    system: bool
    varies: bool


@dataclass(repr=False)
class Call(Place):
    callee: str
    calls: int
    inclusive: float


@dataclass(repr=False)
class Thread(Record):
    cycles: float


@dataclass(repr=False)
class _Subject(Saveable):
    file: str
    target: str


@dataclass(repr=False)
class Run(Checked, StackDoubt, Ending, _Spent, _Subject):
    signal: int | None
    steps: int
    insns: int
    latency: float
    throughput: float
    unknown: int
    """Instructions without a price, which the figures leave out."""
    stack: int
    stack_is_exact: bool
    least_stack: int
    most_stack: int
    sampled: bool
    timed_percent: float
    error: float
    """The cycles by which sampling may be off."""
    exhaustive: bool
    caveats: list[str]
    route: Literal["native", "interpreter"]
    route_reason: str | None
    version: str
    files: list[str]
    arguments: list[str]
    flags: list[str]
    region_functions: list[str]
    region_markers: bool
    threads: list[Thread]
    functions: list[Function]
    loops: list[Loop]
    lines: list[Line]
    library_calls: list[LibraryCall]
    calls: list[Call]
    stdout: bytes
    """What the program wrote."""
    stderr: bytes
