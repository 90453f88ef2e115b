#!/usr/bin/env python3
"""Checks that seeded programs print the same with the compiler plugin as without it.

It needs the packages csmith, libcsmith-dev, qemu-user and libc6-dev-arm64-cross.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import figures
import random_nests
from common import add_plugin_option, run

NESTS_PER_PROGRAM = 40
ARM = "--target=aarch64-linux-gnu"
# Each seed takes the next in turn.
BUILDS = {
    "Csmith": (("-Oz",), ("-O2",), ("-Oz", "-g", "-flto"), ("-Os",), ("-Oz", ARM),
               ("-O3", "-march=native"), ("-Oz", "-flto=thin")),
    "Nests": (("-O2",), ("-O3", "-march=native"), ("-O2", "-g", "-march=x86-64-v3")),
}


def source_of(kind: str, seed: int, scratch: Path) -> str:
    if kind == "Nests":
        return random_nests.program(seed, NESTS_PER_PROGRAM)
    return run("csmith", "--seed", seed, "--max-block-depth", 3, "--max-array-len-per-dim", 6,
               "--concise", cwd=scratch)


def output_of(source: Path, *flags: str) -> tuple[str | None, str]:
    """What it prints, or None if it does not end; and the compiler's remarks."""
    program = source.with_suffix("")
    built = subprocess.run(["clang-22", "-w", "-I/usr/include/csmith", "-fuse-ld=lld", *flags,
                            str(source), "-o", str(program)], capture_output=True, text=True,
                           check=False)
    if built.returncode:
        return f"it does not build: {built.stderr[-1000:]}", ""
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] if ARM in flags else []
    done = subprocess.run(["prlimit", "--cpu=1", "--core=0", *emulator, str(program)],
                          capture_output=True, text=True, check=False)
    ran_out = done.returncode in (-9, -24)  # SIGKILL, SIGXCPU
    return None if ran_out else f"{done.stdout}status {done.returncode}", built.stderr


def check(kind: str, seed: int, plugin: Path, scratch: Path) -> Counter[str]:
    source = scratch / "random.c"
    source.write_text(source_of(kind, seed, scratch))
    flags = BUILDS[kind][seed % len(BUILDS[kind])]
    expected = output_of(source, *flags)[0]
    if expected is None:
        return Counter()
    found, remarks = output_of(source, *flags, f"-fpass-plugin={plugin}",
                               f"-Wl,--load-pass-plugin={plugin}", "-Rpass=ircost")
    differs = found != expected or not expected.endswith("status 0")
    if differs:
        print(f"{kind} seed {seed} differs under {' '.join(flags)}", file=sys.stderr, flush=True)
    return Counter(programs=1, differences=differs,
                   decisions=len(re.findall(r"\[-Rpass=ircost\]", remarks)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=BUILDS)
    parser.add_argument("--seeds", type=int, default=60, help="of each kind")
    parser.add_argument("--first-seed", type=int, default=1)
    add_plugin_option(parser)
    figures.add_record_option(parser)
    options = parser.parse_args()
    columns, differences = ("programs", "decisions", "differences"), 0
    with (tempfile.TemporaryDirectory() as name,
          figures.table(options, "plugin-behaviour", "Source", *map(str.title, columns)) as table):
        for kind in options.only or BUILDS:
            counts: Counter[str] = Counter()
            for seed in range(options.first_seed, options.first_seed + options.seeds):
                counts += check(kind, seed, options.plugin.resolve(), Path(name))
            table.row(kind, *(f"{counts[column]:,}" for column in columns))
            differences += counts["differences"]
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
