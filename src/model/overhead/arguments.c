/* What the calling convention asks of parameters, arguments and results: accesses to the stack,
 * crossings between banks, and the registers that they must be in. */
#include "model/lower/constants.h"
#include "model/lower/unroll.h"
#include "model/overhead/liveness.h"
#include "model/overhead/overheads.h"
#include "model/price/legalize.h"

enum { COPIED_PIECE_BYTES = 16, MOST_COPIED_PIECES = 8 }; /* a longer byval is copied by a loop */

/* Hands out argument registers in order. */
struct assignment {
    uint32_t used[BANKS];
    uint32_t stack_words;
};

struct slot {
    uint32_t number; /* in its bank; IR_NONE on the stack */
    uint32_t registers;
    uint32_t stack_word; /* where it begins, if on the stack */
    uint8_t bank;
};

struct convention {
    struct lowering *lowering;
    const struct liveness *liveness;
    struct slot *parameters;
    struct transfers transfers;
};

/* A float that the convention passes in a float register, though no instruction computes on it. */
static bool crosses_banks(const struct lowering *lowering, ir_ref value)
{
    struct value_type type = result_type(lowering, value);
    if (!is_floating(type) || type.lanes || !bank_file(lowering, BANK_FLOAT)->arguments)
        return false;
    struct legalized held = legalize_type(lowering->model, type);
    if (type.bits == 16) /* without vectors to hold it, it is carried as an integer */
        return held.action != LEGALIZE_LEGAL &&
               !lowering->model->target->registers[REGISTER_VECTOR].count &&
               lowering->model->target->wave_lanes <= 1;
    return type.bits == 64 && held.registers == REGISTER_INTEGER;
}

/* Whether the instruction is a call in the IR, or to a function of the C library. */
static bool follows_convention(const struct lowering *lowering, ir_ref insn)
{
    enum opcode op = ir_op(lowering->function, insn);
    return op == OP_ARGUMENT || op == OP_CALL || op == OP_INVOKE || op == OP_FREM ||
           (opcode_has(op, TRAIT_INTRINSIC) && op != OP_FMULADD);
}

static bool passes_through(const struct convention *convention, ir_ref value)
{
    return arrives(&convention->lowering->nodes[value]) &&
           follows_convention(convention->lowering, value) &&
           !convention->liveness->values[value].crosses_call;
}

/* The registers of a vector whose lanes are too many to be passed, or returned, in them; else 0. */
static uint32_t lanes_in_memory(const struct lowering *lowering, struct value_type type,
                                bool returned)
{
    enum { MOST_DIRECT = 2, MOST_RETURNED = 4 };
    if (!is_scalarized(lowering->model, type) || lowering->model->target->wave_lanes > 1)
        return 0;
    uint32_t parts = MIN(legalize_type(lowering->model, type).parts, MOST_VALUE_REGISTERS);
    if (target_tends(lowering->model->target, TENDENCY_INDIRECT_LANES))
        return parts > MOST_DIRECT ? parts : 0;
    return returned && !is_floating(type) && parts > MOST_RETURNED ? parts : 0;
}

static struct slot assign(const struct lowering *lowering, struct assignment *assignment,
                          const struct ir_type *type)
{
    struct slot slot = {0};
    slot.bank = (uint8_t)bank_of(lowering, type, &slot.registers);
    if (!bank_file(lowering, slot.bank)->arguments)
        slot.bank = BANK_INTEGER;
    uint32_t *used = &assignment->used[slot.bank];
    slot.number = *used;
    *used += MIN(slot.registers, MOST_VALUE_REGISTERS);
    if (*used > bank_file(lowering, slot.bank)->arguments) {
        slot.number = IR_NONE;
        slot.stack_word = assignment->stack_words;
        assignment->stack_words += MIN(slot.registers, MOST_VALUE_REGISTERS);
    }
    return slot;
}

static void access_stack(struct lowering *lowering, enum access access, uint32_t block,
                         uint64_t words)
{
    ircost_cost cost = stack_access_cost(lowering, access, lowering->model->word, words);
    charge_overhead(lowering, OVERHEAD_ARGUMENTS, block, &cost);
}

static void copy_to_stack(struct lowering *lowering, uint32_t block, uint32_t type)
{
    uint64_t size = ir_type(lowering->function->module, type)->size;
    uint64_t pieces = MIN((size + COPIED_PIECE_BYTES - 1) / COPIED_PIECE_BYTES, MOST_COPIED_PIECES);
    access_stack(lowering, ACCESS_LOAD, block, pieces);
    access_stack(lowering, ACCESS_STORE, block, pieces);
}

