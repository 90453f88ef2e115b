/* Where more values are live than there are registers, or across a call than there are saved
 * ones, the least used go to the stack until each block's worst point fits. */
#include "model/overhead/liveness.h"
#include "model/overhead/overheads.h"
#include "model/price/legalize.h"

#include <stdlib.h>

/* A block's worst point, and how many registers it lacks. */
struct crowding {
    int32_t excess;
    ir_ref worst;
};

struct candidate {
    double weight;
    ir_ref value;
};

static int lightest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static struct crowding find_crowding(const struct lowering *lowering,
                                     const struct liveness *liveness, unsigned bank, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    const struct register_file *file = bank_file(lowering, bank);
    struct crowding crowding = {0};
    for (ir_ref insn = at->first; insn < at->end; insn++) {
        bool calls = liveness->calls_before[insn + 1] != liveness->calls_before[insn];
        uint32_t own = calls ? 0 : MAX(registers_within(lowering, liveness, insn, bank), 1U);
        int32_t excess = liveness->across[bank][insn] + (int32_t)own -
                         (int32_t)(calls ? file->saved : file->count);
        if (excess > crowding.excess)
            crowding = (struct crowding){excess, insn};
    }
    return crowding;
}

static bool is_in_the_way(const struct crowding *blocks, const struct segment *segment)
{
    const struct crowding *block = &blocks[segment->block];
    return block->excess > 0 && segment->from <= block->worst && block->worst < segment->to;
}

/* How often the value is used, for each instruction that it is live across. */
static double spill_weight(const struct liveness *liveness, const int64_t *runs, ir_ref value,
                           uint32_t home)
{
    const struct live_value *live = &liveness->values[value];
    double uses = (double)runs[home], length = SPILL_WEIGHT_LENGTH;
    for (uint32_t i = 0; i < live->segment_count; i++) {
        const struct segment *segment = &liveness->segments.items[live->first_segment + i];
        length += segment->to - segment->from;
        if (i < live->using_blocks)
            uses += (double)runs[segment->block];
    }
    return uses / length;
}

enum relief { RELIEVES_NOTHING, RELIEVES_RARE_CALLS, RELIEVES };

static enum relief relieve(const struct lowering *lowering, const struct liveness *liveness,
                           struct crowding *blocks, ir_ref value)
{
    const struct live_value *live = &liveness->values[value];
    enum relief relief = RELIEVES_NOTHING;
    for (uint32_t i = 0; i < live->segment_count; i++) {
        const struct segment *segment = &liveness->segments.items[live->first_segment + i];
        if (is_in_the_way(blocks, segment)) {
            blocks[segment->block].excess -= live->registers;
            bool is_rare = lowering->nodes[blocks[segment->block].worst].calls_rarely;
            relief = MAX(relief, is_rare ? RELIEVES_RARE_CALLS : RELIEVES);
        }
    }
    return relief;
}

/* A value is kept in a register through a loop that has room, wherever else it is spilled. With no
 * `crowded_loops` it is spilled only around a call that does not run. */
static uint32_t spill_share(const struct lowering *lowering, const bool *crowded_loops,
                            uint32_t block)
{
    uint32_t loop = lowering->flow->blocks[block].loop;
    return crowded_loops && (loop == IR_NONE || crowded_loops[loop]) ? FLOW_CERTAIN : 0;
}

static void spill(struct lowering *lowering, const struct liveness *liveness,
                  const bool *crowded_loops, ir_ref value)
{
    const struct live_value *live = &liveness->values[value];
    uint32_t block = lowering->nodes[value].block;
    struct legalized held = {.part = lowering->model->word, .parts = live->registers};
    if (live->bank != BANK_INTEGER)
        held = legalize_type(lowering->model, ir_value_type(lowering->function, value));
    ircost_cost store = stack_access_cost(lowering, ACCESS_STORE, held.part, held.parts);
    charge_rare_overhead(lowering, OVERHEAD_SPILLS, block, &store,
                         spill_share(lowering, crowded_loops, block));
    note_stack_accesses(lowering, block, value, false,
                        spill_share(lowering, crowded_loops, block) != 0);
    for (uint32_t i = 0; i < live->using_blocks; i++) { /* those blocks' segments come first */
        block = liveness->segments.items[live->first_segment + i].block;
        uint32_t share = spill_share(lowering, crowded_loops, block);
        count_rare_habit(lowering, HABIT_SPILL_LOAD, block, held.parts, share);
        note_stack_accesses(lowering, block, value, true, share != 0);
    }
}

