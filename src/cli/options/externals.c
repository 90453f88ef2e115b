#include "cli/options/externals.h"

#include "cli/input/libraries.h"
#include "interpret/machine/library/library.h"
#include "paths/naming.h"
#include "support/strings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

struct stubbing {
    struct arena *arena;
    uint32_t count;
    struct stub *stubs;
};

static bool is_provided(void *context, const char *name)
{
    const struct stubbing *stubbing = context;
    for (uint32_t at = 0; at < stubbing->count; at++)
        if (is_named(stubbing->arena, name, stubbing->stubs[at].price.name))
            return true;
    return is_builtin_name(stubbing->arena, name);
}

static bool read_result(const char *text, struct stub *stub)
{
    char *end = NULL;
    stub->is_symbolic = !strcmp(text, "any");
    if (stub->is_symbolic || !*text || !strcmp(text, "null") || !strcmp(text, "void"))
        return true;
    stub->real = strtod(text, &end);
    if (*end)
        return false;
    errno = 0;
    stub->integer = (int64_t)strtoull(text, &end, strpbrk(text, "xX") ? 16 : 10);
    if (*end && stub->real > (double)INT64_MIN && stub->real < (double)INT64_MAX)
        stub->integer = (int64_t)stub->real;
    return !errno;
}

static enum exit_status read_stub(struct cli *cli, const char *given, struct stub *stub)
{
    const char *equals = strrchr(given, '='), *colon = equals ? strchr(equals, ':') : NULL;
    const char *cost = colon ? colon + 1 : "";
    int64_t thousandths = 0;
    if (!colon || equals == given || !thousandths_parse(&cost, &thousandths) || *cost ||
        thousandths / IRCOST_CYCLE > MOST_STUB_CYCLES ||
        !read_result(arena_copy_text(cli->arena, equals + 1, (size_t)(colon - equals - 1)), stub))
        return cli_usage(cli,
                         "--stub %s: expected " STUB_SYNTAX
                         ", such as read_adc=any:120; the result "
                         "is a number, null, void or any, and the cycles are at most %d",
                         given, MOST_STUB_CYCLES);
    stub->price = stub_price(arena_copy_text(cli->arena, given, (size_t)(equals - given)),
                             (uint32_t)((thousandths + IRCOST_CYCLE - 1) / IRCOST_CYCLE));
    return EXIT_DONE;
}

static const char *assumption_of(struct arena *arena, const char *given, const struct stub *stub)
{
    const char *result = given + strlen(stub->price.name) + 1;
    struct word shown = {result, strcspn(result, ":")};
    struct text clause = {.arena = arena};
    text_format(&clause, "%s is a stub that ", stub->price.name);
    if (shown.length && !word_is(shown, "void"))
        text_format(&clause, "gives %.*s%s, ", WORD_ARGUMENTS(shown),
                    stub->is_symbolic ? " result" : "");
    text_format(&clause, "takes %" PRIu32 " cycle%s and changes nothing", stub->price.cycles,
                plural(stub->price.cycles));
    return clause.chars;
}

enum exit_status resolve_externals(struct open_module *module, unsigned import_options,
                                   word_list stubs, bool has_inputs, word_list *assumptions)
{
    struct cli *cli = module->cli;
    struct stubbing stubbing = {cli->arena, stubs.count,
                                ARENA_ARRAY(cli->arena, struct stub, stubs.count)};
    for (uint32_t at = 0; at < stubs.count; at++) {
        CLI_TRY(read_stub(cli, stubs.items[at], &stubbing.stubs[at]));
        if (stubbing.stubs[at].is_symbolic && !has_inputs)
            return cli_usage(cli, "--stub %s: a run needs a fixed result", stubs.items[at]);
    }
    CLI_TRY(supply_libraries(module, import_options, (struct provided){is_provided, &stubbing}));
    ircost_error error;
    CLI_TRY(cli_check_module(module, import_all_globals(module->importer, &error), &error));
    for (uint32_t at = 0; at < stubs.count; at++) {
        const char *fault = apply_stub(cli->arena, module->ir, &stubbing.stubs[at]);
        if (fault)
            return cli_fail(cli, "--stub %s: %s %s", stubbing.stubs[at].price.name, module->name,
                            fault);
        VECTOR_PUSH(cli->arena, *assumptions,
                    assumption_of(cli->arena, stubs.items[at], &stubbing.stubs[at]));
    }
    return EXIT_DONE;
}
