#!/usr/bin/env python3
"""Tries values for a tuned constant: builds with each, and runs the benchmark that scores it.

The source is changed in place and then put back. Options that are not known here go to the
benchmark. The benchmarks use only the fit part of the corpus, or code written for them.
"""

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, run


@dataclass(frozen=True)
class Constant:
    file: str
    before: str  # a regular expression for the text up to its value
    benchmark: str

    def find(self, text: str) -> re.Match[str]:
        matches = list(re.finditer(rf"{self.before} ([\d.]+)", text))
        if len(matches) != 1:
            raise SystemExit(f"{self.file} has '{self.before}' {len(matches)} times")
        return matches[0]


def in_model(file: str, name: str,
             benchmark: str = "fit_habits.py --score") -> tuple[str, Constant]:
    return name, Constant(f"src/model/{file}", rf"\b{name} =", benchmark)


def threshold(family: str, decision: str, goal: str, benchmark: str) -> tuple[str, Constant]:
    before = f"threshold {decision}" + (r" [\d.]+" if goal == "size" else "")
    return f"{family}/{decision}/{goal}", Constant(f"targets/families/{family}.family", before,
                                                   benchmark)


def local(family: str, cpu: str, decision: str, goal: str) -> tuple[str, Constant]:
    return threshold(family, decision, goal,
                     f"decisions.py local --code fit --cpu {cpu} --only {decision} --goal {goal}")


CONSTANTS = dict([
    in_model("lower/locals.c", "SMALL_LOCAL_BYTES"),
    *(in_model("overhead/lanes.c", name, "operations.py") for name in (
        "LANE_TEMPORARIES", "EAGER_REGISTERS", "HELD_PERCENT", "PARTIAL_PERCENT", "SPILL_PERCENT",
        "RELOAD_PERCENT", "LONG_OPERATION_PERCENT", "LONG_STORE_PERCENT")),
    in_model("overhead/layout.c", "BYTES_PER_BYTE_OF_ERROR"),
    in_model("overhead/placement.c", "LEAST_CODE"),
    in_model("overhead/tails.c", "SHORTEST_MERGE"),
    ("PART_EMPTY_PERCENT",
     Constant("src/decide/vectorize/vectorize.c", "PART_EMPTY_PERCENT =", "vectorize.py")),
    threshold("common", "inline", "size", "decisions.py inline --code fit"),
    threshold("common", "duplication", "speed", "decisions.py thread"),
    threshold("common", "vectorize", "speed", "vectorize.py"),
    local("x86_64", "skylake", "addresses", "size"),
    local("x86_64", "skylake", "speculate", "size"),
    local("thumbv7em", "cortex-m4", "addresses", "speed"),
    local("thumbv7em", "cortex-m4", "constants", "speed"),
    local("thumbv7em", "cortex-m4", "constants", "size"),
])


def try_values(constant: Constant, values: list[str], build: Path, extra: list[str]) -> None:
    path = ROOT / constant.file
    text = path.read_text()
    start, end = constant.find(text).span(1)
    script, *words = constant.benchmark.split()
    try:
        for value in values:
            print(f"With {value}:", flush=True)
            path.write_text(text[:start] + value + text[end:])
            run("cmake", "--build", build, "--target", "ircost")
            subprocess.run([str(ROOT / "bench" / script), *words, *extra,
                            "--ircost", str(build / "ircost")], check=True)
    finally:
        path.write_text(text)
        run("cmake", "--build", build, "--target", "ircost")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", choices=CONSTANTS, metavar="NAME",
                        help="without one, the constants are listed")
    parser.add_argument("values", nargs="?", metavar="VALUE,...")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", metavar="FOLDER")
    options, extra = parser.parse_known_args()
    if options.name is None:
        for name, constant in CONSTANTS.items():
            value = constant.find((ROOT / constant.file).read_text())[1]
            print(f"{name:28}{value:>5}  bench/{constant.benchmark}")
    elif options.values is None:
        parser.error("give the values to try, with commas between them")
    else:
        try_values(CONSTANTS[options.name], options.values.split(","), options.build, extra)


if __name__ == "__main__":
    main()
