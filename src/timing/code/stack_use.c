#include "timing/code/stack_use.h"

#include "support/cost.h"
#include "timing/code/call_depth.h"

static bool describe_use(struct program *program, const struct analysis *analysis, ir_ref insn,
                         struct stack_use *use)
{
    const struct ir_function *function = analysis->function;
    enum opcode op = ir_op(function, insn);
    if (op == OP_ALLOCA && is_dynamic_alloca(function, insn)) {
        use->kind = USES_ALLOCA;
        use->bytes =
            (int64_t)MIN(ir_type(function->module, function->insns[insn].detail)->size, INT64_MAX);
        return true;
    }
    if (op == OP_STACKSAVE || op == OP_STACKRESTORE) {
        ir_ref save = op == OP_STACKSAVE ? insn : ir_operands(function, insn)[0];
        use->kind = op == OP_STACKSAVE ? USES_SAVE : USES_RESTORE;
        use->save = ir_op(function, save) == OP_STACKSAVE ? save : IR_NONE;
        return true;
    }
    use->depth = unentered_depth(program, analysis, insn);
    return use->depth.unknown || use->depth.bytes[LEAN_HIGH];
}

const struct stack_use *list_stack_uses(struct program *program, const struct analysis *analysis,
                                        const struct event_layout *events,
                                        const struct event_segment *segment)
{
    const struct stack_use *first = NULL;
    for (ir_ref insn = segment->last + 1; insn-- > segment->first;) {
        struct stack_use use = {.next = first};
        if (!describe_use(program, analysis, insn, &use))
            continue;
        if (use.kind == USES_ALLOCA)
            use.word = 1 + events->first_word[insn] - events->first_word[segment->first];
        struct stack_use *kept = ARENA_NEW(program->arena, struct stack_use);
        *kept = use;
        first = kept;
    }
    return first;
}

bool jumps_from(const struct analysis *analysis, const struct event_segment *segment)
{
    for (ir_ref insn = segment->first; insn <= segment->last; insn++)
        if (analysis->insns[insn].call == TAIL_CALL)
            return true;
    return false;
}

bool moves_stack(const struct stack_use *uses)
{
    while (uses && uses->kind == USES_ROUTINE && !uses->depth.bytes[LEAN_HIGH])
        uses = uses->next;
    return uses != NULL;
}
