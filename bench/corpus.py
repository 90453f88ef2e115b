#!/usr/bin/env python3
"""Compiles real C and C++ from Debian's packages to bitcode, for one target at a time.

The modules go to CACHE/corpus/TARGET/fit and CACHE/corpus/TARGET/held-out, and that target's
folder is printed. Nothing may be fitted to, or tuned on, the held-out code bases.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import CACHE, add_ircost_option, processor_flag, run, unpacked, upstream_source
from units import UNITS, Unit


@dataclass(frozen=True)
class Platform:
    triple: str
    flags: tuple[str, ...]
    hosted: bool  # has a C++ library


def platform_of(triple: str, cpu: str) -> Platform:
    """The flags that people build with there: -O2 for Linux, -Os and newlib for bare metal."""
    processor = processor_flag(triple, cpu)
    named: tuple[str, ...]
    named = () if cpu.startswith("generic") and not triple.startswith("bpf") else (processor,)
    if "linux" in triple:
        debian_triple = triple.replace("-unknown-", "-").replace("-pc-", "-")
        return Platform(debian_triple, ("-O2", *named), True)
    if triple.startswith("bpf"):  # or clang would mix the host's headers with newlib's
        named = (*named, "-nostdlibinc")
    level = "-Os" if triple.startswith(("thumb", "riscv32")) else "-O2"
    return Platform(triple, (level, *named, "-isystem", "/usr/include/newlib",
                             "-D__IEEE_LITTLE_ENDIAN"), False)


def shipped_platform(ircost: Path, name: str) -> Platform:
    for target in json.loads(run(ircost, "targets", "--format", "json"))["targets"]:
        if target["name"] == name:
            return platform_of(target["triple"], target["cpu"])
    raise SystemExit(f"no target is named {name}; give its --triple")


def compile_source(unit: Unit, platform: Platform, root: Path, source: Path, output: Path) -> str:
    """Returns the first error, or nothing."""
    command = ["clang-22", f"--target={platform.triple}", *platform.flags, "-w", "-DNDEBUG",
               "-fno-discard-value-names", "-emit-llvm", "-c", "-x", unit.language, *unit.flags,
               "-I", str(output.parent), "-idirafter", "usr/include", str(source),
               "-o", str(output)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    errors = [line for line in done.stderr.splitlines() if "error:" in line] + ["it crashed"]
    return errors[0] if done.returncode else ""


def keep_what_lowers(module: Path, scratch: Path) -> None:
    """BPF refuses floats, a sixth argument and more, so its modules keep only what llc takes."""
    def refused(name: str) -> bool:
        one = scratch / "one.bc"
        run("llvm-extract-22", f"--func={name}", module, "-o", one)
        done = subprocess.run(["llc-22", "-O2", str(one), "-o", os.devnull], capture_output=True,
                              check=False)
        return done.returncode != 0

    symbols = [line.split() for line in run("llvm-nm-22", "--defined-only", module).splitlines()]
    doomed = [f"--func={name}" for _, kind, name in symbols if kind in "tTW" and refused(name)]
    if doomed:
        run("llvm-extract-22", "--delete", *doomed, module, "-o", module)


def files_of(unit: Unit) -> Path:
    return upstream_source(unit.package) if unit.upstream else unpacked(unit.package, unit.archive)


def build_unit(unit: Unit, platform: Platform, folder: Path) -> str:
    """Returns a line on what was left out, or nothing."""
    module = folder / unit.part / f"{unit.name}.bc"
    for stale in set(folder.glob(f"*/{module.name}")) - {module}:  # it has changed its part
        stale.unlink()
    stamp = folder / "stamps" / unit.name
    key = hashlib.sha256(repr((unit, platform)).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == key:
        return ""
    root = files_of(unit) if unit.package else folder
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for header in unit.config_names:
            (scratch / header).write_text(unit.config)
        sources = [path for pattern in unit.sources for path in sorted(root.glob(pattern))]
        for number, text in enumerate(unit.texts):
            sources.append(scratch / f"{unit.name}-{number}")
            sources[-1].write_text(text)
        outputs = [scratch / f"{number}.bc" for number in range(len(sources))]
        errors = [error for source, output in zip(sources, outputs)
                  if (error := compile_source(unit, platform, root, source, output))]
        parts = [output for output in outputs if output.exists()]
        module.unlink(missing_ok=True)
        if parts:
            linked = scratch / "linked.bc"
            run("llvm-link-22", parts[0], *(f"--override={part}" for part in parts[1:]),
                "-o", linked)
            if platform.triple.startswith("bpf"):
                keep_what_lowers(linked, scratch)
            module.write_bytes(linked.read_bytes())
    stamp.write_text(key)
    return f"{unit.name}: left out {len(errors)} of {len(sources)}: {errors[0]}" if errors else ""


def build(name: str, platform: Platform, jobs: int, only: list[str] | None = None) -> Path:
    folder = CACHE / "corpus" / name
    for part in ("fit", "held-out", "stamps"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    units = [unit for unit in UNITS
             if (platform.hosted or unit.language == "c") and (not only or unit.name in only)]
    for unit in units:
        if unit.package:
            files_of(unit)
        for package in unit.needs:
            unpacked(package)
    with ThreadPoolExecutor(jobs) as pool:
        for note in pool.map(lambda unit: build_unit(unit, platform, folder), units):
            if note:
                print(f"{name}: {note}", file=sys.stderr)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", metavar="TARGET")
    parser.add_argument("--triple", help="for a processor that has no target yet")
    parser.add_argument("--unit", action="append", help="build only these")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    add_ircost_option(parser)
    options = parser.parse_args()
    for name in options.targets:
        platform = (platform_of(options.triple, name) if options.triple
                    else shipped_platform(options.ircost, name))
        print(build(name, platform, options.jobs, options.unit))


if __name__ == "__main__":
    main()
