/* A round imports every body that it needs before it decides anything, because the plans' store is
 * laid over the importer's module and that must not grow afterwards. */
#include "llvm/edit/rewrite.h"

#include "llvm/edit/editor.h"
#include "llvm/edit/inline_rules.h"
#include "llvm/edit/rehearse.h"
#include "llvm/edit/reprice.h"
#include "llvm/import/importer.h"
#include "llvm/read/verify.h"

/* Each batch of rehearsals costs a copy of the module and a few passes over it. */
enum { MOST_BATCHES = 4 };

struct driver {
    struct arena *arena;
    LLVMModuleRef module;
    const struct rewrite_options *options;
    finding_list *findings;
    ircost_error *error;
    LLVMBuilderRef builder;
    struct map places; /* of the functions in the input, by a hash of their names */

    const struct decision *decision;
    uint32_t round; /* from 1; 0 is for the decision's `prepare` */
    struct arena *round_arena;
    struct importer *importer;
    struct map wanted; /* functions that asked for this round, which the first needs none to do */
    struct map again;  /* and those that ask for the next */
    struct rehearsals rehearsals;
};

static bool asked_again(const struct driver *driver, const struct ir_global *global)
{
    return map_get(&driver->wanted, pointer_key(global->origin)) != MAP_ABSENT;
}

static ircost_status new_plan(struct driver *driver, const struct ir_function *function,
                              struct plan *plan)
{
    const struct rewrite_options *options = driver->options;
    enum threshold threshold = driver->decision->threshold;
    *plan = (struct plan){.arena = driver->round_arena,
                          .finding_arena = driver->arena,
                          .function = function,
                          .decision = driver->decision->name,
                          .goal = options->goal,
                          .last_round = driver->round == driver->decision->rounds};
    TRY(options->model_for(options->context, function->module, ir_function_global(function),
                           &plan->model, driver->error));
    plan->asked_again = asked_again(driver, ir_function_global(function));
    plan->may_rehearse = !plan->last_round && driver->rehearsals.batches < MOST_BATCHES;
    plan->rehearsed = rehearsal_of(&driver->rehearsals, ir_function_global(function)->origin);
    if (!options->has_goal)
        plan->goal = function->attributes & (IR_OPTSIZE | IR_MINSIZE) ? GOAL_SIZE : GOAL_SPEED;
    plan->threshold = options->overrides[threshold]
                          ? options->thresholds[threshold]
                          : threshold_when_asked(plan->model->target, threshold, plan->goal);
    plan->is_off = !options->only && !options->overrides[threshold] &&
                   plan->model->target->thresholds[threshold][plan->goal] == THRESHOLD_OFF;
    return IRCOST_OK;
}

static bool takes_part(const struct driver *driver, const struct ir_global *global)
{
    if (driver->decision->decide_program)
        return true;
    return global->linkage != IR_LINK_AVAILABLE &&
           !(global->attributes & (IR_OPTNONE | IR_NAKED)) &&
           (driver->round == 1 || asked_again(driver, global));
}

static uint32_t count_uses(LLVMValueRef value)
{
    uint32_t count = LLVMGetLinkage(value) == LLVMWeakODRLinkage; /* other files rely on it */
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        count++;
    return count;
}

static void index_program(struct whole_module *program)
{
    uint32_t *use_counts = ARENA_ARRAY(program->arena, uint32_t, program->count);
    for (uint32_t i = 0; i < program->count; i++)
        use_counts[i] = count_uses(ir_function_global(program->plans[i].function)->origin);
    program->use_counts = use_counts;
}

static ircost_status import_program(struct driver *driver, struct whole_module *program)
{
    struct arena *arena = driver->round_arena;
    unsigned names = driver->decision->decide_function ? IMPORT_NAMES : 0;
    TRY(importer_new(driver->module, names | IMPORT_LOCATIONS | IMPORT_EXACT_FLAGS,
                     driver->options->pointer_bits, &driver->importer, driver->error));
    const struct ir_module *module = importer_module(driver->importer);
    struct definitions definitions;
    TRY(import_definitions(driver->importer, &definitions, driver->error));
    struct ir_function **functions = ARENA_ARRAY(arena, struct ir_function *, definitions.count);
    *program = (struct whole_module){.arena = arena,
                                     .plans = ARENA_ARRAY(arena, struct plan, definitions.count)};
    for (uint32_t i = 0; i < definitions.count; i++) {
        if (!takes_part(driver, &module->globals.items[definitions.globals[i]]))
            continue;
        struct ir_function **function = &functions[program->count];
        TRY(import_function(driver->importer, arena, definitions.globals[i], function,
                            driver->error));
        TRY(new_plan(driver, *function, &program->plans[program->count++]));
    }
    struct ir_store *store = ir_store_over(arena, module);
    program->module = &store->module;
    for (uint32_t i = 0; i < program->count; i++) {
        functions[i]->module = &store->module;
        program->plans[i].store = store;
    }
    return IRCOST_OK;
}

/* What is rejected now may be accepted once the edits are made, so only the last word is kept. */
static void carry_out(struct driver *driver, struct plan *plan, bool again)
{
    for (uint32_t i = 0; !again && i < plan->settled_edits.count; i++)
        plan_edit(plan, plan->settled_edits.items[i]);
    for (uint32_t i = 0; i < plan->findings.count; i++)
        if (!again || plan->findings.items[i]->accepted)
            VECTOR_PUSH(driver->arena, *driver->findings, plan->findings.items[i]);
    if (again && plan->again)
        *map_slot(driver->arena, &driver->again,
                  pointer_key(ir_function_global(plan->function)->origin)) = 0;
    apply_plan(plan, driver->builder, &(struct copies){0});
}

