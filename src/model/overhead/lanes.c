/* The registers of vectors that no register holds. Lanes that live and die in one block are left
 * out of liveness, because the back end interleaves their code: it takes what registers it can get,
 * and spills only what must be live at once. A call is the exception, since every load goes before
 * it. */
#include "model/lower/unroll.h"
#include "model/overhead/overheads.h"
#include "model/price/legalize.h"

/* Short encodings reach this many registers, of which at most so many are scratch ones. */
enum { SHORT_REGISTERS = 8, SHORT_SCRATCH = 6 };

/* These were fitted to sweeps of single operations; see bench/tune.py. */
enum { LANE_TEMPORARIES = 5 }; /* registers that one lane's own code needs, at most */
enum { EAGER_REGISTERS = 13 }; /* that the scheduler takes beside the widest value */
enum { HELD_PERCENT = 35 };    /* of the lanes that could wait in memory, those that do not */
enum { PARTIAL_PERCENT = 45 }; /* of a checked wide product's instructions, those leaving a term */
enum { SPILL_PERCENT = 120 };  /* of a short access; high registers and far slots take long ones */
enum { RELOAD_PERCENT = 30 }; /* of the lanes spilled at calls, those not reloaded as an argument */
enum { LONG_OPERATION_PERCENT = 55, LONG_STORE_PERCENT = 50 }; /* of the lanes in high registers */

struct lanes {
    uint32_t registers; /* of all of them */
    uint32_t each;
    enum register_bank bank;
};

/* The most registers at any point of a block. */
struct lane_demand {
    uint32_t all[BANKS];    /* if no lane waits for another */
    uint32_t eager[BANKS];  /* of those, what the scheduler takes while it may */
    uint32_t widest[BANKS]; /* of one value that must be whole at once */
    uint32_t least[BANKS];  /* in the best order */
    uint32_t at_call[BANKS];
};

static struct lanes lanes_of_type(const struct lowering *lowering, struct value_type lane,
                                  uint32_t count)
{
    struct legalized held = legalize_type(lowering->model, lane);
    struct lanes lanes = {.each = held.parts,
                          .bank = held.registers == REGISTER_INTEGER ? BANK_INTEGER : BANK_FLOAT};
    if (lane.bits == 16 && is_floating(lane) && held.action != LEGALIZE_LEGAL)
        lanes.bank = BANK_INTEGER;
    /* A double waits in float registers, even if only a library computes on it. */
    if (lane.bits == 64 && is_floating(lane) && bank_file(lowering, BANK_FLOAT)->arguments)
        lanes.bank = BANK_FLOAT;
    lanes.registers = MIN(lanes.each * count, MOST_VALUE_REGISTERS);
    return lanes;
}

static struct lanes lanes_of(const struct lowering *lowering, ir_ref value)
{
    const struct node *node = &lowering->nodes[value];
    struct value_type type = ir_value_type(lowering->function, value);
    if (node->copies && (node->what == OP_LOAD || node->what == OP_ZEXT || !type.kind))
        return lanes_of_type(lowering, node->type, node->copies);
    if (node->copies && node->what == OP_SEXT) /* high words are made when they are wanted */
        type.bits = MIN(type.bits, lowering->model->widest_integer);
    return lanes_of_type(lowering, lane_type(type), type.lanes);
}

bool is_transient(const struct lowering *lowering, ir_ref value)
{
    const struct node *node = &lowering->nodes[value];
    struct value_type type = ir_value_type(lowering->function, value);
    if (node->copies && !type.kind) /* the pair that checked arithmetic gives */
        type = with_lanes(node->type, node->copies);
    if (!is_scalarized(lowering->model, type) || (arrives(node) && !node->copies) ||
        node->what == OP_PHI)
        return false;
    for (uint32_t i = 0; i < flow_user_count(lowering->flow, value); i++) {
        const struct node *user = &lowering->nodes[flow_users(lowering->flow, value)[i]];
        if (user->block != node->block || user->what == OP_PHI || user->what == OP_RET ||
            ir_is_call(user->what))
            return false;
    }
    return true;
}

