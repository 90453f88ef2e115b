#!/usr/bin/python3
"""Fits the rates of a family's habits to the `fit` part of the corpus, and writes its file.

A function's size is its rows plus, for each habit, occasions times a rate. The rates minimise the
mean relative error, with a pull towards each default so that a rare habit keeps its meaning. A cost
never becomes a saving, nor a saving a cost. Occasions depend a little on the rates (through branch
distances), so rebuild and run this twice after a large change to the model.

--ablate writes no rates. It prints what each habit is worth: how far the error rises without it,
on code bases that the other rates were not fitted to.
"""

import argparse
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import corpus
import figures
from common import CACHE, ROOT, add_ircost_option, run
from units import UNITS

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

# The target that stands for each family.
FAMILIES = {"x86_64": "znver3", "aarch64": "neoverse-n1", "riscv64": "sifive-u74",
            "thumbv7em": "cortex-m4", "thumbv6m": "cortex-m0", "bpfel": "bpf-v3"}
# What saves bytes on one instruction set, and costs some on another.
EITHER_SIGN = ("argument-pushed",)
FOLDS = 3
# What straying by one instruction from a default costs, against a mean relative error of 1.
PULL = {"bytes": 0.0005, "insns": 0.002}
ROUNDS = 20


@dataclass
class Sample:
    names: list[str]
    defaults: dict[str, Array]
    rates: dict[str, Array]
    occasions: Array
    true: dict[str, Array]
    predicted: dict[str, Array]
    weights: Array
    folds: Array  # all of a code base is in one


def audit(ircost: Path, target: str, units: list[str]) -> list[Any]:
    """Largest first."""
    platform = corpus.shipped_platform(ircost, target)
    folder = corpus.build(target, platform, os.cpu_count() or 1, units)
    files = [file for name in units for file in folder.glob(f"fit/{name}.bc")]
    report = run(ircost, "audit", "--cpu", target, "--cache", CACHE / "audit", "--habits",
                 "--no-llvm-costs", "--no-loops", "--format", "json", *files)
    return sorted((module for module in json.loads(report)["modules"] if module["functions"]),
                  key=lambda module: -len(module["functions"]))


def gather(modules: list[Any]) -> Sample:
    habits = modules[0]["habits"]
    functions = [function for module in modules for function in module["functions"]]
    # A code base counts by the root of its size, so that the largest does not set the style.
    weights = np.array([len(module["functions"]) ** -0.5
                        for module in modules for _ in module["functions"]])

    def column(rows: list[Any], key: str) -> Array:
        return np.array([row[key] for row in rows], dtype=float)

    return Sample(
        names=list(habits),
        defaults={unit: column(list(habits.values()), f"default_{unit}") for unit in PULL},
        rates={unit: column(list(habits.values()), unit) for unit in PULL},
        occasions=np.array([[function["occasions"].get(name, 0) for name in habits]
                            for function in functions], dtype=float),
        true={unit: column(functions, f"true_{unit}") for unit in PULL},
        predicted={unit: column(functions, unit) for unit in PULL},
        weights=weights / weights.sum(),
        folds=np.array([number % FOLDS for number, module in enumerate(modules)
                        for _ in module["functions"]]))


def misses(sample: Sample, unit: str, rates: Array) -> Array:
    """Relative, and with their signs."""
    predicted = sample.predicted[unit] + sample.occasions @ (rates - sample.rates[unit])
    relative: Array = predicted / np.maximum(sample.true[unit], 1) - 1
    return relative


