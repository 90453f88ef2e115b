#!/usr/bin/env python3
"""Times on this machine, with the compiler plugin over without it. Keep the machine idle.

  kernels   the loops of programs/kernels.c and programs/nests.c
  programs  the whole programs under runs/
  compile   the compiler's own CPU time

Code that the plugin leaves as it was counts as 1, and is not timed.
"""

import argparse
import re
import resource
import statistics
import tempfile
from pathlib import Path
from typing import Mapping

import figures
from applications import APPLICATIONS, MACHINES
from common import ROOT, add_plugin_option, run
from rewriting import PROGRAMS
from workloads import SOURCES

LEVELS = ("-O2", "-O3 -march=native")
# Or a change in one function would move all that follow it across the lines of the cache.
ALIGNED = ("-falign-functions=64", "-ffunction-sections")
LENGTHS = (37, 1000, 4096)
COMPILED = ("lua", "minigzip", "libyaml", "zopfli", "stb", "tinyxml2", "lz4", "pugixml")
COLUMNS = ("Flags", "Changed", "Mean", "Best", "Worst")

Ratios = Mapping[str, float | None]  # None where the code is as it was


def both_flags(options: argparse.Namespace) -> list[list[str]]:
    return [[], [f"-fpass-plugin={options.plugin.resolve()}"]]


def both_objects(options: argparse.Namespace, source: Path, level: str,
                 scratch: Path) -> list[Path]:
    """LLVM's, and the plugin's."""
    objects = [scratch / "llvm.o", scratch / "plugin.o"]
    for output, extra in zip(objects, both_flags(options)):
        run("clang-22", *level.split(), *ALIGNED, *extra, "-w", "-DNDEBUG", "-c", source,
            "-o", output)
    return objects


def functions_of(binary: Path) -> dict[str, str]:
    listing = run("llvm-objdump-22", "-d", binary)
    return dict(re.findall(r"(?m)^\w+ <(.+)>:\n((?:.+\n)*)", listing))


def least_times(programs: list[Path], rounds: int, *words: object) -> list[dict[str, float]]:
    """For each program, the least that it prints after each name. They take turns."""
    least: list[dict[str, float]] = [{} for _ in programs]
    sums: dict[str, str] = {}
    for _ in range(rounds):
        for program, times in zip(programs, least):
            for name, time, checksum in map(str.split, run(program, *words).splitlines()):
                times[name] = min(times.get(name, float("inf")), float(time))
                if sums.setdefault(name, checksum) != checksum:
                    raise SystemExit(f"{name} computes something else with the plugin")
    return least


def summary(options: argparse.Namespace, ratios: Ratios) -> tuple[str, ...]:
    changed = {name: ratio for name, ratio in ratios.items() if ratio is not None}
    if options.verbose:
        print("   ", *(f"{name} {ratio:.2f}" for name, ratio in changed.items()))
    values = [changed.get(name, 1) for name in ratios]
    return (f"{len(changed)} of {len(ratios)}", f"{statistics.geometric_mean(values):.3f}",
            f"{min(values):.2f}", f"{max(values):.2f}")


def kernel_ratios(options: argparse.Namespace, source: Path, level: str, lengths: tuple[int, ...],
                  scratch: Path) -> list[dict[str, float | None]]:
    """For each length."""
    objects = both_objects(options, source, level, scratch)
    old, new = map(functions_of, objects)
    for each in objects:
        run("clang-22", scratch / "timer.o", each, scratch / "all.o", "-lm",
            "-Wl,--allow-multiple-definition", "-o", each.with_suffix(""))
    found = []
    for length in lengths:
        theirs, ours = least_times([each.with_suffix("") for each in objects], options.rounds,
                                   length)
        found.append({name: None if old[name] == new[name] else ours[name] / theirs[name]
                      for name in old})
    return found


