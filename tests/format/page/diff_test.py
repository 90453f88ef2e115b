"""The page of `diff`."""

from pathlib import Path

from selenium.webdriver import Keys

from driver import (PageTest, as_json, back, ircost, make_page, number, press, rows, tab_to, text,
                    texts, visit)

OLD = Path("loops.c").read_text(encoding="ascii")
Path("new").mkdir()
Path("new/loops.c").write_text(
    OLD.replace("all += hash;", "all += hash % 1000003;").replace("x / 7", "x - 7")
    + "int extra(int x) { return x; }\nchar buffer[200];\n", encoding="ascii")
SIDES = ["loops.c", "new/loops.c", "--cpu", "znver3", "--max-growth", "hash_rows:bytes=0"]
PAGE = make_page("diff.html", "diff", *SIDES, status=3)
REPORT = as_json("diff", *SIDES, status=3)
GROWTH = {each["name"]: each["new"]["bytes"] - (each["old"] or {"bytes": 0})["bytes"]
          for each in REPORT["functions"]}


def changes(trend):
    return [(row[0], row[1].split()[0])
            for row in rows(f"[aria-label='functions that {trend}'] tbody tr")]


class Diff(PageTest):
    def test_the_verdict_comes_first_and_changes_have_signs(self):
        visit(PAGE)
        self.assertEqual(text("header + .verdict.fail h2"), "Over budget")
        self.assertEqual(texts(".verdict li"), REPORT["exceeded"])
        self.assertEqual(number(texts(".totals b")[0]), sum(GROWTH.values()))
        self.assertEqual(changes("grew"), [("hash_rows", f"+{GROWTH['hash_rows']}"),
                                           ("addedextra", f"+{GROWTH['extra']}")])
        self.assertEqual(changes("shrank"), [("helper", f"-{-GROWTH['helper']}")])
        self.assertEqual(texts(".memory .figure b")[1], "+200")
        self.assertEqual(rows(".memory .reasons li"), [["+200", "", "bss", "buffer"]])
        self.assertRegex(" ".join(rows(".function .reasons li")[0]),
                         r"^\+\d+ +new/loops.c:17 all \+= hash % 1000003;")

    def test_by_keyboard_down_to_the_lines(self):
        visit(PAGE)
        tab_to("tbody tr", "helper")
        press(Keys.ENTER)
        self.assertRegex(" ".join(rows(".function li")[0]), r"^-\d+ +new/loops.c:25 .*x - 7")
        back()
        self.assertEqual(text(".function h2"), "hash_rows")

    def test_source_is_whole_on_a_phone(self):
        visit(PAGE, "function=helper", width=390)
        self.assert_fits_phone(".reasons .code")

    def test_runs_change_by_cause_or_not_at_all(self):
        for rounds in [100, 500]:
            ircost("run", "work.c", "--cpu", "znver3", "--interpret", "--format", "json",
                   "-o", f"{rounds}.json", "--", f"-DROUNDS={rounds}")
        visit(make_page("runs.html", "diff", "100.json", "500.json"))
        self.assertEqual(changes("grew")[0][0], "divide")
        self.assertEqual(texts(".function .reasons .what")[0], "dependency")
        visit(make_page("same.html", "diff", "100.json", "100.json"))
        self.assertEqual(text(".verdict h2"), "No function changed")
