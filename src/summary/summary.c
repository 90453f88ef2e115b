#include "summary/summary.h"

#include "summary/unit_json.h"

#include <string.h>

int64_t cost_measure(const ircost_cost *cost, enum measure measure)
{
    if (measure == MEASURE_BYTES || measure == MEASURE_INSNS)
        return saturating_multiply(measure == MEASURE_BYTES ? cost->bytes : cost->insns, 1000);
    return measure == MEASURE_LATENCY ? cost->latency : cost->throughput;
}

const struct summary_loop *slowest_loop(const struct summary_function *function)
{
    const struct summary_loop *slowest = NULL;
    for (uint32_t i = 0; i < function->loop_count; i++)
        if (!slowest || function->loops[i].cycles > slowest->cycles)
            slowest = &function->loops[i];
    return slowest;
}

int64_t function_measure(const struct summary_function *function, enum measure measure)
{
    if (measure != MEASURE_LOOP)
        return cost_measure(&function->cost, measure);
    const struct summary_loop *loop = slowest_loop(function);
    return loop ? loop->cycles : 0;
}

static ircost_cost read_cost(struct member_reader *reader, const json_t *object)
{
    ircost_cost cost = {.source = IRCOST_ESTIMATED};
    cost.insns = number_at(reader, object, "insns", 1);
    cost.bytes = number_at(reader, object, "bytes", 1);
    cost.latency = number_at(reader, object, "latency", IRCOST_CYCLE);
    cost.throughput = number_at(reader, object, "throughput", IRCOST_CYCLE);
    const char *name = json_string_value(json_object_get(object, "source"));
    for (unsigned source = 0; name && source <= IRCOST_NO_LOWERING; source++)
        if (strcmp(name, source_name(source)) == 0)
            cost.source = source;
    return cost;
}

/* `file` is the function's, which its parts leave out. */
static struct source_place read_place(struct member_reader *reader, const json_t *object,
                                      const char *file)
{
    uint32_t line = optional_count(object, "line");
    return (struct source_place){line ? optional_string(reader, object, "file", file) : NULL, line};
}

static bool lists(const json_t *object, const char *key, const char *word)
{
    const json_t *words = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *listed = json_string_value(json_array_get(words, i));
        if (listed && strcmp(listed, word) == 0)
            return true;
    }
    return false;
}

static void read_forecast(struct member_reader *reader, const json_t *object,
                          struct summary_function *function)
{
    function->cycles_per_call = optional_number(reader, object, "cycles_per_call", IRCOST_CYCLE, 0);
    for (unsigned assumption = 0; assumption < ASSUMPTION_COUNT; assumption++)
        function->assumptions |= (uint32_t)lists(object, "assumes", assumption_name(assumption))
                                 << assumption;
    const char *hot = optional_string(reader, object, "hot_loop", NULL);
    for (uint32_t i = 0; hot && i < function->loop_count; i++)
        if (strcmp(function->loops[i].header, hot) == 0)
            function->hot_loop = &function->loops[i];
}

static const struct cycle_bound *read_bound(struct member_reader *reader, const json_t *object)
{
    const char *scope = optional_string(reader, object, "worst_basis", NULL);
    if (!scope)
        return NULL;
    struct cycle_bound *bound = ARENA_NEW(reader->arena, struct cycle_bound);
    while (bound->basis < BOUND_OF_MODEL && strcmp(scope, bound_basis_name(bound->basis)) != 0)
        bound->basis++;
    bound->obstacles = optional_words(reader, object, "worst_obstacles");
    if (bound->obstacles.count)
        return bound;
    bound->cycles = number_at(reader, object, "worst_cycles", IRCOST_CYCLE);
    bound->model_cycles = number_at(reader, object, "worst_model_cycles", IRCOST_CYCLE);
    bound->given = optional_words(reader, object, "worst_given");
    return bound;
}

static void read_loops(struct member_reader *reader, const json_t *entries,
                       struct summary_function *function)
{
    function->loop_count = (uint32_t)json_array_size(entries);
    struct summary_loop *loops =
        ARENA_ARRAY(reader->arena, struct summary_loop, function->loop_count);
    for (uint32_t i = 0; i < function->loop_count; i++) {
        const json_t *entry = json_array_get(entries, i);
        loops[i].header = string_at(reader, entry, "header");
        loops[i].bound = string_at(reader, entry, "bound");
        loops[i].cycles = number_at(reader, entry, "cycles_per_iteration", IRCOST_CYCLE);
        loops[i].unknown = json_object_get(entry, "unknown") ? optional_count(entry, "unknown")
                                                             : function->unknown;
        loops[i].has_calls = json_is_true(json_object_get(entry, "has_calls"));
        loops[i].elements = optional_count(entry, "elements_per_iteration");
        loops[i].cycles_per_element =
            optional_number(reader, entry, "cycles_per_element", IRCOST_CYCLE, 0);
        for (unsigned mark = 0; mark < MARK_COUNT; mark++)
            loops[i].marks |= (uint32_t)lists(entry, "marks", mark_name(mark)) << mark;
        loops[i].place = read_place(reader, entry, function->place.file);
    }
    function->loops = loops;
}

static void read_own_lines(struct member_reader *reader, const json_t *entries,
                           struct summary_function *function)
{
    function->line_count = (uint32_t)json_array_size(entries);
    struct summary_line *lines =
        ARENA_ARRAY(reader->arena, struct summary_line, function->line_count);
    for (uint32_t i = 0; i < function->line_count; i++) {
        const json_t *entry = json_array_get(entries, i);
        lines[i].place = read_place(reader, entry, function->place.file);
        lines[i].digest = optional_digest(entry, "digest");
        lines[i].cost = read_cost(reader, entry);
    }
    function->lines = lines;
}

