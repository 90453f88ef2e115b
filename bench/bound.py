#!/usr/bin/env python3
"""Holds the bound of `ircost cost --worst` against the worst runs of kernels on simulated cores.

A kernel's worst run is searched for: from patterns such as sorted and reversed arrays, by changing
the dearest input so far. The search can fall short, which only makes the bound look looser.
bench/boards/bounded/held_out.c is only ever scored: leave it so.
"""

import argparse
import json
import random
import re
import statistics
import struct
from pathlib import Path

import figures
from board_scores import LEVELS, chosen_parts, parse_options, truth_folder
from boards import HERE, Board, Call, symbols
from common import run

KERNELS = HERE / "bounded"
INPUT_BYTES = 256
ROUNDS, TRIES = 12, 24


def patterns(chance: random.Random) -> list[bytes]:
    ramps = [b"".join(struct.pack(form, item) for item in range(INPUT_BYTES // size)[::step])
             for form, size in (("<B", 1), ("<H", 2), ("<I", 4)) for step in (1, -1)]
    floats = [struct.pack("<64f", *(chance.uniform(-9, 9) for _ in range(64))) for _ in range(4)]
    fills = [bytes([byte]) * INPUT_BYTES for byte in (0, 1, 0x41, 0x7f, 0x80, 0xff)]
    return [*ramps, *floats, *fills, *(chance.randbytes(INPUT_BYTES) for _ in range(TRIES))]


def changed(data: bytes, chance: random.Random) -> bytes:
    """Most kernels read the first few bytes for a length or a mode."""
    new = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 8))):
        at = chance.randrange(chance.choice((2, 8, 64, INPUT_BYTES)))
        end = min(at + chance.choice((1, 1, 1, 4, 32)), INPUT_BYTES)
        byte = chance.choice((0, 0xff, chance.randrange(64), chance.randrange(256)))
        new[at:end] = bytes([byte]) * (end - at)
    return bytes(new)


def search(board: Board, image: Path) -> dict[str, float]:
    chance = random.Random(1)
    names = sorted(name for name in symbols(image) if re.fullmatch(r"kernel_\w+", name))
    worst = {name: (0.0, b"") for name in names}
    calls = [Call(name, {"input": data}) for data in patterns(chance) for name in names]
    for _ in range(ROUNDS):
        for call, done in zip(calls, board.simulate(image, calls)):
            if done.cycles >= worst[call.function][0]:
                worst[call.function] = done.cycles, call.inputs["input"]
        calls = [Call(name, {"input": changed(worst[name][1], chance)})
                 for name in names for _ in range(TRIES)]
    return {name: cycles for name, (cycles, _) in worst.items()}


def truth(board: Board, source: Path, level: str) -> tuple[Path, dict[str, float]]:
    """The module, and each kernel's worst run. Both are kept until what made them changes."""
    folder = truth_folder("bounded", board, source, KERNELS / "kernel.h", level)
    if not (folder / "worst.json").exists():
        image = board.link(board.compile(source, [level], folder))
        (folder / "worst.json").write_text(json.dumps(search(board, image)))
    return folder / f"{source.stem}.bc", json.loads((folder / "worst.json").read_text())


def excesses(options: argparse.Namespace, board: Board, part: str) -> list[float | None]:
    """None for a kernel that gets no bound."""
    found: list[float | None] = []
    for level in LEVELS:
        module, worst = truth(board, KERNELS / f"{part}.c", level)
        report = json.loads(run(options.ircost, "cost", "--worst", "--cpu", board.target,
                                "--function", "^kernel_", "--format", "json", module))
        for function in report["modules"][0]["functions"]:
            real, bound = worst[function["name"]], function.get("worst_cycles")
            bound = bound if function["worst_basis"] == "code" else None
            found.append(None if bound is None else bound / real - 1)
            if options.each and part == "studied":
                print(f"{function['name']:24} {level} {real:8.0f}",
                      "none" if bound is None else f"{found[-1]:+7.1%}")
    return found


def main() -> None:
    options = parse_options(__doc__, "each studied kernel's excess")
    below = 0
    with figures.table(options, "bound", "Target", "Truth", "Kernels", "Bounded",
                       "Below the worst run", "Mean excess", "Least", "Largest") as table:
        for board, part in chosen_parts(options):
            tried = excesses(options, board, part)
            known = [excess for excess in tried if excess is not None]
            table.row(board.target, board.simulator, part.replace("_", " "),
                      f"{len(known)} of {len(tried)}", sum(excess < 0 for excess in known),
                      f"{statistics.mean(known):+.1%}", f"{min(known):+.1%}",
                      f"{max(known):+.1%}")
            below += sum(excess < 0 for excess in known)
    if below:
        raise SystemExit(f"{below} bounds are below a simulated run")


if __name__ == "__main__":
    main()
