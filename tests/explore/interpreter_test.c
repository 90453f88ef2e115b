/* libircost-explore through its public header. Counts of paths and steps are KLEE's. */
#include "helpers/unit.h"

#include <ircost/explore.h>

#include <string.h>

#define OK(call) assert_int_equal(call, IRCOST_OK)
#define SORT SOURCE_ROOT "/tests/paths/Inputs/klee/isort/"

static const char program[] = "target triple = \"x86_64-linux-gnu\"\n"
                              "@scale = global i32 7\n"
                              "declare i32 @sensor()\n"
                              "define i32 @ratio(i32 %n, i8* %p) {\n"
                              "  %small = icmp slt i32 %n, 10\n"
                              "  br i1 %small, label %cheap, label %dear\n"
                              "cheap:\n  ret i32 %n\n"
                              "dear:\n"
                              "  %read = call i32 @sensor()\n"
                              "  %byte = load i8, i8* %p\n"
                              "  %by = zext i8 %byte to i32\n"
                              "  %q = udiv i32 %read, %by\n"
                              "  ret i32 %q\n}\n";

struct host {
    ircost_module *module;
    ircost_interpreter *interpreter;
};

static int open_ratio(void **state)
{
    static struct host host;
    *state = &host;
    ircost_stub stub = {.name = "sensor", .result = 84, .cycles = 500};
    ircost_interpreter_options options = {
        .size = sizeof options, .entry = "ratio", .stubs = &stub, .stub_count = 1};
    return ircost_module_read(NULL, program, strlen(program), NULL, &host.module, NULL) ||
           ircost_interpreter_open(ircost_module_llvm(host.module), NULL, &options,
                                   &host.interpreter, NULL);
}

static int open_sort(void **state)
{
    static struct host host;
    *state = &host;
    ircost_interpreter_options options = {.size = sizeof options, .from_klee = 1};
    return ircost_module_load(SORT "assembly.ll", NULL, &host.module, NULL) ||
           ircost_interpreter_open(ircost_module_llvm(host.module), NULL, &options,
                                   &host.interpreter, NULL);
}

static int close_host(void **state)
{
    struct host *host = *state;
    ircost_interpreter_close(host->interpreter);
    ircost_module_close(host->module);
    return 0;
}

static ircost_runs *replay(const struct host *host, int32_t n, const char *byte, size_t count)
{
    ircost_input inputs[] = {{"n", &n, sizeof n}, {"p", byte, 1}, {"more", "", 0}};
    ircost_runs *runs = NULL;
    OK(ircost_replay(host->interpreter, inputs, count, &runs, NULL));
    assert_int_equal(runs->count, 1);
    return runs;
}

static void a_replay_tells_how_it_ended(void **state)
{
    ircost_runs *all[] = {replay(*state, 20, "\2", 2), replay(*state, 20, "", 2),
                          replay(*state, 20, "\2", 1), replay(*state, 20, "\2", 3)};
    const ircost_run *run = all[0]->runs[0];
    assert_true(run->ending == IRCOST_COMPLETED && run->has_result && !run->reason);
    assert_int_equal(run->result, 42);
    assert_int_equal(run->timing->steps, 7);
    assert_in_range(run->timing->cycles, 500 * IRCOST_CYCLE, 600 * IRCOST_CYCLE);
    assert_int_equal(all[1]->runs[0]->ending, IRCOST_FAULTED);
    assert_non_null(strstr(all[1]->runs[0]->reason, "division"));
    assert_string_equal(all[1]->runs[0]->function, "ratio");
    assert_int_equal(all[2]->runs[0]->ending, IRCOST_DIVERGED);
    assert_int_equal(all[3]->runs[0]->ending, IRCOST_DIVERGED);
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        ircost_runs_free(all[i]);
}

static void a_bad_test_spoils_nothing(void **state)
{
    const struct host *host = *state;
    ircost_runs *runs = NULL;
    assert_int_equal(ircost_replay_ktest(host->interpreter, SORT "isort.c", &runs, NULL),
                     IRCOST_BAD_INPUT);
    assert_int_equal(ircost_replay(host->interpreter, &(ircost_input){NULL, "", 0}, 1, &runs, NULL),
                     IRCOST_BAD_ARGUMENT);
    OK(ircost_replay_ktest(host->interpreter, SORT "test000001.ktest", &runs, NULL));
    assert_int_equal(runs->runs[0]->timing->steps, 128);
    assert_int_equal(runs->runs[0]->inputs[0].length, 4 * sizeof(int32_t));
    assert_non_null(strstr(runs->runs[0]->file, "isort.c"));
    ircost_runs_free(runs);
}