/* The loops that call, or whose own blocks use more values from outside than there is room for. */
static const bool *find_crowded_loops(struct lowering *lowering, const struct liveness *liveness,
                                      unsigned bank)
{
    const struct flow *flow = lowering->flow;
    const struct ir_function *function = lowering->function;
    const struct register_file *file = bank_file(lowering, bank);
    bool *crowded = ARENA_ARRAY(lowering->arena, bool, flow->loop_count);
    uint32_t *used = ARENA_ARRAY(lowering->arena, uint32_t, flow->loop_count);
    ir_ref *counted = ARENA_ARRAY(lowering->arena, ir_ref, flow->loop_count);
    for (ir_ref value = 0; value < function->insn_count; value++) {
        const struct live_value *live = &liveness->values[value];
        for (uint32_t i = 0;
             live->bank == bank && live->segment_count > 1 && i < live->using_blocks; i++) {
            uint32_t loop =
                flow->blocks[liveness->segments.items[live->first_segment + i].block].loop;
            if (loop != IR_NONE && counted[loop] != value + 1) {
                counted[loop] = value + 1;
                used[loop] += live->registers;
                crowded[loop] |= used[loop] >= file->count;
            }
        }
    }
    for (uint32_t block = 0; block < function->block_count; block++) {
        uint32_t loop = flow->blocks[block].loop;
        if (loop != IR_NONE && block_clobbers(liveness, &function->blocks[block]) &&
            flow->blocks[block].share >= FLOW_CERTAIN / 2)
            crowded[loop] |= used[loop] > file->saved;
    }
    return crowded;
}

/* The values that are live at some block's worst point, lightest first. Returns how many. */
static uint32_t list_candidates(struct lowering *lowering, const struct liveness *liveness,
                                unsigned bank, const struct crowding *blocks,
                                struct candidate *candidates)
{
    const int64_t *runs = block_runs(lowering);
    uint32_t count = 0;
    for (ir_ref value = 0; value < lowering->function->insn_count; value++) {
        const struct live_value *live = &liveness->values[value];
        for (uint32_t i = 0; live->bank == bank && i < live->segment_count; i++)
            if (is_in_the_way(blocks, &liveness->segments.items[live->first_segment + i])) {
                candidates[count++] = (struct candidate){
                    spill_weight(liveness, runs, value, lowering->nodes[value].block), value};
                break;
            }
    }
    qsort(candidates, count, sizeof *candidates, lightest_first);
    return count;
}

static uint64_t spill_bank(struct lowering *lowering, struct liveness *liveness, unsigned bank)
{
    const struct register_file *file = bank_file(lowering, bank);
    if (!file->count ||
        (liveness->peak[bank] + 1 < file->count && liveness->call_peak[bank] <= file->saved))
        return 0;
    const struct ir_function *function = lowering->function;
    struct crowding *blocks =
        ARENA_RAW_ARRAY(lowering->arena, struct crowding, function->block_count);
    bool crowded = false;
    for (uint32_t block = 0; block < function->block_count; block++) {
        blocks[block] = find_crowding(lowering, liveness, bank, block);
        crowded |= blocks[block].excess > 0;
    }
    if (!crowded)
        return 0;
    struct candidate *candidates =
        ARENA_RAW_ARRAY(lowering->arena, struct candidate, function->insn_count);
    uint32_t count = list_candidates(lowering, liveness, bank, blocks, candidates);
    const bool *crowded_loops = find_crowded_loops(lowering, liveness, bank);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        enum relief relief = relieve(lowering, liveness, blocks, candidates[i].value);
        if (relief == RELIEVES_NOTHING)
            continue;
        spill(lowering, liveness, relief == RELIEVES ? crowded_loops : NULL, candidates[i].value);
        liveness->values[candidates[i].value].spilled = true;
        bytes += MIN(ir_type_of(lowering->function, candidates[i].value)->size, UINT16_MAX);
    }
    return bytes;
}

uint64_t charge_spills(struct lowering *lowering, struct liveness *liveness)
{
    return spill_bank(lowering, liveness, BANK_INTEGER) +
           spill_bank(lowering, liveness, BANK_FLOAT);
}
