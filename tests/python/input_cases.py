"""Each form of input gives the same result, and bad input an exception that names the cause."""

import contextlib
import os
import pickle
import random
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import llvmlite.binding
import llvmlite.ir

import ircost

HASH = Path("examples/hash.ll").resolve()
TINY = Path("examples/tiny16.target").resolve()
BITCODE = subprocess.run(["llvm-as", HASH, "-o", "-"], capture_output=True, check=True).stdout


@contextlib.contextmanager
def working_in(folder):
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


class Sources(unittest.TestCase):
    def test_forms(self):
        text = HASH.read_text()
        for name in "-o", "-", "odd {name}\n.ll":
            Path(name).write_text(text)
        sources = [HASH, str(HASH), "-o", "-", "odd {name}\n.ll", text, text.encode(), BITCODE,
                   bytearray(BITCODE), "\ufeff" + text.replace("\n", "\r\n"),
                   text.replace("\n", " "), ircost.File("mine.ll", text)]
        report = ircost.cost(iter(sources), cpu="neoverse-n1")
        self.assertEqual([module.bytes for module in report.modules], [32] * len(sources))  # llc's
        self.assertEqual([module.file for module in report.modules[-2:]],
                         ["<module 11>", "mine.ll"])

    def test_a_file_in_memory_has_its_name_wherever_python_runs(self):
        source = ircost.File("f.c", "int f(int x) { return x + 1; }")
        for folder in "/", tempfile.gettempdir(), os.curdir:
            with working_in(folder):
                self.assertEqual({line.file for line in ircost.cost(source, by="line").lines},
                                 {"f.c"})
                self.assertEqual(ircost.paths(source, entry="f").paths[0].lines[0].file, "f.c")

    def test_beside_another_llvm(self):
        module = llvmlite.binding.parse_assembly("define i32 @f(i32 %a) { ret i32 %a }")
        report = ircost.cost([str(module), module.as_bitcode()], cpu="znver3")
        self.assertEqual([function.bytes for function in report.functions], [3, 3])  # llc's
        self.assertRaisesRegex(TypeError, r"pass str\(module\)", ircost.cost, module)
        self.assertNotRegex(Path("/proc/self/maps").read_text(), r"libLLVM.*22")

    def test_llvmlites_own_triple_is_none(self):
        module, i32 = llvmlite.ir.Module(), llvmlite.ir.IntType(32)
        function = llvmlite.ir.Function(module, llvmlite.ir.FunctionType(i32, []), "seven")
        llvmlite.ir.IRBuilder(function.append_basic_block()).ret(i32(7))
        report = ircost.cost(str(module), cpu=["znver3", "cortex-m4"], exact=True)
        self.assertEqual([(function.bytes, function.exact_bytes) for function in report.functions],
                         [(6, 6), (4, 4)])
        self.assertRaisesRegex(ircost.InputError, "no target triple", ircost.cost, str(module))
        caller = ircost.File("main.c", "int seven(void); int main(void) { return seven(); }")
        for sources in [str(module), caller], [caller, str(module)]:
            self.assertEqual(ircost.run(sources).result, 7)


class Queries(unittest.TestCase):
    def test_targets_in_each_form(self):
        self.assertEqual(ircost.Target([TINY]).name, "tiny16")
        forms = [TINY, str(TINY), TINY.read_text(), TINY.read_bytes()]
        forms += [pickle.loads(pickle.dumps(ircost.Target(form))) for form in forms]
        for cpu in forms:
            self.assertEqual(ircost.query("add i16", cpu=cpu).target, "tiny16")
        report = ircost.cost("define void @f() { ret void }", cpu=forms[2:5])
        self.assertEqual([module.target for module in report.modules], ["tiny16"] * 3)
        self.assertEqual(forms[-1].show().name, "tiny16")

    def test_an_edited_target_is_read_again(self):
        for name in "first", "second":
            Path("mine.target").write_text(f"ircost-target 1\nname {name}\ninherit znver3\n")
            self.assertEqual(ircost.query("add i32", cpu="mine.target").target, name)

    def test_listing(self):
        self.assertIn("znver3", [target.name for target in ircost.targets()])
        rows = ircost.Target("ZNVER3").show("fdiv(a, b)").rows
        self.assertEqual([row.latency for row in rows if row.for_ == "double"], [13])

    def test_the_library_and_the_program_agree(self):
        for cpu in "znver3", "arm64", "cortex-m0", "bpf-v3":
            target = ircost.Target(cpu)
            with mock.patch("ircost._library._ffi", None):
                without_cffi = ircost.Target(cpu)
            self.assertTrue(target._handle and not without_cffi._handle)
            for operation, options in [("fdiv double", {}), ("mul i32", {"vf": 8}),
                                       ("udiv i32 7", {"optsize": True}),
                                       ("udiv i32 7", {"minsize": True})]:
                self.assertEqual(ircost.query(operation, cpu=target, **options),
                                 ircost.query(operation, cpu=without_cffi, **options))


