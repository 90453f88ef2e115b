/* Traces through their public header. However a path is forked, read and folded on the way, it must
 * take what the same events take in a trace of their own, with their values known. */
#include "helpers/unit.h"
#include "support/map.h"

#include <ircost/trace.h>

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char program[] = "target triple = \"x86_64-linux-gnu\"\n"
                              "declare i64 @strlen(i8*)\n"
                              "define void @chase(i8** %start, i8* %text) {\n"
                              "entry:\n  br label %loop\n"
                              "loop:\n"
                              "  %at = phi i8** [ %start, %entry ], [ %next, %loop ]\n"
                              "  %loaded = load i8*, i8** %at\n"
                              "  %next = bitcast i8* %loaded to i8**\n"
                              "  %done = icmp eq i8* %loaded, null\n"
                              "  br i1 %done, label %exit, label %loop\n"
                              "exit:\n  %length = call i64 @strlen(i8* %text)\n  ret void\n}\n";

enum { ENTER, LOAD, AGAIN, MEASURE, RETURN, EVENTS };

struct host {
    ircost_target *target;
    ircost_module *module;
    ircost_timer *timer;
    const ircost_event *events[EVENTS];
};

/* A symbol is a block of memory with its value in it, so that ASan sees one that is lost. */
static long symbols;

static void forget(void *symbol)
{
    symbols--;
    free(symbol);
}

static int resolve(void *context, void *symbol, ircost_value *value)
{
    (void)context;
    value->bits = *(uint64_t *)symbol;
    return 1;
}

static ircost_value symbol_for(uint64_t bits)
{
    uint64_t *symbol = malloc(sizeof *symbol);
    assert_non_null(symbol);
    *symbol = bits;
    symbols++;
    return (ircost_value){.symbol = symbol};
}

#define OK(call) assert_int_equal(call, IRCOST_OK)

static int open_host(void **state)
{
    static struct host host;
    *state = &host;
    ircost_timer_options options = {.size = sizeof options, .forget = forget};
    OK(ircost_target_open("skylake", &host.target, NULL));
    OK(ircost_module_read(NULL, program, strlen(program), NULL, &host.module, NULL));
    OK(ircost_timer_open(ircost_module_llvm(host.module), host.target, &options, &host.timer,
                         NULL));
    size_t count = 0;
    for (LLVMBasicBlockRef block =
             LLVMGetFirstBasicBlock(ircost_next_function(host.module, NULL, NULL));
         block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
             at = LLVMGetNextInstruction(at)) {
            assert_true(count < EVENTS);
            OK(ircost_timer_event(host.timer, at, &host.events[count], NULL));
            count += host.events[count] != NULL;
        }
    return count != EVENTS;
}

static int close_host(void **state)
{
    struct host *host = *state;
    ircost_timer_close(host->timer);
    ircost_module_close(host->module);
    ircost_target_free(host->target);
    return symbols != 0;
}

static ircost_trace *begin(const struct host *host)
{
    ircost_trace *trace = NULL;
    OK(ircost_trace_new(host->timer, &trace, NULL));
    OK(ircost_trace_add(trace, host->events[ENTER], NULL, NULL));
    return trace;
}

static void go_round(const struct host *host, ircost_trace *trace, ircost_value address)
{
    OK(ircost_trace_add(trace, host->events[LOAD], &address, NULL));
    OK(ircost_trace_add(trace, host->events[AGAIN], NULL, NULL));
}

static ircost_timing timing_of(ircost_trace *trace, ircost_resolver *resolver)
{
    const ircost_timing *timing = NULL;
    OK(ircost_trace_read(trace, resolver, NULL, &timing, NULL));
    return *timing;
}

static int64_t cycles_of_chase(const struct host *host, uint64_t stride, bool reports)
{
    enum { OBJECTS = 64, ROUNDS = 6400 };
    ircost_trace *trace = begin(host);
    for (uint64_t i = 1; reports && i <= OBJECTS; i++)
        OK(ircost_trace_allocate(trace, (uint32_t)i % 3, i * stride, 8, 8, NULL));
    for (uint64_t i = 0; i < ROUNDS; i++)
        go_round(host, trace, (ircost_value){.bits = (1 + i % OBJECTS) * stride});
    ircost_timing timing = timing_of(trace, NULL);
    assert_int_equal(timing.steps, 1 + 5 * ROUNDS);
    ircost_trace_free(trace);
    return timing.cycles / ROUNDS;
}

/* Skylake loads from its first level in 4 or 5 cycles, and from its second in 12 or more. The first
 * has 8 ways, and addresses that are 4096 apart share a set. */
static void far_objects_miss_unless_they_are_reported(void **state)
{
    assert_in_range(cycles_of_chase(*state, 8, false), 4000, 5100);
    assert_true(cycles_of_chase(*state, 4096, false) > 11000);
    assert_in_range(cycles_of_chase(*state, 4096, true), 4000, 5100);
}

enum { PATHS = 6, MOST_ROUNDS = 40000 };

struct shadowed {
    ircost_trace *trace;
    uint32_t count;
    uint64_t guessed;
    uint32_t addresses[MOST_ROUNDS]; /* odd for a symbol */
};

