"""The build backend that pip calls (PEP 517). CMake builds; this only packs.

It needs nothing but the standard library, since pip builds in an empty environment and would have
to download setuptools into it. `backend.py BUILD FOLDER` packs a finished build, as pip's
`--config-settings built=BUILD` does.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import platform
import re
import shlex
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# What a build reads, and the manual with its examples.
SOURCES = ("CHANGELOG.md", "CMakeLists.txt", "CMakePresets.json", "LICENSE", "README.md", "cmake",
           "docs", "examples", "include", "pyproject.toml", "python", "runtime", "src", "targets",
           "tools")
# The C library's own parts, which must match its loader and so cannot be carried.
C_LIBRARY = re.compile(r"ld-|lib(c|dl|m|mvec|pthread|resolv|rt|util)\.")


def _version() -> str:
    header = (ROOT / "include/ircost/base.h").read_text(encoding="utf-8")
    return ".".join(re.findall(r"(?m)^#define IRCOST_VERSION_\w+ (\d+)", header))


def _metadata() -> bytes:
    form = (ROOT / "python/packaging/METADATA").read_text(encoding="utf-8")
    guide = (ROOT / "docs/guides/python.md").read_text(encoding="utf-8")
    return form.format(version=_version(), description=guide).encode()


def _tag() -> str:
    """Any Python 3 will do. The glibc of the build is the oldest that pip then installs on."""
    library, version = platform.libc_ver()
    machine = platform.machine()
    if library == "glibc" and machine in ("x86_64", "aarch64"):
        return f"py3-none-manylinux_{'_'.join(version.split('.')[:2])}_{machine}"
    return f"py3-none-linux_{machine}"


def _information() -> dict[str, bytes]:
    folder = f"ircost-{_version()}.dist-info"
    wheel = f"Wheel-Version: 1.0\nGenerator: ircost\nRoot-Is-Purelib: false\nTag: {_tag()}\n"
    return {f"{folder}/METADATA": _metadata(),
            f"{folder}/WHEEL": wheel.encode(),
            f"{folder}/LICENSE": (ROOT / "LICENSE").read_bytes(),
            f"{folder}/entry_points.txt": b"[console_scripts]\nircost = ircost.__main__:main\n"}


def _compile(build: Path) -> None:
    advice = "`tools/install-packages build` installs what it needs; see docs/guides/install.md"
    if not shutil.which("cmake"):
        sys.exit(f"ircost is built with CMake, which is not in PATH: {advice}")
    options = shlex.split(os.environ.get("CMAKE_ARGS", ""))
    for words in (["--preset", "release", "-B", str(build), "-DIRCOST_TESTS=OFF", *options],
                  ["--build", str(build), "--target", "python-package"]):
        if subprocess.run(["cmake", *words], cwd=ROOT, check=False).returncode:
            sys.exit(f"ircost did not build: {advice}")


def _libraries(program: Path) -> Iterator[tuple[str, Path]]:
    """Each shared library that the program loads, by the name that it asks for."""
    listing = subprocess.run(["ldd", program], stdout=subprocess.PIPE, text=True, check=True,
                             env={**os.environ, "LC_ALL": "C", "LD_PRELOAD": ""}).stdout
    for name, path in re.findall(r"(?m)^\s*([^\s/]+) => (.*?)(?: \(0x\w+\))?$", listing):
        if path == "not found":
            sys.exit(f"{program} needs {name}, which is not installed")
        if not C_LIBRARY.match(name):
            yield name, Path(path)


def _files(top: Path) -> Iterator[Path]:
    """Through symbolic links, and in one order."""
    if top.is_file():
        yield top
    elif top.is_dir() and top.name != "__pycache__":
        for member in sorted(top.iterdir()):
            yield from _files(member)


def _pack(build: Path, folder: Path) -> str:
    package = build / "python/ircost"
    program = package / "_native/ircost"
    if not program.exists():
        sys.exit(f"{program} is missing; run: cmake --build {build} --target python-package")
    members = {str(path.relative_to(package.parent)): path.read_bytes() for path in _files(package)}
    members.update((f"ircost/_native/libraries/{name}", path.read_bytes())
                   for name, path in sorted(_libraries(program)))
    members.update(_information())
    record = f"ircost-{_version()}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[record] = "".join([*lines, f"{record},,\n"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)  # without a date, so one build gives one wheel
            entry.external_attr = (stat.S_IFREG | (0o755 if "/_native/" in name else 0o644)) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    name = f"ircost-{_version()}-{_tag()}.whl"
    (folder / name).write_bytes(packed.getvalue())
    return name


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: dict[str, str] | None = None) -> str:
    for name, data in _information().items():
        path = Path(metadata_directory, name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
    return path.parent.name


def build_wheel(wheel_directory: str, config_settings: dict[str, str] | None = None,
                metadata_directory: str | None = None) -> str:
    built = (config_settings or {}).get("built")
    if built:
        return _pack(Path(built), Path(wheel_directory))
    with tempfile.TemporaryDirectory(prefix="ircost-build-") as build:
        _compile(Path(build))
        return _pack(Path(build), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    top, metadata = f"ircost-{_version()}", _metadata()
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for path in (path for source in SOURCES for path in _files(ROOT / source)):
            archive.add(path, f"{top}/{path.relative_to(ROOT)}")
        entry = tarfile.TarInfo(f"{top}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return f"{top}.tar.gz"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: backend.py BUILD FOLDER")
    print(Path(sys.argv[2], build_wheel(sys.argv[2], {"built": sys.argv[1]})))
