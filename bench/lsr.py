#!/usr/bin/env python3
"""Measures the lsr decision.

  code   instructions in loops of one block, beside LLVM's own strength reduction
  scale  the time to decide a function of 10,000 blocks, and a loop with 200 uses
"""

import argparse
import re
from pathlib import Path

from common import run, run_measure
from corpus import build, shipped_platform
from rewriting import optimize
from timed import children_seconds

LABEL = re.compile(r"(\.LBB\d+_\d+):\s*(?:#|//|@) %(\S+)")
INSTRUCTION = re.compile(r"\t[a-z]")


def loop_lengths(module: Path, cpu: str, *flags: str) -> dict[tuple[str, str], int]:
    """Of each machine block that branches to itself, by its function and its IR block."""
    lengths: dict[tuple[str, str], int] = {}
    function, label, block, length = "", "", "", 0
    for line in run("llc-22", "-O2", f"-mcpu={cpu}", *flags, module, "-o", "-").splitlines():
        if begin := re.search(r"-- Begin function (\S+)", line):
            function = begin[1]
        elif line.startswith(".LBB") or "%bb." in line:
            named = LABEL.match(line)
            label, block, length = (named[1], named[2], 0) if named else ("", "", 0)
        elif label and INSTRUCTION.match(line):
            length += 1
            if line.endswith(label):
                lengths[function, block] = length
    return lengths


def measure_code(options: argparse.Namespace, scratch: Path) -> None:
    """A loop that has lost its name or its shape counts as no better than LLVM's."""
    named, rewritten = scratch / "named.bc", scratch / "rewritten.bc"
    print("target        loops    LLVM  ircost  ratio")
    for cpu in options.cpu or ["znver3", "neoverse-n1", "sifive-u74", "cortex-m4"]:
        folder = build(cpu, shipped_platform(options.ircost, cpu), 1)
        pairs: list[tuple[int, int]] = []
        for module in sorted(folder.glob(f"{options.part}/*.bc")):
            run("opt-22", "-passes=instnamer", module, "-o", named)
            optimize(options.ircost, named, rewritten, "--only", "lsr", "--cpu", cpu)
            ours = loop_lengths(rewritten, cpu, "-disable-lsr")
            pairs += [(length, ours.get(key, length))
                      for key, length in loop_lengths(named, cpu).items()]
        theirs, mine = (sum(column) for column in zip(*pairs))
        print(f"{cpu:12} {len(pairs):6} {theirs:7} {mine:7} {mine / theirs:6.3f}", flush=True)


def counted_loop(number: int, before: str, body: list[str]) -> list[str]:
    return [f"loop{number}:",
            f"%i{number} = phi i64 [ 0, %{before} ], [ %next{number}, %loop{number} ]", *body,
            f"%next{number} = add i64 %i{number}, 1",
            f"%done{number} = icmp eq i64 %next{number}, %n",
            f"br i1 %done{number}, label %after{number}, label %loop{number}", f"after{number}:"]


def many_loops() -> list[str]:
    lines = ["define void @f(ptr %p, i64 %n) {", "entry:"]
    for n in range(5000):
        body = [f"%at{n} = getelementptr [3 x i32], ptr %p, i64 %i{n}", f"store i32 0, ptr %at{n}"]
        lines += [f"br label %loop{n}", *counted_loop(n, f"after{n - 1}" if n else "entry", body)]
    return [*lines, "ret void", "}"]


def many_uses() -> list[str]:
    """Each has its own array, and there are seven strides."""
    body = [line for n in range(200)
            for line in (f"%at{n} = getelementptr [{1 + n % 7} x i32], ptr %p{n}, i64 %i0",
                         f"store i32 0, ptr %at{n}")]
    return [f"define void @f({''.join(f'ptr %p{n}, ' for n in range(200))}i64 %n) {{", "entry:",
            "br label %loop0", *counted_loop(0, "entry", body), "ret void", "}"]


def measure_scale(options: argparse.Namespace, scratch: Path) -> None:
    for name, lines in (("10,000 blocks", many_loops()), ("200 uses", many_uses())):
        (scratch / "in.ll").write_text("\n".join(lines))
        for cpu in options.cpu or ["skylake", "neoverse-n1"]:
            before = children_seconds()
            accepted = optimize(options.ircost, scratch / "in.ll", scratch / "out.bc", "--only",
                                "lsr", "--cpu", cpu)
            seconds = children_seconds() - before
            print(f"{name} on {cpu}: {len(accepted)} rewritten in {seconds:.2f} s of CPU time")


def main() -> None:
    measures = {"code": measure_code, "scale": measure_scale}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", choices=["fit", "held-out"], default="held-out")
    run_measure(parser, measures)


if __name__ == "__main__":
    main()
