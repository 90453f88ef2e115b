#include "cli/audit/job.h"

#include "model/price/habit.h"
#include "report/cost/json.h"
#include "support/strings.h"
#include "llvm/mark/marking.h"

#include <inttypes.h>
#include <unistd.h>

static void enter_loops(struct trial *trial, const struct priced_function *priced,
                        struct trial_function *entry)
{
    const struct ir_function *function = priced->analysis->function;
    const struct flow *flow = priced->analysis->flow;
    entry->loops = ARENA_ARRAY(trial->arena, struct trial_loop, flow->loop_count);
    for (uint32_t index = 0; index < function->block_count; index++) {
        uint32_t loop = flow->blocks[index].loop;
        if (loop == IR_NONE || flow->loops[loop].block_count != 1 ||
            flow->loops[loop].end != loop + 1)
            continue;
        const struct ir_block *block = &function->blocks[index];
        entry->loops[entry->loop_count++] = (struct trial_loop){
            .header = arena_copy_string(trial->arena, value_name(priced->arena, block->name)),
            .bound = bound_name(priced->analysis->loops[loop].bound),
            .block = index,
            .first = block->first - function->argument_count,
            .end = block->end - function->argument_count,
            .cycles = priced->analysis->loops[loop].cycles};
        mark_block(priced->arena, function, index);
    }
}

static void enter_habits(struct trial *trial, const struct analysis *analysis,
                         struct trial_function *entry)
{
    int64_t *occasions = ARENA_ARRAY(trial->arena, int64_t, HABIT_COUNT);
    for (unsigned habit = 0; habit < HABIT_COUNT; habit++) {
        occasions[habit] = analysis->occasions[habit];
        struct habit_total total = habit_total(analysis->model, habit, occasions[habit]);
        entry->habit_insns += total.insns;
        entry->habit_bytes += total.bytes;
    }
    entry->occasions = occasions;
}

static void enter_function(void *context, const struct priced_function *priced)
{
    struct trial *trial = context;
    const struct ir_function *function = priced->analysis->function;
    struct trial_function entry = {.name = arena_copy_string(trial->arena, priced->name),
                                   .target = priced_target(priced),
                                   .ir_insns = function->insn_count - function->argument_count,
                                   .predicted = priced->analysis->total,
                                   .unknown = priced->analysis->unknown};
    if (!trial->model)
        trial->model = priced->analysis->model;
    enter_loops(trial, priced, &entry);
    enter_habits(trial, priced->analysis, &entry);
    entry.symbol = emission_add(&trial->emission, priced);
    *map_slot(trial->arena, &trial->function_by_symbol, hash_string(entry.symbol)) =
        trial->functions.count;
    VECTOR_PUSH(trial->arena, trial->functions, entry);
}

/* Where there is a cache, the assembly is left in it for people to read, and *listing is set. */
static enum exit_status find_truth(struct trial *trial, const char **listing)
{
    const struct open_module *module = trial->emission.module;
    const struct cache *cache = trial->emission.cache;
    ircost_error error;
    CLI_TRY(cli_check_module(module, measure_code(trial, &error), &error));
    if (trial->tools->opt.path)
        CLI_TRY(cli_check_module(module, measure_llvm_costs(trial, &error), &error));
    if (!cache->folder)
        return EXIT_DONE;
    CLI_TRY(cli_check(trial->cli, cache_check(cache, &error), &error));
    const struct text *assembly = &trial->assembly;
    *listing = arena_format(trial->arena, "%s/%.100s-%016" PRIx64 ".s", cache->folder,
                            base_name(module->name), hash_bytes(assembly->chars, assembly->length));
    /* Its name has its hash, so one that exists is the same. */
    if (access(*listing, F_OK) == 0)
        return EXIT_DONE;
    return cli_write_output(trial->cli, *listing, assembly->chars, assembly->length);
}

static void put_habits(struct json *json, const struct trial_function *function)
{
    json_put_thousandths(json, "habit_bytes", function->habit_bytes);
    json_put_thousandths(json, "habit_insns", function->habit_insns);
    json_begin_object(json, "occasions");
    for (unsigned habit = 0; habit < HABIT_COUNT; habit++)
        if (function->occasions[habit])
            json_put_thousandths(json, habit_infos[habit].name, function->occasions[habit]);
    json_end_object(json);
}

static void put_habit_rates(struct json *json, const struct model *model)
{
    json_begin_object(json, "habits");
    for (unsigned habit = 0; habit < HABIT_COUNT; habit++) {
        struct habit_rate unfitted = default_habit_rate(model, habit);
        json_begin_object(json, habit_infos[habit].name);
        json_put_thousandths(json, "insns", model->habits[habit].insns);
        json_put_thousandths(json, "bytes", model->habits[habit].bytes);
        json_put_thousandths(json, "default_insns", unfitted.insns);
        json_put_thousandths(json, "default_bytes", unfitted.bytes);
        json_end_object(json);
    }
    json_end_object(json);
}

static void put_function(struct json *json, const struct audit_request *request,
                         const struct trial_function *function)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", function->name);
    json_put_integer(json, "true_bytes", function->true_bytes);
    json_put_integer(json, "bytes", function->predicted.bytes);
    json_put_integer(json, "true_insns", function->true_insns);
    json_put_integer(json, "insns", function->predicted.insns);
    json_put_integer(json, "unknown", function->unknown);
    if (request->tools.opt.path)
        json_put_integer(json, "llvm_size", function->llvm_size);
    if (request->habits)
        put_habits(json, function);
    json_begin_array(json, "loops");
    for (uint32_t i = 0; i < function->loop_count; i++) {
        const struct trial_loop *loop = &function->loops[i];
        if (!loop->true_cycles)
            continue;
        json_begin_object(json, NULL);
        json_put_string(json, "header", loop->header);
        json_put_thousandths(json, "true_cycles", loop->true_cycles);
        json_put_thousandths(json, "cycles_per_iteration", loop->cycles);
        json_put_string(json, "bound", loop->bound);
        if (request->tools.opt.path)
            json_put_integer(json, "llvm_throughput", loop->llvm_throughput);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

enum exit_status run_audit_job(const void *context, const struct job *job,
                               struct open_module *module, struct text *result)
{
    const struct audit_request *request = context;
    CLI_TRY(cli_open_module(request->cli, job->input, 0, READ_AS_LLC, 0, module));
    struct cache cache = {.arena = result->arena, .folder = request->cache};
    struct trial trial = {
        .arena = result->arena,
        .cli = request->cli,
        .tools = &request->tools,
        .emission = {.module = module, .cache = &cache, .llc.tool = &request->tools.llc},
        .assembly.arena = result->arena};
    struct pricing pricing = {
        .filter = &request->filter, .visit = enter_function, .context = &trial};
    struct priced_module priced;
    CLI_TRY(price_module(result->arena, module, &pricing, &priced));
    const char *listing = NULL;
    if (trial.functions.count)
        CLI_TRY(find_truth(&trial, &listing));

    struct json json = {.out = result, .depth = JSON_MODULE_DEPTH};
    json_begin_object(&json, NULL);
    json_put_string(&json, "file", priced.file);
    json_put_string(&json, "target", priced.target);
    if (listing)
        json_put_string(&json, "assembly", listing);
    if (request->habits && trial.model)
        put_habit_rates(&json, trial.model);
    json_begin_array(&json, "functions");
    for (uint32_t i = 0; i < trial.functions.count; i++)
        if (trial.functions.items[i].true_bytes)
            put_function(&json, request, &trial.functions.items[i]);
    json_end_array(&json);
    json_end_object(&json);
    return EXIT_DONE;
}
