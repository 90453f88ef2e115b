"""The dataclasses hold all that the program's JSON does, and hold it as the command gives it."""

import dataclasses
import importlib
import inspect
import json
import pickle
import re
import subprocess
import unittest
import warnings
from pathlib import Path

import pandas

import ircost
from ircost._program import PROGRAM
from ircost.results.record import decode

ROOT = Path(__file__).resolve().parents[2]
# The files that write each command's JSON, by the module that reads it.
WRITERS = {
    "cost": ["cost/json.c", "cost/memory.c", "words/bound.c", "words/json_row.h"],
    "run": ["run/json.c", "diff/sheet.c"],
    "paths": ["paths/json.c", "words/bound.c"],
    "diff": ["diff/costs.c", "diff/memory.c", "diff/runs.c", "diff/sheet.c", "words/bound.c"],
    "target": ["target/answers.c", "target/targets.c", "words/json_row.h"],
}
# Keys that hold the results, and those of `targets check`, which has no function.
ENVELOPES = {"run": {"command", "paths", "id", "inputs"},
             "target": {"answers", "targets", "unpriced", "operation", "types"}}
UNPRICED = """target triple = "x86_64-linux-gnu"
declare i32 @llvm.aarch64.crc32b(i32, i32)
define i32 @f(i32 %a) {
  %b = call i32 @llvm.aarch64.crc32b(i32 %a, i32 %a)
  ret i32 %b
}"""


def command(*words):
    return json.loads(subprocess.run([PROGRAM, words[0], "--format=json", *words[1:]],
                                     capture_output=True, check=True).stdout)


def field_names(module):
    classes = vars(importlib.import_module(f"ircost.results.{module}")).values()
    return {field.name for kind in classes if dataclasses.is_dataclass(kind)
            for field in dataclasses.fields(kind)}


class Keys(unittest.TestCase):
    def test_each_key_in_the_writers_has_a_field(self):
        """The other cases meet only the keys that their inputs bring out."""
        for module, files in WRITERS.items():
            code = "".join((ROOT / "src/report" / file).read_text() for file in files)
            keys = set(re.findall(r'\b(?:json_begin|json_put|put)_\w+\(\s*&?[\w>-]*json, "(\w+)"',
                                  code))
            self.assertGreater(len(keys), 15)
            names = " ".join(field_names(module))
            lost = {key for key in keys - ENVELOPES.get(module, set())
                    if not re.search(rf"\b((old|new|at|setup|bounds|region|legalization)_)?{key}"
                                     rf"_?\b|\b{key}_", names)}
            self.assertEqual(lost, set(), f"add them to python/ircost/results/{module}.py")

    def test_a_key_without_a_field_is_not_dropped_in_silence(self):
        for extra in {"joules": 1}, {"setup": {"joules": 1}}:
            with self.assertWarnsRegex(ircost.CostWarning, "Answer has no field.*joules"):
                decode(ircost.Answer, {**command("query", "--cpu=znver3", "add i32"), **extra})

    def test_each_keyword_is_an_option(self):
        for name in "cost", "run", "paths", "klee", "diff", "query":
            offered = subprocess.run([PROGRAM, name, "--help"], capture_output=True, text=True,
                                     check=True).stdout
            for keyword, parameter in inspect.signature(getattr(ircost, name)).parameters.items():
                if parameter.kind == parameter.KEYWORD_ONLY and keyword not in ("flags", "stdin"):
                    option = "arg" if keyword == "args" else keyword.replace("_", "-")
                    self.assertRegex(offered, rf"--{option}\s")


