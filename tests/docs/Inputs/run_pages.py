"""run_pages.py ROOT BUILD [PAGE...]: runs the commands that the manual shows.

A page's `sh` blocks and the "$ " lines of its `console` blocks run in order. Output that is shown
under such a line must be what it prints, apart from spacing; "..." stands for any text.
A `c` block that opens with /* NAME */ is saved as that file, and a command must compile it.
Blocks marked `shell` install things or take minutes, and are only checked for syntax and options.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

root, build = Path(sys.argv[1]), Path(sys.argv[2])
# A command, which a backslash continues, and the lines up to the next one.
PROMPT = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)")


def script_of(blocks):
    """The script, and each command whose output is shown. That output goes to .printed-N."""
    script, outputs = "", []
    for kind, block in blocks:
        if kind == "sh":
            script += block
        elif kind == "console":
            for command, output in PROMPT.findall(block):
                if output.strip():
                    script += f"{{ {command}}} > ~/.printed-{len(outputs)}\n"
                    outputs.append((command, output))
                else:
                    script += command
    return script, outputs


def unknown_options(script):
    lines = script.replace("\\\n", "")
    for command, rest in re.findall(r"(?m)(?:^|[ /])ircost ([a-z]+)(.*)", lines):
        offered = subprocess.run([build / "ircost", command, "--help"], capture_output=True,
                                 text=True, check=False).stdout
        for option in re.findall(r" (--[a-z-]+)", re.split(r" -- |[|#;&]", rest)[0]):
            if not re.search(rf"{option}\s", offered):
                yield f"ircost {command} has no {option}"


def save_sources(page, blocks, script, folder):
    """Yields what is wrong. On the pages about embedding, no C may go uncompiled."""
    sources = [block for kind, block in blocks if kind in ("c", "c++", "cpp")]
    for block in sources:
        name = re.match(r"/\* (\w+\.[ch]) \*/\n", block)
        if name:
            (folder / name[1]).write_text(block)
            if f"cc {name[1]}" not in script and f'#include "{name[1]}"' not in "".join(sources):
                yield f"{name[1]} is never compiled"
        elif page.stem in ("embedding", "executors"):
            yield f"a block has no file name: {block.splitlines()[0]}"


def faults(page):
    text = page.read_text()
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    shown = "".join(block for kind, block in blocks if kind == "shell")
    yield from unknown_options(shown)
    if subprocess.run(["bash", "-n"], input=shown, text=True, check=False).returncode:
        yield "a shell block does not parse"
    folder = Path(f"{page.parent.name}-{page.stem}").resolve()
    folder.mkdir()
    for name in ("examples", "bench", "targets", "include"):
        (folder / name).symlink_to(root / name)
    (folder / "build").mkdir()
    (folder / "build/release").symlink_to(build)
    script, outputs = script_of(blocks)
    yield from save_sources(page, blocks, script, folder)
    environment = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}", "HOME": str(folder),
                   "LD_LIBRARY_PATH": str(build), "COLUMNS": "100"}
    done = subprocess.run(["bash", "-exc", script], cwd=folder, env=environment, check=False,
                          capture_output=True, text=True, errors="replace")
    if done.returncode:
        yield f"exit status {done.returncode}\n{done.stderr[-1500:]}"
        return
    for number, (command, output) in enumerate(outputs):
        printed = (folder / f".printed-{number}").read_text()
        if not doctest.OutputChecker().check_output(
                output, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE):
            yield f"{command}prints something else:\n{printed}"


pages = [*map(Path, sys.argv[3:])] or [root / "README.md", *sorted(root.glob("docs/**/*.md"))]
sys.exit("\n".join(f"{page.name}: {fault}" for page in pages for fault in faults(page)) or None)