static void charge_moves(struct lowering *lowering, uint32_t block, struct lanes lanes,
                         uint32_t times)
{
    struct value_type type = lanes.bank == BANK_FLOAT ? float_type(32) : lowering->model->word;
    const struct row *row = model_row(lowering->model, IDIOM_OPERATION(IDIOM_MOVE), type, NO_TYPE);
    if (!row)
        return;
    ircost_cost each = row_cost(row);
    each.latency = 0;
    ircost_cost all = cost_times(&each, (int64_t)lanes.each * times);
    charge_overhead(lowering, OVERHEAD_ARGUMENTS, block, &all);
}

static bool has_soft_lanes(const struct lowering *lowering, ir_ref value)
{
    struct value_type lane = lane_type(ir_value_type(lowering->function, value));
    return same_type(lane, float_type(64)) &&
           legalize_type(lowering->model, lane).action == LEGALIZE_SOFTEN;
}

/* Each lane but one waits elsewhere for its call, and so does its result. A row that has more than
 * its call already moves them, from one kind of register to another. */
static void move_around_calls(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    const struct ir_function *function = lowering->function;
    uint32_t count = node->copies;
    int64_t call = price_idiom(lowering, IDIOM_CALL_DIRECT).cost.insns;
    int64_t spare = lowering->analysis->insns[insn].cost.insns / count - call;
    for (uint32_t i = 0; i <= node->operand_count; i++) {
        ir_ref value = i < node->operand_count ? node->operands[i] : insn;
        if (ir_is_constant(value) && !is_floating(ir_value_type(function, value)) && spare > 0)
            continue; /* its row builds it in place */
        if (!is_floating(ir_value_type(function, value)) || spare-- <= 0)
            charge_moves(lowering, node->block,
                         lanes_of_type(lowering, lane_type(ir_value_type(function, value)), 1),
                         count - !ir_is_constant(value));
    }
    struct value_type result = ir_value_type(function, insn);
    /* A double from a narrow integer, whose row extends that and leaves the result where it is. */
    if (has_soft_lanes(lowering, insn) && ir_value_type(function, node->operands[0]).bits < 32 &&
        (node->what == OP_SITOFP || node->what == OP_UITOFP))
        charge_moves(lowering, node->block, lanes_of_type(lowering, float_type(32), 1), count);
    /* It comes back in a float register, unless its routine took the operand in integer ones. */
    if (is_floating(result) && result.bits < 32 &&
        !(node->what == OP_FPTRUNC && has_soft_lanes(lowering, node->operands[0])))
        charge_moves(lowering, node->block, lanes_of_type(lowering, float_type(32), 1), count);
}

static bool has_lanes(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return is_scalarized(lowering->model,
                         node->copies ? with_lanes(node->type, node->copies) : node->type) ||
           (node->what == OP_BITCAST &&
            is_scalarized(lowering->model, ir_value_type(lowering->function, node->operands[0])));
}

static void raise_to(uint32_t *most, uint32_t count)
{
    *most = MAX(*most, count);
}

/* With few registers, the steps of a wide product or of a checked operation are taken for all lanes
 * before the next step, so no operand dies early. */
static bool keeps_operands(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    uint32_t word = lowering->model->widest_integer;
    if (node->what >= OP_SADD_OVERFLOW && node->what <= OP_USUB_OVERFLOW)
        return node->type.bits >= word && bank_file(lowering, BANK_INTEGER)->count <= 16;
    return node->type.bits > word && (node->what == OP_MUL || node->what == OP_REDUCE_MUL);
}

/* A checked wide product leaves many terms to be added later. */
static uint32_t partial_products(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    bool checked = node->what == OP_SMUL_OVERFLOW || node->what == OP_UMUL_OVERFLOW;
    if (!checked || node->calls || node->type.bits <= lowering->model->widest_integer)
        return 0;
    return (uint32_t)MIN(lowering->analysis->insns[insn].cost.insns * PARTIAL_PERCENT / 100,
                         MOST_VALUE_REGISTERS);
}

/* Beside its own register, for making one lane of a value. */
static uint32_t temporaries(const struct lowering *lowering, ir_ref value)
{
    const struct node *node = &lowering->nodes[value];
    int64_t each = lowering->analysis->insns[value].cost.insns / MAX(node->copies, 1);
    return node->copies ? (uint32_t)MIN(1 + 2 * each, LANE_TEMPORARIES) : 1;
}

