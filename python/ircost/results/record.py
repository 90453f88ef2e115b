"""What all results share, and how the program's JSON becomes them.

A field has the name of its key. An object that has no field of its own is spread over fields such
as `old_bytes`, so that a list of records is a flat table. What is absent is None, False or empty.

A dataclass takes the fields of its last base first, so what names a row is listed last.
"""

import dataclasses
import functools
import keyword
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from .._errors import warn

CostSource = Literal["measured", "scheduled", "documented", "composed", "estimated", "unknown",
                     "unsupported"]
UNPRICED = ("unknown", "unsupported")
Verdict = Literal["pass", "fail", "undecided"]
Status = Literal["completed", "error", "truncated", "diverged"]

# The form of the report, and symbols that only `diff` reads. to_json() has both.
_NOT_RESULTS = ("schema", "link")
_HEX = "_hex"


class Record:
    def __post_init__(self) -> None:
        """A subclass fills in what the JSON leaves to the place of an object."""

    def __repr__(self) -> str:
        """Leaves out what is absent, and gives only the length of a table."""
        shown = []
        for name, value in vars(self).items():
            if isinstance(value, list) and value and isinstance(value[0], Record):
                shown.append(f"{name}=[{len(value)} {type(value[0]).__name__}]")
            elif name[0] != "_" and value is not False and value not in (None, [], {}, b""):
                shown.append(f"{name}={value!r}")
        return f"{type(self).__name__}({', '.join(shown)})"


class Saveable(Record):
    _json: str

    def to_json(self) -> str:
        """The command's own report, to save as a baseline."""
        return self._json


@dataclass(repr=False)
class Named(Record):
    name: str


@dataclass(repr=False)
class Cost(Record):
    """Times are cycles. All four figures are None if any part has no price."""

    insns: int | None
    bytes: int | None
    latency: float | None
    throughput: float | None
    source: CostSource

    def __post_init__(self) -> None:
        if self.source in UNPRICED:
            self.insns = self.bytes = self.latency = self.throughput = None


@dataclass(repr=False)
class Position(Record):
    """In the source, where there is debug information."""

    file: str | None
    line: int | None


@dataclass(repr=False)
class Place(Record):
    """A source line, or without debug information a block."""

    function: str
    file: str | None
    line: int | None
    block: str | None


@dataclass(repr=False)
class Ending(Record):
    """How a path or a run ended: with a `result`, or for a `reason` at some place."""

    status: Status
    result: int | None
    reason: str | None
    at_function: str | None
    at_file: str | None
    at_line: int | None
    at_block: str | None


@dataclass(repr=False)
class StackDoubt(Record):
    stack_is_lower_bound: bool
    stack_reason: str | None


@dataclass(repr=False)
class Bound(Record):
    """The most cycles that can be taken, or the obstacles to knowing that."""

    worst_cycles: float | None
    worst_model_cycles: float | None
    worst_basis: str | None
    worst_given: list[str]
    worst_obstacles: list[str]


@dataclass(repr=False)
class Checked(Record):
    """The `verdict` is None without budgets. The lists hold a sentence for each finding."""

    verdict: Verdict | None
    exceeded: list[str]
    undecided: list[str]


@dataclass(repr=False)
class Charge(Record):
    """A row of the target, and where its file has it."""

    pattern: str
    times: int
    file: str
    line: int
    source: CostSource


_Record = TypeVar("_Record", bound=Record)
_Reader = Callable[[Any], Any]


def _reader(hint: Any) -> _Reader:
    """From a value in the JSON, or None if it is absent, to a field of this type."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union) and type(None) in inner:
        present = _reader(inner[0])
        return lambda value: None if value is None else present(value)
    if origin is list:
        item = _reader(inner[0])
        return lambda values: [item(value) for value in values or ()]
    if origin is dict:
        entry = _reader(inner[1])
        return lambda values: {key: entry(value) for key, value in _spelled(values or {}).items()}
    if dataclasses.is_dataclass(hint):
        return functools.partial(decode, hint)
    if hint is bytes:
        return lambda value: (value.encode("utf-8", "surrogateescape") if isinstance(value, str)
                              else value or b"")
    return {bool: bool, float: float}.get(hint, lambda value: value)


@functools.cache
def _readers(kind: type) -> dict[str, _Reader]:
    return {field.name: _reader(field.type) for field in dataclasses.fields(kind)}


def _spelled(members: dict[str, Any]) -> dict[str, Any]:
    """Text that is not UTF-8 comes with its bytes, which are kept as a file's name keeps them."""
    for key in [key for key in members if key.endswith(_HEX)]:
        spelling = bytes.fromhex(members.pop(key))
        members[key.removesuffix(_HEX)] = spelling.decode("utf-8", "surrogateescape")
    return members


def decode(kind: type[_Record], members: dict[str, Any]) -> _Record:
    readers = _readers(typing.cast(type, kind))
    if not members.keys() <= readers.keys():
        members = _spread(kind, members, "")
    return kind(*[read(members.get(name)) for name, read in readers.items()])


def _spread(kind: type, members: dict[str, Any], prefix: str) -> dict[str, Any]:
    readers = _readers(kind)
    flat = {}
    for key, value in _spelled(members).items():
        name = prefix + key + "_" * keyword.iskeyword(key)
        if name in readers:
            flat[name] = value
        elif any(field.startswith(name + "_") for field in readers) and (
                value is None or isinstance(value, dict)):
            flat.update(_spread(kind, value or {}, name + "_"))
        elif name not in _NOT_RESULTS:
            warn(f"{kind.__name__} has no field for the key {name!r}, which is left out")
    return flat
