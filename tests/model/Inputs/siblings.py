"""siblings.py IRCOST CASES CPU:MOST...: compiles every sibling of every case for these processors,
and prints those that are not within one instruction or 15% of llc. Fails on more than MOST."""

import json
import re
import subprocess
import sys
from pathlib import Path

X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
SCALAR = ("integer", "float", "gpu")
# Each with its triple, the integer of a pointer, and the groups of cases that suit it.
PROCESSORS = {
    "skylake": (X86, "i64", (*SCALAR, "vector")),
    "sapphirerapids": (X86, "i64", (*SCALAR, "vector")),
    "znver3": (X86, "i64", (*SCALAR, "vector")),
    "znver4": (X86, "i64", (*SCALAR, "vector")),
    "neoverse-n1": (ARM, "i64", (*SCALAR, "vector")),
    "neoverse-v2": (ARM, "i64", ("vector",)),
    "sifive-u74": ("riscv64-unknown-linux-gnu", "i64", SCALAR),
    "cortex-m4": ("thumbv7em-unknown-none-eabihf", "i32", SCALAR),
    "cortex-m0": ("thumbv6m-unknown-none-eabi", "i32", SCALAR),
    "bpf-v3": ("bpfel", "i64", ("integer",)),
    "gfx90a": ("amdgcn-amd-amdhsa", "i64", ("gpu",)),
}
TOLERANCE = 0.15


def output(*command, given):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True,
                          text=True).stdout


def siblings(cases, groups):
    for case in Path(cases).read_text().split("\n== ")[1:]:
        head, _, body = case.partition("\n")
        name, group, choices = re.fullmatch(r"(\w+) (\w+): (.*)", head).groups()
        for values in map(str.split, choices.split("|") if group in groups else []):
            text = re.sub(r"\$(\d)", lambda at, values=values: values[int(at[1]) - 1], body)
            yield text.replace("@f(", f"@{'.'.join([name, *values[:4]])}(").replace(
                ") {\n", ") #0 {\n") + "}\n"


def module_for(cases, name):
    triple, word, groups = PROCESSORS[name]
    return "\n".join([
        f'target triple = "{triple}"',
        *(f"declare i32 @{routine}(ptr, ptr, $W)" for routine in ("memcmp", "bcmp")),
        *siblings(cases, groups),
        f'attributes #0 = {{ nounwind "target-cpu"="{name.removeprefix("bpf-")}" }}\n'
    ]).replace("$W", word)


def true_lengths(module, name):
    assembly = output("llc-22", "-O2", f"-mcpu={name.removeprefix('bpf-')}", given=module)
    functions = re.findall(r"Begin function (\S+)(.*?)End function", assembly, re.DOTALL)
    return {label: len(re.findall(r"^\t[a-z*]", code, re.MULTILINE)) for label, code in functions}


def main():
    ircost, cases, *limits = sys.argv[1:]
    for name, most in (limit.split(":") for limit in limits):
        module = module_for(cases, name)
        truth = true_lengths(module, name)
        report = json.loads(output(ircost, "cost", "--strict", "--cpu", name, "--format", "json",
                                   "-", given=module))
        prices = {each["name"]: each["insns"] for each in report["modules"][0]["functions"]}
        misses = [label for label, insns in truth.items()
                  if abs(prices[label] - insns) > max(1, TOLERANCE * insns)]
        print(f"{name}: {len(truth) - len(misses)} of {len(truth)}")
        for label in misses:
            print(f"  {label} has {truth[label]}, not {prices[label]}")
        if len(misses) > int(most):
            sys.exit(f"{name}: more than {most} miss")


if __name__ == "__main__":
    main()
