"""Runs the program that the package carries, and turns what it says into reports and exceptions.

Its streams are files, not pipes: a child that another thread forks would hold a pipe open."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ._errors import CrashError, Error, InputError, UsageError, warn
from ._operands import Scratch

NATIVE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_native")
PROGRAM = os.path.join(NATIVE, "ircost")

_WRONG_USAGE = 2
_WITH_REPORT = (0, 3, 4)  # done, over budget, and undecided
_SECONDS_TO_STOP = 5
_MESSAGE = re.compile(rb"ircost: (warning: )?(.*)\n")
# An error goes on up to the next message, since it may quote a compiler.
_ERROR = re.compile(rb"ircost: error: (.*?)\n(?=ircost: |\Z)", re.DOTALL)
# A command that a message suggests is matched whole, so that it keeps its options.
_OPTION = re.compile(r"(?:'|: )ircost [^']*|(?<![^ (])--([a-z][a-z-]*)")
_KEYWORDS = {"target-file": "cpu", "arg": "args"}
_OF_QUERY = ("cpu", "vf", "optsize", "minsize")


def with_keywords(message: str, keywords: Collection[str]) -> str:
    """Spells options as those keywords. Lines after the first quote a compiler or a source."""
    def respell(match: re.Match[str]) -> str:
        keyword = _KEYWORDS.get(match[1], match[1] or "").replace("-", "_")
        return f"`{keyword}`" if keyword in keywords else match[0]

    first, newline, rest = message.partition("\n")
    return _OPTION.sub(respell, first).replace("`cpu` or `cpu`", "`cpu`") + newline + rest


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: bytes
    scratch: Scratch
    keywords: Collection[str]

    def message(self, said: bytes) -> str:
        return with_keywords(self.scratch.text(said), self.keywords)

    @property
    def error(self) -> str:
        return "\n".join(map(self.message, _ERROR.findall(self.stderr)))

    def pass_on_warnings(self) -> None:
        """Leaves in `stderr` what a program under `run` wrote."""
        for is_warning, message in _MESSAGE.findall(self.stderr):
            if is_warning:
                warn(self.message(message))
        self.stderr = _MESSAGE.sub(b"", self.stderr)

    def failure(self, operands: Sequence[str]) -> Error:
        message = self.error or self.scratch.text(self.stderr).strip()
        if self.status < 0:
            return CrashError(f"ircost was ended by signal {-self.status} "
                              f"({signal.strsignal(-self.status)})\n{message}".strip())
        if self.status == _WRONG_USAGE:
            return UsageError(message)
        # A message on an input begins with its name.
        if message.startswith(tuple(self.scratch.text(os.fsencode(name)) for name in operands)):
            return InputError(message)
        return Error(message or f"ircost ended with status {self.status} and no report")

    def has_failed(self, report: bytes) -> bool:
        # Where SIGCHLD is ignored, every status reads as 0.
        return self.status not in _WITH_REPORT or not report


def execute(scratch: Scratch, words: Sequence[str], keywords: Collection[str],
            stdin: str | bytes = b"") -> Outcome:
    if any("\0" in word for word in words):
        raise UsageError("a name, a query or an option cannot hold a NUL")
    with (open(scratch.write("stdin", stdin), "rb") as given,
          open(scratch.write("stdout", b""), "rb+") as stdout,
          open(scratch.write("stderr", b""), "rb+") as stderr):
        try:
            # Python's descriptors are not inherited anyway, and this way it spawns without a pipe.
            process = subprocess.Popen([PROGRAM, *words], stdin=given, stdout=stdout, stderr=stderr,
                                       close_fds=False)
        except OSError as error:
            raise Error(f"cannot start {PROGRAM}: {error.strerror}") from error
        status = _wait(process)
        stdout.seek(0)
        stderr.seek(0)
        return Outcome(status, stdout.read(), stderr.read(), scratch, keywords)


def _wait(process: "subprocess.Popen[Any]") -> int:
    """After an interrupt, the program gets time to stop its children and remove its files."""
    try:
        return process.wait()
    except BaseException:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        raise


def ask(scratch: Scratch, words: Sequence[str], failure: type[Error], warns: bool = False) -> Any:
    """The JSON of a command that can fail in only one way, beside wrong usage."""
    outcome = execute(scratch, [words[0], "--format=json", *words[1:]], _OF_QUERY)
    if outcome.has_failed(outcome.stdout):
        error = outcome.failure([])
        raise failure(*error.args) if type(error) is Error and outcome.error else error
    if warns:
        outcome.pass_on_warnings()
    return json.loads(scratch.text(outcome.stdout))
