"""A test is a .ll or .test file with RUN lines, or a cmocka program named NAME_test.c.

Folders named Inputs hold data. Run some with `lit-22 -v build/release/tests --filter NAME`.
"""

import os
import platform
import shutil
import sys

config, lit_config = globals()["config"], globals()["lit_config"]
tests = os.path.join(config.source_root, "tests")
sys.dont_write_bytecode = True
sys.path.insert(0, os.path.join(tests, "helpers"))

config.name = "ircost"
config.test_source_root = tests
config.test_exec_root = os.path.join(config.build_root, "tests")
config.test_format = __import__("lit_format").Format(os.path.join(config.test_exec_root, "bin"))
config.suffixes = [".ll", ".test"]
config.excludes = ["Inputs", "helpers"]
config.environment["PATH"] = os.pathsep.join([config.tools, os.environ["PATH"]])
config.environment["COLUMNS"] = "100000"  # so that nothing wraps, except in tests of the width
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

sanitize = f"-fsanitize={config.sanitize}" if config.sanitize else ""
config.substitutions += [
    ("%ircost", os.path.join(config.build_root, "ircost")),
    ("%plugin", os.path.join(config.build_root, "ircost-plugin.so")),
    ("%root", config.source_root),
    ("%build", config.build_root),
    ("%llvm_bin", config.llvm_bin),  # the tools of the LLVM that the program is built against
    ("%python", sys.executable),
    ("%cc", f"{config.cc} {sanitize}"),
    ("%json", f"{sys.executable} {tests}/helpers/json_check.py"),
    # Prints an IR file that has `ptr` in a form that this LLVM reads.
    ("%any_llvm", "cat" if config.llvm_major >= 15
     else f"{sys.executable} {tests}/helpers/typed_pointers.py"),
    ("%exits", os.path.join(tests, "helpers", "exits")),
]

config.available_features.add(f"llvm-{config.llvm_major}")
config.available_features.update(f"llvm-{major}-or-later"
                                 for major in range(13, config.llvm_major + 1))
if config.have_z3:
    config.available_features.add("z3")
if config.static_llvm:
    config.available_features.add("static-llvm")
if config.have_plugin:
    config.available_features.add("plugin")
if config.sanitize:
    config.available_features.add("sanitizers")
if config.fuzz:
    config.available_features.add("fuzzers")
if shutil.which("rustc"):
    config.available_features.add("rustc")
    config.environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME",
                                                       os.path.expanduser("~/.rustup"))
if shutil.which("chromedriver"):
    config.available_features.add("chromium")
flamegraph = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
if os.path.exists(flamegraph):
    config.available_features.add("flamegraph")
config.substitutions.append(("%flamegraph", flamegraph))
if platform.machine() == "x86_64":
    config.available_features.add("x86-64-host")
