/* Passes may replace a function by another of the same name, so each function whose size is wanted
 * gets a numbered name, by which it is found afterwards. */
#include "llvm/edit/rehearse.h"

#include "decide/plan/estimate.h"
#include "llvm/edit/editor.h"
#include "llvm/import/import.h"
#include "llvm/import/importer.h"
#include "llvm/read/value.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct measured {
    const char *name;
    const struct model *model;
    int64_t *bytes;
};

struct stage {
    struct arena *arena;
    const struct rehearsals *rehearsals;
    LLVMModuleRef original, module;
    LLVMBuilderRef builder;
    struct importer *importer;
    uint32_t pointer_bits;
    ircost_error *error;
    struct copies functions; /* from the original's to the module's */
    struct map as_is;        /* from a caller to its unchanged copy's place in `measured` */
    VECTOR(struct measured) measured;
};

void rehearsals_note(struct arena *arena, struct rehearsals *rehearsals, const struct plan *plan)
{
    uint64_t key = pointer_key(ir_function_global(plan->function)->origin);
    if (plan->edits.count)
        *map_slot(arena, &rehearsals->places, key) = MAP_ABSENT;
    if (!plan->to_rehearse)
        return;
    struct rehearsal *kept = ARENA_NEW(arena, struct rehearsal);
    *kept = *plan->to_rehearse;
    kept->callers = ARENA_ARRAY(arena, struct rehearsed_caller, kept->caller_count);
    memcpy(kept->callers, plan->to_rehearse->callers, kept->caller_count * sizeof *kept->callers);
    *map_slot(arena, &rehearsals->places, key) = rehearsals->all.count;
    VECTOR_PUSH(arena, rehearsals->all, kept);
}

const struct rehearsal *rehearsal_of(const struct rehearsals *rehearsals, LLVMValueRef callee)
{
    uint32_t place = map_get(&rehearsals->places, pointer_key(callee));
    return place == MAP_ABSENT ? NULL : rehearsals->all.items[place];
}

/* NULL for a function that has been deleted since it was asked for. */
static LLVMValueRef on_stage(const struct stage *stage, const void *origin)
{
    uint32_t place = map_get(&stage->functions.places, pointer_key(origin));
    return place == MAP_ABSENT ? NULL : stage->functions.values.items[place];
}

static void measure_later(struct stage *stage, LLVMValueRef function, const struct model *model,
                          int64_t *bytes)
{
    const char *wanted = arena_format(stage->arena, "ircost.rehearsed.%u", stage->measured.count);
    LLVMSetValueName2(function, wanted, strlen(wanted));
    request_passes(function, PASSES_OPTIMIZE);
    struct measured measured = {.name = arena_copy_string(stage->arena, name_of(function)),
                                .model = model};
    measured.bytes = bytes;
    VECTOR_PUSH(stage->arena, stage->measured, measured);
}

static uint32_t mark_calls(LLVMValueRef caller, LLVMValueRef callee)
{
    uint32_t count = 0;
    for (LLVMValueRef at = first_insn(caller); at; at = next_insn(at))
        if (is_call_to(at, callee)) {
            mark_for_inlining(at);
            count++;
        }
    return count;
}

static void stage_caller(struct stage *stage, struct rehearsed_caller *rehearsed,
                         LLVMValueRef callee)
{
    LLVMValueRef caller = on_stage(stage, rehearsed->origin);
    if (!caller)
        return;
    uint32_t *place = map_slot(stage->arena, &stage->as_is, pointer_key(caller));
    if (*place == MAP_ABSENT) {
        *place = stage->measured.count;
        measure_later(stage,
                      copy_function(stage->arena, stage->builder, caller, &(struct copies){0}),
                      rehearsed->model, &rehearsed->bytes_as_is);
    } else {
        struct measured again = stage->measured.items[*place];
        again.bytes = &rehearsed->bytes_as_is;
        VECTOR_PUSH(stage->arena, stage->measured, again);
    }
    LLVMValueRef copy = copy_function(stage->arena, stage->builder, caller, &(struct copies){0});
    rehearsed->calls = mark_calls(copy, callee);
    measure_later(stage, copy, rehearsed->model, &rehearsed->bytes_inlined);
}

static void set_stage(struct stage *stage)
{
    LLVMValueRef copy = LLVMGetFirstFunction(stage->module);
    for (LLVMValueRef at = LLVMGetFirstFunction(stage->original); at;
         at = LLVMGetNextFunction(at), copy = LLVMGetNextFunction(copy))
        record_copy(stage->arena, &stage->functions, at, copy);
    for (uint32_t i = stage->rehearsals->performed; i < stage->rehearsals->all.count; i++) {
        struct rehearsal *rehearsal = stage->rehearsals->all.items[i];
        LLVMValueRef callee = on_stage(stage, rehearsal->origin);
        for (uint32_t k = 0; callee && k < rehearsal->caller_count; k++)
            stage_caller(stage, &rehearsal->callers[k], callee);
        if (callee)
            measure_later(stage, callee, rehearsal->model, &rehearsal->bytes);
    }
}

/* A function that the passes deleted takes no bytes. */
static ircost_status measure(struct stage *stage)
{
    TRY(importer_new(stage->module, IMPORT_EXACT_FLAGS, stage->pointer_bits, &stage->importer,
                     stage->error));
    struct arena *scratch = arena_new_child(stage->arena);
    struct map known = {0}; /* from a function to its first place in `measured` */
    for (uint32_t i = 0; i < stage->measured.count; i++) {
        const struct measured *measured = &stage->measured.items[i];
        LLVMValueRef found = LLVMGetNamedFunction(stage->module, measured->name);
        if (!found || LLVMIsDeclaration(found))
            continue;
        uint32_t *first = map_slot(stage->arena, &known, pointer_key(found));
        if (*first != MAP_ABSENT) {
            *measured->bytes = *stage->measured.items[*first].bytes;
            continue;
        }
        *first = i;
        uint32_t global = 0;
        struct ir_function *function = NULL;
        TRY(import_global(stage->importer, found, &global, stage->error));
        TRY(import_function(stage->importer, scratch, global, &function, stage->error));
        *measured->bytes =
            tally_function(analyze_function(scratch, measured->model, function), true).bytes;
        arena_reset(scratch);
    }
    return IRCOST_OK;
}

static ircost_status perform(void *context)
{
    struct stage *stage = context;
    stage->arena = arena_new_child(stage->arena);
    set_stage(stage);
    TRY(run_requested_passes(stage->arena, stage->module, stage->error));
    return measure(stage);
}

ircost_status rehearse(struct arena *arena, struct rehearsals *rehearsals, LLVMModuleRef module,
                       uint32_t pointer_bits, ircost_error *error)
{
    if (rehearsals->performed == rehearsals->all.count)
        return IRCOST_OK;
    struct stage stage = {arena,
                          rehearsals,
                          module,
                          LLVMCloneModule(module),
                          LLVMCreateBuilderInContext(LLVMGetModuleContext(module)),
                          .pointer_bits = pointer_bits,
                          .error = error};
    LLVMStripModuleDebugInfo(stage.module);
    ircost_status status = arena_guard(arena, perform, &stage, error);
    importer_free(stage.importer);
    if (stage.arena != arena)
        arena_free(stage.arena);
    LLVMDisposeBuilder(stage.builder);
    LLVMDisposeModule(stage.module);
    rehearsals->performed = rehearsals->all.count;
    rehearsals->batches++;
    return status;
}
