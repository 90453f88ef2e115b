/* `ircost audit`: ircost's and LLVM's predictions beside what the back end emits. */
#include "cli/audit/job.h"
#include "cli/audit/score.h"

#include <jansson.h>

#include <string.h>

enum { OLDEST_OPT = 21 }; /* the first that prints all kinds of cost */

struct settings {
    const char *function, *cache;
    uint64_t top;
    bool habits, no_llvm_costs, no_loops;
};

static const struct settings defaults = {.top = 20};

static const struct cli_option options[] = {
    {"function", OPTION_TEXT, offsetof(struct settings, function), "REGEX",
     "only functions whose symbol or demangled name matches", 0},
    {"top", OPTION_NUMBER, offsetof(struct settings, top), "N",
     "show the N worst misses of each kind (default: 20; 0 for all)", 0},
    {"cache", OPTION_TEXT, offsetof(struct settings, cache), "FOLDER",
     "keep the tools' answers and llc's assembly here, and use them again", 0},
    {"no-llvm-costs", OPTION_FLAG, offsetof(struct settings, no_llvm_costs), NULL,
     "leave out LLVM's own predictions, which take long to print", 0},
    {"no-loops", OPTION_FLAG, offsetof(struct settings, no_loops), NULL,
     "compare sizes only, without llvm-mca", 0},
    {"habits", OPTION_FLAG, offsetof(struct settings, habits), NULL,
     "in JSON, add the occasions that a target's habits are fitted to", 0},
    {0},
};

struct audit {
    struct audit_request request;
    struct text modules; /* as JSON */
    struct audit_score sizes, loops;
};

static const char *string_at(struct arena *arena, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return arena_copy_text(arena, json_string_value(value), json_string_length(value));
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void add_cases(struct audit *audit, const char *file, const json_t *function)
{
    struct arena *arena = audit->request.cli->arena;
    struct audit_case one = {.file = file,
                             .function = string_at(arena, function, "name"),
                             .truth = number_at(function, "true_bytes"),
                             .predicted = number_at(function, "bytes"),
                             .llvm_cost = number_at(function, "llvm_size")};
    VECTOR_PUSH(arena, audit->sizes.cases, one);
    const json_t *loops = json_object_get(function, "loops");
    for (size_t i = 0; i < json_array_size(loops); i++) {
        const json_t *loop = json_array_get(loops, i);
        one.header = string_at(arena, loop, "header");
        one.bound = string_at(arena, loop, "bound");
        one.truth = number_at(loop, "true_cycles");
        one.predicted = number_at(loop, "cycles_per_iteration");
        one.llvm_cost = number_at(loop, "llvm_throughput");
        VECTOR_PUSH(arena, audit->loops.cases, one);
    }
}

static bool collect(void *context, const struct job *job, const struct job_result *result)
{
    struct audit *audit = context;
    if (result->status != EXIT_DONE)
        return true;
    text_add(&audit->modules, audit->modules.length ? "," : "");
    text_add_bytes(&audit->modules, result->bytes.chars, result->bytes.length);
    json_t *module = json_loadb(result->bytes.chars, result->bytes.length, 0, NULL);
    const json_t *functions = json_object_get(module, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        add_cases(audit, job->input->name, json_array_get(functions, i));
    json_decref(module);
    return true;
}

static ircost_status find_tools(struct arena *arena, const struct settings *settings,
                                struct audit_tools *tools, ircost_error *error)
{
    unsigned oldest = llvm_major_version();
    TRY(emission_find_llc(arena, &tools->llc, error));
    TRY(tool_open(arena, "llvm-mc", oldest, &tools->mc, error));
    if (!settings->no_loops)
        TRY(tool_open(arena, "llvm-mca", oldest, &tools->mca, error));
    if (settings->no_llvm_costs)
        return IRCOST_OK;
    TRY(tool_open(arena, "opt", MAX(oldest, OLDEST_OPT), &tools->opt, error));
    return tool_open(arena, "llvm-extract", MAX(oldest, OLDEST_OPT), &tools->extract, error);
}

static enum exit_status write_report(struct audit *audit, uint64_t top)
{
    struct cli *cli = audit->request.cli;
    audit_score_finish(cli->arena, &audit->sizes);
    audit_score_finish(cli->arena, &audit->loops);
    struct text out = {.arena = cli->arena};
    if (cli->format == FORMAT_JSON) {
        struct json json = {.out = &out};
        json_begin_report(&json);
        json_put_string(&json, "llvm_version", audit->request.tools.llc.version);
        audit_score_json(&json, "size", &audit->sizes);
        audit_score_json(&json, "loops", &audit->loops);
        json_begin_array(&json, "modules");
        json_put_raw(&json, NULL, audit->modules.chars, audit->modules.length);
        json_end_array(&json);
        json_end_object(&json);
    } else {
        uint32_t width = cli_terminal(cli).width;
        audit_score_text(&out, &audit->sizes, false, top, width);
        if (audit->request.tools.mca.path) {
            text_add(&out, "\n");
            audit_score_text(&out, &audit->loops, true, top, width);
        }
    }
    return cli_write_output(cli, cli->output, out.chars, out.length);
}

static enum exit_status audit_inputs(struct audit *audit, const struct settings *settings)
{
    struct cli *cli = audit->request.cli;
    input_list inputs = {0};
    enum exit_status status = EXIT_DONE;
    if (!cli_prepare_inputs(cli, &inputs, &status))
        return status;
    ircost_error error;
    CLI_TRY(
        cli_check(cli, find_tools(cli->arena, settings, &audit->request.tools, &error), &error));
    if (settings->cache)
        CLI_TRY(cli_make_folder(cli, settings->cache));
    status = worse_status(
        status,
        run_jobs(cli, &inputs, &(struct work){run_audit_job, &audit->request, collect, audit}));
    if (!audit->modules.length)
        return status;
    if (settings->function && !audit->sizes.cases.count)
        return filter_fail_unmatched(cli, &audit->request.filter);
    return worse_status(status, write_report(audit, settings->top));
}

static enum exit_status run(struct cli *cli, const void *given)
{
    const struct settings *settings = given;
    struct audit audit = {
        .request = {.cli = cli, .cache = settings->cache, .habits = settings->habits},
        .modules.arena = cli->arena,
        .sizes.with_llvm = !settings->no_llvm_costs,
        .loops.with_llvm = !settings->no_llvm_costs};
    CLI_TRY(filter_compile(cli, settings->function, &audit.request.filter));
    enum exit_status status = audit_inputs(&audit, settings);
    filter_free(&audit.request.filter);
    return status;
}

const struct command command_audit = {
    .name = "audit",
    .summary = "ircost's and LLVM's predictions beside what the back end emits",
    .operands = "FILE...",
    .description =
        "Compiles each module with llc -O2, and compares each function's bytes with the object "
        "file, and each simple loop's cycles with llvm-mca. It takes the files that 'cost' takes, "
        "and needs LLVM's tools on PATH.",
    .example = "ircost audit program.bc --cpu neoverse-n1 --top 10",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .shared = TAKES_TARGET | TAKES_OUTPUT | TAKES_JOBS | TAKES_SOURCE,
    .formats = FORMAT_BIT(JSON),
    .options = options,
    .settings_size = sizeof(struct settings),
    .defaults = &defaults,
    .run = run,
};