class Tables(unittest.TestCase):
    def test_functions_are_the_commands(self):
        told = command("cost", "examples/some.c", "--cpu=znver3,cortex-m4")
        report = ircost.cost("examples/some.c", cpu=["znver3", "cortex-m4"])
        self.assertEqual(json.loads(report.to_json()), told)
        functions = [function for module in told["modules"] for function in module["functions"]]
        table = pandas.DataFrame(report.functions)
        for key in "name", "target", "bytes", "latency", "cycles_per_call", "stack":
            self.assertEqual(list(table[key]), [function[key] for function in functions])
        self.assertEqual(pickle.loads(pickle.dumps(report)), report)
        with self.assertRaisesRegex(KeyError, "on znver3, in examples/some.c on cortex-m4"):
            report.function("add")
        for table in "instructions", "lines":
            self.assertRaises(ircost.UsageError, getattr, report, table)

    def test_parts_name_their_function_and_add_up(self):
        report = ircost.cost("examples/some.c", cpu="cortex-m4", explain=True, entry="checksum",
                             worst=True)
        overheads = [overhead for function in report.functions for overhead in function.overheads]
        parts = pandas.concat(map(pandas.DataFrame, (report.instructions, overheads)))
        self.assertEqual(dict(parts.groupby("function").bytes.sum()),
                         {function.name: function.bytes for function in report.functions})
        self.assertEqual({(loop.module, Path(loop.file).name) for loop in report.loops},
                         {("examples/some.c", "some.c")})
        self.assertTrue(report.function("checksum").worst_obstacles)
        self.assertIsNone(report.function("checksum").worst_cycles)
        self.assertIn("mean", [symbol.name for symbol in report.images[0].dropped])

    def test_unknown_is_never_zero(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            listed = ircost.cost(UNPRICED, listing=True)
            lines = ircost.cost(UNPRICED, by="line").lines
        self.assertIn("crc32b", str(caught[0].message))
        self.assertEqual(caught[0].filename, __file__)
        call, ret = listed.instructions
        self.assertEqual((call.bytes, call.latency, call.source), (None, None, "unknown"))
        self.assertEqual((ret.bytes, listed.functions[0].unknown), (1, 1))
        self.assertEqual([line.bytes for line in lines if line.line == 4], [None])

    def test_names_that_are_not_utf8_stay_apart(self):
        text = 'define void @"\\FE"() { ret void } define void @"\\FF"() { ret void }'
        names = [function.name for function in ircost.cost(text, cpu="znver3").functions]
        self.assertEqual([name.encode(errors="surrogateescape") for name in names],
                         [b"\xfe", b"\xff"])

    def test_a_run_keeps_the_programs_streams(self):
        source = ircost.File("echo.c", """#include <stdio.h>
            int main(int count, char **words) {
                for (int c; (c = getchar()) != EOF;) putchar(c);
                fprintf(stderr, "%s|%s", words[1], words[2]);
                return count;
            }""")
        runs = [ircost.run(source, args=["-o", "a b"], stdin=b"\0\xff" * times,
                           limit={"cycles": 1.0}) for times in (1, 500)]
        self.assertEqual((runs[0].stdout, runs[0].stderr, runs[0].result, runs[0].verdict),
                         (b"\0\xff", b"-o|a b", 3, "fail"))
        self.assertIn("echo.c", [line.file for line in runs[0].lines])
        self.assertAlmostEqual(sum(runs[1].causes.values()), runs[1].cycles)
        changes = ircost.diff_runs(*runs, max_growth={"cycles": "1%"})
        self.assertEqual((changes.verdict, changes.totals[0].new_cycles), ("fail", runs[1].cycles))
        self.assertRaisesRegex(ircost.UsageError, "diff_runs", ircost.diff, *runs)

    def test_a_program_that_crashes_is_a_result(self):
        with self.assertWarnsRegex(ircost.CostWarning, "the program"):
            run = ircost.run("define i32 @main() { unreachable }", cpu="znver3", interpret=True)
        self.assertEqual((run.status, run.result, run.at_function), ("error", None, "main"))

    def test_paths(self):
        options = {"entry": "check", "buffer": {"guess": 6}, "fix": {"password": b"sesame"},
                   "flags": "-O0"}
        search = ircost.paths("examples/login.c", **options)
        self.assertEqual((len(search.paths), search.exhaustive), (7, True))
        self.assertEqual([path.inputs[0].data for path in search.paths if path.result], [b"sesame"])
        compared = ircost.paths("examples/login.c", compare=(1, 2), **options).comparison
        self.assertEqual((compared.first, compared.second, compared.branch.line), (1, 2, 9))
        worst = ircost.paths("examples/login.c", entry="sort", buffer="values=3", worst=True,
                             range={"count": (0, 3)}, cpu="cortex-m0", flags="-Oz")
        self.assertGreaterEqual(worst.bound, worst.paths[0].cycles)

    def test_klee(self):
        found = ircost.paths("examples/login.c", write_tests="klee-out", flags="-O0")
        replayed = ircost.klee(Path("klee-out"), module="examples/login.c", flags="-O0")
        self.assertEqual(sorted(path.steps for path in replayed.paths),
                         sorted(path.steps for path in found.paths))

    def test_leaks_have_paths_only_where_cycles_differ(self):
        source = ircost.File("leak.c", "int f(const char *t, unsigned char k) { return t[k & 7]; }")
        (leak,) = ircost.paths(source, entry="f", secret="k").leaks
        self.assertEqual((leak.kind, leak.at_file, leak.runs[0].path), ("address", "leak.c", None))
        self.assertNotEqual(leak.runs[0].inputs, leak.runs[1].inputs)

    def test_diff_of_a_saved_report(self):
        old = 'target triple = "thumbv6m-none-eabi"\ndefine void @f() { ret void }\n'
        new = old + "@table = global [8 x i32] zeroinitializer\ndefine void @g() { ret void }"
        changes = ircost.diff(ircost.cost(old, exact=True), new, limit={"g:cycles": 50},
                              max_growth=["bytes=0", "ram=1K"])
        (added,) = changes.functions
        self.assertEqual((added.name, added.old_bytes, added.new_bytes), ("g", None, 2))
        self.assertEqual((changes.verdict, changes.memory[0].new_ram), ("fail", 32))
        self.assertEqual([(bound.name, bound.old) for bound in changes.bounds], [("g", None)])
        self.assertEqual(ircost.diff(None, new, limit="bytes=4").verdict, "pass")