/* Where a result has a register of its own, that comes before those of the arguments. */
static register_set slot_registers(const struct lowering *lowering, struct slot slot)
{
    bool shifted = slot.bank == BANK_INTEGER && !lowering->model->target->result_in_first_argument;
    return slot.number == IR_NONE ? 0 : register_run(slot.number + shifted, slot.registers);
}

static void transfer(struct convention *convention, ir_ref value, ir_ref at, register_set wanted,
                     register_set barred)
{
    VECTOR_PUSH(convention->lowering->arena, convention->transfers.list,
                (struct transfer){value, at, wanted, barred});
}

static register_set result_registers(const struct convention *convention, ir_ref value,
                                     uint32_t first)
{
    const struct live_value *values = convention->liveness->values;
    return register_run(first, values[values[value].holder].registers);
}

/* Moves between a float register and a pair of integer ones. `times` may be negative. */
static void charge_crossings(struct lowering *lowering, uint32_t block, int64_t times)
{
    const struct row *row =
        model_row(lowering->model, IDIOM_OPERATION(IDIOM_MOVE), float_type(32), NO_TYPE);
    if (row && times)
        charge_overhead(lowering, OVERHEAD_ARGUMENTS, block,
                        &(ircost_cost){.insns = times * row->size.insns,
                                       .bytes = times * row->size.bytes,
                                       .throughput = times * row->throughput,
                                       .source = (ircost_source)row->source});
}

/* A routine for one operation takes and gives integer registers. Its row was probed as a function,
 * and so holds a crossing for each operand and the result, which only a constant and a value in
 * memory need here. */
static void refund_crossings(struct lowering *lowering, ir_ref call)
{
    const struct node *node = &lowering->nodes[call];
    if (node->type.bits == 16 ||
        (node->operand_count && result_type(lowering, node->operands[0]).bits == 16 &&
         node->type.bits != 64))
        return; /* the rows of short floats were probed on integers */
    bool stored = flow_user_count(lowering->flow, call) == 1 &&
                  lowering->nodes[flow_users(lowering->flow, call)[0]].what == OP_STORE;
    int64_t count = crosses_banks(lowering, call) && !stored;
    for (uint32_t i = 0; i < node->operand_count; i++)
        count += crosses_banks(lowering, node->operands[i]) &&
                 ir_op(lowering->function, node->operands[i]) != OP_LOAD &&
                 !is_rebuilt(lowering, resolve(lowering, node->operands[i], NULL));
    count = MIN(count, lowering->analysis->insns[call].cost.insns - 1);
    charge_crossings(lowering, node->block, -MAX(count, 0));
}

/* The same holds for a single float that comes from memory or goes there, since that access can use
 * an integer register. */
static void refund_single_crossings(struct lowering *lowering, ir_ref call)
{
    const struct node *node = &lowering->nodes[call];
    const struct ir_function *function = lowering->function;
    if (node->what < OP_FPTRUNC || node->what > OP_SITOFP ||
        !bank_file(lowering, BANK_FLOAT)->arguments ||
        legalize_type(lowering->model, float_type(64)).registers != REGISTER_INTEGER)
        return;
    struct value_type single = float_type(32);
    bool loaded = same_type(lane_type(ir_value_type(function, node->operands[0])), single) &&
                  ir_op(function, node->operands[0]) == OP_LOAD;
    bool stored = same_type(lane_type(node->type), single) &&
                  flow_user_count(lowering->flow, call) == 1 &&
                  lowering->nodes[flow_users(lowering->flow, call)[0]].what == OP_STORE;
    int64_t lanes = MAX(node->copies, 1);
    if ((loaded || stored) && lowering->analysis->insns[call].cost.insns > lanes)
        charge_crossings(lowering, node->block, -lanes);
}

/* Such a parameter is not loaded on entry, since it may be able to stay on the stack. */
static bool only_passed_on(const struct lowering *lowering, ir_ref parameter)
{
    return flow_user_count(lowering->flow, parameter) == 1 &&
           lowering->nodes[flow_users(lowering->flow, parameter)[0]].tail_call;
}

