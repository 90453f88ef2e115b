/* Classes of constants, and the members that calibration picks for them. */
#include "helpers/unit.h"

#include "calibrate/survey/representative.h"
#include "target/scanner.h"

static bool has_form(int64_t value, struct value_type type, enum immediate_form form)
{
    return immediate_classify(value, type).forms >> form & 1;
}

static void forms_fire_and_nearly_miss(void **state)
{
    (void)state;
    static const struct {
        enum immediate_form form;
        uint32_t bits;
        int64_t member, stranger;
    } cases[] = {
        {FORM_POW2, 32, INT32_MIN, 0},
        {FORM_POW2, 64, 4096, INT32_MIN},
        {FORM_MASK, 64, 0xffffff, 0xfffffe},
        {FORM_NEAR_POW2, 32, 33, 2},
        {FORM_RUN, 32, -0xff01, -1},
        {FORM_RUN, 32, 0xff0, 0xf70},
        {FORM_BYTE, 32, 0x1fe00, 0x1ff00},
        {FORM_BYTE, 32, -0x8101, -0x10101},
        {FORM_HALF, 64, 0x12340000, 0x1234000},
        {FORM_UPPER, 32, 0x5000, 0x5800},
        {FORM_REPEAT, 32, 0xff00ff, 0xff00fe},
        {FORM_REPEAT, 32, 0x3c3c3c3c, 0x5a5a5a5a},
        {FORM_REPEAT, 32, 0x55555555, 0x55555554},
        {FORM_ALIGNED, 64, -24, 20},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(has_form(cases[i].member, integer_type(cases[i].bits), cases[i].form));
        assert_false(has_form(cases[i].stranger, integer_type(cases[i].bits), cases[i].form));
    }
}

/* AArch64's fmov takes 0.125 and 31, but not 32 or 0.1. */
static void short_floats_are_those_of_fmov(void **state)
{
    (void)state;
    assert_true(has_form(0x3e000000, float_type(32), FORM_SHORT_FLOAT));
    assert_true(has_form(0x403f000000000000, float_type(64), FORM_SHORT_FLOAT));
    assert_false(has_form(0x42000000, float_type(32), FORM_SHORT_FLOAT));
    assert_false(has_form(0x3dcccccd, float_type(32), FORM_SHORT_FLOAT));
    assert_false(has_form(0x3e000000, integer_type(32), FORM_SHORT_FLOAT));
}

static void guards_read_as_they_are_written(void **state)
{
    static const char *const texts[] = {"0",   "-128..127", "..-9",          "4096..",
                                        "any", "pow2",      "aligned:0..252"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct scanner scanner = scanner_open(texts[i], "guard", NULL);
        struct immediate_guard guard;
        struct text written = {.arena = *state};
        assert_int_equal(scan_guard(&scanner, &guard), IRCOST_OK);
        guard_write(&written, &guard);
        assert_string_equal(written.chars, texts[i]);
    }
}

static void a_representative_is_a_long_member(void **state)
{
    (void)state;
    const struct value_type word = integer_type(64);
    for (unsigned form = FORM_ANY; form <= FORM_ALIGNED; form++)
        for (unsigned length = 16; length < 63 && form != FORM_REPEAT; length++) {
            struct immediate_guard guard = {0, (INT64_C(1) << length) - 1, (uint8_t)form};
            int64_t value;
            assert_true(pick_representative(&guard, word, form == FORM_ALIGNED, &value));
            assert_true(guard_admits(&guard, value, word));
            assert_true(value > guard.high / 2);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_fire_and_nearly_miss),
        cmocka_unit_test(short_floats_are_those_of_fmov),
        ARENA_TEST(guards_read_as_they_are_written),
        cmocka_unit_test(a_representative_is_a_long_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
