#!/usr/bin/env python3
"""Measures what llc emits with and without a decision.

  local    constants, speculate and addresses, on the corpus of corpus.py
  inline   code bytes after LLVM's -Oz pipeline, on the C code of that corpus
  linked   the same for whole programs, one of them in C++
  thread   executed branches and code bytes, beside LLVM's jump threading; it needs valgrind
  scale    the time to thread a function of 10,000 blocks
"""

import argparse
import re
import subprocess
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from common import run, run_measure
from corpus import build, shipped_platform
from rewriting import (EARLY, PROGRAMS, Stage, assemble, compiled, function_bytes, include_flags,
                       link, optimize)
from timed import children_seconds
from units import UNITS
from weighted import weighted_cycles

LOCAL_CPUS = ["skylake", "neoverse-n1", "sifive-u74", "cortex-m4"]
FOR_SIZE = Stage("for size", ("-Oz", "-Xclang", "-disable-llvm-passes"))


@dataclass(frozen=True)
class Change:
    name: str
    old: float
    new: float


def goal_amounts(module: Path, names: list[str], goal: str, triple: str, cpu: str,
                 scratch: Path) -> dict[str, float]:
    """Bytes or cycles of the named functions."""
    part = scratch / "part.bc"
    run("llvm-extract-22", *(f"--func={name}" for name in names), module, "-o", part)
    if goal == "speed":
        return weighted_cycles(part, triple, cpu, scratch)
    return dict(function_bytes(assemble(part, scratch / "part.o")))


def changed_functions(options: argparse.Namespace, decision: str, goal: str, cpu: str,
                      scratch: Path) -> list[Change]:
    platform = shipped_platform(options.ircost, cpu)
    changes, output = [], scratch / "out.bc"
    for module in sorted(build(cpu, platform, 1).glob("*/*.bc")):
        accepted = optimize(options.ircost, module, output, "--only", decision, "--goal", goal,
                            "--cpu", cpu)
        if names := sorted({str(finding["function"]) for finding in accepted}):
            old, new = (goal_amounts(version, names, goal, platform.triple, cpu, scratch)
                        for version in (module, output))
            changes += [Change(f"{module.stem} {name}", old[name], new[name]) for name in names]
    return changes


def measure_local(options: argparse.Namespace, scratch: Path) -> None:
    print("decision   goal  target        functions better worse      total     mean")
    for decision, goal, cpu in product(options.only or ["constants", "speculate", "addresses"],
                                       options.goal or ["size", "speed"],
                                       options.cpu or LOCAL_CPUS):
        changes = changed_functions(options, decision, goal, cpu, scratch)
        changes.sort(key=lambda change: change.new - change.old)
        gaps = [round(change.new - change.old, 2) for change in changes]
        mean = geometric_mean([change.new / change.old for change in changes] or [1])
        print(f"{decision:10} {goal:5} {cpu:13} {len(gaps):9} {sum(gap < 0 for gap in gaps):6} "
              f"{sum(gap > 0 for gap in gaps):5} {sum(gaps):+10.1f} {mean - 1:+8.2%}", flush=True)
        for change in (changes if len(changes) < 12 else changes[:4] + changes[-8:]):
            if options.verbose:
                print(f"    {change.old:10.1f} to {change.new:10.1f} {change.name}")


def smallest(module: Path, output: Path) -> Path:
    """The object file that LLVM makes for size."""
    run("opt-22", "-passes=default<Oz>,mergefunc", module, "-o", output.with_suffix(".bc"))
    return assemble(output.with_suffix(".bc"), output)


def measure_inline(options: argparse.Namespace, scratch: Path) -> None:
    units = [unit for unit in UNITS
             if unit.language == "c" and (not options.only or unit.part in options.only)]
    for cpu in options.cpu or ["znver3", *LOCAL_CPUS]:
        platform = shipped_platform(options.ircost, cpu)
        platform = replace(platform, flags=(*platform.flags, *FOR_SIZE.flags))
        folder = build(f"{cpu}-for-size", platform, 1, [unit.name for unit in units])
        totals: dict[str, list[int]] = {}
        for unit in units:
            module, planned = folder / unit.part / f"{unit.name}.bc", scratch / "planned.bc"
            optimize(options.ircost, module, planned, "--only", "inline", "--goal", "size")
            sizes = [sum(function_bytes(smallest(version, scratch / "small.o")).values())
                     for version in (module, planned)]
            totals[unit.part] = [sum(pair) for pair in zip(sizes, totals.get(unit.part, (0, 0)))]
            if options.verbose:
                print(f"    {unit.name:15} LLVM {sizes[0]:7}  ircost {sizes[1]:7}", flush=True)
        print(f"{cpu:12}", *(f"{part} {ours / theirs:.3f}"
                             for part, (theirs, ours) in totals.items()), flush=True)


