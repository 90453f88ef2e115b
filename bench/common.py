"""What the benchmarks share: running tools, the cache, and Debian's packages unpacked into it."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, Mapping

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ircost"


def run(*command: object, cwd: Path | None = None) -> str:
    """Returns the command's output, and ends the program if it fails."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, errors="replace",
                          check=False)
    if done.returncode:
        raise SystemExit(f"{words[0]} exited with {done.returncode}: {done.stderr.strip()[-1000:]}")
    return done.stdout


def add_ircost_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ircost", type=Path, default=ROOT / "build/release/ircost",
                        help="the program (default: the release build)")


def add_plugin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plugin", type=Path, default=ROOT / "build/release/ircost-plugin.so",
                        help="the compiler plugin (default: the release build)")


def run_measure(parser: argparse.ArgumentParser,
                measures: Mapping[str, Callable[[argparse.Namespace, Path], None]]) -> None:
    """Runs the measure that the command line names, with its options and a scratch folder."""
    parser.add_argument("what", choices=measures)
    parser.add_argument("--cpu", action="append")
    add_ircost_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        measures[options.what](options, Path(name))


def processor_flag(triple: str, cpu: str) -> str:
    """How clang is told the processor."""
    return f"-march={cpu}" if triple.startswith("x86_64") else f"-mcpu={cpu}"


def unpacked(package: str, archive: tuple[str, ...] = ()) -> Path:
    """The files of a Debian package. It is not installed, so no root is needed and nothing runs.

    `archive` names a tar file inside it and then the members to unpack, as wildcards.
    """
    folder = CACHE / "packages" / package
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as name:
            scratch = Path(name)
            run("apt-get", "download", "-qq", package, cwd=scratch)
            files = scratch / "files"
            run("dpkg-deb", "--extract", next(scratch.glob("*.deb")), files)
            if archive:
                run("tar", "--extract", "--strip-components=1", "--wildcards",
                    "--file", next(files.glob(archive[0])), *archive[1:], cwd=files)
            try:
                files.rename(folder)
            except OSError:
                if not folder.exists():  # if it does, another benchmark was quicker
                    raise
    return folder


def upstream_source(package: str) -> Path:
    """The upstream files of a Debian source package. The system's lists need no deb-src line."""
    folder = CACHE / "sources" / package
    if folder.exists():
        return folder
    state = CACHE / "sources" / ".apt"
    apt = ["apt-get", "-qq", *(f"-oDir::{key}={state / name}" for key, name in (
        ("Etc::sourcelist", "sources.list"), ("Etc::sourceparts", "none"),
        ("State::lists", "lists"), ("Cache", "cache")))]
    if not any(state.glob("lists/*Sources*")):
        for name in ("none", "lists/partial", "cache"):
            (state / name).mkdir(parents=True, exist_ok=True)
        lines = run("apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main",
                    "Label: Debian", "Component: main").splitlines()
        (state / "sources.list").write_text("\n".join(sorted(set(lines))) + "\n")
        run(*apt, "update")
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        files = Path(name) / "files"
        files.mkdir()
        run(*apt, "source", "--download-only", package, cwd=files.parent)
        run("tar", "--extract", "--strip-components=1",
            "--file", next(files.parent.glob("*.orig.tar.?z")), cwd=files)
        files.rename(folder)
    return folder
