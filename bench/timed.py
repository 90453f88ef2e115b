"""CPU time of commands, which a busy machine disturbs less than the clock."""

import resource

from common import run


def children_seconds() -> float:
    """What all finished commands have taken so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_run(*command: object) -> tuple[float, str]:
    """The seconds that the command took, and its output."""
    before = children_seconds()
    output = run(*command)
    return children_seconds() - before, output
