#!/usr/bin/env python3
"""Checks that programs print the same after each decision, and after all of them together.

The programs are Duktape, stb and seeded output of Csmith. Those for other architectures run under
qemu-user. It needs the packages csmith, libcsmith-dev, qemu-user and libc6-dev-ARCH-cross.
"""

import argparse
import platform
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from common import add_ircost_option, run
from rewriting import (EARLY, LATE, PROGRAMS, RAW, SCALAR, TRIPLES, Stage, assemble, compiled,
                       include_flags, link, optimize)

VECTORIZE = "function(loop-vectorize,instcombine<no-verify-fixpoint>)"
REAL = ["images", "interpreter"]
RANDOM_SECONDS, REAL_SECONDS = 2, 120


@dataclass(frozen=True)
class Case:
    only: str  # empty for all
    stage: Stage
    goal: str = "speed"
    passes_after: str = ""


CASES = [
    Case("inline", RAW, "size"),
    Case("thread", EARLY),
    Case("speculate", LATE),
    Case("addresses", EARLY, "size"),
    Case("addresses", LATE),
    Case("vectorize", SCALAR, passes_after=VECTORIZE),
    Case("lsr", LATE),
    Case("constants", LATE, "size"),
    Case("", SCALAR, passes_after="function(loop-vectorize)"),
]


def output_of(module: Path, cpu: str, seconds: int, scratch: Path, *flags: str) -> str | None:
    """What the program prints and its status, or None if it runs too long."""
    program = link(cpu, scratch / "program", assemble(module, scratch / "program.o", *flags))
    triple = TRIPLES[cpu]
    architecture = triple.split("-")[0]
    emulator = [] if architecture == platform.machine() else [f"qemu-{architecture}", "-L",
                                                              f"/usr/{triple}"]
    try:
        done = subprocess.run([*emulator, str(program)], capture_output=True, text=True,
                              errors="replace", timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return None
    return f"{done.stdout}status {done.returncode}"


def check(options: argparse.Namespace, source: Path, cpu: str, flags: list[str], seconds: int,
          counts: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        back_end = ["-O0"] if options.quick else []
        expected = output_of(compiled(source, cpu, LATE, *flags), cpu, seconds, scratch, *back_end)
        if expected is None or not expected.endswith("status 0"):
            counts["programs left out, which do not finish as they are"] += 1
            return
        counts["programs"] += 1
        for case in CASES:
            label = case.only or "all"
            if options.only and label not in options.only:
                continue
            module = scratch / "rewritten.bc"
            only = ("--only", case.only) if case.only else ()
            accepted = optimize(options.ircost, compiled(source, cpu, case.stage, *flags), module,
                                "--goal", case.goal, *only)
            counts[f"changes by {label}"] += len(accepted)
            if not accepted:
                continue
            if case.passes_after:
                run("opt-22", f"-passes={case.passes_after}", module, "-o", module)
            keep = [*back_end, "-disable-lsr"] if label in ("lsr", "all") else back_end
            if output_of(module, cpu, 10 * seconds, scratch, *keep) != expected:
                print(f"{source.name} on {cpu} differs after {label}", flush=True)
                counts["failures"] += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="append", choices=TRIPLES)
    parser.add_argument("--only", action="append", help="a decision, or all")
    parser.add_argument("--seeds", type=int, default=20, help="random programs for each CPU")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--real", nargs="*", choices=REAL, default=REAL, help="which real programs")
    parser.add_argument("--quick", action="store_true", help="run llc at -O0")
    add_ircost_option(parser)
    options = parser.parse_args()
    failures = 0
    for cpu in options.cpu or ["x86-64", "neoverse-n1", "sifive-u74"]:
        counts: Counter[str] = Counter(failures=0)
        for name in options.real:
            check(options, PROGRAMS / f"{name}.c", cpu, include_flags(), REAL_SECONDS, counts)
        if counts["programs"] < len(options.real):
            raise SystemExit(f"a real program fails on {cpu} before any rewrite")
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder) / f"seed{seed}.c"
                source.write_text(run("csmith", "--seed", seed, "--max-funcs", 5, cwd=Path(folder)))
                check(options, source, cpu, ["-I/usr/include/csmith"], RANDOM_SECONDS, counts)
        print(f"{cpu}:", ", ".join(f"{count} {what}" for what, count in counts.items()), flush=True)
        failures += counts["failures"]
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
