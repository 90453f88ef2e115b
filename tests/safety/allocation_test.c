/* The libraries survive a failed allocation at each place that allocates. The linker sends our
 * calls of the allocators here (see cmake/tests.cmake). Each round lets the workload run until it
 * allocates from a place that has not failed yet, and fails that. A place is a call and its
 * caller, so that a shared helper such as text_add() fails once for each of its users. */
#include "helpers/persistent.h"
#include "helpers/unit.h"
#include "helpers/workload.h"
#include "llvm/read/read.h"

#include "support/arena.h"

#include <execinfo.h>
#include <stdbool.h>

enum { MOST_PLACES = 4096, FRAMES = 4 };

static struct {
    bool armed, fired;
    size_t place_count;
    uintptr_t places[MOST_PLACES];
    long outstanding;
} faults;

static __attribute__((noinline)) bool should_fail(void)
{
    if (!faults.armed || faults.fired)
        return false;
    void *frames[FRAMES] = {0};
    backtrace(frames, FRAMES);
    uintptr_t place = 0;
    for (int i = 0; i < FRAMES; i++)
        place = place * 1000003 + (uintptr_t)frames[i];
    for (size_t i = 0; i < faults.place_count; i++)
        if (faults.places[i] == place)
            return false;
    assert_true(faults.place_count < MOST_PLACES);
    faults.places[faults.place_count++] = place;
    faults.fired = true;
    return true;
}

#define WRAP(result, name, parameters) \
    result __real_##name parameters;   \
    result __wrap_##name parameters;   \
    result __wrap_##name parameters

static void *counted(void *block)
{
    faults.outstanding += block != NULL;
    return block;
}

WRAP(void *, malloc, (size_t size))
{
    return should_fail() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return should_fail() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void, free, (void *block))
{
    faults.outstanding -= block != NULL;
    __real_free(block);
}

/* An arena gives up on an impossible size just as it does when malloc() fails. */
WRAP(void *, arena_array, (struct arena * arena, size_t count, size_t size))
{
    return should_fail() ? __real_arena_array(arena, SIZE_MAX, 2)
                         : __real_arena_array(arena, count, size);
}

WRAP(void *, arena_grow,
     (struct arena * arena, const void *items, uint32_t *capacity, size_t needed, size_t size))
{
    return __real_arena_grow(arena, items, capacity, should_fail() ? SIZE_MAX : needed, size);
}

WRAP(char *, arena_copy_text, (struct arena * arena, const char *text, size_t length))
{
    return __real_arena_copy_text(arena, text, should_fail() ? SIZE_MAX / 2 : length);
}

WRAP(char *, arena_copy_string, (struct arena * arena, const char *string))
{
    return should_fail() ? __real_arena_array(arena, SIZE_MAX, 2)
                         : __real_arena_copy_string(arena, string);
}

struct host {
    ircost_target *target;
    LLVMModuleRef module;
    const char *decision;
    persistent_host *persistent;
};

typedef ircost_status workload(const struct host *host, int64_t *digest);

static ircost_status open_target(const struct host *host, int64_t *digest)
{
    (void)host;
    ircost_target *target = NULL;
    ircost_status status =
        ircost_target_choose("x86_64-linux-gnu", "x86-64", "+bmi2", &target, NULL);
    assert_true((status == IRCOST_OK) == (target != NULL));
    *digest = target && ircost_target_warning(target);
    ircost_target_free(target);
    return status;
}

static ircost_status use_target(const struct host *host, int64_t *digest)
{
    TRY(workload_queries(host->target, digest));
    return workload_analyses(host->target, host->module, digest);
}

static ircost_status advise(const struct host *host, int64_t *digest)
{
    ircost_decide_options options = {.size = sizeof options, .only = host->decision};
    ircost_advice *advice = NULL;
    ircost_status status = ircost_decide(host->module, host->target, &options, &advice, NULL);
    while (advice && ircost_advice_finding(advice, (size_t)*digest))
        ++*digest;
    ircost_advice_free(advice);
    return status;
}

static ircost_status persist(const struct host *host, int64_t *digest)
{
    return host->persistent(host->target, digest) ? IRCOST_NO_MEMORY : IRCOST_OK;
}

static void fail_each_place(workload *work, struct host host, size_t least_places)
{
    assert_int_equal(ircost_target_open("znver3", &host.target, NULL), IRCOST_OK);
    int64_t expected = 0;
    assert_int_equal(work(&host, &expected), IRCOST_OK);
    long outstanding = faults.outstanding;
    faults.place_count = 0;
    do {
        int64_t digest = 0;
        faults.armed = true;
        faults.fired = false;
        ircost_status status = work(&host, &digest);
        faults.armed = false;
        assert_int_equal(status, faults.fired ? IRCOST_NO_MEMORY : IRCOST_OK);
        assert_int_equal(faults.outstanding, outstanding);
        assert_true((faults.fired && !host.persistent) || digest == expected);
    } while (faults.fired);
    assert_true(faults.place_count >= least_places);
    ircost_target_free(host.target);
}

static void opening_a_target_survives(void **state)
{
    (void)state;
    fail_each_place(open_target, (struct host){0}, 20);
}

static void queries_and_analyses_survive(void **state)
{
    (void)state;
    LLVMModuleRef module = workload_module();
    fail_each_place(use_target, (struct host){.module = module}, 100);
    LLVMContextDispose(LLVMGetModuleContext(module));
}

static void decisions_survive(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"inline", SOURCE_ROOT "/tests/decide/inline/targets.ll"},
        {"thread", SOURCE_ROOT "/tests/decide/local/thread.ll"},
        {"speculate,addresses,constants", SOURCE_ROOT "/tests/decide/local/speculate.ll"},
        {"vectorize,lsr", SOURCE_ROOT "/tests/decide/vectorize/targets.ll"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct loaded_module *loaded = NULL;
        assert_int_equal(read_module_file(cases[i][1], 0, &loaded, NULL), IRCOST_OK);
        fail_each_place(
            advise, (struct host){.module = loaded_llvm_module(loaded), .decision = cases[i][0]},
            50);
        loaded_module_free(loaded);
    }
}

static void handles_go_on_after_a_failure(void **state)
{
    (void)state;
    persistent_host *const hosts[] = {ask_of_targets, describe_and_change, time_traces, interpret};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        fail_each_place(persist, (struct host){.persistent = hosts[i]}, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_a_target_survives), cmocka_unit_test(queries_and_analyses_survive),
        cmocka_unit_test(decisions_survive), cmocka_unit_test(handles_go_on_after_a_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