class Mistakes(unittest.TestCase):
    def check(self, kind, words, function, *operands, **options):
        with self.assertRaisesRegex(ircost.Error, words) as caught:
            function(*operands, **options)
        self.assertIs(type(caught.exception), kind)
        return caught.exception

    def test_inputs(self):
        for function in ircost.cost, ircost.run, ircost.paths:
            for source, words in [("lost.ll", "lost.ll: No such file"), ("", "empty"),
                                  ("\nnonsense", "^<module>:2:1: "), (BITCODE[:99], "damaged")]:
                self.check(ircost.InputError, words, function, source, cpu="aarch64")
        self.check(ircost.InputError, "f.c:1:5: error: ", ircost.cost, ircost.File("f.c", "int 1;"))
        self.check(ircost.InputError, "another architecture", ircost.cost, HASH, cpu="znver3")
        self.check(ircost.InputError, "found 'fdvi", ircost.query, "fdvi double", cpu="znver3")

    def test_the_other_files_are_kept(self):
        error = self.check(ircost.InputError, "<module 2>", ircost.cost, [HASH, b"nonsense"])
        report = pickle.loads(pickle.dumps(error)).report
        self.assertEqual((report.functions[0].name, report.errors[0].file), ("hash", "<module 2>"))

    def test_targets(self):
        for function, operand in (ircost.cost, HASH), (ircost.run, HASH), (ircost.query, "add i8"):
            for cpu, words in [("zenver3", "did you mean 'znver3'"), ("lost.target", "No such"),
                               ("ircost-target 1\nnonsense\n", "memory.target:2:1")]:
                self.check(ircost.TargetError, words, function, operand, cpu=cpu)

    def test_usage(self):
        self.check(ircost.UsageError, "^`assume` takes", ircost.cost, HASH, assume=-1)
        self.check(ircost.UsageError, "too few", ircost.cost, [], flags="-Os")
        self.check(ircost.UsageError, "one report", ircost.diff, HASH, [HASH, HASH])
        self.check(ircost.UsageError, "no folder", ircost.cost, ircost.File("../f.c", ""))
        self.check(ircost.UsageError, "one cpu", ircost.run, HASH, cpu="aarch64,apple-m1")
        self.check(ircost.UsageError, "a cpu is needed", ircost.query, "add i8", cpu=None)
        self.check(ircost.UsageError, "NUL", ircost.query, "add i8\0 and more", cpu="znver3")
        self.check(ircost.UsageError, "NUL", ircost.Target, "znver3\0")
        for lanes in 0, -1, 1 << 20, 1 << 32:
            self.check(ircost.UsageError, "^`vf`", ircost.query, "add i8", cpu="znver3", vf=lanes)

    def test_messages_name_keywords_but_keep_commands_and_quotes(self):
        self.check(ircost.UsageError, "^`max_depth` and `max_memory` must", ircost.run, HASH,
                   max_depth=0)
        self.check(ircost.InputError, r"with `cpu` \('ircost", ircost.cost, "@a = global i8 0\n"
                   "define void @f() { ret void }")
        self.check(ircost.InputError, "with: ircost calibrate --triple mips", ircost.cost,
                   'target triple = "mips" define void @f() { ret void }')
        self.check(ircost.InputError, "return --jobs;", ircost.cost,
                   ircost.File("f.c", "int f(void) { return --jobs; }"))

    def test_other_failures_blame_neither_input_nor_target(self):
        self.check(ircost.Error, "/dev/null/tests", ircost.paths,
                   "define i32 @main() { ret i32 0 }", cpu="x86-64", write_tests="/dev/null/tests")

    def test_damaged_bitcode(self):
        generator = random.Random(1)
        copies = [bytearray(BITCODE) for _ in range(40)]
        for copy in copies:
            copy[generator.randrange(len(copy))] ^= 0xFF
        with mock.patch("warnings.warn"):
            report = self.check(ircost.InputError, "<module", ircost.cost, copies).report
        self.assertEqual(len(report.modules) + len(report.errors), len(copies))