/* Where arguments are pushed, a small constant is part of that instruction. */
static void refund_pushed_constant(struct lowering *lowering, ir_ref call, ir_ref value)
{
    int64_t bits;
    if (!lowering->model->has_memory_operands || !known_value(lowering, value, &bits) ||
        bits != (int8_t)bits)
        return;
    ircost_cost built =
        price_constant(lowering->model, integer_type(32), bits, lowering->size_level).cost;
    charge_overhead(lowering, OVERHEAD_ARGUMENTS, lowering->nodes[call].block,
                    &(ircost_cost){.insns = -built.insns,
                                   .bytes = -built.bytes,
                                   .throughput = -built.throughput});
}

static void pass_arguments(struct convention *convention, ir_ref call)
{
    struct lowering *lowering = convention->lowering;
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[call];
    enum opcode op = ir_op(function, call);
    const struct ir_call *site = op == OP_CALL || op == OP_INVOKE ? ir_call(function, call) : NULL;
    struct assignment assignment = {0};
    register_set filled[BANKS] = {0};
    for (uint32_t i = 0; i < node->operand_count; i++) {
        ir_ref value = resolve(lowering, node->operands[i], NULL);
        if (site && site->parameters && (site->parameters[i].flags & IR_BYVAL)) {
            copy_to_stack(lowering, node->block, site->parameters[i].pointee);
            continue;
        }
        if (follows_convention(lowering, call) && crosses_banks(lowering, value)) {
            charge_crossings(lowering, node->block,
                             !is_rebuilt(lowering, value) && !passes_through(convention, value) &&
                                 !(ir_op(function, value) == OP_LOAD &&
                                   flow_user_count(lowering->flow, value) == 1));
            continue;
        }
        struct slot slot = assign(lowering, &assignment, ir_type_of(function, node->operands[i]));
        if (node->tail_call && value < function->argument_count &&
            convention->parameters[value].number == IR_NONE) {
            if (slot.number == IR_NONE &&
                slot.stack_word == convention->parameters[value].stack_word &&
                !target_tends(lowering->model->target, TENDENCY_REWRITES_STACK_ARGUMENTS))
                continue; /* it stays where it arrived */
            if (only_passed_on(lowering, value))
                access_stack(lowering, ACCESS_LOAD, node->block, slot.registers);
        }
        if (slot.number == IR_NONE) {
            access_stack(lowering, ACCESS_STORE, node->block, slot.registers);
            count_habit(lowering, HABIT_ARGUMENT_PUSHED, node->block, slot.registers);
            refund_pushed_constant(lowering, call, value);
            lowering->passes_on_stack |= !node->tail_call;
        } else if (!is_rebuilt(lowering, value)) {
            transfer(convention, value, call, slot_registers(lowering, slot), filled[slot.bank]);
        }
        filled[slot.bank] |= slot_registers(lowering, slot);
    }
    if (site && !ir_is_constant(site->callee))
        transfer(convention, site->callee, call, 0, filled[BANK_INTEGER]);
    if (!follows_convention(lowering, call))
        refund_crossings(lowering, call);
    if (site && ir_type(function->module, site->function_type)->variadic)
        count_habit(lowering, HABIT_VARIADIC_CALL, node->block, 1);
}

/* Each field of a record has a result register of its own. Returns false for any other value. */
static bool pass_fields(struct convention *convention, ir_ref ret, ir_ref value)
{
    enum { MOST_FIELDS = 4 };
    struct lowering *lowering = convention->lowering;
    unsigned count = 0;
    for (; ir_op(lowering->function, value) == OP_INSERTVALUE && count < MOST_FIELDS;
         value = lowering->nodes[value].operands[0], count++) {
        ir_ref field = resolve(lowering, lowering->nodes[value].operands[1], NULL);
        if (is_rebuilt(lowering, field))
            continue;
        const int32_t *indices =
            lowering->function->words + lowering->function->insns[value].detail;
        uint32_t index = (uint32_t)indices[indices[0]];
        if (ir_op(lowering->function, field) != OP_EXTRACTVALUE)
            transfer(convention, field, ret, result_registers(convention, field, index), 0);
    }
    return count != 0;
}

