"""The result of `paths` and `klee`. docs/guides/paths.md and klee.md explain the fields."""

from dataclasses import dataclass
from typing import Literal

from .record import Bound, CostSource, Ending, Named, Place, Record, StackDoubt, Verdict


@dataclass(repr=False)
class Input(Named):
    hex: str

    @property
    def data(self) -> bytes:
        return bytes.fromhex(self.hex)


@dataclass(repr=False)
class _Sums(Record):
    steps: int
    insns: int
    latency: float
    throughput: float


@dataclass(repr=False)
class Share(_Sums, Place):
    """What a path spent in a function, or on a line."""


@dataclass(repr=False)
class _Timed(Record):
    id: int | str
    """A number, or the name of KLEE's test."""
    cycles: float


@dataclass(repr=False)
class Path(StackDoubt, Ending, _Sums, _Timed):
    source: CostSource
    unknown: int
    """Instructions without a price, which the figures leave out."""
    stack: int | None
    library_bytes: int | None
    output: bytes
    inputs: list[Input]
    functions: list[Share]
    lines: list[Share]


@dataclass(repr=False)
class Witness(Record):
    """One of the two runs that show a leak. It has a `path` where the leak is in the cycles."""

    inputs: list[Input]
    path: Path | None


@dataclass(repr=False)
class Leak(Record):
    kind: Literal["branch", "address", "division", "library", "multiplication"]
    at_function: str
    at_file: str | None
    at_line: int | None
    at_block: str | None
    runs: list[Witness]


@dataclass(repr=False)
class _Gap(Record):
    first: float
    second: float


@dataclass(repr=False)
class _Cause(Record):
    cause: str


@dataclass(repr=False)
class CauseGap(_Gap, _Cause):
    pass


@dataclass(repr=False)
class LineGap(_Gap, Place):
    pass


@dataclass(repr=False)
class LineSums(Place):
    first_steps: int
    first_insns: int
    first_latency: float
    first_throughput: float
    second_steps: int
    second_insns: int
    second_latency: float
    second_throughput: float


@dataclass(repr=False)
class Comparison(Record):
    """Where two paths part, and the cycles of each."""

    first: int | str
    second: int | str
    shared_blocks: int | None
    branch: Place | None
    first_next: Place | None
    second_next: Place | None
    cycles_by_cause: list[CauseGap]
    cycles_by_line: list[LineGap]
    lines: list[LineSums]


@dataclass(repr=False)
class Note(Record):
    what: str
    count: int


@dataclass(repr=False)
class _Search(Record):
    file: str
    target: str
    verdict: Verdict | None
    """None without `limit` or `secret`."""
    exhaustive: bool
    paths: list[Path]


@dataclass(repr=False)
class PathReport(Bound, _Search):
    ranked_by: str
    bound: float | None
    cuts: list[Note]
    doubts: list[Note]
    assumptions: list[str]
    library_calls: list[str]
    pruned: int | None
    fuzzed: int | None
    excluded: int | None
    leaks: list[Leak]
    comparison: Comparison | None
    contrast: Comparison | None
