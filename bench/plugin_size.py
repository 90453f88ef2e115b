#!/usr/bin/env python3
"""Linked text of whole programs at -Oz, with the compiler plugin over without it.

The front end's output and LLVM's own sizes are cached, so a second run builds only with the plugin.
"""

import argparse
import hashlib
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import figures
from applications import APPLICATIONS, MACHINES, SECTIONS, Application, Machine, linked_text
from common import CACHE, add_plugin_option, run

LINKS = {"objects": (), "full": ("-flto",), "thin": ("-flto=thin",)}


def front_end(application: Application, machine: Machine) -> Path:
    """A folder with a module for each source, on which no pass has run."""
    key = hashlib.sha256(repr((application.sources, application.flags, machine)).encode())
    folder = CACHE / "applications" / f"{application.name}-{key.hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    for number, source in enumerate(application.files()):
        module = folder / f"{number:02}.bc"
        if not module.exists():
            run(*application.compiler(machine), "-Oz", "-emit-llvm", "-Xclang",
                "-disable-llvm-passes", source, "-o", module, cwd=application.root())
    return folder


def text_bytes(folder: Path, machine: Machine, link: str, plugin: Path | None) -> int:
    compiling = [f"-fpass-plugin={plugin}"] if plugin else []
    linking = [f"--load-pass-plugin={plugin}"] if plugin else []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run("clang-22", *machine.flags, "-w", "-c", "-Oz", *SECTIONS, *LINKS[link], *compiling,
            *sorted(folder.glob("*.bc")), cwd=scratch)
        return linked_text(sorted(scratch.glob("*.o")), scratch / "program", *linking)


def ratio(application: Application, machine: Machine, link: str, plugin: Path) -> float:
    folder = front_end(application, machine)
    kept = folder / f"{link}.bytes"
    if not kept.exists():
        kept.write_text(str(text_bytes(folder, machine, link, None)))
    return text_bytes(folder, machine, link, plugin) / int(kept.read_text())


def mean_of(ratios: dict[Application, float], part: str = "", cxx: bool = True) -> str:
    chosen = [value for application, value in ratios.items()
              if part in ("", application.part) and (cxx or not application.is_cxx())]
    return f"{statistics.geometric_mean(chosen):.3f}" if chosen else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machine", action="append", choices=MACHINES)
    parser.add_argument("--link", action="append", choices=LINKS, help="default: objects and full")
    parser.add_argument("--only", action="append", help="a program, fit or held-out")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each program")
    add_plugin_option(parser)
    figures.add_record_option(parser)
    options = parser.parse_args()
    chosen = [each for each in APPLICATIONS
              if not options.only or {each.name, each.part} & set(options.only)]
    with figures.table(options, "plugin-size", "Target", "Link", "Programs", "All", "C alone",
                       "Held out", "Worst") as table:
        for name, link in product(options.machine or MACHINES, options.link or ["objects", "full"]):
            taken = [each for each in chosen if MACHINES[name].takes(each)]
            measure = partial(ratio, machine=MACHINES[name], link=link,
                              plugin=options.plugin.resolve())
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                ratios = dict(zip(taken, pool.map(measure, taken)))
            if options.verbose:
                print("   ", *(f"{each.name} {value:.3f}" for each, value in ratios.items()))
            table.row(name, link, len(ratios), mean_of(ratios), mean_of(ratios, cxx=False),
                      mean_of(ratios, "held-out"), f"{max(ratios.values()):.3f}")


if __name__ == "__main__":
    main()
