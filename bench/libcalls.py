#!/usr/bin/env python3
"""Writes src/libcall/symbols.def: the symbols that llc calls for each operation.

Each convention is probed on processors that can do little by themselves. It gets only the rows that
differ from those of the later conventions that match its triple too.
"""

import re
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import permutations, product
from pathlib import Path

from common import ROOT, run


@dataclass(frozen=True)
class Convention:
    name: str
    triples: str
    machine: str  # a triple and llc's options
    integers: tuple[int, ...] = (32, 64)
    floats: tuple[str, ...] = ("half", "float", "double")


CONVENTIONS = (
    Convention("BARE_ARM", "arm*-eabi* thumb*-eabi*", "thumbv6m-none-eabi"),
    Convention("ARM", "arm*eabi* thumb*eabi*", "thumbv6m-linux-gnueabi"),
    Convention("AVR", "avr*", "avr -mcpu=attiny85", (8, 16, 32, 64), ("float", "double")),
    Convention("COMMON", "*", "riscv32", (32, 64), ("half", "float", "double", "fp128")),
    Convention("WIDE", "*", "riscv64", (128,), ("float", "double", "fp128")),
)
PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
ATOMIC_OPERATIONS = "xchg add sub and nand or xor max min umax umin".split()


def computed(source: str, result: str, operation: str) -> str:
    """The body of a function of two pointers."""
    return (f"%a = load volatile {source}, ptr %p\n%b = load volatile {source}, ptr %p\n"
            f"%r = {operation}\nstore volatile {result} %r, ptr %q")


def arithmetic(convention: Convention) -> dict[str, str]:
    found = {}
    integers = [f"i{bits}" for bits in convention.integers]
    floats = [real for real in convention.floats if real != "half"]
    for ops, kinds in (("mul udiv sdiv urem srem shl lshr ashr", integers),
                       ("fadd fsub fmul fdiv", floats)):
        for op, kind in product(ops.split(), kinds):
            found[f"{op}.{kind}"] = computed(kind, kind, f"{op} {kind} %a, %b")
    for kind in integers:
        found[f"ctlz.{kind}"] = computed(kind, kind, f"call {kind} @llvm.ctlz({kind} %a, i1 0)")
        for op in ("smul.with.overflow", "umul.with.overflow"):
            pair = f"{{{kind}, i1}}"
            found[f"{op}.{kind}"] = computed(kind, pair,
                                             f"call {pair} @llvm.{op}({kind} %a, {kind} %b)")
    for real in floats:
        found[f"fmuladd.{real}"] = computed(
            real, real, f"call {real} @llvm.fmuladd({real} %a, {real} %b, {real} %b)")
        found[f"ftrunc.{real}"] = computed(real, real, f"call {real} @llvm.trunc({real} %a)")
        for op in ("minnum", "maxnum"):
            found[f"{op}.{real}"] = computed(real, real,
                                             f"call {real} @llvm.{op}({real} %a, {real} %b)")
        for op in ("lround", "lrint"):
            found[f"{op}.{real}"] = computed(real, "i32", f"call i32 @llvm.{op}({real} %a)")
        exponent = "i32" if min(convention.integers) >= 32 else "i16"  # C's int
        found[f"powi.{real}"] = f"%n = load {exponent}, ptr %p\n" + computed(
            real, real, f"call {real} @llvm.powi({real} %a, {exponent} %n)")
        for test in PREDICATES:
            found[f"fcmp.{real}.{test}"] = computed(real, "i1", f"fcmp {test} {real} %a, %b")
        # llc may turn a branch round, and libgcc has a routine for each of these two.
        equal, unequal = (found[f"fcmp.{real}.{test}"] for test in ("oeq", "une"))
        both = equal + "\n" + re.sub(r"%([abr])\b", r"%\g<1>2", unequal)
        found[f"fcmp.{real}.oeq"] = found[f"fcmp.{real}.une"] = both
    casts = [("fpext" if convention.floats.index(a) < convention.floats.index(b) else "fptrunc",
              a, b) for a, b in permutations(convention.floats, 2)]
    for integer, real in product(integers, floats):
        casts += [(op, real, integer) for op in ("fptosi", "fptoui")]
        casts += [(op, integer, real) for op in ("sitofp", "uitofp")]
    for op, source, result in casts:
        found[f"{op}.{source}.{result}"] = computed(source, result, f"{op} {source} %a to {result}")
    return found


