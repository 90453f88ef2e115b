"""The page of `cost`, and with it the table, the listing and the address that all pages share."""

from selenium.webdriver import Keys

from driver import (PageTest, actions, address, as_json, back, browser, click, find, has_focus,
                    is_in_sight, make_page, number, press, press_with, rows, script, tab_to, tap,
                    text, texts, visit, wait_for)

FILES = ["loops.c", "other.c", "--cpu", "znver3,skylake"]
PAGE = make_page("cost.html", "cost", *FILES)
NAMES = "main > .table td.name"
TITLE = ".function h2 .code"
ROWS = "function=hash_rows@loops.c"


def function_named(name, *options):
    module = as_json("cost", "loops.c", "--cpu", "znver3", *options)["modules"][0]
    return module, next(each for each in module["functions"] if each["name"] == name)


def bars(chart):
    cells = rows(f"{chart} .bars")[0]
    return dict(zip(cells[0::3], map(number, cells[2::3])))


def source_lines():
    """Throughput, latency and bytes by the number of the line."""
    return {int(row[3]): [number(cell) for cell in row[:3]]
            for row in rows(".source [role=option]") if row[3]}


class Keyboard(PageTest):
    def test_a_row_leaves_other_keys_to_the_browser(self):
        visit(PAGE)
        tab_to("main > .table tbody tr")
        script("""window.kept = [];
                  addEventListener("keydown", (e) => e.defaultPrevented && kept.push(e.key))""")
        for key in ["f", "c", Keys.END]:
            press_with(Keys.CONTROL, key)
        press("x", Keys.TAB)
        self.assertEqual(script("return kept"), [])
        self.assertTrue(has_focus("button", "znver3"), "one Tab leaves the table")

    def test_from_a_function_to_the_row_behind_a_number(self):
        visit(PAGE)
        tab_to("#filter")
        press("S")
        self.assertEqual(len(texts(NAMES)), 5)
        press("ECOND")
        self.assertEqual(texts(NAMES), ["second"])
        press(*[Keys.BACKSPACE] * 6)
        tab_to("main > .table tbody tr")
        press(Keys.END, Keys.HOME, Keys.ARROW_DOWN, Keys.ENTER)
        self.assertEqual(text(TITLE), texts(NAMES)[1])
        press(Keys.ARROW_UP, " ")
        self.assertEqual(text(TITLE), "hash_rows")
        tab_to("button", "skylake")
        press(Keys.ENTER)
        self.assertTrue(has_focus("[aria-pressed=true]", "skylake"))
        tab_to(".chain button", "mul i32")
        press(Keys.ENTER)
        self.assertTrue(has_focus(".ir [aria-selected]", "mul i32"))
        self.assertRegex(text(".inspector"), r"mul\(.* from targets/skylake\.target:\d+, scheduled")


class Address(PageTest):
    def view(self):
        return (text(TITLE), texts("[aria-pressed=true]"), texts(NAMES),
                find("#filter").get_attribute("value"), texts("main > .table [aria-sort]"))

    def test_back_returns_and_a_link_holds_the_view(self):
        visit(PAGE)
        views = [self.view()]
        for step in [lambda: click(NAMES, "wrap"), lambda: click("button", "skylake"),
                     lambda: click("th button", "function"), lambda: click("button", "latency"),
                     lambda: find("#filter").send_keys("ap")]:
            step()
            self.assertNotIn(self.view(), views)
            views.append(self.view())
        link = address()
        for view in reversed(views[:-1]):
            back()
            self.assertEqual(self.view(), view)
        visit(PAGE, link)
        self.assertEqual(self.view(), views[-1])

    def test_an_edit_shows(self):
        visit(PAGE)
        page = browser.current_url.partition("#")[0]
        browser.get(f"{page}#function=wrap@loops.c&cpu=none&sort=%&at=-1&loop=none")
        wait_for(lambda: text(TITLE) == "wrap")
        browser.get(f"{page}#function=gone")
        wait_for(lambda: texts(".warning") == ["This report has no function “gone”."])

    def test_static_functions_of_one_name_have_a_link_each(self):
        for file, code in [("loops.c", "x / 7"), ("other.c", "x * x + 3")]:
            visit(PAGE, "filter=helper")
            click("main > .table tbody tr", file)
            visit(PAGE, address())
            self.assertIn(code, text(".source"))

    def test_a_call_leads_to_the_function_of_its_own_file(self):
        visit(PAGE, "function=second@other.c")
        click(".ir .row", "@helper")
        click(".inspector button", "helper")
        self.assertIn("x * x + 3", text(".source"))