def fit(sample: Sample, unit: str, weights: Array, absent: Mask) -> Array:
    """Least absolute relative error, by iteratively reweighted least squares."""
    true, default = np.maximum(sample.true[unit], 1), sample.defaults[unit]
    design = sample.occasions / true[:, None]
    goal = -misses(sample, unit, np.zeros_like(default))
    scale = float(np.median(true / np.maximum(sample.true["insns"], 1)))
    pull = 2 * PULL[unit] / scale ** 2
    sign = np.where(sample.defaults["bytes"] < 0, -1, 1) * ~np.isin(sample.names, EITHER_SIGN)
    rates, zero = np.where(absent, 0, default), absent.copy()
    for _ in range(ROUNDS):
        free = design[:, ~zero]
        weighted = free.T * (weights / np.maximum(np.abs(design @ rates - goal), 0.005))
        rates[~zero] = np.linalg.solve(weighted @ free + pull * np.eye(free.shape[1]),
                                       weighted @ goal + pull * default[~zero])
        zero |= rates * sign < 0
        rates[zero] = 0
    return rates


def unseen_error(sample: Sample, absent: Mask) -> float:
    """In bytes, as a percentage: each fold is scored by the rates of the others."""
    error = 0.0
    for fold in range(FOLDS):
        others = sample.weights * (sample.folds != fold)
        rates = fit(sample, "bytes", others / others.sum(), absent)
        error += float((sample.weights - others) @ np.abs(misses(sample, "bytes", rates)))
    return 100 * error


def ablate(options: argparse.Namespace, samples: dict[str, Sample]) -> None:
    names = np.array(next(iter(samples.values())).names)
    whole = [unseen_error(sample, names == "") for sample in samples.values()]
    with figures.table(options, "habits", "Without", *samples) as table:
        table.row("nothing: the mean error", *(f"{error:.2f}%" for error in whole))
        for label, absent in [("any habit", names != ""),
                              *((f"`{name}`", names == name) for name in names)]:
            table.row(label, *(f"{round(unseen_error(sample, absent) - error, 2) + 0:+.2f}"
                               if sample.occasions[:, absent].any() else ""
                               for sample, error in zip(samples.values(), whole)))


def habit_file(sample: Sample) -> str:
    seen = (sample.occasions != 0).any(axis=0)
    size = fit(sample, "bytes", sample.weights, ~seen)
    count = fit(sample, "insns", sample.weights, ~seen | np.isin(sample.names, byte_habits()))
    lines = [f"# Written by `{figures.command_line()}`.", "ircost-target 1"]
    lines += [f"habit {name} insns={round(insns, 2) + 0:g} bytes={round(size_of, 2) + 0:g}"
              for name, insns, size_of, used in zip(sample.names, count, size, seen) if used]
    return "\n".join(lines) + "\n"


def byte_habits() -> list[str]:
    """The habits that lengthen instructions and add none."""
    lines = (ROOT / "src/target/habit.def").read_text().splitlines()
    return [line.split('"')[1] for line in lines if line.startswith("HABIT(") and ", BYTE," in line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY",
                        help=f"any of {', '.join(FAMILIES)} (default: all)")
    parser.add_argument("--without", default="", metavar="UNIT,...",
                        help="leave these code bases out, to save time")
    parser.add_argument("--ablate", action="store_true", help="print what each habit is worth")
    parser.add_argument("--score", action="store_true", help="print only the error of --ablate")
    add_ircost_option(parser)
    figures.add_record_option(parser)
    options = parser.parse_args()
    known = [unit.name for unit in UNITS if unit.part == "fit"]
    without = options.without.replace(",", " ").split()
    for name in {*options.families} - {*FAMILIES} | {*without} - {*known}:
        parser.error(f"{name} is no family or fitted code base")
    units = [name for name in known if name not in without]
    samples = {family: gather(audit(options.ircost, FAMILIES[family], units))
               for family in options.families or FAMILIES}
    if options.ablate:
        ablate(options, samples)
        return
    for family, sample in samples.items():
        if options.score:
            print(f"{family}: {unseen_error(sample, np.zeros(len(sample.names), bool)):.2f}%")
        else:
            (ROOT / f"targets/habits/{family}.habits").write_text(habit_file(sample))


if __name__ == "__main__":
    main()