def linked_bytes(modules: list[Path], cpu: str, scratch: Path) -> int:
    objects = [smallest(module, scratch / f"{number}.o") for number, module in enumerate(modules)]
    return sum(function_bytes(link(cpu, scratch / "program", *objects,
                                   driver="clang++-22")).values())


def measure_linked(options: argparse.Namespace, scratch: Path) -> None:
    programs = {"Duktape": ["interpreter.c"], "stb": ["images.c"],
                "C++, two files": ["words.cpp", "words_main.cpp"]}
    for cpu in options.cpu or ["skylake", "neoverse-n1", "sifive-u74"]:
        for name, sources in programs.items():
            if options.only and name.split(",")[0] not in options.only:
                continue
            modules = [compiled(PROGRAMS / each, cpu, FOR_SIZE, *include_flags())
                       for each in sources]
            planned = [scratch / module.name for module in modules]
            for module, output in zip(modules, planned):
                optimize(options.ircost, module, output, "--only", "inline", "--goal", "size")
            theirs, ours = linked_bytes(modules, cpu, scratch), linked_bytes(planned, cpu, scratch)
            print(f"{cpu:12} {name:15} LLVM {theirs:7}  ircost {ours:7}  {ours / theirs:.3f}",
                  flush=True)


def executed_branches(program: Path) -> int:
    done = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", "--branch-sim=yes",
                           "--cachegrind-out-file=/dev/null", str(program)], capture_output=True,
                          text=True, errors="replace", check=True)
    return int(re.findall(r"Branches: +([\d,]+)", done.stderr)[0].replace(",", ""))


def measure_thread(options: argparse.Namespace, scratch: Path) -> None:
    """Both start from inlined code, where threading has most to find."""
    stage = Stage("inlined", EARLY.flags, f"{EARLY.passes},cgscc(inline),{EARLY.passes}")
    for source in ("interpreter.c", "images.c"):
        module = compiled(PROGRAMS / source, "x86-64", stage, *include_flags())
        versions = {"not threaded": module, "LLVM": scratch / "llvm.bc",
                    "ircost": scratch / "ours.bc"}
        run("opt-22", "-passes=jump-threading", module, "-o", versions["LLVM"])
        optimize(options.ircost, module, versions["ircost"], "--only", "thread")
        for who, version in versions.items():
            binary = assemble(version, scratch / "program.o")
            branches = executed_branches(link("x86-64", scratch / "program", binary))
            print(f"{source:14} {who:13} {branches:10} branches "
                  f"{sum(function_bytes(binary).values()):8} bytes", flush=True)


def measure_scale(options: argparse.Namespace, scratch: Path) -> None:
    lines = ["declare void @g(i32)", "define void @f(i32 %x) {"]
    for n in range(2500):
        lines += [f"a{n}:", f"%c{n} = icmp eq i32 %x, {n}",
                  f"br i1 %c{n}, label %b{n}, label %j{n}",
                  f"b{n}:", "call void @g(i32 1)", f"br label %j{n}",
                  f"j{n}:", f"%p{n} = phi i1 [ true, %b{n} ], [ false, %a{n} ]",
                  f"br i1 %p{n}, label %t{n}, label %a{n + 1}",
                  f"t{n}:", "call void @g(i32 2)", f"br label %a{n + 1}"]
    (scratch / "long.ll").write_text("\n".join([*lines, "a2500:", "ret void", "}"]))
    before = children_seconds()
    accepted = optimize(options.ircost, scratch / "long.ll", scratch / "out.bc", "--only", "thread",
                        "--cpu", "skylake")
    seconds = children_seconds() - before
    print(f"10,000 blocks: {len(accepted)} edges threaded in {seconds:.2f} s of CPU time")


def main() -> None:
    measures = {"local": measure_local, "inline": measure_inline, "linked": measure_linked,
                "thread": measure_thread, "scale": measure_scale}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--goal", action="append", choices=["size", "speed"])
    parser.add_argument("--only", action="append",
                        help="a decision, a part of the corpus, or a program")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the best and the worst")
    run_measure(parser, measures)


if __name__ == "__main__":
    main()
