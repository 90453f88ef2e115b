"""never_worse.py IRCOST MODULE DECISIONS TARGET...: for size, `cost` finds no function larger.

Prints the reason of each finding.
"""

import json
import subprocess
import sys
import tempfile

ircost, module, decisions, *target = sys.argv[1:]


def report(*words):
    return json.loads(subprocess.run([ircost, *words, *target, "--format", "json"],
                                     stdout=subprocess.PIPE, check=True).stdout)


def sizes(path):
    return {function["name"]: function["bytes"]
            for function in report("cost", path)["modules"][0]["functions"]}


with tempfile.NamedTemporaryFile(suffix=".bc") as output:
    findings = report("optimize", "--only", decisions, "--goal", "size", module, "-o", output.name)
    before, after = sizes(module), sizes(output.name)
worse = {name: (before[name], size) for name, size in after.items() if size > before[name]}
assert not worse, worse
print(*(finding["reason"] for finding in findings["findings"]), sep="\n")
