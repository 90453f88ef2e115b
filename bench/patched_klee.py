#!/usr/bin/env python3
"""KLEE with examples/klee's patch: each test's cycles beside those of `ircost klee` on the same
assembly.ll, and its speed beside that of a KLEE without the patch. Needs clang-13 and valgrind."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import figures
from common import ROOT, add_ircost_option, run


def difference(options: argparse.Namespace, tests: Path) -> tuple[int, float]:
    """How many tests there are, and the largest relative difference in cycles."""
    paths = json.loads(run(options.ircost, "klee", tests, "--cpu", options.cpu,
                           "--format=json"))["paths"]
    written = [float((tests / f"{path['id']}.cycles").read_text().split()[1]) for path in paths]
    return len(paths), max(abs(cycles / path["cycles"] - 1) for cycles, path in zip(written, paths))


def compare(table: figures.Table, options: argparse.Namespace, source: Path, scratch: Path) -> None:
    module, tests, counts = scratch / "program.bc", scratch / "tests", scratch / "counts"
    run("clang-13", "-O0", "-Xclang", "-disable-O0-optnone", "-g", "-w", "-c", "-emit-llvm", source,
        "-o", module)

    def count_instructions(*klee: object) -> int:
        shutil.rmtree(tests, ignore_errors=True)
        # Valgrind has no room for the terabyte that KLEE would reserve.
        run("valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}",
            *klee, "--kdalloc-heap-size=4", "--kdalloc-stack-size=4", f"--output-dir={tests}",
            module)
        return int(counts.read_text().split()[-1])

    plain = count_instructions(options.plain)
    patched = count_instructions(options.klee, f"--ircost-cpu={options.cpu}")
    count, largest = difference(options, tests)
    table.row(source.stem, f"{count:,}", f"{largest:.2%}", f"{plain / 1e6:,.0f} million",
              f"{patched / plain - 1:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_ircost_option(parser)
    figures.add_record_option(parser)
    parser.add_argument("--klee", type=Path, required=True, help="the klee program, patched")
    parser.add_argument("--plain", type=Path, required=True, help="the same without the patch")
    parser.add_argument("--cpu", default="znver3")
    parser.add_argument("sources", nargs="*", type=Path, help="in place of the usual programs")
    options = parser.parse_args()
    usual = [*sorted(ROOT.glob("tests/paths/Inputs/klee/*/*.c")),
             *(ROOT / f"bench/harnesses/{name}.c"
               for name in ("libraries/jsmn", "libraries/stb_image", "concrete/table"))]
    with tempfile.TemporaryDirectory() as scratch, figures.table(
            options, "patched-klee", "Program", "Tests", "Largest difference", "Plain KLEE",
            "With `--ircost-cpu`") as table:
        for source in options.sources or usual:
            compare(table, options, source, Path(scratch))


if __name__ == "__main__":
    main()