def accesses() -> dict[str, str]:
    found = {}
    for align in (1, 4, 8):
        target, source = (f"ptr align {align} %{name}" for name in "pq")
        for name, op, operand in (("memcpy", "memcpy", source), ("memmove", "memmove", source),
                                  ("memset", "memset", "i8 %v"), ("memset.zero", "memset", "i8 0")):
            found[f"{name}.{align}"] = ("%n = load i32, ptr %q\n%v = load i8, ptr %q\n"
                                        f"call void @llvm.{op}({target}, {operand}, i32 %n, i1 0)")
    for bits in (8, 16, 32, 64):
        kind, order = f"i{bits}", f"seq_cst, align {bits // 8}"
        for op in ATOMIC_OPERATIONS:
            found[f"atomicrmw.{kind}.{op}"] = computed(
                kind, kind, f"atomicrmw {op} ptr %q, {kind} %a {order}")
        found[f"cmpxchg.{kind}"] = computed(
            kind, f"{{{kind}, i1}}", f"cmpxchg ptr %q, {kind} %a, {kind} %b seq_cst {order}")
        found[f"load.{kind}"] = computed(kind, kind, f"load atomic {kind}, ptr %q {order}")
        found[f"store.{kind}"] = f"store atomic {kind} 1, ptr %q {order}"
    found["threadlocal.address"] = computed("i8", "ptr",
                                            "call ptr @llvm.threadlocal.address(ptr @t)")
    return found


def symbols_of(convention: Convention, scratch: Path) -> dict[str, list[str]]:
    bodies = arithmetic(convention) | accesses()
    if min(convention.integers) < 32:  # such a back end has no thread-locals
        del bodies["threadlocal.address"]
    probes = scratch / "probes.ll"
    probes.write_text("@t = thread_local(localexec) global i8 0\n" + "".join(
        f'define void @"probe.{name}"(ptr %p, ptr %q) optsize minsize {{\n{body}\nret void\n}}\n'
        for name, body in bodies.items()))
    assembly = run("llc-22", "-enable-machine-outliner=never",
                   *f"-mtriple={convention.machine}".split(), probes, "-o", "-")
    found = {name: sorted(set(re.findall(r"\t(?:bl?|r?call|tail|r?jmp)\t([_a-z]\w+)", code)))
             for name, code in re.findall(r"(?ms)^probe\.([\w.]+):(.*?)^\.Lfunc_end", assembly)}
    wanted = "i128" if convention.name == "WIDE" else ""
    return {name: symbols for name, symbols in found.items() if symbols and wanted in name}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tables = [symbols_of(convention, Path(scratch)) for convention in CONVENTIONS]
    lines = ["/* Written by bench/libcalls.py, from llc 22.",
             " * CONVENTION(id, patterns for triples): the first that matches and has a row wins.",
             " * LIBCALL(convention, operation, the symbols that it calls), sorted. */"]
    for number, convention in enumerate(CONVENTIONS):
        inherited: dict[str, list[str]] = {}
        triple = convention.machine.split()[0]
        for later, table in reversed(list(zip(CONVENTIONS, tables))[number + 1:]):
            if any(fnmatchcase(triple, pattern) for pattern in later.triples.split()):
                inherited |= table
        lines += ["", f'CONVENTION({convention.name}, "{convention.triples}")']
        lines += [f'LIBCALL({convention.name}, "{name}", "{" ".join(symbols)}")'
                  for name, symbols in sorted(tables[number].items())
                  if inherited.get(name) != symbols]
    (ROOT / "src/libcall/symbols.def").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
