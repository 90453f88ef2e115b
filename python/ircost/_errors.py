"""The exceptions, and the one kind of warning."""

import sys
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from types import FrameType

    from .results.cost import CostReport


class Error(Exception):
    """Any failure. Its message names the cause."""

    __module__ = "ircost"


class UsageError(Error, ValueError):
    """A keyword has a value that it does not take."""

    __module__ = "ircost"


class TargetError(Error):
    """No target has that name, or its file is missing or malformed."""

    __module__ = "ircost"


class InputError(Error):
    """A file or a query cannot be read, compiled or costed."""

    __module__ = "ircost"
    report: "CostReport | None" = None
    """From `cost`: the files that could be costed, and the others in its `errors`."""


class CrashError(Error):
    """A signal ended the program. Python is not harmed."""

    __module__ = "ircost"


class CostWarning(UserWarning):
    """What the command warns of, such as an instruction without a price."""

    __module__ = "ircost"


def warn(message: str) -> None:
    """Blames the line that called into the package."""
    level = 1
    frame: "FrameType | None" = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("ircost."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, CostWarning, stacklevel=level)