/* `readers` has, for each value, how many inputs have yet to read it. */
static void follow(struct lowering *lowering, const struct liveness *liveness, ir_ref insn,
                   uint32_t *readers, uint32_t *live, struct lane_demand *demand)
{
    const struct node *node = &lowering->nodes[insn];
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    uint32_t before[BANKS] = {live[0], live[1]}, at_once[BANKS] = {0}, taken[BANKS] = {0};
    for (uint32_t i = 0; i < cost->input_count; i++) {
        ir_ref input =
            liveness->values[lowering->analysis->inputs.items[cost->first_input + i].value].holder;
        if (!readers[input])
            continue;
        struct lanes lanes = lanes_of(lowering, input);
        taken[lanes.bank] += lanes.each;
        if (!--readers[input])
            live[lanes.bank] -= lanes.registers;
        /* Memory may be read until the first store, so all that is stored is ready by then. */
        if (node->what == OP_STORE || takes_variable_lane(lowering, insn) ||
            (!node->copies && ir_value_type(lowering->function, insn).lanes)) {
            raise_to(&at_once[lanes.bank], lanes.registers + temporaries(lowering, input));
            raise_to(&demand->widest[lanes.bank], lanes.registers);
        }
    }
    if (liveness->values[insn].holder == insn && liveness->values[insn].use_count &&
        is_transient(lowering, insn) && !streams_to_slot(lowering, insn)) {
        readers[insn] = liveness->values[insn].use_count;
        live[lanes_of(lowering, insn).bank] += lanes_of(lowering, insn).registers;
    }
    /* A reduction may call only once, to round its total. */
    bool calls_often = clobbers(node) && (node->copies || !has_lanes(lowering, insn) ||
                                          count_routines(lowering->analysis, insn) > 1);
    for (unsigned bank = 0; bank < BANKS; bank++) {
        uint32_t others = (uint32_t)liveness->across[bank][insn];
        raise_to(&demand->all[bank], others + MAX(before[bank], live[bank]));
        if (bank == BANK_INTEGER && keeps_operands(lowering, insn))
            at_once[bank] = before[bank] + LANE_TEMPORARIES + partial_products(lowering, insn);
        raise_to(&demand->least[bank], others + at_once[bank]);
        if (calls_often)
            raise_to(&demand->at_call[bank],
                     others + MAX(before[bank] - MIN(taken[bank], before[bank]),
                                  live[bank] - MIN(live[bank], 1U)));
    }
    if (calls_often && node->copies && has_lanes(lowering, insn))
        move_around_calls(lowering, insn);
}

/* How many of the registers in use no short encoding reaches. The allocator hands out the scratch
 * registers first, beginning with those for arguments. */
static uint32_t high_registers(const struct register_file *file, uint32_t used)
{
    uint32_t scratch = file->count - file->saved, low = MIN(file->arguments, SHORT_SCRATCH);
    uint32_t high = MIN(used, scratch) > low ? MIN(used, scratch) - low : 0;
    return used > SHORT_REGISTERS ? MAX(high, MIN(used, file->count) - SHORT_REGISTERS) : high;
}

/* A lane in a high register has a long load, and perhaps a long operation and a long store. */
static void charge_long_forms(struct lowering *lowering, uint32_t block,
                              const struct lane_demand *demand)
{
    enum role { LOADS, OPERATIONS, STORES, ROLES };
    const uint32_t percents[ROLES] = {100, LONG_OPERATION_PERCENT, LONG_STORE_PERCENT};
    const struct ir_block *at = &lowering->function->blocks[block];
    const struct model *model = lowering->model;
    int64_t insns[BANKS][ROLES] = {0}, slack[BANKS][ROLES] = {0}, hundredths = 0;
    for (ir_ref insn = at->first; insn < at->end; insn++) {
        const struct node *node = &lowering->nodes[insn];
        const ircost_cost *cost = &lowering->analysis->insns[insn].cost;
        /* Comparisons and moves have short forms for every register. */
        if (!cost->insns || !has_lanes(lowering, insn) || node->what == OP_SELECT)
            continue;
        enum register_bank bank = lanes_of_type(lowering, lane_type(node->type), 1).bank;
        enum role role = node->what == OP_LOAD    ? LOADS
                         : node->what == OP_STORE ? STORES
                                                  : OPERATIONS;
        insns[bank][role] +=
            role == OPERATIONS
                ? MIN(cost->insns, MAX(cost->insns / 2, MAX(node->copies, node->type.lanes)))
                : cost->insns;
        slack[bank][role] += MAX(cost->insns * model->long_form - cost->bytes, 0);
    }
    for (unsigned bank = 0; bank < BANKS; bank++) {
        int64_t high = high_registers(bank_file(lowering, bank), demand->eager[bank]);
        for (unsigned role = 0; role < ROLES; role++)
            if (insns[bank][role])
                hundredths += slack[bank][role] * percents[role] * MIN(high, insns[bank][role]) /
                              insns[bank][role];
    }
    int64_t step = model->target->shortest_insn;
    charge_overhead(lowering, OVERHEAD_ENCODING, block,
                    &(ircost_cost){.bytes = (hundredths / 100 + step / 2) / step * step,
                                   .source = IRCOST_ESTIMATED});
}