static void mistakes_in_the_options_are_named(void **state)
{
    const struct host *host = *state;
    LLVMModuleRef module = ircost_module_llvm(host->module);
    ircost_interpreter *interpreter = NULL;
    ircost_error error;
    assert_int_equal(ircost_interpreter_open(module, NULL, NULL, &interpreter, &error),
                     IRCOST_BAD_ARGUMENT);
    assert_non_null(strstr(error.message, "the module defines ratio"));
    ircost_interpreter_options options = {
        .size = sizeof options, .stubs = &(ircost_stub){.name = "senser"}, .stub_count = 1};
    assert_int_equal(ircost_interpreter_open(module, NULL, &options, &interpreter, &error),
                     IRCOST_BAD_ARGUMENT);
    assert_non_null(strstr(error.message, "did you mean 'sensor'?"));
    assert_null(interpreter);
}

static ircost_runs *explore(const struct host *host, ircost_search search)
{
    ircost_runs *runs = NULL;
    search.size = sizeof search;
    assert_int_equal(ircost_explore(host->interpreter, &search, &runs, NULL),
                     IRCOST_HAVE_Z3 ? IRCOST_OK : IRCOST_UNSUPPORTED);
    return runs;
}

static int stop_at_once(void *context)
{
    (void)context;
    return 0;
}

static void a_search_finds_what_replays_bear_out(void **state)
{
    const struct host *host = *state;
    ircost_runs *all = explore(host, (ircost_search){0}), *again = NULL;
    if (!all)
        return;
    assert_true(all->count == 24 && all->exhaustive && !all->doubts[0]);
    const ircost_run *dearest = all->runs[0];
    assert_true(dearest->timing->cycles > all->runs[23]->timing->cycles);
    OK(ircost_replay(host->interpreter, dearest->inputs, dearest->input_count, &again, NULL));
    assert_int_equal(again->runs[0]->timing->cycles, dearest->timing->cycles);
    ircost_runs *best = explore(host, (ircost_search){.goal = IRCOST_BEST_PATH});
    assert_true(best->proved && best->bound <= all->runs[23]->timing->cycles);
    ircost_runs *some = explore(host, (ircost_search){.max_paths = 3});
    assert_true(some->count == 3 && !some->exhaustive && strstr(some->doubts[0], "3 paths"));
    ircost_runs *none = explore(host, (ircost_search){.go_on = stop_at_once});
    assert_true(!none->exhaustive && none->count < 24);
    ircost_runs_free(all);
    ircost_runs_free(again);
    ircost_runs_free(best);
    ircost_runs_free(some);
    ircost_runs_free(none);
}

static void plans_narrow_a_search(void **state)
{
    const struct host *host = *state;
    ircost_input_plan plans[] = {{.input = {"p", "\4", 1}},
                                 {{"arg0", NULL, 4}, 4, .has_range = 1, .low = -5, .high = 9}};
    ircost_runs *worst =
        explore(host, (ircost_search){.goal = IRCOST_WORST_PATH, .plans = plans, .plan_count = 1});
    if (!worst)
        return;
    assert_true(worst->proved && worst->bound >= worst->runs[0]->timing->cycles);
    assert_int_equal(worst->runs[0]->result, 21);
    assert_string_equal(worst->assumptions[0], "p is fixed");
    ircost_runs *small = explore(host, (ircost_search){.plans = plans, .plan_count = 2});
    assert_true(small->count == 1 && small->runs[0]->timing->steps == 3);
    ircost_runs_free(worst);
    ircost_runs_free(small);

    const ircost_input_plan mistakes[] = {{.input = {"q", NULL, 1}},
                                          {.input = {"scale", NULL, 2}},
                                          {.input = {"p", NULL, 1}, .symbolic = 2},
                                          {.input = {"p", NULL, 1}, .has_range = 1},
                                          {{"n", NULL, 4}, 4, .has_range = 1, .low = 3, .high = 2}};
    for (size_t i = 0; i < sizeof mistakes / sizeof mistakes[0]; i++) {
        ircost_search search = {.size = sizeof search, .plans = &mistakes[i], .plan_count = 1};
        assert_int_equal(ircost_explore(host->interpreter, &search, &worst, NULL),
                         IRCOST_BAD_ARGUMENT);
    }
}

#define TEST(function, open) cmocka_unit_test_setup_teardown(function, open, close_host)

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_replay_tells_how_it_ended, open_ratio),
                                       TEST(a_bad_test_spoils_nothing, open_sort),
                                       TEST(mistakes_in_the_options_are_named, open_ratio),
                                       TEST(a_search_finds_what_replays_bear_out, open_sort),
                                       TEST(plans_narrow_a_search, open_ratio)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
