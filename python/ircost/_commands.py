"""The commands that read IR. Each hands its keywords on as the options of the same names."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._errors import Error, InputError, TargetError, UsageError
from ._operands import (File, Path, Scratch, Source, Words, each, locate, option_words,
                        scratch_folder, split)
from ._program import Outcome, execute, with_keywords
from ._targets import Cpu, Cpus, ask_for_names, check_one, target_words
from .results.cost import CostReport
from .results.diff import Diff, RunDiff
from .results.paths import PathReport
from .results.record import decode
from .results.run import Run

Sources = Source | Sequence[Source]
Settings = Words | Mapping[str, object]
"""`{"cycles": 500}`, or as on the command line: `"cycles=500"`, or a list of such."""
Measure = Literal["cycles", "latency", "throughput", "insns", "steps"]


def _failure(scratch: Scratch, outcome: Outcome, operands: list[str], cpu: Cpus | None) -> Error:
    """A failure is the target's if a bare query fails in the same words."""
    error = outcome.failure(operands)
    if type(error) is Error and cpu is not None:
        try:
            ask_for_names(scratch, cpu)
        except TargetError as of_target:
            return of_target if of_target.args == error.args else error
    return error


def _call(command: str, sources: Sources, cpu: Cpus | None = None, flags: Words = (),
          stdin: str | bytes = b"", args: Words = (), **options: object) -> tuple[str, Outcome]:
    """The command's JSON. It goes to a file, so that a program under `run` keeps its streams."""
    files = [locate(source, f"<module {number}>" if number > 1 else "<module>")
             for number, source in enumerate(each(sources), 1)]
    with scratch_folder() as scratch:
        operands = [scratch.path(file) for file in files]
        output = os.path.join(scratch.folder, "report.json")
        words = [command, *operands, *target_words(scratch, cpu), "--format=json", "-o", output,
                 *option_words({**options, "arg": split(args)})]
        outcome = execute(scratch, [*words, "--", *split(flags)] if operands else words,
                          {*options, "cpu", "args"}, stdin)
        report = b""
        if os.path.exists(output):
            with open(output, "rb") as written:
                report = written.read()
        # `cost` lists the files that failed, and reports the others.
        if outcome.has_failed(report) and not (command == "cost" and outcome.status > 0 and report):
            raise _failure(scratch, outcome, operands, cpu)
    outcome.pass_on_warnings()
    return scratch.text(report), outcome


def cost(sources: Sources, *, cpu: Cpus | None = None, flags: Words = (),
         function: str | None = None, listing: bool = False, explain: bool = False,
         by: Literal["function", "line"] = "function", assume: int | None = None,
         worst: bool = False, exact: bool = False, entry: Words = (), interrupt: Settings = (),
         calls: Settings = (), calls_by_type: bool = False, given: Settings = (),
         build_target: Words = (), jobs: int | None = None) -> CostReport:
    """The cost of each function and loop, and with `listing` of each block and instruction.

    Each source is a module of its own, costed for each `cpu`. Without one, a function gets the
    target that its attributes and its module's triple ask for. `flags` go to clang.
    """
    text, outcome = _call("cost", **locals())
    report = decode(CostReport, json.loads(text))
    report._json = text
    if report.errors:
        error = InputError("\n".join(with_keywords(failed.message, outcome.keywords)
                                     for failed in report.errors))
        error.report = report
        raise error
    return report


def run(sources: Sources, *, cpu: Cpu | None = None, flags: Words = (), args: Words = (),
        stdin: str | bytes = b"", function: Words = (), limit: Settings = (), given: Settings = (),
        max_time: int | None = None, no_sampling: bool = False, interpret: bool = False,
        stub: Settings = (), max_depth: int | None = None, max_memory: int | None = None,
        build_target: Words = ()) -> Run:
    """Links the sources, runs `main` once with the caller's rights, and tells its cycles.

    A program that fails or crashes raises nothing: see the run's `status` and `result`.
    """
    check_one(cpu)
    text, outcome = _call("run", **locals())
    report = json.loads(text)
    (path,) = report.pop("paths")
    del path["id"], path["inputs"], report["command"]  # the same in every run
    result = decode(Run, {**report, **path, "stdout": outcome.stdout, "stderr": outcome.stderr})
    result._json = text
    return result


