"""What the benchmarks share that score ircost against boards.py's simulated cores."""

import argparse
import hashlib
from pathlib import Path

import figures
from boards import BOARDS, Board
from common import CACHE, ROOT, add_ircost_option

LEVELS = ("-Os", "-O2")
PARTS = ("studied", "held_out")


def parse_options(description: str | None, each: str) -> argparse.Namespace:
    """`each` says what --each prints."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cpu", action="append", choices=BOARDS)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--each", action="store_true", help=f"print {each}")
    add_ircost_option(parser)
    figures.add_record_option(parser)
    return parser.parse_args()


def chosen_parts(options: argparse.Namespace) -> list[tuple[Board, str]]:
    return [(BOARDS[cpu], part) for cpu in options.cpu or BOARDS for part in options.part or PARTS]


def truth_folder(kind: str, board: Board, source: Path, header: Path, level: str) -> Path:
    """For what is simulated of a source. Its name changes with anything that goes into that."""
    made_from = [source, header, ROOT / "bench/boards.py",
                 *sorted((ROOT / "targets/timings").iterdir()) * (not board.is_cycle_true)]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, made_from))).hexdigest()[:12]
    folder = CACHE / kind / f"{board.target}-{source.stem}{level}-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
