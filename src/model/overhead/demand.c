/* Beside the values that are live, a point needs registers for its result, for arguments on their
 * way to the stack, and for the constants that are hoisted out of the loops around it. The
 * allocator gives those a saved register while it has any, and builds most of them again before it
 * would spill. */
#include "model/overhead/demand.h"

enum { CONSTANTS_PER_SPILL = 4 };

/* For each loop, the registers of that bank that constants hold in it; NULL without loops. */
static const uint32_t *count_hoisted(const struct lowering *lowering, unsigned bank)
{
    const struct flow *flow = lowering->flow;
    if (!flow->loop_count)
        return NULL;
    uint32_t *held = ARENA_ARRAY(lowering->arena, uint32_t, flow->loop_count);
    struct map counted = {0};
    for (uint32_t at = 0; at < lowering->shared.count; at++) {
        const struct shared_use *use = &lowering->shared.items[at];
        uint32_t block = lowering->nodes[use->user].block, loop = flow->blocks[block].loop;
        if (loop == IR_NONE || use->in_float_register != (bank == BANK_FLOAT) ||
            use->kind == SHARED_ARGUMENT || use->kind == SHARED_PHI_INPUT ||
            (use->operand != IR_NONE && use->block == block))
            continue;
        uint32_t *seen = map_slot(lowering->arena, &counted, hash_mix(use->key, loop));
        held[loop] += *seen == MAP_ABSENT;
        *seen = 0;
    }
    for (uint32_t loop = 0; loop < flow->loop_count; loop++)
        if (flow->loops[loop].parent != IR_NONE)
            held[loop] += held[flow->loops[loop].parent];
    return held;
}

/* Constants are made one at a time, as they are stored. */
static int32_t argument_registers(const struct lowering *lowering, ir_ref call, unsigned bank)
{
    const struct node *node = &lowering->nodes[call];
    uint32_t count = 0;
    for (uint32_t at = 0; at < node->operand_count && count < MOST_VALUE_REGISTERS; at++) {
        uint32_t registers;
        if (!ir_is_constant(node->operands[at]) &&
            bank_of(lowering, ir_type_of(lowering->function, node->operands[at]), &registers) ==
                bank)
            count += MIN(registers, MOST_VALUE_REGISTERS);
    }
    return (int32_t)count;
}

/* Two values that outlive different calls still need two saved registers if they meet between. */
static int32_t most_kept_together(const struct lowering *lowering, const struct liveness *liveness,
                                  unsigned bank)
{
    const struct ir_function *function = lowering->function;
    int32_t *changes = ARENA_ARRAY(lowering->arena, int32_t, function->insn_count + 1);
    for (ir_ref value = 0; value < function->insn_count; value++) {
        const struct live_value *live = &liveness->values[value];
        for (uint32_t i = 0; live->crosses_call && live->bank == bank && i < live->segment_count;
             i++) {
            const struct segment *segment = &liveness->segments.items[live->first_segment + i];
            changes[segment->from] += live->registers;
            changes[MIN(segment->to + 1, function->blocks[segment->block].end)] -= live->registers;
        }
    }
    int32_t together = 0, most = 0;
    for (ir_ref insn = 0; insn < function->insn_count; insn++) {
        together += changes[insn];
        most = MAX(most, together);
    }
    return most;
}

struct demand register_demand(const struct lowering *lowering, const struct liveness *liveness,
                              unsigned bank)
{
    const struct ir_function *function = lowering->function;
    const struct register_file *file = bank_file(lowering, bank);
    if (!file->count || (bank == BANK_FLOAT && !liveness->peak[bank]))
        return (struct demand){0};
    const uint32_t *hoisted = count_hoisted(lowering, bank);
    int32_t count = (int32_t)file->count, kept = (int32_t)MIN(file->saved, file->count);
    int32_t used = 0, saved = 0, spilled = 0;
    for (uint32_t block = 0; block < function->block_count; block++) {
        uint32_t loop = lowering->flow->blocks[block].loop;
        int32_t constants = loop == IR_NONE ? 0 : (int32_t)hoisted[loop];
        for (ir_ref insn = function->blocks[block].first; insn < function->blocks[block].end;
             insn++) {
            const struct node *node = &lowering->nodes[insn];
            int32_t live = liveness->across[bank][insn];
            if (clobbers(node)) {
                int32_t waiting =
                    node->operand_count > file->arguments / 2
                        ? argument_registers(lowering, insn, bank) - (count - kept) + 1
                        : 0;
                saved = MAX(saved, live + constants + MAX(waiting, 0));
                /* A value is spilled over all of its range, so one more goes than must. */
                spilled =
                    MAX(spilled, live + constants / CONSTANTS_PER_SPILL - kept + (kept && live));
                continue;
            }
            if (node->calls)
                live += argument_registers(lowering, insn, bank);
            else
                live += (int32_t)registers_within(lowering, liveness, insn, bank);
            used = MAX(used, live + constants);
            spilled = MAX(spilled, live + constants / CONSTANTS_PER_SPILL - count);
        }
    }
    saved = MAX(saved, used - (count - kept));
    if (liveness->call_peak[bank] && saved < kept)
        saved = MAX(saved, most_kept_together(lowering, liveness, bank));
    return (struct demand){(uint32_t)used, (uint32_t)saved, (uint64_t)spilled * file->bits / 8};
}