def _explore(command: str, compare: tuple[object, object] | None, **options: Any) -> PathReport:
    text, _ = _call(command, compare=compare and ",".join(map(str, compare)), **options)
    report = json.loads(text)
    for leak in report.get("leaks", []):
        leak["runs"] = [{"inputs": run["inputs"], "path": run if "id" in run else None}
                        for run in leak["runs"]]
    return decode(PathReport, report)


def _fixed(value: object) -> object:
    if isinstance(value, (bytes, bytearray)):
        return "hex:" + value.hex()
    return "null" if value is None else value


def paths(sources: Sources, *, cpu: Cpu | None = None, flags: Words = (), entry: str | None = None,
          worst: bool = False, no_search: bool = False, best: bool = False, limit: Settings = (),
          secret: Words = (), buffer: Settings = (), string: Settings = (), fix: Settings = (),
          range: Settings = (), symbolic: Words = (), args: Words = (),
          globals: Literal["any", "initial"] | None = None, seed: Path | Sequence[Path] = (),
          given: Settings = (), calls: Settings = (), calls_by_type: bool = False,
          stub: Settings = (), by: Measure | None = None, top: int | None = None,
          path: int | None = None, compare: tuple[int, int] | None = None,
          write_inputs: Path | None = None, write_tests: Path | None = None,
          max_steps: int | None = None, max_depth: int | None = None,
          max_memory: int | None = None, max_time: int | None = None,
          max_solver_time: int | None = None, max_paths: int | None = None,
          max_values: int | None = None, patience: int | None = None,
          build_target: Words = ()) -> PathReport:
    """Links the sources, explores the paths of `main` or of `entry`, and costs each.

    `range` takes `{"n": (0, 4)}`, and `fix` a number, bytes or None for each name.
    """
    if isinstance(fix, Mapping):
        fix = {name: _fixed(value) for name, value in fix.items()}
    return _explore("paths", **locals())


def klee(folder: Path, *, cpu: Cpu | None = None, flags: Words = (), module: Path | None = None,
         entry: str | None = None, stub: Settings = (), by: Measure | None = None,
         top: int | None = None, path: str | None = None, compare: tuple[str, str] | None = None,
         max_steps: int | None = None, max_depth: int | None = None,
         max_memory: int | None = None) -> PathReport:
    """The cost of each path in KLEE's output folder."""
    options = locals().copy()
    return _explore("klee", sources=options.pop("folder"), **options)


def _compare(old: Source | CostReport | Run | None, new: Source | CostReport | Run,
             **options: Any) -> Any:
    if isinstance(old, (list, tuple)) or isinstance(new, (list, tuple)):
        raise UsageError("a side is one source or one report; for several sources, "
                         "give cost(sources, exact=True)")
    sides = [File(f"{name}.json", side.to_json()) if isinstance(side, (CostReport, Run))
             else locate(side, "<module>")
             for name, side in (("old", old), ("new", new)) if side is not None]
    return json.loads(_call("diff", sides, **options)[0])


def diff(old: Source | CostReport | None, new: Source | CostReport, *, cpu: Cpus | None = None,
         flags: Words = (), max_growth: Settings = (), limit: Settings = (),
         function: str | None = None,
         sort: Literal["throughput", "latency", "bytes", "insns", "loop"] | None = None,
         entry: Words = (), interrupt: Settings = (), calls: Settings = (),
         calls_by_type: bool = False, given: Settings = (), build_target: Words = (),
         jobs: int | None = None) -> Diff:
    """What changed between two versions. Either may be a report from `cost(..., exact=True)`.

    A budget that fails raises nothing: see the `verdict`. With only a `limit`, `old` may be None.
    """
    changes = _compare(**locals())
    if "memory" not in changes:
        raise UsageError("these are runs, which diff_runs() compares")
    return decode(Diff, changes)


def diff_runs(old: Source | Run | None, new: Source | Run, *, max_growth: Settings = (),
              limit: Settings = ()) -> RunDiff:
    """What changed between two runs, or their saved JSON, by function and by cause."""
    changes = _compare(**locals())
    if "memory" in changes:
        raise UsageError("these are not runs; diff() compares them")
    return decode(RunDiff, changes)