static void compare_with_plain(const struct host *host, const struct shadowed *path, bool resolves)
{
    ircost_timing got = timing_of(path->trace, resolves ? resolve : NULL);
    ircost_trace *plain = begin(host);
    for (const uint32_t *at = path->addresses; at < path->addresses + path->count; at++)
        go_round(host, plain, (ircost_value){.bits = *at % 2 && !resolves ? 0 : *at});
    ircost_timing expected = timing_of(plain, NULL);
    ircost_trace_free(plain);
    assert_int_equal(got.cycles, expected.cycles);
    assert_int_equal(got.steps, expected.steps);
    assert_int_equal(got.guessed, resolves ? 0 : path->guessed);
}

static void extend(const struct host *host, struct shadowed *path, uint64_t chance, bool symbolic)
{
    for (uint64_t left = chance % (chance % 7 ? 300 : 14000);
         left-- && path->count < MOST_ROUNDS;) {
        chance = hash_mix(chance, 1);
        bool is_symbol = symbolic && chance % 50 == 0;
        uint32_t address = (uint32_t)(chance >> 32) % 2048 * 64 + is_symbol;
        path->addresses[path->count++] = address;
        path->guessed += is_symbol;
        go_round(host, path->trace,
                 is_symbol ? symbol_for(address) : (ircost_value){.bits = address});
    }
}

static void forks_and_readings_change_nothing(void **state)
{
    enum { TURNS = 240 };
    static struct shadowed paths[PATHS];
    for (size_t i = 0; i < PATHS; i++)
        paths[i].trace = begin(*state);
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        uint64_t chance = hash_pair(turn, 1);
        struct shadowed *path = &paths[chance % PATHS], *other = &paths[chance / 64 % PATHS];
        extend(*state, path, chance >> 20, turn > TURNS / 2);
        if (chance / 512 % 2)
            (void)timing_of(path->trace, NULL);
        if (chance / 1024 % 6 == 0)
            compare_with_plain(*state, other, chance / 8192 % 2);
        if (other != path && chance / 16384 % 2) {
            ircost_trace_free(other->trace);
            *other = *path;
            OK(ircost_trace_fork(path->trace, &other->trace, NULL));
        }
    }
    for (size_t i = 0; i < PATHS; i++) {
        compare_with_plain(*state, &paths[i], true);
        ircost_trace_free(paths[i].trace);
    }
}

static void a_path_may_be_read_within_a_block(void **state)
{
    const struct host *host = *state;
    ircost_trace *trace = begin(host), *whole = begin(host);
    OK(ircost_trace_add(trace, host->events[LOAD], &(ircost_value){.bits = 64}, NULL));
    ircost_timing timing = timing_of(trace, NULL);
    assert_int_equal(timing.steps, 3);
    assert_true(timing.cycles >= 4000);
    OK(ircost_trace_add(trace, host->events[AGAIN], NULL, NULL));
    go_round(host, whole, (ircost_value){.bits = 64});
    assert_int_equal(timing_of(trace, NULL).cycles, timing_of(whole, NULL).cycles);
    ircost_trace_free(trace);
    ircost_trace_free(whole);
}

/* Memory that is handed over is the quickest way to so long a log. */
static void past_the_limit_old_guesses_are_final(void **state)
{
    enum { MIB = 1 << 20 };
    const struct host *host = *state;
    static const char text[MIB];
    const ircost_event *measure = host->events[MEASURE];
    assert_int_equal(measure->need_count, 2);
    assert_int_equal(measure->needs[1].kind, IRCOST_NEED_STRING);
    ircost_value values[] = {{.bits = 64}, {.memory = text, .length = MIB}};
    ircost_trace *trace = begin(host);
    go_round(host, trace, symbol_for(64));
    for (int mebibytes = 1; mebibytes <= 129; mebibytes++) {
        OK(ircost_trace_add(trace, measure, values, NULL));
        assert_int_equal(symbols, mebibytes <= 128);
    }
    assert_int_equal(timing_of(trace, resolve).guessed, 1);
    values[1].length = SIZE_MAX;
    assert_int_equal(ircost_trace_add(trace, measure, values, NULL), IRCOST_LIMIT);
    ircost_trace_free(trace);
}

static void mistakes_are_refused(void **state)
{
    const struct host *host = *state;
    const ircost_event *event = NULL;
    LLVMValueRef function = ircost_next_function(host->module, NULL, NULL);
    assert_int_equal(ircost_timer_event(host->timer, function, &event, NULL), IRCOST_BAD_ARGUMENT);
    ircost_timer *other = NULL;
    ircost_trace *trace = NULL;
    OK(ircost_timer_open(ircost_module_llvm(host->module), NULL, NULL, &other, NULL));
    OK(ircost_trace_new(other, &trace, NULL));
    assert_int_equal(ircost_trace_add(trace, host->events[ENTER], NULL, NULL), IRCOST_BAD_ARGUMENT);
    assert_int_equal(ircost_trace_add(trace, host->events[LOAD], NULL, NULL), IRCOST_BAD_ARGUMENT);
    assert_int_equal(ircost_trace_allocate(trace, 3, 0, 0, 0, NULL), IRCOST_BAD_ARGUMENT);
    OK(ircost_trace_release(trace, 64, NULL));
    assert_int_equal(timing_of(trace, NULL).steps, 0);
    ircost_trace_free(trace);
    ircost_timer_close(other);
}

#define HOST_TEST(function) cmocka_unit_test_setup_teardown(function, open_host, close_host)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOST_TEST(far_objects_miss_unless_they_are_reported),
        HOST_TEST(forks_and_readings_change_nothing), HOST_TEST(a_path_may_be_read_within_a_block),
        HOST_TEST(past_the_limit_old_guesses_are_final), HOST_TEST(mistakes_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
