"""Cycles for one call of a function, by LLVM's tools alone.

Each machine block counts with llvm-mca's reciprocal throughput, times the frequency that llc
estimates for it. Callees and waits for results are left out.
"""

import codecs
import json
import re
from pathlib import Path

from common import run

COMMENT = re.compile(r"(^|\s)(#|//|@)(\s.*|$)")
FREQUENCY = re.compile(r'^\t\.(?:ascii\t"(.*)"|byte\t(\d+)) .* basic block frequency$', re.M)


def frequencies(assembly: str) -> list[float]:
    """Of one function's blocks, in their order, where its entry has 1."""
    counts = []
    for text, byte in FREQUENCY.findall(assembly):
        digits = codecs.decode(text, "unicode_escape") if text else chr(int(byte))
        counts.append(sum((ord(digit) & 127) << 7 * place for place, digit in enumerate(digits)))
    return [count / counts[0] for count in counts]


def blocks(assembly: str) -> list[list[str]]:
    """The instructions of one function's blocks."""
    pieces = re.split(r"^\.LBB_END\w+:.*$", assembly, flags=re.M)[:-1]
    lines = [[COMMENT.sub("", line).strip() for line in piece.splitlines()[1:]] for piece in pieces]
    return [[line for line in block if line and line[0] != "." and line[-1] != ":"]
            for block in lines]


def weighted_cycles(module: Path, triple: str, cpu: str, scratch: Path) -> dict[str, float]:
    assembly = run("llc-22", "-O2", "-relocation-model=pic", "-function-sections",
                   "-enable-machine-outliner=never", "-basic-block-address-map",
                   "-pgo-analysis-map=bb-freq", module, "-o", "-")
    cycles, weights, regions = {}, {}, [".syntax unified"] if triple.startswith("thumb") else []
    for function in assembly.split("-- Begin function ")[1:]:
        name = function.split()[0]
        cycles[name] = 0.0
        for block, frequency in zip(blocks(function), frequencies(function), strict=True):
            weights[label := f"block{len(regions)}"] = (name, frequency)
            regions.append("\n".join([f"# LLVM-MCA-BEGIN {label}", *block, "# LLVM-MCA-END"]))
    (scratch / "blocks.s").write_text("\n".join(regions) + "\n")
    report = run("llvm-mca-22", f"-mtriple={triple}", f"-mcpu={cpu}", "--json", "-iterations=1",
                 "-all-views=false", "-summary-view", "-skip-unsupported-instructions=lack-sched",
                 scratch / "blocks.s")
    for region in json.loads(report)["CodeRegions"]:
        name, frequency = weights[region["Name"]]
        cycles[name] += frequency * region["SummaryView"]["BlockRThroughput"]
    return cycles
