"""The page of `run`."""

from selenium.webdriver import Keys

from driver import (PageTest, as_json, back, click, find, has_focus, make_page, number, press, rows,
                    script, tab_to, tap, text, texts, visit, wait_for)

PROGRAM = ["work.c", "--cpu", "znver3,skylake", "--interpret", "--limit", "cycles=1000",
           "--", "-DROUNDS=3000"]
PAGE = make_page("run.html", "run", *PROGRAM, status=3)
RUNS = as_json("run", *PROGRAM, status=3)["paths"]
TITLE = ".function h2"


def frames():
    """Name, depth and share of the width."""
    return script("""return [...document.querySelectorAll(".box")].map((box) =>
        [box.ariaLabel.split(":")[0], Number(box.ariaLevel), parseFloat(box.style.width) / 100])""")


class Run(PageTest):
    def test_it_leads_with_the_verdict_and_the_cycles_by_cause(self):
        visit(PAGE)
        self.assertEqual(text(".verdict h2"), "Over budget")
        for run in RUNS:
            click("header button", run["target"])
            self.assertAlmostEqual(number(texts(".totals b")[0]), run["cycles"], delta=0.5)
            shown = dict(zip(texts(".legend b"), map(number, texts(".legend span .faint"))))
            for cause, cycles in run["causes"].items():
                self.assertAlmostEqual(shown.get(cause, 0), cycles, delta=0.5)

    def test_the_flame_graph_tells_callers_apart(self):
        visit(PAGE)
        drawn = frames()
        self.assertEqual([frame[:2] for frame in drawn],
                         [["all", 1], ["main", 2], ["much", 3], ["divide", 4], ["little", 3],
                          ["divide", 4], ["guess", 3]])
        self.assertAlmostEqual(drawn[3][2] / drawn[5][2], 3000 / 1000, delta=0.05)

    def test_by_keyboard_from_the_graph_to_a_lines_causes(self):
        visit(PAGE)
        tab_to(".box", "all")
        press(Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER)
        self.assertEqual(frames(), [["all", 1, 1], ["main", 2, 1], ["little", 3, 1],
                                    ["divide", 4, frames()[3][2]]])
        self.assertTrue(has_focus(".box", "little"))
        self.assertEqual(text(TITLE), "little")
        tab_to(".listing .row", "divide(1000)")
        press(Keys.ENTER)
        tab_to(".inspector button", "divide")
        press(Keys.ENTER)
        self.assertEqual(text(TITLE), "divide")
        tab_to(".listing .row", "4000000000U")
        press(Keys.ENTER)
        line = RUNS[0]["lines"][0]
        self.assertEqual(line["line"], 8)
        self.assertIn(f"work.c:8 takes {line['cycles']:,.0f} cycles", text(".inspector"))
        self.assertIn(f"dependency {line['causes']['dependency']:,.0f}", text(".inspector"))
        back()
        back()
        self.assertEqual(len(frames()), 7)

    def test_source_is_shaded_by_cycles_of_the_chosen_cause(self):
        visit(PAGE)
        hottest = ".listing .row[style*='--heat: 1.00']"
        self.assertIn("4000000000U", text(hottest))
        click(".legend button", "mispredict")
        self.assertEqual(text(TITLE), "guess")
        self.assertIn("if (x >> 30 & 1)", text(hottest))
        guess = next(each for each in RUNS[0]["functions"] if each["name"] == "guess")
        self.assertEqual(rows(".shares tbody tr")[0][:2],
                         ["guess", f"{guess['causes']['mispredict']:,.0f}"])

    def test_on_a_phone_a_loop_leads_to_its_source(self):
        visit(PAGE, "table=loops&function=main", width=390)
        tap(".shares tbody td", "work.c:7 in divide")
        wait_for(lambda: text(TITLE) == "divide")
        self.assertIn("for (unsigned i = 1", find(".listing [aria-selected]").get_attribute(
            "textContent"))
        self.assert_fits_phone(".listing .text")
