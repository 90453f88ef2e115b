"""libircost through cffi, which answers a query in microseconds. The library links no LLVM.

Where cffi is missing, or the library says no, the caller asks the program, which gives the same
answer or the reason. All that takes a lock in cffi is done at import, so any thread may fork."""

import importlib
import os
from typing import Any

from ._program import NATIVE

# From ircost.h, whose ABI is stable. No caller here asks for an ircost_error.
_DECLARATIONS = """
typedef struct ircost_target ircost_target;
typedef struct { int64_t insns, bytes, latency, throughput; int source; uint32_t reserved; } cost;
typedef struct { size_t size; uint32_t lanes, size_level; } options;
int ircost_target_open(const char *, ircost_target **, void *);
int ircost_target_load(const char *, ircost_target **, void *);
void ircost_target_free(ircost_target *);
const char *ircost_target_name(const ircost_target *);
const char *ircost_source_name(int);
int ircost_query(const ircost_target *, const char *, const options *, cost *, void *);
"""
_CYCLE = 1000
_OPTSIZE, _MINSIZE = 1, 2

try:
    _ffi = importlib.import_module("cffi").FFI()
except ImportError:
    _ffi = None
else:
    _ffi.cdef(_DECLARATIONS)
    _library = _ffi.dlopen(os.path.join(NATIVE, "libircost.so"), _ffi.RTLD_LOCAL)
    for _name in dir(_library):
        getattr(_library, _name)
    _OUT, _COST, _OPTIONS = map(_ffi.typeof, ("ircost_target **", "cost *", "options *"))
    _OPTIONS_SIZE = _ffi.sizeof("options")


def _text(pointer: Any) -> str:
    return str(_ffi.string(pointer), "utf-8", "replace")


class Handle:
    """An open target, which threads may share."""

    def __init__(self, pointer: Any) -> None:
        self._pointer = _ffi.gc(pointer, _library.ircost_target_free)
        self.name = _text(_library.ircost_target_name(pointer))

    def query(self, text: str, vf: int, optsize: bool, minsize: bool) -> dict[str, Any] | None:
        """The keys of the program's answer, less those that explain it."""
        if "\0" in text or not isinstance(vf, int) or not 0 < vf < 1 << 32:
            return None
        options = _ffi.new(_OPTIONS, (_OPTIONS_SIZE, vf,
                                      _MINSIZE if minsize else _OPTSIZE if optsize else 0))
        cost = _ffi.new(_COST)
        if _library.ircost_query(self._pointer, os.fsencode(text), options, cost, _ffi.NULL):
            return None
        return {"query": text, "target": self.name, "insns": cost.insns, "bytes": cost.bytes,
                "latency": cost.latency / _CYCLE, "throughput": cost.throughput / _CYCLE,
                "source": _text(_library.ircost_source_name(cost.source))}


def open_target(name: str, is_file: bool) -> Handle | None:
    if _ffi is None or "\0" in name:
        return None
    out = _ffi.new(_OUT)
    opener = _library.ircost_target_load if is_file else _library.ircost_target_open
    return None if opener(os.fsencode(name), out, _ffi.NULL) else Handle(out[0])
