/* The list of targets, their facts, a target from memory, and the rows behind a query. */
#include "helpers/unit.h"

#include <ircost/ircost.h>

#include <stdlib.h>
#include <string.h>

static ircost_fact fact_of(const ircost_target *target, const char *name)
{
    ircost_fact fact;
    assert_int_equal(ircost_target_fact(target, name, &fact, NULL), IRCOST_OK);
    return fact;
}

static void each_listed_target_opens(void **state)
{
    (void)state;
    assert_int_equal(setenv("IRCOST_TARGET_PATH", SOURCE_ROOT "/examples", 1), 0);
    ircost_registry *registry = NULL;
    assert_int_equal(ircost_registry_open(&registry, NULL), IRCOST_OK);
    assert_string_equal(ircost_registry_target(registry, 0)->file,
                        SOURCE_ROOT "/examples/tiny16.target");
    assert_null(ircost_registry_warning(registry, 0));
    size_t count = 0;
    for (const ircost_registry_entry *entry; (entry = ircost_registry_target(registry, count));
         count++) {
        ircost_target *target = NULL;
        assert_int_equal(ircost_target_open(entry->name, &target, NULL), IRCOST_OK);
        assert_string_equal(fact_of(target, "triple").text, entry->triple);
        assert_int_equal(fact_of(target, "baseline").number, entry->baseline);
        assert_true(!count || !entry->file);
        ircost_target_free(target);
    }
    assert_true(count > 10);
    ircost_registry_free(registry);
    assert_int_equal(unsetenv("IRCOST_TARGET_PATH"), 0);
}

/* Zen 3 has 32 KiB of data cache, AVX2, and six arguments in registers under System V. */
static void facts_are_named_as_in_the_file(void **state)
{
    (void)state;
    ircost_target *target = NULL;
    assert_int_equal(ircost_target_open("znver3", &target, NULL), IRCOST_OK);
    for (size_t i = 0; ircost_fact_name(i); i++) {
        ircost_fact fact = fact_of(target, ircost_fact_name(i));
        assert_true((fact.kind == IRCOST_FACT_TEXT) == (fact.text != NULL));
    }
    assert_int_equal(fact_of(target, "core.l1d.size").number, 32768);
    assert_int_equal(fact_of(target, "registers.vector.bits").number, 256);
    assert_int_equal(fact_of(target, "registers.integer.arguments").number, 6);
    assert_int_equal(fact_of(target, "in-order").kind, IRCOST_FACT_FLAG);
    assert_int_equal(fact_of(target, "core.predictor.penalty").kind, IRCOST_FACT_CYCLES);
    assert_false(fact_of(target, "core.l1d.size").assumed);
    assert_true(fact_of(target, "core.flash.wait-states").assumed);
    ircost_fact fact;
    ircost_error error;
    assert_int_equal(ircost_target_fact(target, "issue_width", &fact, &error), IRCOST_BAD_ARGUMENT);
    assert_non_null(strstr(error.message, "did you mean 'issue-width'?"));
    ircost_target_free(target);
}

static void a_target_from_memory_explains_its_rows(void **state)
{
    (void)state;
    static const char text[] = "ircost-target 1\nname slow\ninherit neoverse-n1\n"
                               "shape fdiv(a, b)\n  double documented latency=99\nnot read";
    ircost_target *target = NULL;
    ircost_error error;
    assert_int_equal(ircost_target_read(NULL, text, strlen(text), &target, &error),
                     IRCOST_BAD_TARGET);
    assert_null(target);
    assert_int_equal(error.line, 6);
    size_t length = strlen(text) - strlen("not read");
    assert_int_equal(ircost_target_read("slow.target", text, length, &target, &error), IRCOST_OK);
    ircost_explanation *why = NULL;
    assert_int_equal(ircost_explain_query(target, "fdiv double", NULL, &why, NULL), IRCOST_OK);
    assert_int_equal(why->cost.latency, 99 * IRCOST_CYCLE);
    assert_int_equal(why->row_count, 1);
    assert_string_equal(why->rows[0]->file, "slow.target");
    assert_int_equal(why->rows[0]->line, 5);
    assert_int_equal(why->rows[0]->type.bits, 64);
    ircost_explanation_free(why);

    /* NEON's registers hold four of these lanes. */
    assert_int_equal(ircost_explain_query(target, "add <16 x i32>", NULL, &why, NULL), IRCOST_OK);
    assert_int_equal(why->rows[0]->times, 4);
    assert_int_equal(why->rows[0]->type.lanes, 4);
    ircost_explanation_free(why);
    assert_int_equal(ircost_explain_query(target, "fdvi", NULL, &why, NULL), IRCOST_BAD_INPUT);
    assert_null(why);
    ircost_target_free(target);
}

static void text_that_is_no_target_is_refused(void **state)
{
    (void)state;
    ircost_target *target = NULL;
    assert_int_equal(ircost_target_read(NULL, "", 0, &target, NULL), IRCOST_BAD_TARGET);
    assert_int_equal(ircost_target_read(NULL, "a\0b", 3, &target, NULL), IRCOST_BAD_TARGET);
    assert_int_equal(ircost_target_read(NULL, "", SIZE_MAX, &target, NULL), IRCOST_LIMIT);
    assert_int_equal(
        ircost_target_read(SOURCE_ROOT "/examples/tiny16.target", NULL, 0, &target, NULL),
        IRCOST_BAD_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_listed_target_opens),
                                       cmocka_unit_test(facts_are_named_as_in_the_file),
                                       cmocka_unit_test(a_target_from_memory_explains_its_rows),
                                       cmocka_unit_test(text_that_is_no_target_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
