/* The escaping routines, on the names that would break each format. */
#include "helpers/unit.h"

#include "format/csv.h"
#include "format/demangle.h"
#include "format/json.h"
#include "format/paragraph.h"
#include "format/table.h"
#include "format/terminal.h"

#include <jansson.h>

static void json_stays_valid_on_any_two_bytes(void **state)
{
    for (unsigned pair = 0; pair < 1U << 16; pair += 7) {
        const char bytes[] = {(char)(pair >> 8), (char)pair, (char)0x80};
        struct text out = {.arena = *state};
        json_put_bytes(&(struct json){.out = &out}, NULL, bytes, sizeof bytes);
        json_t *parsed = json_loads(out.chars, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        assert_non_null(parsed);
        json_decref(parsed);
    }
}

static void json_escapes_what_a_terminal_or_page_would_obey(void **state)
{
    struct text out = {.arena = *state};
    json_put_string(&(struct json){.out = &out}, "k", "</script>\x1b\xc2\x9b\"\xff\xc3\xa9<4");
    assert_string_equal(out.chars, "\"k\": \"\\u003c/script>\\u001b\\u009b\\\"\\ufffd\xc3\xa9<4\", "
                                   "\"k_hex\": \"3c2f7363726970743e1bc29b22ffc3a93c34\"");
}

static void csv_disarms_formulas_and_quotes(void **state)
{
    struct text out = {.arena = *state};
    struct csv csv = {.out = &out};
    csv_put_string(&csv, "=1+1");
    csv_put_string(&csv, " @a,\"b\"\n");
    csv_put_integer(&csv, -3);
    csv_end_row(&csv);
    assert_string_equal(out.chars, "'=1+1,\"' @a,\"\"b\"\"\\0A\",-3\n");
}

static void terminal_spells_out_controls(void **state)
{
    struct text out = {.arena = *state};
    terminal_add(&out, "a\x1b[2J\xc2\x9b\xff\xe6\x97\xa5");
    assert_string_equal(out.chars, "a\\1B[2J\\C2\\9B\\FF\xe6\x97\xa5");
}

static void numbers_are_exact_or_rounded(void **state)
{
    struct text out = {.arena = *state};
    const int64_t values[] = {0, 13000, 250, -5, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        text_add_thousandths(&out, values[i]);
        text_add(&out, "=");
        text_add_rounded(&out, values[i], 1);
        text_add(&out, " ");
    }
    assert_string_equal(out.chars, "0=0.0 13=13.0 0.25=0.3 -0.005=0.0 "
                                   "-9223372036854775.808=-9223372036854775.8 ");
}

static void tables_align_wide_characters_and_fit_the_screen(void **state)
{
    struct table *table = table_new(*state);
    table_text_column(table, "cpu");
    table_number_column(table, "bytes");
    table_text_column(table, "name");
    table_text(table, "\xe6\x97\xa5\xe6\x9c\xac");
    table_integer(table, 7);
    table_label(table, LABEL({PART_QUOTE, "a name that is far too long for a screen of forty"}));
    table_text(table, "x");
    table_text(table, "");
    table_text(table, "");
    struct text out = {.arena = *state};
    table_write(table, &out, 41);
    assert_string_equal(out.chars, "cpu   bytes  name\n"
                                   "\xe6\x97\xa5\xe6\x9c\xac      7  a name that is far too lo...\n"
                                   "x\n");
}

static const char *written(const struct table *table, struct arena *arena, uint32_t width)
{
    struct text out = {.arena = arena};
    table_write(table, &out, width);
    return out.chars;
}

static void wide_tables_lose_optional_columns_and_then_split(void **state)
{
    struct table *table = table_new(*state);
    for (unsigned group = 0; group < 2; group++) {
        table_group(table, group ? "second" : "first");
        table_unit_column(table, "cycles", "self");
        table_number_column(table, "calls");
        table_optional(table, 1);
    }
    table_group(table, "");
    table_text_column(table, "name");
    for (int cell = 1; cell <= 4; cell++)
        table_integer(table, cell);
    table_text(table, "main");
    assert_string_equal(written(table, *state, 34), "        first         second\n"
                                                    "cycles         cycles\n"
                                                    "  self  calls    self  calls  name\n"
                                                    "     1      2       3      4  main\n");
    assert_string_equal(written(table, *state, 33), " first  second\n"
                                                    "cycles  cycles\n"
                                                    "  self    self  name\n"
                                                    "     1       3  main\n");
    assert_string_equal(written(table, *state, 19), " first\ncycles\n  self  name\n     1  main\n\n"
                                                    "second\ncycles\n  self  name\n     3  main\n");
}

static void each_part_of_a_label_gives_way_in_its_own_manner(void **state)
{
    const struct label *label =
        LABEL({PART_SYMBOL, "_ZN5outer5inner8functionEid"}, IN_FILE("/usr/lib/../include/sort.h"));
    assert_string_equal(label_fit(*state, label, 80),
                        "outer::inner::function(int, double)  (/usr/lib/../include/sort.h)");
    assert_string_equal(label_fit(*state, label, 60),
                        "outer::inner::function(int, double)  (include/sort.h)");
    assert_string_equal(label_fit(*state, label, 26), "inner::function  (sort.h)");
    assert_string_equal(label_fit(*state, LABEL({PART_LIST, "a.c:1 60%, a.c:2 30%, a.c:3 9%"}), 25),
                        "a.c:1 60%, a.c:2 30%");
    assert_string_equal(label_fit(*state, LABEL({PART_SYMBOL, "read_the_settings_of_a_user"}), 16),
                        "read_...f_a_user");
}

static void paragraphs_wrap_and_lose_only_arguments(void **state)
{
    struct text out = {.arena = *state};
    paragraph(&out, 30,
              "- state its rounds with --given a.c:7:loop=N (a guess: none will do, at any time)");
    paragraph(&out, 30, "%s grew", "ns::f<std::vector<int, std::allocator<int> > >(int)");
    paragraph(&out, 20, "%s", "0123456789012345678901234\033");
    assert_string_equal(out.chars, "- state its rounds with\n"
                                   "  --given a.c:7:loop=N (a\n"
                                   "  guess: none will do, at any\n"
                                   "  time)\n"
                                   "ns::f<>(int) grew\n"
                                   "01234567890123456789\n"
                                   "  01234\\1B\n");
}

static void names_are_demangled(void **state)
{
    assert_string_equal(demangle(*state, "_ZN2ns1fEid"), "ns::f(int, double)");
    assert_string_equal(demangle(*state, "_ZN4core3fmt5write17h0123456789abcdefE"),
                        "core::fmt::write");
    assert_string_equal(demangle(*state, "_RNvCs1234_5crate4main"), "crate::main");
    assert_string_equal(demangle(*state, "_Znonsense"), "_Znonsense");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(json_stays_valid_on_any_two_bytes),
        ARENA_TEST(json_escapes_what_a_terminal_or_page_would_obey),
        ARENA_TEST(csv_disarms_formulas_and_quotes),
        ARENA_TEST(terminal_spells_out_controls),
        ARENA_TEST(numbers_are_exact_or_rounded),
        ARENA_TEST(tables_align_wide_characters_and_fit_the_screen),
        ARENA_TEST(wide_tables_lose_optional_columns_and_then_split),
        ARENA_TEST(each_part_of_a_label_gives_way_in_its_own_manner),
        ARENA_TEST(paragraphs_wrap_and_lose_only_arguments),
        ARENA_TEST(names_are_demangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