static uint64_t meet_demand(struct lowering *lowering, struct liveness *liveness, uint32_t block,
                            const struct lane_demand *demand, unsigned bank)
{
    const struct register_file *file = bank_file(lowering, bank);
    struct value_type type = bank == BANK_FLOAT ? float_type(file->bits) : lowering->model->word;
    uint32_t spilled = demand->least[bank] > file->count ? demand->least[bank] - file->count : 0;
    /* The scheduler does not find the best order, and holds some of the other lanes too. */
    if (demand->all[bank] > file->count + spilled)
        spilled += (demand->all[bank] - file->count - spilled) * HELD_PERCENT / 100;
    /* Reloading an argument takes the place of its move. */
    uint32_t reloaded = spilled;
    if (demand->at_call[bank] > file->saved) {
        raise_to(&spilled, demand->at_call[bank] - file->saved);
        raise_to(&reloaded, spilled * RELOAD_PERCENT / 100);
    }
    raise_to(&liveness->peak[bank], MIN(demand->eager[bank], file->count));
    raise_to(&liveness->call_peak[bank], MIN(demand->at_call[bank], file->saved));
    if (!spilled || !file->count)
        return 0;
    for (enum access access = ACCESS_LOAD; access <= ACCESS_STORE; access++) {
        ircost_cost cost =
            stack_access_cost(lowering, access, type,
                              (access == ACCESS_LOAD ? reloaded : spilled) * SPILL_PERCENT / 100);
        charge_overhead(lowering, OVERHEAD_SPILLS, block, &cost);
    }
    return (uint64_t)spilled * type.bits / 8;
}

uint64_t charge_lane_registers(struct lowering *lowering, struct liveness *liveness)
{
    const struct ir_function *function = lowering->function;
    if (!lowering->has_vectors)
        return 0;
    uint32_t *readers = ARENA_ARRAY(lowering->arena, uint32_t, function->insn_count);
    uint64_t bytes = 0;
    for (uint32_t block = 0; block < function->block_count; block++) {
        struct lane_demand demand = {0};
        uint32_t live[BANKS] = {0};
        for (ir_ref insn = function->blocks[block].first; insn < function->blocks[block].end;
             insn++)
            if (live[BANK_INTEGER] || live[BANK_FLOAT] || has_lanes(lowering, insn))
                follow(lowering, liveness, insn, readers, live, &demand);
        for (unsigned bank = 0; bank < BANKS; bank++) {
            const struct register_file *file = bank_file(lowering, bank);
            demand.eager[bank] =
                MIN(demand.all[bank],
                    MAX(file->count - file->saved,
                        MAX(demand.least[bank], demand.widest[bank] + EAGER_REGISTERS)));
        }
        if (lowering->model->target->shortest_insn == 2 &&
            (demand.eager[BANK_INTEGER] || demand.eager[BANK_FLOAT]))
            charge_long_forms(lowering, block, &demand);
        uint64_t own = meet_demand(lowering, liveness, block, &demand, BANK_INTEGER);
        own += meet_demand(lowering, liveness, block, &demand, BANK_FLOAT);
        bytes = MAX(bytes, own);
    }
    return bytes;
}
