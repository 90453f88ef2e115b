#!/usr/bin/env python3
"""Times the page of `cost` for 10,000 functions in Chromium, from an input to the next frame."""

import argparse
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Callable, Iterator

from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import figures
from browser import chromium, set_screen
from common import add_ircost_option, run

FUNCTIONS, RUNS = 10000, 5
FUNCTION = """unsigned hash_{0}(const unsigned char *bytes, unsigned long count)
{{
    unsigned hash = {0};
    while (count--)
        hash = (hash ^ *bytes++) * {1}U;
    return hash;
}}
"""
# A timer that is set in a frame's callback fires when that frame has been painted.
STOPWATCH = """
const stop = (since) => (window.taken = new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - since)))));
addEventListener("load", () => stop(0));
for (const kind of ["keydown", "click"]) addEventListener(kind, (event) => stop(event.timeStamp));
"""


def make_page(ircost: Path, folder: Path) -> Path:
    source, page = folder / "many.c", folder / "many.html"
    source.write_text("".join(FUNCTION.format(at, 2 * at + 3) for at in range(FUNCTIONS)))
    run(ircost, "cost", source, "--cpu", "znver3", "--format", "html", "-o", page, "--", "-O1")
    return page


def steps(browser: WebDriver, page: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    def click(selector: str) -> Callable[[], object]:
        return browser.find_element(By.CSS_SELECTOR, selector).click

    browser.get("about:blank")
    yield "Open it", lambda: browser.get(page.as_uri())
    box = browser.find_element(By.ID, "filter")
    for key in ["h", "_", "1", "2", *[Keys.BACKSPACE] * 4]:
        yield "Type into the filter (the slowest of 8 keys)", lambda: box.send_keys(key)
    yield "Sort by name", click("th.name button")
    yield "Open a function", click("tbody tr:nth-child(3)")


def work_done(browser: WebDriver) -> float:
    """Milliseconds of the main thread's processor time, since the page was asked for."""
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(1000 * float(each["value"]) for each in metrics if each["name"] == "TaskDuration")


def time_once(browser: WebDriver, page: Path) -> dict[str, tuple[float, float]]:
    """Milliseconds by the clock, and of work."""
    slowest: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
    for name, step in steps(browser, page):
        before = work_done(browser) if slowest else 0
        step()
        answer = browser.execute_cdp_cmd("Runtime.evaluate",
                                         {"expression": "taken", "awaitPromise": True})
        slowest[name] = max(slowest[name], (answer["result"]["value"], work_done(browser) - before))
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_ircost_option(parser)
    figures.add_record_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        page = make_page(options.ircost, Path(folder))
        megabytes = page.stat().st_size / 1e6
        with chromium() as browser:
            set_screen(browser, 1440, 900)
            browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
            browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
            runs = [time_once(browser, page) for _ in range(RUNS)]
    with figures.table(options, "pages", "Step", "Until painted", "Main thread's work",
                       timed=True) as table:
        for name in runs[0]:
            table.row(name, *(f"{statistics.median(times):.0f} ms"
                              for times in zip(*(each[name] for each in runs))))
        table.note(f"The page takes {megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
