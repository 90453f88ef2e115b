/* The public function that explores. */
#include "explore/interpreter.h"
#include "interpret/solver/smt.h"
#include "paths/explore.h"
#include "paths/plan.h"
#include "llvm/import/argument_names.h"

struct searching {
    ircost_interpreter *interpreter;
    ircost_search given;
    ircost_runs **out;
    ircost_error *error;
};

static bool range_fits(const ircost_input_plan *given, const struct ir_type *type)
{
    if (!type || type->kind != IR_TYPE_INTEGER || type->value.bits > WORD_BITS)
        return false;
    uint64_t mask = width_mask(type->value.bits),
             span = (uint64_t)given->high - (uint64_t)given->low;
    return type->value.bits == WORD_BITS ||
           (given->low <= given->high && span <= mask && given->low >= -(int64_t)(mask / 2) - 1 &&
            given->high <= (int64_t)mask);
}

/* Returns NULL, or what was expected of it. */
static const char *apply_plan(struct entry_plans *plans, const ircost_input_plan *given)
{
    const ircost_input *input = &given->input;
    struct planned_input found = plan_input(plans, input->name ? input->name : "");
    if (!found.plan)
        return found.expected ? found.expected : describe_input_names(plans);
    if (input->length >= MAX_BUFFER_BYTES || given->symbolic > input->length)
        return "a length below 1048576, and no more symbolic bytes than that";
    if (found.type && found.type->kind != IR_TYPE_POINTER && input->length != found.plan->size)
        return arena_format(plans->program->arena, "the length of its type, which is %u",
                            found.plan->size);
    if (!found.type && plans_a_word(found.plan) &&
        (given->symbolic == input->length ||
         (input->bytes && ((const char *)input->bytes)[input->length - 1])))
        return "a last byte that is a zero, and is not symbolic";
    if (given->has_range && !range_fits(given, found.type))
        return "an integer of at most 64 bits, which can hold `low` and `high`, in that order";
    *found.plan = (struct argument_plan){.name = found.plan->name,
                                         .size = (uint32_t)input->length,
                                         .free_size = (uint32_t)given->symbolic,
                                         .bytes = input->bytes,
                                         .has_range = given->has_range != 0,
                                         .low = (uint64_t)given->low,
                                         .high = (uint64_t)given->high};
    return NULL;
}

static ircost_status plan_inputs(const struct searching *work, struct path_set *set,
                                 plan_list *list)
{
    const struct stage *stage = &work->interpreter->stage;
    struct entry_plans plans =
        plan_arguments(set->program, stage->entry,
                       argument_names(stage->arena, ir_function_global(stage->entry)->origin));
    for (size_t at = 0; at < work->given.plan_count; at++) {
        const char *expected = apply_plan(&plans, &work->given.plans[at]);
        if (expected)
            return fail_with(work->error, IRCOST_BAD_ARGUMENT, "plans[%zu]: expected %s", at,
                             expected);
    }
    const char *missing = missing_word(&plans, count_words(&plans));
    if (missing)
        return fail_with(work->error, IRCOST_BAD_ARGUMENT,
                         "%s has no plan, although a later word has", missing);
    note_plans(&plans, &set->assumptions);
    *list = plans.list;
    return IRCOST_OK;
}

static bool ask_to_go_on(void *context, const struct search_progress *progress)
{
    const ircost_search *given = context;
    (void)progress;
    return !given->go_on || given->go_on(given->context);
}

static ircost_status search_paths(void *context)
{
    static const enum search_goal goals[] = {[IRCOST_ALL_PATHS] = GOAL_ALL,
                                             [IRCOST_WORST_PATH] = GOAL_WORST,
                                             [IRCOST_BEST_PATH] = GOAL_BEST};
    struct searching *work = context;
    const ircost_search *given = &work->given;
    const struct stage *stage = &work->interpreter->stage;
    struct path_set set = {.program = stage->host.program,
                           .entry = takes_command_line(stage->entry) ? NULL : stage->entry,
                           .origin = FROM_EXPLORING,
                           .goal = goals[given->goal],
                           .ranked_by = METRIC_CYCLES};
    struct search search = {
        .initial_globals = given->initial_globals != 0,
        .leaves_signals = true,
        .milliseconds = as_milliseconds(or_default(given->max_seconds, DEFAULT_MAX_SECONDS)),
        .solver_milliseconds =
            or_default(given->max_solver_milliseconds, DEFAULT_SOLVER_MILLISECONDS),
        .paths = or_default(given->max_paths, DEFAULT_MAX_PATHS),
        .patience = as_milliseconds(or_default(given->patience, DEFAULT_PATIENCE)),
        .values = or_default(given->max_values, DEFAULT_MAX_VALUES),
        .context = &work->given,
        .report = ask_to_go_on};
    TRY(plan_inputs(work, &set, &search.plans));
    TRY(explore(stage->replayer, &search, &set, work->error));
    rank_paths(stage->arena, &set);
    return publish_runs(&set, work->out, work->error);
}

ircost_status ircost_explore(ircost_interpreter *interpreter, const ircost_search *search,
                             ircost_runs **out, ircost_error *error)
{
    BEGIN_WITH_OUT(interpreter);
    struct searching work = {.interpreter = interpreter, .out = out, .error = error};
    TRY(read_sized(&work.given, sizeof work.given, search, error));
    if (work.given.plan_count && !work.given.plans)
        return fail_for_null(__func__, error);
    if (work.given.goal > IRCOST_BEST_PATH)
        return fail_with(error, IRCOST_BAD_ARGUMENT, "goal is not an ircost_search_goal");
    TRY(smt_check_available(error));
    /* What a search finds must not turn on what was replayed before it. */
    if (interpreter->stage.arena && interpreter->stage.replayer->recording.timeline)
        end_stage(&interpreter->stage);
    ircost_status status = on_stage(interpreter, search_paths, &work, error);
    end_stage(&interpreter->stage);
    return status;
}
