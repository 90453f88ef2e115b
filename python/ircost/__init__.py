"""What LLVM IR costs on a processor, in cycles and bytes.

    >>> import ircost
    >>> ircost.query("fdiv double", cpu="znver3").latency
    13.0

Each function is the command of its name. Its keywords are the command's options, and the fields of
its result are the keys of the command's JSON. The package carries the program and runs it in a
process of its own, so no LLVM is loaded into Python. Only queries are answered in this process.
"""

from ._commands import cost, diff, diff_runs, klee, paths, run
from ._errors import CostWarning, CrashError, Error, InputError, TargetError, UsageError
from ._operands import File
from ._targets import Target, query, targets
from ._version import __version__
from .results.cost import CostReport
from .results.diff import Diff, RunDiff
from .results.paths import PathReport
from .results.run import Run
from .results.target import Answer

__all__ = [
    "cost", "diff", "diff_runs", "klee", "paths", "query", "run", "targets", "File", "Target",
    "Answer", "CostReport", "Diff", "PathReport", "Run", "RunDiff",
    "CostWarning", "CrashError", "Error", "InputError", "TargetError", "UsageError", "__version__",
]
