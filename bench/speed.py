#!/usr/bin/env python3
"""ircost's time and memory, as ratios to LLVM's own tools.

  program     whole commands, beside opt
  in-process  the libraries, beside LLVM's cost model
  scaling     what ten times the input takes

Times are processor time, children included, and the least of several runs, so that other load on
the machine matters little. Memory is the peak resident size of the largest process.
"""

import argparse
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import corpus
import figures
from common import CACHE, ROOT, add_ircost_option, run, unpacked
from shapes import HEAD, SHAPES

CPU = "znver3"
SMALL = 4000  # instructions, roughly; the large module has ten times as many
TURNS = 25  # of commands whose times are close
PAIRS = 5  # of a small run and a large one
LONGEST_RUN = 60  # seconds of processor time

# Each command, and the words that it is tried with. {} stands for the module.
SCALED_COMMANDS = {
    "cost": ["", "--explain", "--format html", "--source"],
    "diff": ["{}"],
    "annotate": ["-o -"],
    "instrument": ["-o -"],
    "advise": [""],
    "optimize": ["-o -"],
}


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def measure_once(command: list[str]) -> Usage:
    # GNU time is small; a child of this process would start at this process's size.
    with tempfile.NamedTemporaryFile("r") as peak:
        child = subprocess.Popen(
            ["prlimit", f"--cpu={LONGEST_RUN}", "time", "-f", "%M", "-o", peak.name, *command],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime
        if status and seconds < LONGEST_RUN - 1:
            raise SystemExit(f"{' '.join(command)} failed")
        return Usage(seconds, int(peak.read().split()[-1]) / 1024)


def measure(*command: object, runs: int = 5) -> Usage:
    usages = [measure_once([str(word) for word in command])]
    while len(usages) < runs and usages[0].seconds < 2:
        usages.append(measure_once([str(word) for word in command]))
    return Usage(min(usage.seconds for usage in usages), min(usage.megabytes for usage in usages))


def measure_in_turns(*commands: list[object]) -> list[Usage]:
    """The median of each. A host that slows for some seconds then slows them all alike."""
    rounds = [[measure(*command, runs=1) for command in commands] for _ in range(TURNS)]
    return [Usage(median(usage.seconds for usage in usages),
                  median(usage.megabytes for usage in usages)) for usages in zip(*rounds)]


def compared(ours: float, theirs: float, unit: str, digits: int = 0) -> tuple[str, ...]:
    """The cells for both, and for their ratio."""
    return f"{ours:,.{digits}f} {unit}", f"{theirs:,.{digits}f} {unit}", f"{ours / theirs:.2f}"


def duktape() -> Path:
    platform = corpus.platform_of("x86_64-linux-gnu", CPU)
    return corpus.build(CPU, platform, 1, ["duktape"]) / "fit/duktape.bc"


def large_module(table: figures.Table, ircost: Path) -> None:
    module = duktape()
    ours, opt, one = measure_in_turns([ircost, "cost", "--format", "json", module],
                                      ["opt-22", "-disable-output", module],
                                      [ircost, "cost", "--function", "^duk_push_int$", module])
    table.row("`cost --format json` on Duktape", "`opt -disable-output`",
              *compared(1e3 * ours.seconds, 1e3 * opt.seconds, "ms"))
    table.row("Its memory", "`opt`'s", *compared(ours.megabytes, opt.megabytes, "MB"))
    table.row("`--function` on one function", "all of them",
              *compared(1e3 * one.seconds, 1e3 * ours.seconds, "ms"))


def many_modules(table: figures.Table, ircost: Path) -> None:
    files = sorted(unpacked("postgresql-15").rglob("*.bc"))
    ours = measure(ircost, "cost", "--format", "json", *files, runs=1)
    opt = measure("sh", "-c", 'for f; do opt-22 -disable-output "$f"; done', "sh", *files, runs=1)
    largest = sorted(files, key=lambda file: file.stat().st_size)[-len(files) // 10:]
    fewer = measure(ircost, "cost", "--format", "json", *largest, runs=1)
    table.row(f"The {len(files)} files of postgresql-15", "`opt` on each",
              *compared(ours.seconds, opt.seconds, "s", 1))
    table.row("Its memory", "that on the largest tenth",
              *compared(ours.megabytes, fewer.megabytes, "MB"))


def start_up(table: figures.Table, ircost: Path) -> None:
    ours = measure(ircost, "query", "--cpu", CPU, "fdiv double", runs=40)
    opt = measure("opt-22", "--version", runs=40)
    idle = measure("true", runs=40).seconds  # what measuring costs
    table.row("`query`, as a whole process", "`opt --version`",
              *compared(1e3 * (ours.seconds - idle), 1e3 * (opt.seconds - idle), "ms", 1))


def program(options: argparse.Namespace) -> None:
    with figures.table(options, "program", "Measure", "Beside", "ircost", "The other", "Ratio",
                       timed=True) as table:
        for add_rows in (large_module, many_modules, start_up):
            add_rows(table, options.ircost)


def in_process(options: argparse.Namespace) -> None:
    built = options.ircost.parent
    source, compiled = ROOT / "bench/in_process.cpp", CACHE / "in_process.o"
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        run("clang++-22", "-O2", *run("llvm-config-22", "--cxxflags").split(),
            "-I", ROOT / "include", "-c", source, "-o", compiled)
    run("clang++-22", compiled, built / "libircost-llvm.a", built / "libircost.a",
        *run("llvm-config-22", "--ldflags", "--libs").split(), "-o", CACHE / "in_process")
    lines = run(CACHE / "in_process", duktape(), CPU).splitlines()
    times = {name: float(time) for name, time in map(str.split, lines)}
    with figures.table(options, "in-process", "Measure", "ircost", "LLVM", "Ratio",
                       timed=True) as table:
        for name, title in (("query", "`ircost_operation_cost` on a legal type"),
                            ("reading", "`ircost_instruction_cost`"),
                            ("analysis", "Import and `ircost_analyze`")):
            table.row(title, *compared(times[name], times["tti"], "ns"))


def growth(ircost: Path, words: list[str], modules: list[Path]) -> tuple[float, float]:
    """Ratios of time and of memory, of the second module to the first.

    The least of several short runs would catch a quiet moment that no long run has. So the two are
    run in turns, and the median ratio is taken.
    """
    pairs = [[measure(ircost, *(word.format(module) for word in words), module, runs=1)
              for module in modules] for _ in range(PAIRS)]
    return (median(large.seconds / small.seconds for small, large in pairs),
            median(large.megabytes / small.megabytes for small, large in pairs))


def growths(options: argparse.Namespace, command: str, scratch: Path) -> list[tuple[float, float]]:
    """Along each dimension, with each of the command's options."""
    modules, found = [scratch / f"{size}.ll" for size in (SMALL, 10 * SMALL)], []
    for shape, write in SHAPES.items():
        for module in modules:
            module.write_text(HEAD + write(int(module.stem)))
        for words in SCALED_COMMANDS[command]:
            found.append(growth(options.ircost, [command, *words.split()], modules))
            if options.verbose:
                print(f"    {found[-1][0]:5.1f} {found[-1][1]:5.1f}  {shape}: {command} {words}")
    return found


def scaling(options: argparse.Namespace) -> None:
    with (tempfile.TemporaryDirectory() as scratch,
          figures.table(options, "scaling", "Command", "Time", "Memory", timed=True) as table):
        for command in options.command or SCALED_COMMANDS:
            ratios = growths(options, command, Path(scratch))
            table.row(f"`{command}`", *(f"{max(column):.1f}" for column in zip(*ratios)))


def main() -> None:
    parts = {"program": program, "in-process": in_process, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=parts)
    parser.add_argument("--command", action="append", choices=SCALED_COMMANDS,
                        help="what scaling tries (default: all)")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each dimension")
    add_ircost_option(parser)
    figures.add_record_option(parser)
    options = parser.parse_args()
    options.ircost = options.ircost.resolve()
    parts[options.what](options)


if __name__ == "__main__":
    main()
