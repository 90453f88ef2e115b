"""Whole programs from Debian's sources, and how to compile and link them for size.

A program is `fit` if it was studied, or a rule of the plugin chosen on it, and else `held-out`.
"""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, run, unpacked, upstream_source
from units import BINUTILS, LENIENT, each


@dataclass(frozen=True)
class Machine:
    flags: tuple[str, ...]
    cxx_flags: tuple[str, ...] | None = ()  # None where there is no C++ library
    has_posix: bool = True

    def takes(self, application: "Application") -> bool:
        return ((self.has_posix or not application.needs_posix)
                and (self.cxx_flags is not None or not application.is_cxx()))


@dataclass(frozen=True)
class Application:
    name: str
    part: str
    package: str  # a source package; none for a driver of ours around an installed library
    sources: tuple[str, ...]  # wildcards, from the package's root
    flags: tuple[str, ...] = ()
    without: tuple[str, ...] = ()  # stems that the wildcards match, and that are not wanted
    needs_posix: bool = False

    def root(self) -> Path:
        if not self.package:
            return ROOT / "bench/programs"
        if self.package == "binutils-source":
            return unpacked(self.package, BINUTILS)
        return upstream_source(self.package)

    def files(self) -> list[Path]:
        return [path for pattern in self.sources for path in sorted(self.root().glob(pattern))
                if path.stem not in self.without]

    def is_cxx(self) -> bool:
        return self.files()[0].suffix != ".c"

    def compiler(self, machine: Machine) -> list[str]:
        """The command, without a level, an input or an output. It is run in the root."""
        language = (machine.cxx_flags or ()) if self.is_cxx() else ()
        return ["clang-22", *machine.flags, *language, *self.flags, "-w", "-c"]


def named(folder: str, suffix: str, names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}.{suffix}" for name in names.split())


SECTIONS = ("-ffunction-sections", "-fdata-sections")
NEWLIB = ("-nostdlibinc", "-idirafter", "/usr/include/newlib", "-D_DEFAULT_SOURCE")
NEWLIB_CXX = "/usr/include/newlib/c++/12.2.1"
MACHINES = {
    "x86-64": Machine(("--target=x86_64-linux-gnu",)),
    "aarch64": Machine(("--target=aarch64-linux-gnu",)),
    "cortex-m4": Machine(("--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4", *NEWLIB),
                         ("-isystem", NEWLIB_CXX,
                          "-isystem", f"{NEWLIB_CXX}/arm-none-eabi/thumb/v7e-m+fp/hard"), False),
    "cortex-m0": Machine(("--target=thumbv6m-none-eabi", "-mcpu=cortex-m0", *NEWLIB), None, False),
    "rv32imc": Machine(("--target=riscv32-unknown-elf", "-march=rv32imc", *NEWLIB), None, False),
}

APPLICATIONS = [
    Application("lua", "fit", "lua5.4", ("src/*.c",), without=("luac",)),
    Application("minigzip", "fit", "binutils-source", ("zlib/*.c",), (*LENIENT, "-Izlib"),
                ("example",)),
    Application("bzip2", "fit", "bzip2",
                each(".", "blocksort bzip2 bzlib compress crctable decompress huffman randtable"),
                (*LENIENT, "-include", "sys/types.h"), needs_posix=True),
    Application("cjson", "fit", "cjson", ("cJSON.c", "test.c")),
    Application("libyaml", "fit", "libyaml", ("src/*.c", "tests/example-reformatter-alt.c"),
                ("-Iinclude", '-DYAML_VERSION_STRING="0"', "-DYAML_VERSION_MAJOR=0",
                 "-DYAML_VERSION_MINOR=0", "-DYAML_VERSION_PATCH=0")),
    Application("gif2rgb", "fit", "giflib",
                each(".", "gif2rgb *gif_lib gif_err gif_hash gifalloc getarg qprintf quantize "
                     "openbsd-reallocarray")),
    Application("zopfli", "fit", "zopfli", ("src/zopfli/*.c",)),
    Application("libconfig", "fit", "libconfig", ("lib/*.c", "examples/c/example2.c"),
                (*LENIENT, "-Ilib")),
    Application("duktape", "fit", "", ("interpreter.c",), ("-idirafter", "/usr/share/duktape")),
    Application("stb", "fit", "", ("images.c",),
                ("-idirafter", "/usr/include", "-DSTBI_NO_THREAD_LOCALS")),
    Application("tinyxml2", "fit", "tinyxml2", ("tinyxml2.cpp", "xmltest.cpp")),
    Application("ninja", "fit", "ninja-build",
                named("src", "cc", "build build_log clean clparser debug_flags depfile_parser "
                      "deps_log disk_interface dyndep dyndep_parser edit_distance eval_env graph "
                      "graphviz json lexer line_printer manifest_parser metrics missing_deps ninja "
                      "parser state status string_piece_util subprocess-posix util version"),
                needs_posix=True),
    Application("yaml-cpp", "fit", "yaml-cpp", ("src/*.cpp", "util/parse.cpp"), ("-Iinclude",)),

    Application("mujs", "held-out", "mujs", ("*.c",), LENIENT, ("one", "pp")),
    Application("lz4", "held-out", "lz4", ("lib/*.c", "examples/frameCompress.c"), ("-Ilib",)),
    Application("jbigkit", "held-out", "jbigkit", each("libjbig", "jbig jbig_ar tstcodec"),
                ("-DTEST_CODEC",)),
    Application("tinyscheme", "held-out", "tinyscheme", ("scheme.c",),
                (*LENIENT, "-DUSE_DL=0", "-DUSE_STRLWR=0", "-DUSE_MATH=1", "-DSTANDALONE=1")),
    Application("http-parser", "held-out", "http-parser", ("http_parser.c", "bench.c"),
                ("-DHTTP_PARSER_STRICT=1",)),
    Application("toast", "held-out", "libgsm", ("src/*.c",),
                (*LENIENT, "-Iinc", "-DSASR", "-DNeedFunctionPrototypes=1"), needs_posix=True),
    Application("pugixml", "held-out", "pugixml",
                ("src/pugixml.cpp", "docs/samples/xpath_query.cpp"), ("-Isrc",)),
    Application("re2", "held-out", "re2",
                ("re2/*.cc", "util/rune.cc", "util/strutil.cc", "testinstall.cc"), ("-I.",),
                needs_posix=True),
]


def linked_text(objects: list[Path], output: Path, *flags: str) -> int:
    """Bytes of code that main() can reach. The C library, which nothing recompiles, is left out."""
    done = subprocess.run(["ld.lld-22", "--gc-sections", "--entry=main", "--threads=1",
                           "--unresolved-symbols=ignore-all", "--noinhibit-exec", *flags,
                           *map(str, objects), "-o", str(output)], capture_output=True, text=True,
                          check=False)
    if done.returncode:
        raise SystemExit(f"{output.name} does not link: {done.stderr[-1000:]}")
    sections = [line.split() for line in run("llvm-size-22", "-A", output).splitlines()]
    return sum(int(words[1]) for words in sections if words and words[0].startswith(".text"))
