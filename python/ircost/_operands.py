"""From Python's values to the words of a command line."""

import contextlib
import io
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._errors import UsageError


@dataclass(frozen=True)
class File:
    """A file in memory. Reports use its name, whose suffix tells C and C++ from IR."""

    name: str
    content: str | bytes = field(repr=False)


Path = str | os.PathLike[str]
Source = Path | bytes | File
"""A path; IR as text; bitcode or IR as bytes; or a `File`."""
Words = str | Sequence[str]


def is_text(value: str) -> bool:
    """Tells a file's content from its name. Only a module of one line needs the braces."""
    return not value or (("\n" in value or "{" in value) and not os.path.exists(value))


def locate(source: Source, name: str) -> str | File:
    """A path that no program takes for an option, or else a file, of this name if it had none."""
    if isinstance(source, File):
        return source
    if isinstance(source, (bytes, bytearray, memoryview)):
        return File(name, bytes(source))
    if isinstance(source, str) and is_text(source):
        return File(name, source)
    if not isinstance(source, (str, os.PathLike)):
        raise TypeError(f"expected a path, text, bytes or an ircost.File, not "
                        f"{type(source).__name__}; for a module of llvmlite's, pass str(module)")
    path = os.path.expanduser(os.fsdecode(source))
    return os.path.join(os.curdir, path) if path.startswith("-") else path


class Scratch:
    """The temporary folder of one call."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._count = 0

    def path(self, file: str | File) -> str:
        if isinstance(file, str):
            return file
        if os.path.basename(file.name) != file.name or file.name in ("", os.curdir, os.pardir):
            raise UsageError(f"the name of a File has no folder, and is not empty: {file.name!r}")
        # Each has a folder to itself, since two may have one name.
        self._count += 1
        os.mkdir(os.path.join(self.folder, str(self._count)))
        return self.write(f"{self._count}/{file.name}", file.content)

    def text(self, said: bytes) -> str:
        """What the program said, with the files from memory by their names alone."""
        text = said.decode("utf-8", "replace")
        if not self._count:
            return text
        # Debug information leaves out the part of a path that the working folder shares.
        starts = [0, *(slash.end() for slash in re.finditer("/", self.folder))]
        spellings = "|".join(re.escape(self.folder[start:]) for start in starts)
        return re.sub(rf"(?:{spellings})/\d+/", "", text)

    def write(self, name: str, content: str | bytes) -> str:
        path = os.path.join(self.folder, name)
        with open(path, "wb") as out:
            out.write(content.encode("utf-8", "surrogateescape") if isinstance(content, str)
                      else content)
        return path


@contextlib.contextmanager
def scratch_folder() -> Iterator[Scratch]:
    # A TemporaryDirectory would also be removed by the exit of a child that another thread forks.
    folder = tempfile.mkdtemp(prefix="ircost-")
    try:
        yield Scratch(os.path.realpath(folder))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def each(values: Any) -> list[Any]:
    """A list of the values, or of the one value."""
    if values is None:
        return []
    is_one = isinstance(values, (str, bytes, bytearray, memoryview, io.IOBase))
    return [values] if is_one or not hasattr(values, "__iter__") else list(values)


def split(words: Words) -> list[str]:
    return shlex.split(words) if isinstance(words, str) else [spell(word) for word in words]


def spell(value: object) -> str:
    if isinstance(value, tuple):
        return ":".join(map(spell, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)


def option_words(options: Mapping[str, object]) -> Iterator[str]:
    """True is a flag, a list repeats the option, and a dict gives it each NAME=VALUE."""
    for keyword, value in options.items():
        option = "--" + keyword.replace("_", "-")
        if value is True:
            yield option
        elif isinstance(value, Mapping):
            yield from (f"{option}={name}={spell(item)}" for name, item in value.items())
        elif value is not False:
            yield from (f"{option}={spell(item)}" for item in each(value))