static void pass_result(struct convention *convention, ir_ref ret)
{
    struct lowering *lowering = convention->lowering;
    const struct node *node = &lowering->nodes[ret];
    if (!lowering->analysis->insns[ret].input_count)
        return;
    ir_ref returned = node->operand_count ? resolve(lowering, node->operands[0], NULL) : 0;
    ir_ref value = convention->liveness->values[returned].holder;
    uint32_t stored =
        node->operand_count ? lanes_in_memory(lowering, result_type(lowering, returned), true) : 0;
    if (stored) {
        access_stack(lowering, ACCESS_STORE, node->block, stored);
        return;
    }
    if (crosses_banks(lowering, returned)) {
        charge_crossings(lowering, node->block, !passes_through(convention, value));
        return;
    }
    if (!pass_fields(convention, ret, returned))
        transfer(convention, returned, ret, result_registers(convention, returned, 0), 0);
}

static bool is_computed_on(const struct lowering *lowering, ir_ref value)
{
    for (uint32_t i = 0; i < flow_user_count(lowering->flow, value); i++) {
        ir_ref user = flow_users(lowering->flow, value)[i];
        if (lowering->nodes[user].what != OP_RET && lowering->nodes[user].what != OP_STORE &&
            !(lowering->nodes[user].calls && follows_convention(lowering, user)))
            return true;
    }
    return false;
}

static void receive(struct convention *convention, ir_ref value, register_set arrival,
                    register_set waiting)
{
    struct lowering *lowering = convention->lowering;
    if (follows_convention(lowering, value) && crosses_banks(lowering, value))
        charge_crossings(lowering, lowering->nodes[value].block, is_computed_on(lowering, value));
    else if (convention->liveness->values[value].use_count)
        transfer(convention, value, value, arrival, waiting);
}

/* Parameters leave their registers from the last to the first. */
static void receive_parameters(struct convention *convention)
{
    struct lowering *lowering = convention->lowering;
    const struct ir_function *function = lowering->function;
    struct assignment assignment = {0};
    register_set waiting[BANKS] = {0};
    convention->parameters = ARENA_ARRAY(lowering->arena, struct slot, function->argument_count);
    for (ir_ref argument = 0; argument < function->argument_count; argument++) {
        struct slot *slot = &convention->parameters[argument];
        uint32_t loaded = lanes_in_memory(lowering, ir_value_type(function, argument), false);
        if (loaded) {
            *slot = (struct slot){.number = assignment.used[BANK_INTEGER]++, .registers = 1};
            access_stack(lowering, ACCESS_LOAD, 0,
                         convention->liveness->values[argument].use_count ? loaded : 0);
            continue;
        }
        if (!crosses_banks(lowering, argument))
            *slot = assign(lowering, &assignment, ir_type_of(function, argument));
        if (slot->number != IR_NONE)
            receive(convention, argument, slot_registers(lowering, *slot), waiting[slot->bank]);
        else if (convention->liveness->values[argument].use_count &&
                 !only_passed_on(lowering, argument))
            access_stack(lowering, ACCESS_LOAD, 0, slot->registers);
        if (convention->liveness->values[argument].use_count)
            waiting[slot->bank] |= slot_registers(lowering, *slot);
    }
}

static void visit(struct convention *convention, ir_ref insn)
{
    struct lowering *lowering = convention->lowering;
    const struct node *node = &lowering->nodes[insn];
    bool returns = node->what == OP_RET && !lowering->blocks[node->block].leaves;
    if (node->calls)
        refund_single_crossings(lowering, insn);
    if (returns) {
        pass_result(convention, insn);
    } else if (node->what == OP_LANDINGPAD) {
        receive(convention, insn, result_registers(convention, insn, 0), 0);
    } else if (node->calls && !node->copies && (!node->type.lanes || ir_is_call(node->what))) {
        /* A call for each lane has moves that are counted with the lanes. */
        int64_t *executed = &convention->lowering->analysis->blocks[node->block].extra_insns;
        int64_t before = *executed;
        pass_arguments(convention, insn);
        receive(convention, insn, result_registers(convention, insn, 0), 0);
        *executed = node->calls_rarely ? before : *executed;
    }
}

struct transfers charge_arguments(struct lowering *lowering, const struct liveness *liveness)
{
    const struct ir_function *function = lowering->function;
    struct convention convention = {.lowering = lowering, .liveness = liveness};
    receive_parameters(&convention);
    for (uint32_t i = 0; i < lowering->flow->reachable_count; i++) {
        uint32_t block = lowering->flow->order[i];
        for (ir_ref insn = function->blocks[block].first;
             lowering->blocks[block].live && insn < function->blocks[block].end; insn++)
            visit(&convention, insn);
    }
    return convention.transfers;
}
