#!/usr/bin/env python3
"""Scores the cycles of `ircost run` on bare-metal programs against simulated cores.

The programs of bench/boards/studied have been read beside their machine code while the model was
written. Those of bench/boards/held_out are only ever scored: leave them so.
"""

import argparse
import json
import statistics
from pathlib import Path
from typing import Iterator

import figures
from board_scores import LEVELS, chosen_parts, parse_options, truth_folder
from boards import HERE, Board, Call, Run
from common import run

# These need more than the 2 KiB of an ATmega328P, or an int of 32 bits.
TOO_LARGE_FOR_AVR = {"blocks", "decimal", "fir", "hash", "inflate", "print", "rectangles"}


def truth(board: Board, source: Path, level: str) -> tuple[Path, Run]:
    """The module, and what its program took. Both are kept until what made them changes."""
    folder = truth_folder("boards", board, source, HERE / "board.h", level)
    if not (folder / "run.json").exists():
        [real] = board.simulate(board.link(board.compile(source, [level], folder)), [Call("main")])
        (folder / "run.json").write_text(json.dumps(real))
    return folder / f"{source.stem}.bc", Run(*json.loads((folder / "run.json").read_text()))


def score(options: argparse.Namespace, board: Board, part: str) -> Iterator[tuple[Run, float]]:
    for source in sorted((HERE / part).glob("*.c")):
        if board.simulator == "simavr" and source.stem in TOO_LARGE_FOR_AVR:
            continue
        for level in LEVELS:
            module, real = truth(board, source, level)
            report = run(options.ircost, "run", "--cpu", board.target, "--format", "json", module)
            [path] = json.loads(report)["paths"]
            if path.get("result") != real.result:
                raise SystemExit(f"{module} gives {real.result} on {board.simulator}, but "
                                 f"ircost's run is {path['status']} with {path.get('result')}")
            if options.each and part == "studied":
                print(f"{source.stem + ' ' + level:16} {real.cycles:9.0f} "
                      f"{path['cycles'] / real.cycles - 1:+7.1%}")
            yield real, path["cycles"]


def main() -> None:
    options = parse_options(__doc__, "each studied program's error")
    with figures.table(options, "firmware", "Target", "Truth", "Programs", "Runs", "Mean error",
                       "Mean of the signed errors", "Largest") as table:
        for board, part in chosen_parts(options):
            errors = [cycles / real.cycles - 1 for real, cycles in score(options, board, part)]
            table.row(board.target, board.simulator, part.replace("_", " "), len(errors),
                      f"{statistics.mean(abs(error) for error in errors):.1%}",
                      f"{statistics.mean(errors):+.1%}", f"{max(errors, key=abs):+.1%}")


if __name__ == "__main__":
    main()
