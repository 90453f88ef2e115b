#!/usr/bin/env python3
"""ircost's time and memory as ratios to LLVM's own tools, each beside its goal.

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
from typing import Callable

import corpus
from common import CACHE, ROOT, add_ircost_option, run, unpacked
from shapes import HEAD, SHAPES

CPU = "znver3"
SMALL = 4000  # instructions, roughly; the large module has ten times as many
PAIRS = 5  # of a small run and a large one
LONGEST_RUN = 60  # seconds of processor time

SCALED_COMMANDS = {
    "cost": ["cost"],
    "explain": ["cost", "--explain"],
    "html": ["cost", "--format", "html"],
    "source": ["cost", "--source"],
    "diff": ["diff", "{}"],
    "annotate": ["annotate", "-o", "-"],
    "instrument": ["instrument", "-o", "-"],
    "advise": ["advise"],
    "optimize": ["optimize", "-o", "-"],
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


def show(what: str, ours: float, theirs: float, unit: str, goal: float) -> None:
    verdict = "ok" if ours <= goal * theirs else "MISSED"
    print(f"{what:58} {ours:8.1f} / {theirs:8.1f} {unit} = {ours / theirs:5.2f}"
          f"  goal {goal:4.2f}  {verdict}", flush=True)


def duktape() -> Path:
    platform = corpus.platform_of("x86_64-linux-gnu", CPU)
    return corpus.build(CPU, platform, 1, ["duktape"]) / "fit/duktape.bc"


def large_module(ircost: Path) -> None:
    module = duktape()
    ours = measure(ircost, "cost", "--format", "json", module, runs=9)
    opt = measure("opt-22", "-disable-output", module, runs=9)
    one = measure(ircost, "cost", "--function", "^duk_push_int$", module)
    show("duktape: cost / opt -disable-output", 1e3 * ours.seconds, 1e3 * opt.seconds, "ms", 1.2)
    show("duktape: peak memory / opt's", ours.megabytes, opt.megabytes, "MB", 1.3)
    show("duktape: --function on one / on all", 1e3 * one.seconds, 1e3 * ours.seconds, "ms", 0.25)


def many_modules(ircost: Path) -> None:
    files = sorted(unpacked("postgresql-15").rglob("*.bc"))
    ours = measure(ircost, "cost", "--format", "json", *files, runs=1)
    opt = measure("sh", "-c", 'for f; do opt-22 -disable-output "$f"; done', "sh", *files, runs=1)
    largest = sorted(files, key=lambda file: file.stat().st_size)[-len(files) // 10:]
    fewer = measure(ircost, "cost", "--format", "json", *largest, runs=1)
    show(f"postgresql, {len(files)} files: cost / opt", ours.seconds, opt.seconds, " s", 0.25)
    show("postgresql: memory, all / largest tenth", ours.megabytes, fewer.megabytes, "MB", 1.2)


def start_up(ircost: Path) -> None:
    ours = measure(ircost, "query", "--cpu", CPU, "fdiv double", runs=40)
    opt = measure("opt-22", "--version", runs=40)
    idle = measure("true", runs=40).seconds  # what measuring costs
    show("query / opt --version", 1e3 * (ours.seconds - idle), 1e3 * (opt.seconds - idle), "ms",
         0.5)


def in_process(ircost: Path) -> None:
    source, compiled = ROOT / "bench/in_process.cpp", CACHE / "in_process.o"
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        run("clang++-22", "-O2", *run("llvm-config-22", "--cxxflags").split(),
            "-I", ROOT / "include", "-c", source, "-o", compiled)
    run("clang++-22", compiled, ircost.parent / "libircost-llvm.a", ircost.parent / "libircost.a",
        *run("llvm-config-22", "--ldflags", "--libs").split(), "-o", CACHE / "in_process")
    lines = run(CACHE / "in_process", duktape(), CPU).splitlines()
    times = {name: float(time) for name, time in map(str.split, lines)}
    show("a query on a legal type / getInstructionCost", times["query"], times["tti"], "ns", 1 / 3)
    show("a stored cost / getInstructionCost", times["reading"], times["tti"], "ns", 1 / 5)
    show("import and analysis / getInstructionCost", times["analysis"], times["tti"], "ns", 6)


def growth(ircost: Path, words: list[str], modules: list[Path]) -> tuple[float, float]:
    """Ratios of time and of memory, of the second module to the first.

    The least of several short runs would catch a quiet moment that no long run has. So the two are
    run in turns, and the median ratio is taken.
    """
    pairs = [[measure(ircost, *(word.format(module) for word in words), module, runs=1)
              for module in modules] for _ in range(PAIRS)]
    return (median(large.seconds / small.seconds for small, large in pairs),
            median(large.megabytes / small.megabytes for small, large in pairs))


def scaling(ircost: Path, commands: list[str]) -> None:
    print(f"{'Ten times the size: time, memory (goal 13)':42}",
          *(f"{name:>11}" for name in commands))
    with tempfile.TemporaryDirectory() as folder:
        for shape, write in SHAPES.items():
            modules = [Path(folder, f"{size}.ll") for size in (SMALL, 10 * SMALL)]
            for module in modules:
                module.write_text(HEAD + write(int(module.stem)))
            print(f"  {shape:40}", end="")
            for name in commands:
                time, memory = growth(ircost, SCALED_COMMANDS[name], modules)
                print(f" {time:5.1f}{'!' if max(time, memory) > 13 else ','}{memory:5.1f}", end="",
                      flush=True)
            print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts: dict[str, Callable[[Path], None]] = {
        "large": large_module, "many": many_modules, "start": start_up, "in-process": in_process,
        "scaling": lambda ircost: scaling(ircost, options.command or list(SCALED_COMMANDS)),
    }
    parser.add_argument("--only", action="append", choices=parts, help="default: every part")
    parser.add_argument("--command", action="append", choices=SCALED_COMMANDS,
                        help="what scaling tries (default: all)")
    add_ircost_option(parser)
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.ircost.resolve())


if __name__ == "__main__":
    main()
