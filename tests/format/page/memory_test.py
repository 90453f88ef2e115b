"""The page of `cost --memory`."""

from pathlib import Path

from selenium.webdriver import Keys

from driver import (EXAMPLES, PageTest, as_json, click, make_page, number, press, rows, tab_to,
                    text, texts, visit)

FIRMWARE = [*sorted((EXAMPLES / "firmware").glob("*.c")), "other.c", "--cpu", "cortex-m0plus",
            "--entry", "Reset_Handler", "--interrupt", "UART_IRQHandler=1,SysTick_Handler=2",
            "--", "-Os", "-ffreestanding", "-ffunction-sections"]
PAGE = make_page("memory.html", "cost", "--memory", *FIRMWARE)
IMAGE = as_json("cost", *FIRMWARE)["images"][0]


def objects():
    return {row[0]: number(row[1]) for row in rows(".objects tbody tr")}


class Memory(PageTest):
    def test_the_objects_and_the_frames_add_up_to_the_totals(self):
        visit(PAGE)
        self.assertEqual([number(total) for total in texts(".totals b")], [
            IMAGE[key] for key in ["flash_bytes", "ram_bytes", "stack", "dropped_flash_bytes"]])
        self.assertEqual(sum(map(number, texts(".frames b"))), IMAGE["stack"])
        self.assertEqual(len(texts(".frames .interrupt")), 2)
        click(".objects button", "Flash")
        self.assertEqual(sum(objects().values()), IMAGE["flash_bytes"])
        self.assertEqual(objects()["vectors"], 17 * 4)
        click(".objects button", "RAM")
        self.assertEqual(objects(), {"length": 4, "frame": 3, "brightness": 1, "target": 1})
        click(".objects button", "dropped")
        self.assertEqual(set(objects()), {"helper", "second"})

    def test_by_keyboard(self):
        visit(PAGE)
        tab_to(".ram .box", "RAM")
        press(Keys.ARROW_DOWN, Keys.ENTER, Keys.ARROW_DOWN)
        self.assertEqual(texts(".ram .box"), ["RAM", "frame.c", "length", "frame"])
        self.assertRegex(text(".ram figcaption span"), r"^4 bytes, [\d.]+%: length$")
        tab_to(".stack tbody tr")
        press(Keys.ARROW_DOWN, Keys.ENTER)
        deepest = IMAGE["entries"][0]
        self.assertEqual(texts(".frames .code"),
                         ["interrupt", *(link["name"] for link in deepest["chain"])])
        self.assertEqual(number(text(".stack .lead b")), deepest["stack_with_callees"])

    def test_a_target_without_files_is_left_out_and_totals_say_so(self):
        Path("x86.ll").write_text('target triple = "x86_64-unknown-linux-gnu"\n'
                                  "@variable = global i32 0\ndefine void @f() {\n ret void\n}\n",
                                  encoding="ascii")
        visit(make_page("failed.html", "cost", "x86.ll", "--cpu", "cortex-m4,znver3", "--memory",
                        status=1))
        self.assertIn("cortex-m4", text(".warning"))
        self.assertEqual(texts(".totals b")[1], "≥ 4")

    def test_a_lower_bound_is_marked_on_a_phone_too(self):
        visit(make_page("bound.html", "cost", "loops.c", "--cpu", "znver3", "--entry", "wrap"),
              width=390)
        self.assertTrue(texts(".totals b")[0].startswith("≥"))
        self.assertIn("no code here: fmod", text(".warning"))
        self.assert_fits_phone(".frames li > span")