static void gather_lines(struct member_reader *reader, const json_t *entries, const char *file,
                         struct line_table *table, uint32_t column)
{
    for (size_t i = 0; column < table->columns && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        struct line *line = line_at(table, optional_string(reader, entry, "file", file ? file : ""),
                                    optional_count(entry, "line"));
        if (!line->text)
            line->text = optional_string(reader, entry, "text", NULL);
        ircost_cost cost = read_cost(reader, entry);
        cost_add(&line->costs[column].own, &cost);
        const json_t *inlined = json_object_get(entry, "inlined");
        if (inlined) {
            cost = read_cost(reader, inlined);
            cost_add(&line->costs[column].inlined, &cost);
        }
    }
}

static struct summary_function read_function(struct member_reader *reader, const json_t *object,
                                             const struct summary_module *module,
                                             struct summary *summary)
{
    struct summary_function function = {.name = string_at(reader, object, "name")};
    function.target = optional_string(reader, object, "target", module->target);
    function.cost = read_cost(reader, object);
    function.exact_bytes = optional_number(reader, object, "exact_bytes", 1, -1);
    function.exact_stack = optional_number(reader, object, "exact_stack", 1, -1);
    function.fingerprint = optional_digest(object, "fingerprint");
    function.unknown = optional_count(object, "unknown");
    function.place = read_place(reader, object, NULL);
    function.misfit = module->origin.facts[ORIGIN_IRCOST]
                          ? json_is_true(json_object_get(object, "misfit"))
                          : module->warning != NULL;
    function.mergeable = json_is_true(json_object_get(object, "mergeable"));
    if (function.mergeable) {
        uint32_t *seen =
            map_slot(summary->arena, &summary->merged, merge_key(function.name, module->column));
        function.repeat = *seen != MAP_ABSENT;
        *seen = 0;
    }
    read_loops(reader, array_at(reader, object, "loops"), &function);
    read_forecast(reader, object, &function);
    function.bound = read_bound(reader, object);
    const json_t *lines = json_object_get(object, "lines");
    if (!summary->lines.columns)
        read_own_lines(reader, lines, &function);
    else if (!function.repeat)
        gather_lines(reader, lines, function.place.file, &summary->lines, module->column);
    return function;
}

static void read_circumstances(struct member_reader *reader, const json_t *object,
                               struct summary_module *module)
{
    const json_t *origin = json_object_get(object, "made_with");
    for (unsigned fact = 0; fact < ORIGIN_COUNT; fact++)
        module->origin.facts[fact] = optional_string(reader, origin, origin_key(fact), NULL);
    read_exact_sections(reader, json_object_get(object, UNIT_KEY), module->exact_sections);
    module->digest = optional_digest(object, "digest");
    module->obstacle = optional_string(reader, object, "exact_error", NULL);
    module->awaits_lto = json_is_true(json_object_get(object, "awaits_lto"));
    const char *warning = json_string_value(json_array_get(json_object_get(object, "warnings"), 0));
    module->warning = warning ? arena_copy_string(reader->arena, warning) : NULL;
    uint64_t assembly = optional_digest(object, "assembly_fingerprint");
    int64_t assembled = optional_number(reader, object, "assembly_bytes", 1, -1);
    int64_t outlined = optional_number(reader, object, "outlined_bytes", 1, 0);
    module->outside = (struct summary_function){
        .name = "(code outside functions)",
        .target = module->target,
        .cost = {.insns = saturating_add(optional_number(reader, object, "assembly_insns", 1, 0),
                                         optional_number(reader, object, "outlined_insns", 1, 0)),
                 .bytes = saturating_add(MAX(assembled, 0), outlined),
                 .source = outlined ? IRCOST_ESTIMATED : IRCOST_SCHEDULED},
        .exact_bytes = optional_number(reader, object, "exact_bytes_outside", 1, -1),
        .fingerprint = assembly,
        .unknown = assembly && assembled < 0};
}

ircost_status summary_add_module(struct summary *summary, const json_t *module, uint32_t column,
                                 ircost_error *error)
{
    struct member_reader reader = {.arena = summary->arena};
    struct summary_module read = {.file = string_at(&reader, module, "file"), .column = column};
    read.target = optional_string(&reader, module, "target", "");
    read.reason = optional_string(&reader, module, "target_reason", "");
    read_circumstances(&reader, module, &read);
    const json_t *entries = array_at(&reader, module, "functions");
    read.function_count = (uint32_t)json_array_size(entries);
    struct summary_function *functions =
        ARENA_ARRAY(summary->arena, struct summary_function, read.function_count);
    for (uint32_t i = 0; i < read.function_count; i++)
        functions[i] = read_function(&reader, json_array_get(entries, i), &read, summary);
    read.functions = functions;
    gather_lines(&reader, json_object_get(module, "lines"), NULL, &summary->lines, column);
    TRY(members_check(&reader, "cost", error));
    VECTOR_PUSH(summary->arena, summary->modules, read);
    return IRCOST_OK;
}

ircost_status summary_add_text(struct summary *summary, const char *json, size_t length,
                               uint32_t column, ircost_error *error)
{
    json_error_t fault;
    json_t *module = json_loadb(json, length, 0, &fault);
    if (!module)
        return fail_with(error, IRCOST_BAD_INPUT, "not JSON: %s", fault.text);
    ircost_status status = summary_add_module(summary, module, column, error);
    json_decref(module);
    return status;
}
