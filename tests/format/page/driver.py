"""What the pages' tests share: one browser, real input to it, and a failure for any console error.

They run in a copy of Inputs; see pages.test.
"""

import atexit
import json
import os
import subprocess
import unittest
from contextlib import ExitStack
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from browser import chromium, set_screen

EXAMPLES = Path(os.environ["ROOT"], "examples")
MOST_TABS = 60

closing = ExitStack()
atexit.register(closing.close)
browser = closing.enter_context(chromium())


def ircost(*words, status=0):
    done = subprocess.run([os.environ["IRCOST"], *map(str, words)], capture_output=True,
                          check=False, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
    return done.stdout


def make_page(name, command, *words, status=0):
    ircost(command, "--format", "html", "-o", name, *words, status=status)
    return name


def as_json(command, *words, status=0):
    return json.loads(ircost(command, "--format", "json", *words, status=status))


def number(text):
    """From a figure as a page shows it."""
    return float(text.split()[0].strip("~%").replace(",", "")) if text else 0


def script(code, *arguments):
    return browser.execute_script(code, *arguments)


def texts(selector):
    return script("return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)",
                  selector)


def text(selector):
    found = texts(selector)
    assert len(found) == 1, (selector, found)
    return found[0]


def rows(selector):
    """The texts of each one's children."""
    return script("""return [...document.querySelectorAll(arguments[0])]
                     .map((row) => [...row.children].map((cell) => cell.textContent))""", selector)


def find(selector, having=""):
    """The first with that in its text."""
    node = script("""return [...document.querySelectorAll(arguments[0])]
                     .find((n) => n.textContent.includes(arguments[1]))""", selector, having)
    assert node, (selector, having)
    return node


def click(selector, having=""):
    node = find(selector, having)
    script("arguments[0].scrollIntoView({block: 'center'})", node)
    node.click()


def tap(selector, having=""):
    """Near the bottom of the window, where what opens there could hide it."""
    x, y = script("""arguments[0].scrollIntoView({block: "center"});
                     scrollBy(0, arguments[0].getBoundingClientRect().bottom - innerHeight * 0.78);
                     const { x, y, width, height } = arguments[0].getBoundingClientRect();
                     return [x + width / 2, y + height / 2]""", find(selector, having))
    for kind, points in [("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])]:
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def actions():
    return ActionChains(browser, duration=0)


def press(*keys):
    actions().send_keys(*keys).perform()


def press_with(modifier, key):
    actions().key_down(modifier).send_keys(key).key_up(modifier).perform()


def has_focus(selector, having=""):
    return script("""const node = document.activeElement;
        return node.matches(arguments[0]) && node.textContent.includes(arguments[1])""",
                  selector, having)


def tab_to(selector, having=""):
    for _ in range(MOST_TABS):
        press(Keys.TAB)
        if has_focus(selector, having):
            return
    raise AssertionError(f"Tab never reaches {selector} {having}")


def is_in_sight(node):
    """Nothing lies over it or clips it."""
    return script("""const { x, y, height } = arguments[0].getBoundingClientRect();
        return arguments[0].contains(document.elementFromPoint(x + 20, y + height / 2))""",
                  node)


def wait_for(condition):
    WebDriverWait(browser, 20, poll_frequency=0.02).until(lambda _: condition())


def back():
    """A page learns of a new address a moment after it has changed."""
    script("window.moved = false; addEventListener('hashchange', () => (window.moved = true))")
    browser.back()
    wait_for(lambda: script("return window.moved"))


def address():
    return browser.current_url.partition("#")[2]


def visit(page, view="", width=1300, scheme="light"):
    set_screen(browser, width, 800, scheme)
    # The query differs each time, so that the page is loaded anew.
    visit.count += 1
    browser.get(f"{Path(page).resolve().as_uri()}?{visit.count}#{view}")
    assert browser.find_element(By.TAG_NAME, "h1").text


visit.count = 0


class PageTest(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(browser.get_log("browser"), [])

    def assert_fits_phone(self, *code):
        """The page needs no scrolling sideways, and that code is whole, within the window."""
        self.assertEqual(script("return document.documentElement.scrollWidth"), 390)
        for selector in code:
            self.assertTrue(texts(selector), selector)
            cut = script("""return [...document.querySelectorAll(arguments[0])].filter((n) =>
                n.scrollWidth > n.clientWidth + 1 || n.getBoundingClientRect().right > 390)
                .map((n) => n.textContent)""", selector)
            self.assertEqual(cut, [])
