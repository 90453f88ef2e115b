"""Prints a benchmark's table, and under --record writes it into docs/reference/figures.md.

A section of that page lies between `<!-- figures: NAME -->` and `<!-- end -->`. It is replaced
whole, and ends with the command that was run, so a narrowed run never passes for a full one.

    with figures.table(options, "size", "Target", "Mean error") as table:
        table.row("znver3", "7.6%")
"""

import argparse
import os
import re
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from common import ROOT

PAGE = ROOT / "docs/reference/figures.md"


class Table:
    """Markdown, which is printed as it grows since a benchmark can take minutes."""

    def __init__(self, columns: tuple[str, ...]) -> None:
        self.lines: list[str] = []
        self.row(*columns)
        self.add("|---" * len(columns) + "|")

    def add(self, line: str) -> None:
        self.lines.append(line)
        print(line, flush=True)

    def row(self, *cells: object) -> None:
        self.add(f"| {' | '.join(map(str, cells))} |")

    def note(self, sentence: str) -> None:
        """A figure that fits no column. It comes after the last row."""
        self.add(f"\n{sentence}")


def add_record_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", action="store_true",
                        help=f"write the figures into {PAGE.relative_to(ROOT)}")


def command_line() -> str:
    """As typed, less what differs from one machine to the next."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--ircost")
    parser.add_argument("--plugin")
    add_record_option(parser)
    words = [Path(word).name if "/" in word else word for word in parser.parse_known_args()[1]]
    return shlex.join([str(Path(sys.argv[0]).resolve().relative_to(ROOT)), *words])


def processor() -> str:
    name = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{name[1] if name else os.uname().machine}, {os.cpu_count()} cores"


def around(section: str) -> tuple[str, str]:
    """The page up to the section's text, and from its end."""
    opening = f"<!-- figures: {section} -->\n"
    before, _, rest = PAGE.read_text().partition(opening)
    inside, closing, after = rest.partition("<!-- end -->\n")
    if not closing or "<!-- figures:" in inside:
        raise SystemExit(f"{PAGE} needs the lines {opening.strip()} and <!-- end -->")
    return before + opening, closing + after


@contextmanager
def table(options: argparse.Namespace, section: str, *columns: str,
          timed: bool = False) -> Iterator[Table]:
    """Records nothing unless the block ends well. Figures that are `timed` name the processor."""
    if options.record:
        around(section)  # a missing section should not cost a whole run
    measured = Table(columns)
    yield measured
    if options.record:
        measured.note(f"From `{command_line()}`{f', on {processor()}' if timed else ''}.")
        before, after = around(section)
        PAGE.write_text(before + "\n".join(measured.lines) + "\n" + after)