class Loops(PageTest):
    def test_an_outer_loops_card_agrees_with_itself(self):
        outer, inner = function_named("hash_rows")[1]["loops"][:2]
        visit(PAGE, ROWS)
        click(".loops tbody tr", f"%{outer['header']}")
        parts, bounds = bars(".sum"), bars(".bounds")
        self.assertAlmostEqual(sum(parts.values()), outer["cycles_per_iteration"], delta=0.011)
        self.assertEqual(max(parts, key=parts.get), f"%{inner['header']}")
        # Two exclusive ors and two multiplications.
        self.assertEqual(max(bounds.items(), key=lambda bar: bar[1]), ("chain", 8))
        self.assertRegex(text(".loop .lead"),
                         f"takes {outer['cycles_per_iteration']:.2f} cycles an iteration. Its "
                         f"longest part is loop %{inner['header']}, .* 8.00 cycles, "
                         "bound by a chain")
        self.assertAlmostEqual(parts[f"%{inner['header']}"], 8 * outer["entered_percent"] / 100,
                               delta=0.01)
        self.assertEqual(sum("= mul" in link for link in texts(".chain li")), 2)

    def test_a_loops_source_is_one_click_away(self):
        visit(PAGE, ROWS)
        click(".loop button", "loops.c:14")
        self.assertTrue(has_focus(".source [aria-selected]", "for (long x = 0"))
        self.assertTrue(is_in_sight(find(".source [aria-selected]")))


class Code(PageTest):
    def test_a_line_costs_the_same_whatever_is_chosen(self):
        module, _ = function_named("hash_rows", "--by", "line", "--function", "hash_rows")
        visit(PAGE, ROWS)
        before = source_lines()
        for line in module["lines"]:
            sizes = line["bytes"] + line.get("inlined", {"bytes": 0})["bytes"]
            self.assertEqual(before[line["line"]][2], sizes, line)
        # An inlined function, the one that it is inlined into, and the call of that.
        for line, code in [(1, "unsigned step"), (5, "return step"), (15, "hash = twice")]:
            click(".source .row", code)
            self.assertEqual(source_lines(), before)
            marked = sum(number(row[2]) for row in rows(".ir .linked"))
            self.assertEqual(marked, before[line][2])
            self.assertIn(f"{marked:.0f} bytes in", text(".inspector"))

    def test_a_touch_tells_where_a_number_came_from(self):
        _, wrap = function_named("wrap", "--explain")
        call, addition = wrap["blocks"][0]["instructions"][:2]
        visit(PAGE, "function=wrap@loops.c", width=390)
        for instruction, mark, style in [(addition, "", "normal"), (call, "~", "italic")]:
            self.assertEqual(instruction["source"] == "estimated", mark == "~")
            tap(".ir .row", instruction["text"])
            wait_for(lambda: instruction["text"] in text(".inspector"))
            self.assertIn(f"Source: {instruction['source']}", text(".inspector"))
            self.assertTrue(is_in_sight(find(".inspector p")))
            self.assertTrue(is_in_sight(find(".ir [aria-selected]")))
            for row in instruction["rows"]:
                self.assertIn(f"{row['pattern']} from {row['file']}:{row['line']}",
                              text(".inspector"))
            amount = find(".ir [aria-selected] .amount")
            self.assertEqual(amount.text, f"{mark}{instruction['throughput']:.2f}")
            self.assertEqual(amount.value_of_css_property("font-style"), style)

    def test_source_is_whole_on_a_phone(self):
        visit(PAGE, ROWS, width=390, scheme="dark")
        self.assert_fits_phone(".source .text", ".ir .text")
        self.assertGreater(find(".source .text", "so long").size["width"], 250)
        self.assertEqual(find("body").value_of_css_property("background-color"),
                         "rgba(19, 22, 27, 1)")

    def test_text_can_be_selected_and_copied(self):
        visit(PAGE, ROWS)
        start, end = find(".source .text", "hashes[y] ="), find(".source .text", "all += hash")
        script("arguments[0].scrollIntoView({block: 'center'})", start)
        edge = start.size["width"] // 2 - 3
        actions().move_to_element_with_offset(start, -edge, 0).click_and_hold() \
            .move_to_element_with_offset(end, edge, 0).release().perform()
        press_with(Keys.CONTROL, "c")
        find("#filter").send_keys(Keys.CONTROL, "v")
        self.assertEqual(find("#filter").get_attribute("value").split(),
                         "hashes[y] = hash; all += hash;".split())
        actions().double_click(find(".source .text", "unsigned hash_rows")).perform()
        self.assertTrue(script("return `${getSelection()}`"))

    def test_shading_keeps_the_place(self):
        visit(PAGE, ROWS)
        click(".ir .row", "overhead")
        place = """return [document.querySelector(".ir").scrollTop,
                           document.querySelector(".ir [aria-selected]").textContent]"""
        shades = "return [...document.querySelectorAll('.ir .row')].map((n) => n.style.cssText)"
        before = script(place), script(shades)
        self.assertGreater(before[0][0], 0)
        click("button[id='shade=bytes']")
        self.assertEqual(script(place), before[0])
        self.assertNotEqual(script(shades), before[1])


