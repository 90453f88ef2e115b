"""The results of `query` and `targets`."""

from dataclasses import dataclass
from typing import Literal

from .record import Charge, Cost, CostSource, Position, Record


@dataclass(repr=False)
class _Question(Record):
    query: str
    target: str


@dataclass(repr=False)
class Answer(Cost, _Question):
    """The fields after `source` are filled in under `explain`."""

    setup_insns: int | None
    """The part that builds constants, which a loop would hoist."""
    setup_bytes: int | None
    legalization_type: str | None
    legalization_action: str | None
    legalization_parts: int | None
    legalization_part: str | None
    rows: list[Charge]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.insns is None:
            self.setup_insns = self.setup_bytes = None


@dataclass(repr=False)
class _Identity(Record):
    name: str
    description: str | None
    triple: str | None
    cpu: str | None
    features: str | None
    accepts: str | None
    baseline: bool


@dataclass(repr=False)
class TargetInfo(_Identity):
    file: str | None
    """None for a target that ships with ircost."""


@dataclass(repr=False)
class CoreFact(Record):
    """Of the caches, the branch predictor or the pipeline."""

    part: str
    field: str
    value: float
    source: CostSource | Literal["default"]


@dataclass(repr=False)
class _Selection(Record):
    shape: str
    for_: str
    """The types and constants that the row is for."""


@dataclass(repr=False)
class Row(Position, Cost, _Selection):
    pass


@dataclass(repr=False)
class TargetDescription(_Identity):
    core: list[CoreFact]
    rows: list[Row]
