#!/usr/bin/env python3
"""Takes docs/report.png, the README's picture of a page, anew."""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image  # type: ignore[import]

from browser import chromium, set_screen
from common import ROOT, add_ircost_option, run

WIDTH, HEIGHT, COLOURS = 1400, 1190, 128


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_ircost_option(parser)
    ircost = parser.parse_args().ircost.resolve()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = Path(folder, "report.html")
        run(ircost, "cost", "examples/some.c", "--cpu", "znver3,neoverse-n1,cortex-m4",
            "--format", "html", "-o", page, cwd=ROOT)
        set_screen(browser, WIDTH, HEIGHT)
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.get(f"{page.as_uri()}#function=checksum")
        picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    picture.quantize(COLOURS).save(ROOT / "docs/report.png", optimize=True)


if __name__ == "__main__":
    main()