def measure_kernels(options: argparse.Namespace, scratch: Path) -> None:
    loops, nests = PROGRAMS / "kernels.c", PROGRAMS / "nests.c"
    run("clang-22", "-O2", "-c", PROGRAMS / "time_kernels.c", "-o", scratch / "timer.o")
    run("clang-22", "-O2", "-r", loops, nests, "-o", scratch / "all.o")
    with figures.table(options, "plugin-kernels", "Kernels", *COLUMNS, timed=True) as table:
        for level in LEVELS:
            by_length = kernel_ratios(options, loops, level, LENGTHS, scratch)
            for length, ratios in zip(LENGTHS, by_length):
                table.row(f"Loops of {length:,}", f"`{level}`", *summary(options, ratios))
            of_nests = kernel_ratios(options, nests, level, LENGTHS[1:2], scratch)[0]
            table.row("Nests", f"`{level}`", *summary(options, of_nests))
            table.row(f"Nests, and loops of {LENGTHS[1]:,}", f"`{level}`",
                      *summary(options, by_length[1] | of_nests))


def program_ratio(options: argparse.Namespace, source: Path, level: str,
                  scratch: Path) -> float | None:
    objects = both_objects(options, source, level, scratch)
    if objects[0].read_bytes() == objects[1].read_bytes():
        return None
    for each in objects:
        run("clang++-22", each, scratch / "timer.o", "-o", each.with_suffix(""))
    timings = [[float(run(each.with_suffix("")).split()[1]) for each in objects]
               for _ in range(options.rounds)]
    return min(ours for _, ours in timings) / min(theirs for theirs, _ in timings)


def measure_programs(options: argparse.Namespace, scratch: Path) -> None:
    run("clang-22", "-O2", "-c", SOURCES / "timer.c", "-o", scratch / "timer.o")
    sources = [path for part in ("studied", "held-out")
               for path in sorted(SOURCES.glob(f"{part}/*"))
               if not options.only or path.stem in options.only]
    with figures.table(options, "plugin-programs", *COLUMNS, timed=True) as table:
        for level in LEVELS:
            ratios = {source.stem: program_ratio(options, source, level, scratch)
                      for source in sources}
            table.row(f"`{level}`", *summary(options, ratios))


def seconds_of(*command: object, cwd: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, cwd=cwd)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_ratio(options: argparse.Namespace, command: list[str], sources: list[Path],
                  folder: Path) -> float:
    """The two take turns on each file, so that a busy neighbour slows both."""
    times = [[seconds_of(*command, *extra, source, "-o", "/dev/null", cwd=folder)
              for extra in both_flags(options)] for source in sources]
    return sum(ours for _, ours in times) / sum(theirs for theirs, _ in times)


def measure_compile(options: argparse.Namespace, _: Path) -> None:
    chosen = [each for each in APPLICATIONS if each.name in (options.only or COMPILED)]
    kernels = [PROGRAMS / "kernels.c", PROGRAMS / "nests.c"]
    with figures.table(options, "plugin-compile", "Level", "Programs", "Mean", "Worst",
                       "The kernels", timed=True) as table:
        for level in ("-O2", "-Oz"):
            ratios = {each.name: compile_ratio(options, [*each.compiler(MACHINES["x86-64"]), level],
                                               each.files(), each.root()) for each in chosen}
            mean, worst = summary(options, ratios)[1::2]
            of_kernels = compile_ratio(options, ["clang-22", "-c", level], 3 * kernels, ROOT)
            table.row(f"`{level}`", len(ratios), mean, worst, f"{of_kernels:.2f}")


def main() -> None:
    measures = {"kernels": measure_kernels, "programs": measure_programs,
                "compile": measure_compile}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=measures)
    parser.add_argument("--only", action="append", help="a program")
    parser.add_argument("--rounds", type=int, default=7, help="timings, of which the least counts")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each ratio")
    add_plugin_option(parser)
    figures.add_record_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        measures[options.what](options, Path(name))


if __name__ == "__main__":
    main()
