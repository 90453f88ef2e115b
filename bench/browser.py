"""Debian's Chromium under Selenium, for the pages' benchmark, their picture and their tests."""

import os
import shutil
from contextlib import contextmanager
from typing import Iterator

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver

FLAGS = ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--disable-smooth-scrolling",
         "--disable-background-networking", "--disable-component-update",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


@contextmanager
def chromium() -> Iterator[WebDriver]:
    """One that keeps the console's messages, and can look up no host."""
    driver = shutil.which("chromedriver")
    if not driver:
        raise SystemExit("chromedriver is not on PATH; Debian has it in chromium-driver")
    options = Options()
    options.arguments.extend(FLAGS + ["--no-sandbox"] * (os.geteuid() == 0))
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    browser = WebDriver(service=Service(driver), options=options)
    try:
        yield browser
    finally:
        browser.quit()


def set_screen(browser: WebDriver, width: int, height: int, scheme: str = "light") -> None:
    """A narrow one is a phone's, and is used by touch."""
    is_phone = width < 600
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone})
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
