"""Names and source that hold markup stay text on every page, and no page asks for another file."""

import shutil
from pathlib import Path

from driver import PageTest, click, make_page, script, text, texts, visit

FILE = "<img src=x onerror=alert(1)>.c"
NAME = "</script><script>alert(2)</script><!--"
COMMENT = "</script><img src=x onerror=alert(3)>"
shutil.copy("markup.c", FILE)
PROGRAM = [FILE, "--cpu", "znver3"]
FLAGS = ["--", "-DSIZE=7"]
OWN_TAGS = set("HEADER H1 H2 SECTION DIV SPAN P B I UL OL LI BUTTON INPUT TABLE THEAD TBODY TR "
               "TH TD FIGURE FIGCAPTION DETAILS SUMMARY".split())


class Markup(PageTest):
    def assert_inert(self, *shown):
        for words in shown:
            self.assertIn(words, text("main"))
        self.assertLessEqual(set(script(
            "return [...document.querySelectorAll('main *')].map((n) => n.tagName)")), OWN_TAGS)
        self.assertEqual(texts("script:not([type]), [src], [href]"), [])
        self.assertEqual(script("return performance.getEntriesByType('resource').length"), 0)

    def test_cost(self):
        visit(make_page("markup-cost.html", "cost", *PROGRAM, *FLAGS), "function=<b>x</b>")
        self.assert_inert("<b>x</b>")
        click("td.name", NAME)
        click(".source .row", COMMENT)
        self.assert_inert(FILE, NAME, COMMENT, '@"<b>table</b>"')

    def test_memory(self):
        visit(make_page("markup-memory.html", "cost", "--memory", *PROGRAM, *FLAGS),
              "filter=<b>x</b>")
        self.assert_inert(FILE, NAME, "<b>table</b>", "<b>x</b>")

    def test_paths(self):
        visit(make_page("markup-paths.html", "paths", *PROGRAM, "--entry", NAME, *FLAGS, "-O0"))
        self.assert_inert(FILE, NAME, COMMENT)

    def test_run(self):
        visit(make_page("markup-run.html", "run", *PROGRAM, "--interpret", "--arg", "<i>", *FLAGS))
        click(".shares td.name", "alert(2)")
        click(".listing .row", COMMENT)
        self.assert_inert(FILE, NAME, COMMENT, "<i>")

    def test_diff(self):
        less = Path(FILE).read_text(encoding="ascii").replace("/ (x | 1) * SIZE", "")
        Path("less.c").write_text(less.replace("[SIZE]", "[2 * SIZE]"), encoding="ascii")
        visit(make_page("markup-diff.html", "diff", "less.c", *PROGRAM,
                        "--max-growth", "script:bytes=0", *FLAGS, status=3))
        self.assert_inert(FILE, NAME, COMMENT, "<b>table</b>")
