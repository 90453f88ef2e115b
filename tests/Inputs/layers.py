"""layers.py ROOT: names each folder and include under ROOT/src that breaks the layering.

The table of folders in docs/internals/architecture.md is the rule, so that the two cannot differ.
"""

import re
import sys
from pathlib import Path

MOST_MODULES = 20
# Who may include an outside header that begins so.
OUTSIDE = {"llvm": ("llvm/", "plugin/"), "z3": ("interpret/solver/smt.c",),
           "jansson": ("summary/", "tools/", "cli/")}
# All of the model that other folders may include.
MODEL_PUBLIC = {"model": "", "model/price": "", "model/strength": "decide/lsr"}

root = Path(sys.argv[1])
below, part_of = {}, {}
for name, stands_on in re.findall(r"(?m)^\| `([a-z/]+)` \|[^|]*\|([^|]*)\|$",
                                  (root / "docs/internals/architecture.md").read_text()):
    below[name] = re.findall(r"`([a-z/]+)`", stands_on)
    if "part of" in stands_on:
        part_of[name] = below.pop(name)[0]


def layer(file):
    folder = str(Path(file).parent)
    return part_of.get(folder, folder)


def reach(folder, through=()):
    if folder in through:
        sys.exit(f"folders stand on each other: {' -> '.join(through + (folder,))}")
    return {folder}.union(*(reach(lower, through + (folder,)) for lower in below[folder]))


reached = {folder: reach(folder) for folder in below}


def allowed(file, quote, header):
    if quote == "<":
        return all(file.startswith(users) for start, users in OUTSIDE.items()
                   if header.startswith(start))
    if header.startswith("runtime/"):
        return file.startswith("native/")
    if "/" not in header:
        return header in ("commands.def", "build_id.h")  # which the build writes
    if header.startswith("model/") and not file.startswith("model/"):
        if not file.startswith(MODEL_PUBLIC.get(layer(header), "none")):
            return False
    return layer(header) in reached[layer(file)]


source = root / "src"
files = sorted(str(path.relative_to(source)) for path in source.rglob("*")
               if path.suffix in (".c", ".h", ".cpp"))
faults = []
for folder in sorted({str(Path(file).parent) for file in files}):
    modules = {Path(file).stem for file in files if str(Path(file).parent) == folder}
    if folder not in below and folder not in part_of:
        faults.append(f"src/{folder} is not in the table of docs/internals/architecture.md")
    if len(modules) > MOST_MODULES:
        faults.append(f"src/{folder} has {len(modules)} modules; split it")
faults += [f"src/{file} may not include {header}" for file in files if layer(file) in below
           for quote, header in re.findall(r'(?m)^# *include (["<])([^">]+)',
                                           (source / file).read_text())
           if not allowed(file, quote, header)]
sys.exit("\n".join(faults) or None)