class Table(PageTest):
    def test_lines_sort_as_numbers(self):
        visit(PAGE, "filter=loops.c")
        click("th button", "where")
        places = ["loops.c:8", "loops.c:23", "loops.c:25", "loops.c:26"]
        self.assertEqual(texts("main > .table td.text"), places)
        click("th button", "where")
        self.assertEqual(texts("main > .table td.text"), places[::-1])

    def test_a_filter_without_a_match_says_so(self):
        visit(PAGE)
        find("#filter").send_keys("nothing")
        self.assertEqual(find("main > .table .empty").text, "No functions match “nothing”.")

    def test_ten_thousand_functions_keep_few_rows_in_the_document(self):
        with open("many.ll", "w", encoding="ascii") as many:
            print('target triple = "x86_64-unknown-linux-gnu"', file=many)
            for index in range(10000):
                print(f"define void @f{index}() {{\n  ret void\n}}", file=many)
        visit(make_page("many.html", "cost", "many.ll"), "sort=function&function=f7000")
        self.assertLess(len(texts(NAMES)), 100)
        self.assertTrue(is_in_sight(find("tr[aria-selected=true]", "f7000")))
        tab_to("tbody tr", "f7000")
        press(Keys.END, Keys.ARROW_UP, Keys.ENTER)
        self.assertEqual(text(TITLE), "f9998")
        self.assertTrue(is_in_sight(find("tr:focus")))
        script("const frame = arguments[0]; frame.scrollTop = frame.scrollHeight / 2",
               find(".table"))
        wait_for(lambda: "f5000" in texts(NAMES))
        self.assertTrue(is_in_sight(find("tbody tr", "f5002")))
        self.assertLess(len(texts(NAMES)), 100)
        find("#filter").send_keys("f123")
        self.assertEqual(texts(NAMES), ["f123", *(f"f123{digit}" for digit in range(10))])

    def test_a_figure_that_only_ranks_is_not_shown(self):
        with open("deep.c", "w", encoding="ascii") as deep:
            print("void flat(int *v) { *v = 1; } void deep(volatile int *v) {",
                  "while (*v) { v[1]++;" * 6, "v[2]++; }" * 6, "}", file=deep)
        for cpus in "znver3", "znver3,skylake":
            visit(make_page("deep.html", "cost", "deep.c", "--cpu", cpus))
            self.assertEqual(rows("main > .table tbody tr")[0][:2], ["deep", "not known"])
            self.assertEqual(texts(".figures .figure b")[0], "not known")
            self.assertIn("only ranks", texts(".figures .card")[0])

    def test_a_file_that_fails_is_named(self):
        visit(make_page("part.html", "cost", "other.c", "absent.ll", status=1))
        self.assertIn("Left out: absent.ll", text(".warning"))
        self.assertEqual(sorted(texts(NAMES)), ["helper", "second"])
