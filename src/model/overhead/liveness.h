/* Which values are in registers where, once the cover has said what each instruction reads.
 * A value is live across instruction P if it is made before P and read after it. */
#ifndef IRCOST_MODEL_OVERHEAD_LIVENESS_H
#define IRCOST_MODEL_OVERHEAD_LIVENESS_H

#include "model/lower/lowering.h"

enum register_bank { BANK_INTEGER, BANK_FLOAT, BANKS }; /* vectors share the floats' bank */

enum { MOST_VALUE_REGISTERS = 1024 }; /* a wider value counts as this many */

/* As in LLVM's spill weights, this added length keeps a short range from being weighed by chance.
 */
enum { SPILL_WEIGHT_LENGTH = 25 };

/* The instructions of one block, from `from` up to `to`, that a value is live across. */
struct segment {
    uint32_t block, from, to;
};

struct live_value {
    ir_ref holder; /* the value whose register it is in: itself, unless it is a free cast */
    uint32_t first_segment, segment_count;
    uint32_t use_count;
    uint32_t using_blocks;
    uint16_t registers;
    uint8_t bank;
    bool crosses_call;
    bool spilled;
    bool is_record;    /* of several registers, each with a life of its own */
    bool overlaps_phi; /* it is live together with a phi that it flows into */
};

struct liveness {
    struct live_value *values; /* indexed like the instructions */
    bool *input_dies;          /* indexed like the analysis's inputs */
    int32_t *across[BANKS];    /* registers live across each instruction */
    uint32_t *calls_before; /* how many instructions before each, and in all, clobber registers */
    uint32_t peak[BANKS], call_peak[BANKS];
    VECTOR(struct segment) segments;
};

struct liveness *find_liveness(struct lowering *lowering);

/* A scalarized vector that stays in its block. It counts as no register; see overhead/lanes.c. */
bool is_transient(const struct lowering *lowering, ir_ref value);

/* The most that an instruction needs at once, beside those that are live across it. */
uint32_t registers_within(const struct lowering *lowering, const struct liveness *liveness,
                          ir_ref insn, unsigned bank);

bool is_live_in_block(const struct liveness *liveness, ir_ref value, uint32_t block);

/* For an instruction that overwrites an operand, one that it may: the holder of a value that dies
 * there. IR_NONE if there is none. */
ir_ref overwritten_operand(const struct lowering *lowering, const struct liveness *liveness,
                           ir_ref insn);

/* The bank of a type, and how many of its registers a value takes. */
enum register_bank bank_of(const struct lowering *lowering, const struct ir_type *type,
                           uint32_t *registers);

/* Copying a value of this type from registers to registers. It takes no latency, since nothing that
 * the model schedules waits for it. */
ircost_cost move_cost(const struct lowering *lowering, const struct ir_type *type);

/* The same for a value, in the bank that it is in. */
ircost_cost copy_cost(const struct lowering *lowering, const struct liveness *liveness,
                      ir_ref value);

/* Loading or storing `count` values of a legal type near the stack pointer. */
ircost_cost stack_access_cost(const struct lowering *lowering, enum access access,
                              struct value_type type, uint64_t count);

static inline const struct register_file *bank_file(const struct lowering *lowering, unsigned bank)
{
    return &lowering->model->target
                ->registers[bank == BANK_INTEGER ? REGISTER_INTEGER : REGISTER_FLOAT];
}

/* Whether the instruction overwrites the registers that calls need not save. */
static inline bool clobbers(const struct node *node)
{
    return node->calls && !node->tail_call && !node->preserves;
}

static inline bool block_clobbers(const struct liveness *liveness, const struct ir_block *block)
{
    return liveness->calls_before[block->end] != liveness->calls_before[block->first];
}

/* A parameter or a call's result, which arrives in a register not of the allocator's choosing. */
static inline bool arrives(const struct node *node)
{
    return node->what == OP_ARGUMENT || node->what == OP_LANDINGPAD || node->calls;
}

/* Whether a phi has a register, which its inputs must reach. */
static inline bool is_kept_phi(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return node->what == OP_PHI && node->needed && node->same_as == IR_NONE && !node->known &&
           lowering->analysis->insns[insn].rule != RULE_REWRITTEN;
}

#endif