static ircost_status decide_each(struct driver *driver, const struct whole_module *program)
{
    struct arena *scratch = arena_new_child(driver->round_arena);
    for (struct plan *plan = program->plans; plan < program->plans + program->count; plan++) {
        if (plan->is_off)
            continue;
        plan->arena = scratch;
        TRY(decide_within_model(driver->decision, plan, driver->builder, driver->error));
        carry_out(driver, plan, plan->again && !plan->last_round);
        arena_reset(scratch);
    }
    return IRCOST_OK;
}

static void decide_whole(struct driver *driver, struct whole_module *program)
{
    index_program(program);
    program->inline_rules = inline_rules_for(program->arena, driver->module);
    (driver->round ? driver->decision->decide_program : driver->decision->prepare)(program);
    bool again = false;
    for (uint32_t i = 0; i < program->count; i++)
        again |= program->plans[i].again && !program->plans[i].last_round;
    for (struct plan *plan = program->plans; plan < program->plans + program->count; plan++) {
        if (!driver->round && plan->again)
            request_passes(ir_function_global(plan->function)->origin, PASSES_SIMPLIFY);
        rehearsals_note(driver->arena, &driver->rehearsals, plan);
        carry_out(driver, plan, again);
    }
}

static ircost_status play_round(void *context)
{
    struct driver *driver = context;
    driver->round_arena = arena_new_child(driver->arena);
    driver->wanted = driver->again;
    driver->again = (struct map){0};
    struct whole_module program;
    TRY(import_program(driver, &program));
    if (driver->decision->decide_program)
        decide_whole(driver, &program);
    else
        TRY(decide_each(driver, &program));
    importer_free(driver->importer);
    driver->importer = NULL;
    arena_reset(driver->round_arena);
    return run_requested_passes(driver->round_arena, driver->module, driver->error);
}

static ircost_status take_decision(struct driver *driver, const struct decision *decision)
{
    driver->decision = decision;
    for (driver->round = decision->prepare ? 0 : 1;; driver->round++) {
        ircost_status status = arena_guard(driver->arena, play_round, driver, driver->error);
        importer_free(driver->importer);
        arena_free(driver->round_arena);
        driver->importer = NULL;
        driver->round_arena = NULL;
        TRY(status);
        if (driver->round && !driver->again.count)
            return IRCOST_OK;
        TRY(rehearse(driver->arena, &driver->rehearsals, driver->module,
                     driver->options->pointer_bits, driver->error));
    }
}

/* A function without a target must be found before anything has changed. */
static ircost_status check_targets(void *context)
{
    struct driver *driver = context;
    const struct rewrite_options *options = driver->options;
    struct definitions definitions;
    TRY(importer_new(driver->module, 0, options->pointer_bits, &driver->importer, driver->error));
    TRY(import_definitions(driver->importer, &definitions, driver->error));
    const struct ir_module *module = importer_module(driver->importer);
    for (uint32_t i = 0; i < definitions.count; i++) {
        const struct model *model = NULL;
        const struct ir_global *global = &module->globals.items[definitions.globals[i]];
        TRY(options->model_for(options->context, module, global, &model, driver->error));
        uint32_t place = driver->places.count;
        *map_slot(driver->arena, &driver->places, hash_string(global->name)) = place;
    }
    return IRCOST_OK;
}

static uint32_t place_of(const struct driver *driver, const struct finding *finding)
{
    return MIN(map_get(&driver->places, hash_string(finding->function)), driver->places.count);
}

/* By function, in the input's order; those of one function stay in the order they were made. */
static ircost_status sort_findings(void *context)
{
    const struct driver *driver = context;
    finding_list *findings = driver->findings;
    uint32_t *starts = ARENA_ARRAY(driver->arena, uint32_t, (size_t)driver->places.count + 2);
    struct finding **sorted = ARENA_ARRAY(driver->arena, struct finding *, findings->count);
    for (uint32_t i = 0; i < findings->count; i++)
        starts[place_of(driver, findings->items[i]) + 1]++;
    for (uint32_t place = 0; place < driver->places.count; place++)
        starts[place + 1] += starts[place];
    for (uint32_t i = 0; i < findings->count; i++)
        sorted[starts[place_of(driver, findings->items[i])]++] = findings->items[i];
    *findings = (finding_list){sorted, findings->count, findings->count};
    return IRCOST_OK;
}

ircost_status rewrite_module(struct arena *arena, LLVMModuleRef module,
                             const struct rewrite_options *options, finding_list *findings,
                             ircost_error *error)
{
    struct driver driver = {.arena = arena,
                            .module = module,
                            .options = options,
                            .findings = findings,
                            .error = error,
                            .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module))};
    ircost_status status = arena_guard(arena, check_targets, &driver, error);
    importer_free(driver.importer);
    driver.importer = NULL;
    for (uint32_t i = 0; i < decision_count && status == IRCOST_OK; i++)
        if (!options->only || (options->only >> i & 1))
            status = take_decision(&driver, &decisions[i]);
    LLVMDisposeBuilder(driver.builder);
    TRY(status);
    TRY(arena_guard(arena, sort_findings, &driver, error));
    return verify_module(module, "a fault in ircost broke the result", NULL, error);
}
