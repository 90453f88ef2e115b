"""The page of `paths`."""

import itertools

from selenium.webdriver import Keys

from driver import (PageTest, as_json, back, browser, click, has_focus, make_page, number, press,
                    rows, tab_to, text, texts, visit, wait_for)

PROGRAM = ["forks.c", "--entry", "forks", "--cpu", "znver3"]
PAGE = make_page("paths.html", "paths", *PROGRAM, "--", "-O0")
PATHS = {str(path["id"]): path for path in as_json("paths", *PROGRAM, "--", "-O0")["paths"]}
TITLE = ".pair h2"


def lines_run(path):
    """Where forks.c goes at each branch, from the path's inputs."""
    a, b = (int.from_bytes(bytes.fromhex(each["hex"]), "little") for each in path["inputs"][:2])
    return [3, 4 if b == 7 else 6, 7, *([8] if a > 9 else [9, 10 if a == 3 else 11])]


class Paths(PageTest):
    def test_any_two_paths_say_where_they_part_and_what_that_costs(self):
        self.assertEqual(len(PATHS), 6)
        visit(PAGE)
        page = browser.current_url.partition("#")[0]
        for first, second in itertools.permutations(PATHS, 2):
            browser.get(f"{page}#path={first}&against={second}")
            wait_for(lambda: text(TITLE) == f"Path {first} against path {second}")
            routes = lines_run(PATHS[first]), lines_run(PATHS[second])
            shared = next(at for at, lines in enumerate(zip(*routes)) if lines[0] != lines[1])
            lines = [routes[0][shared - 1], routes[0][shared], routes[1][shared]]
            self.assertEqual(texts(".parting b"), [f"forks.c:{line}" for line in lines])
            gap = PATHS[first]["cycles"] - PATHS[second]["cycles"]
            self.assertRegex(text(".pair .lead"), ": \\+" if gap > 0 else ": -")
            for parts in [".pair .lead b span", ".pair .bars b", ".pair td:first-child"]:
                self.assertAlmostEqual(sum(map(number, texts(parts))), gap, delta=0.05, msg=parts)

    def test_by_keyboard(self):
        costliest, runner_up, *_, cheapest = PATHS
        visit(PAGE)
        self.assertEqual(text(TITLE), f"Path {costliest} against path {cheapest}")
        self.assertRegex(" ".join(rows(".pair tbody tr")[0]), r"^\+[\d.]+ forks.c:4 x = x \* x")
        tab_to(".all tbody tr")
        press(Keys.HOME, Keys.ARROW_DOWN, Keys.ENTER)
        tab_to("#swap")
        press(Keys.ENTER)
        self.assertEqual(text(TITLE), f"Path {cheapest} against path {runner_up}")
        self.assertTrue(has_focus("#swap"))
        self.assertRegex(rows(".pair tbody tr")[0][0], "^-")
        tab_to(".pair th button", "line")
        press(Keys.ENTER)
        lines = [int(place.split(":")[1]) for place in texts(".pair td.name .faint")]
        self.assertEqual(lines, sorted(lines))
        self.assertLess(lines[0], 10)
        self.assertGreaterEqual(lines[-1], 10)

    def test_a_bar_lists_its_paths(self):
        visit(PAGE)
        heights = [int(count or 0) for count in texts(".histogram button")]
        self.assertEqual(sum(heights), len(PATHS))
        click(".histogram button")
        self.assertEqual(len(rows(".all tbody tr")), heights[0])
        back()
        self.assertEqual(len(rows(".all tbody tr")), len(PATHS))

    def test_source_is_whole_on_a_phone(self):
        visit(PAGE, width=390)
        self.assert_fits_phone(".pair td.name", ".parting .code")
