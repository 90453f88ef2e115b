"""layers.py ROOT: names each include under ROOT/src that points the wrong way."""

import re
import sys
from pathlib import Path

# A folder may include these, and all that they may.
BELOW = {
    "support": [],
    "ir": ["support"],
    "target": ["support"],
    "model": ["ir", "target"],
    "calibrate": ["target"],
    "api": ["model"],
    "paths": ["model"],
    "decide": ["model"],
    "llvm": ["api", "decide"],
    "report": ["api", "decide", "paths"],
    "cli": ["calibrate", "llvm", "report"],
}
# Who may include an outside header that begins so.
OUTSIDE = {"llvm": ("llvm/",), "z3": ("paths/smt.c",), "jansson": ("report/", "cli/")}


def reach(folder):
    return {folder}.union(*map(reach, BELOW[folder]))


def allowed(file, quote, header):
    if quote == "<":
        return all(file.startswith(users) for start, users in OUTSIDE.items()
                   if header.startswith(start))
    if "/" not in header:
        return header == "commands.def"  # which the build writes
    return header.split("/")[0] in reach(file.split("/")[0])


source = Path(sys.argv[1], "src")
faults = [f"src/{file} may not include {header}"
          for path in sorted(source.rglob("*.[ch]")) for file in [str(path.relative_to(source))]
          for quote, header in re.findall(r'(?m)^# *include (["<])([^">]+)', path.read_text())
          if not allowed(file, quote, header)]
sys.exit("\n".join(faults) or None)
