#include "model/overhead/frame/shrink_wrap.h"

#include "model/lower/constants.h"

/* There is one prologue, so it lies above all calls. */
static uint32_t common_dominator_of_calls(const struct lowering *lowering,
                                          const struct liveness *liveness)
{
    const struct flow *flow = lowering->flow;
    uint32_t common = IR_NONE;
    for (uint32_t i = 0; i < flow->reachable_count && common; i++) {
        uint32_t block = flow->order[i];
        if (!block_clobbers(liveness, &lowering->function->blocks[block]))
            continue;
        common = common == IR_NONE ? block : common;
        while (!flow_dominates(flow, common, block))
            common = flow->blocks[common].dominator;
    }
    return common == IR_NONE ? 0 : common;
}

/* The copy of a parameter to its saved register can wait, unless the code is built for size. */
static bool entry_fills_saved(const struct lowering *lowering, const struct liveness *liveness)
{
    const struct ir_block *entry = &lowering->function->blocks[0];
    for (ir_ref insn = lowering->function->argument_count; insn < entry->end; insn++)
        if (liveness->values[insn].crosses_call)
            return true;
    return lowering->size_level != SIZE_NORMAL;
}

const bool *find_framed_blocks(const struct lowering *lowering, const struct liveness *liveness,
                               bool at_entry, bool saves)
{
    const struct ir_function *function = lowering->function;
    bool *framed = ARENA_ARRAY(lowering->arena, bool, function->block_count);
    framed[common_dominator_of_calls(lowering, liveness)] = true;
    framed[0] |= at_entry || (saves && entry_fills_saved(lowering, liveness));
    for (uint32_t i = 0; i < lowering->flow->reachable_count; i++) {
        uint32_t block = lowering->flow->order[i];
        const struct ir_block *at = &function->blocks[block];
        framed[block] |= block_clobbers(liveness, at);
        for (uint32_t next = 0; next < at->successor_count; next++)
            framed[at->successors[next]] |=
                framed[block] && edge_is_live(lowering, block, at->successors[next]);
    }
    return framed;
}

/* Those that calls overwrite, less the link register. */
static register_set unsaved_registers(const struct lowering *lowering)
{
    const struct register_file *file = bank_file(lowering, BANK_INTEGER);
    return register_run(0, file->count - MIN(file->saved + 1, file->count));
}

/* The copy of a parameter can wait for the prologue, so long as its register is left alone. */
static register_set waiting_parameters(const struct lowering *lowering,
                                       const struct liveness *liveness,
                                       const struct allocation *allocation)
{
    register_set waiting = 0;
    for (ir_ref parameter = 0, number = 0; parameter < lowering->function->argument_count;
         parameter++) {
        const struct live_value *live = &liveness->values[parameter];
        if (live->bank != BANK_INTEGER)
            continue;
        register_set arrival = register_run(number, live->registers);
        if (live->use_count && allocation->held[parameter] != arrival)
            waiting |= arrival;
        number += live->registers;
    }
    return waiting & register_run(0, bank_file(lowering, BANK_INTEGER)->arguments);
}

static bool reads_stack(const struct lowering *lowering, const struct liveness *liveness,
                        ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->what == OP_HINT || node->what == OP_GEP || is_frame_slot(lowering, insn))
        return false;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        ir_ref value = node->operands[i];
        if (is_frame_slot(lowering, value) ||
            (value < lowering->function->argument_count &&
             value >= bank_file(lowering, BANK_INTEGER)->arguments &&
             liveness->values[value].bank == BANK_INTEGER))
            return true;
    }
    return false;
}

static bool entry_needs_frame(const struct lowering *lowering, const struct liveness *liveness,
                              const struct allocation *allocation)
{
    const struct ir_function *function = lowering->function;
    register_set barred =
        ~unsaved_registers(lowering) | waiting_parameters(lowering, liveness, allocation);
    for (ir_ref insn = function->argument_count; insn < function->blocks[0].end; insn++) {
        const struct live_value *live = &liveness->values[insn];
        if (lowering->nodes[insn].calls || live->crosses_call || live->spilled ||
            (live->bank == BANK_INTEGER && (allocation->held[insn] & barred)) ||
            (allocation->borrowed[insn] & barred) || reads_stack(lowering, liveness, insn))
            return true;
    }
    return false;
}

/* A constant for a phi gets a block on the edge, and with it a return of its own. */
static bool returns_without_frame(const struct lowering *lowering, const struct liveness *liveness,
                                  const struct allocation *allocation, uint32_t exit)
{
    const struct ir_function *function = lowering->function;
    const struct ir_block *at = &function->blocks[exit];
    if (ir_op(function, at->end - 1) != OP_RET || block_clobbers(liveness, at) ||
        has_constant_from(lowering, exit, 0))
        return false;
    for (ir_ref value = 0; value < function->blocks[0].end; value++)
        if ((liveness->values[value].crosses_call ||
             (allocation->held[value] & ~unsaved_registers(lowering))) &&
            is_live_in_block(liveness, value, exit))
            return false;
    return true;
}

static bool has_other_way_in(const struct lowering *lowering, uint32_t exit)
{
    const struct flow_block *at = &lowering->flow->blocks[exit];
    for (uint32_t i = 0; i < at->predecessor_count; i++)
        if (at->predecessors[i] && edge_is_live(lowering, at->predecessors[i], exit))
            return true;
    return false;
}

uint32_t find_shared_exit(const struct lowering *lowering, const struct liveness *liveness,
                          const struct allocation *allocation)
{
    const struct ir_block *entry = &lowering->function->blocks[0];
    if (entry->successor_count != 2 || lowering->blocks[0].branches != 1 ||
        entry_needs_frame(lowering, liveness, allocation))
        return IR_NONE;
    for (uint32_t edge = 0; edge < 2; edge++)
        if (has_other_way_in(lowering, entry->successors[edge]) &&
            returns_without_frame(lowering, liveness, allocation, entry->successors[edge]))
            return entry->successors[edge];
    return IR_NONE;
}
