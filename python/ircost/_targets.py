"""Targets, and the cost of operations that exist in no IR."""

import os
from collections.abc import Sequence
from typing import Any

from ._errors import InputError, TargetError, UsageError
from ._library import open_target
from ._operands import File, Scratch, Source, each, locate, option_words, scratch_folder
from ._program import ask
from .results.record import decode
from .results.target import Answer, TargetDescription, TargetInfo


class Target:
    """A processor, to give as `cpu`. It is opened once, which makes many queries quick.

    Open it again after its file has changed."""

    name: str

    def __init__(self, cpu: "Cpu") -> None:
        check_one(cpu)
        if not each(cpu):
            raise UsageError("a cpu is needed; targets() lists the names")
        (cpu,) = each(cpu)
        place, is_file = _origin(cpu)
        self._origin = (os.path.abspath(place) if is_file and isinstance(place, str) else place,
                        is_file)
        with scratch_folder() as scratch:
            self._handle = open_target(scratch.path(place), is_file)
            self.name = self._handle.name if self._handle else ask_for_names(scratch, cpu)["target"]

    def __repr__(self) -> str:
        return f"<ircost.Target {self.name}>"

    def __reduce__(self) -> tuple[type["Target"], tuple[str | File]]:
        return Target, (self._origin[0],)

    def show(self, shape: str | None = None) -> TargetDescription:
        """Its facts, and its rows: all, or those of an operation or of a shape with `*` in it."""
        place, is_file = self._origin
        with scratch_folder() as scratch:
            words = ["targets", "--", "show", scratch.path(place if is_file else self.name)]
            return decode(TargetDescription, ask(scratch, words + each(shape), TargetError))


Cpu = Source | Target
"""A target's name, its file's path, its file's text, or a `Target`."""
Cpus = Cpu | Sequence[Cpu]


def _origin(cpu: Cpu) -> tuple[str | File, bool]:
    """A name or a file, and whether it is a file. They are told apart as `ircost targets` does."""
    if isinstance(cpu, Target):
        return cpu._origin
    place = locate(cpu, "memory.target")
    if isinstance(place, File):
        return place, True
    if isinstance(cpu, str) and os.sep not in cpu and not cpu.endswith(".target"):
        return cpu, False
    return place, True


def target_words(scratch: Scratch, cpus: Cpus | None) -> list[str]:
    return [f"--{'target-file' if is_file else 'cpu'}={scratch.path(place)}"
            for place, is_file in map(_origin, each(cpus))]


def check_one(cpu: Cpus | None) -> None:
    origins = [_origin(one) for one in each(cpu)]
    if len(origins) > 1 or any(not is_file and "," in str(place) for place, is_file in origins):
        raise UsageError("this function takes one cpu; call it for each")


def ask_for_names(scratch: Scratch, cpus: Cpus | None) -> Any:
    """Any query has the program open the targets, or say why it cannot."""
    return ask(scratch, ["query", *target_words(scratch, cpus), "br"], TargetError)


def targets() -> list[TargetInfo]:
    """The targets that ship with ircost, and the user's own."""
    with scratch_folder() as scratch:
        listed = ask(scratch, ["targets"], TargetError, warns=True)["targets"]
    return [decode(TargetInfo, target) for target in listed]


def query(operation: str, *, cpu: Cpu, vf: int = 1, optsize: bool = False, minsize: bool = False,
          explain: bool = False) -> Answer:
    """The cost of `"fdiv double"`, `"udiv i32 7"`, `"add(mul(a, b), c) i64"` and the like.

    `vf` multiplies the lanes of its types. `explain` adds how the type is legalized, and the rows.
    """
    if not isinstance(operation, str):
        raise TypeError(f"a query is a str, not {type(operation).__name__}")
    target = cpu if isinstance(cpu, Target) else Target(cpu)
    answer = None
    if target._handle and not explain:
        answer = target._handle.query(operation, vf, optsize, minsize)
    if answer is None:
        options = option_words({"vf": vf, "optsize": optsize, "minsize": minsize})
        with scratch_folder() as scratch:
            words = ["query", *target_words(scratch, target), *options, "--", operation]
            answer = ask(scratch, words, InputError)
        for key in () if explain else ("setup", "legalization", "rows"):
            answer.pop(key, None)
    return decode(Answer, answer)
