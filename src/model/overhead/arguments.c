/* What the calling convention asks of parameters, arguments and results: accesses to the stack,
 * crossings between banks, and the registers that they must be in. */
#include "model/lower/constants.h"
#include "model/lower/unroll.h"
#include "model/overhead/crossings.h"
#include "model/overhead/overheads.h"
#include "model/overhead/short_floats.h"
#include "model/price/legalize.h"

enum { COPIED_PIECE_BYTES = 16, MOST_COPIED_PIECES = 8 }; /* a longer byval is copied by a loop */

/* Hands out argument registers in order. */
struct assignment {
    uint32_t used[BANKS];
    uint32_t stack_words;
    bool is_routine; /* for one operation, which takes a soft double in integer registers */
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
    else if (!assignment->is_routine && is_soft_double(lowering, type->value))
        slot.bank = BANK_FLOAT;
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

/* Accesses the stacked values from `first` on, which lie side by side. Two words go together, if
 * the target has pairs and no padding comes between them. */
static void access_stacked(struct convention *convention, enum access access, uint32_t first)
{
    struct lowering *lowering = convention->lowering;
    const struct model *model = lowering->model;
    struct stacked_value *stacked = convention->transfers.stacked.items;
    enum idiom idiom = access == ACCESS_LOAD ? IDIOM_LOAD_PAIR : IDIOM_STORE_PAIR;
    uint32_t end = convention->transfers.stacked.count, singles = 0, pairs = 0;
    if (first == end)
        return;
    const struct row *pair =
        model_immediate_row(model, IDIOM_OPERATION(idiom), model->word, 0, lowering->size_level);
    bool has_half = false; /* of a pair, in the value before */
    for (uint32_t at = first, words; at < end; at++) {
        const struct ir_type *type = ir_type_of(lowering->function, stacked[at].value);
        bool pairs_up = bank_of(lowering, type, &words) == BANK_INTEGER && pair &&
                        MAX(8 * type->size, 32U) >= model->widest_integer;
        words = MIN(words, MOST_VALUE_REGISTERS);
        uint32_t made = pairs_up ? (words + has_half) / 2 : 0;
        singles += words - 2 * made;
        pairs += made;
        stacked[at].paired = made != 0;
        if (made && has_half)
            stacked[at - 1].paired = true;
        has_half = pairs_up && (words + has_half) % 2;
    }
    uint32_t block = lowering->nodes[stacked[first].at].block;
    access_stack(lowering, access, block, singles);
    if (pair) {
        ircost_cost each = row_cost(pair), all = cost_times(&each, pairs);
        charge_overhead(lowering, OVERHEAD_ARGUMENTS, block, &all);
    }
}

static void stack(struct convention *convention, ir_ref value, ir_ref at)
{
    VECTOR_PUSH(convention->lowering->arena, convention->transfers.stacked,
                (struct stacked_value){.value = value, .at = at});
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

/* Where a store to the stack is long, several arguments are pushed, and dropped after the call. */
static bool push_stacked(struct convention *convention, ir_ref call, uint32_t words)
{
    enum { LEAST_PUSHED = 2, PUSH_BYTES = 2, DROP_BYTES = 4 };
    struct lowering *lowering = convention->lowering;
    if (!lowering->model->has_memory_operands || lowering->nodes[call].tail_call ||
        words < LEAST_PUSHED)
        return false;
    int64_t steps = 1 + words % 2; /* an odd number is padded first */
    ircost_cost cost = stack_access_cost(lowering, ACCESS_STORE, lowering->model->word, words);
    cost.insns += steps;
    cost.bytes = (int64_t)PUSH_BYTES * words + DROP_BYTES * steps;
    charge_overhead(lowering, OVERHEAD_ARGUMENTS, lowering->nodes[call].block, &cost);
    return true;
}

/* If not, the crossing puts it in its place. */
static bool is_in_bank(const struct convention *convention, ir_ref value, unsigned bank)
{
    const struct live_value *values = convention->liveness->values;
    return bank != BANK_INTEGER || values[values[value].holder].bank == BANK_INTEGER ||
           !is_soft_double(convention->lowering, result_type(convention->lowering, value));
}

/* Of an operation that takes several routines, a later operand outlasts the first, and then takes
 * a move. */
static void pass_later(struct convention *convention, ir_ref call, ir_ref value)
{
    struct lowering *lowering = convention->lowering;
    const struct register_file *file = bank_file(lowering, BANK_INTEGER);
    if (is_rebuilt(lowering, value) || !is_in_bank(convention, value, BANK_INTEGER))
        return;
    transfer(convention, value, call, 0, register_run(0, scratch_count(file)));
    ircost_cost cost = move_cost(lowering, ir_type_of(lowering->function, value));
    charge_overhead(lowering, OVERHEAD_ARGUMENTS, lowering->nodes[call].block, &cost);
}

static void pass_arguments(struct convention *convention, ir_ref call)
{
    struct lowering *lowering = convention->lowering;
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[call];
    enum opcode op = ir_op(function, call);
    const struct ir_call *site = op == OP_CALL || op == OP_INVOKE ? ir_call(function, call) : NULL;
    struct assignment assignment = {.is_routine = !follows_convention(lowering, call)};
    register_set filled[BANKS] = {0};
    bool several_calls = assignment.is_routine &&
                         count_routines(lowering->analysis, call) > (op == OP_FMULADD ? 1 : 2);
    uint32_t first_stacked = convention->transfers.stacked.count;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        ir_ref value = resolve(lowering, node->operands[i], NULL);
        if (site && site->parameters && (site->parameters[i].flags & IR_BYVAL)) {
            copy_to_stack(lowering, node->block, site->parameters[i].pointee);
            continue;
        }
        if (several_calls && i >= (op == OP_FMULADD ? 2U : 1U)) {
            pass_later(convention, call, value);
            continue;
        }
        if (assignment.is_routine && i && (op == OP_SMUL_OVERFLOW || op == OP_UMUL_OVERFLOW))
            assign(lowering, &assignment, ir_type_of(function, value)); /* it was widened */
        if (!assignment.is_routine && crosses_banks(lowering, convention->liveness, value)) {
            assign(lowering, &assignment, ir_type_of(function, value));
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
            stack(convention, value, call);
            count_habit(lowering, HABIT_ARGUMENT_PUSHED, node->block, slot.registers);
            refund_pushed_constant(lowering, call, value);
        } else if (!is_rebuilt(lowering, value) && is_in_bank(convention, value, slot.bank)) {
            transfer(convention, value, call, slot_registers(lowering, slot), filled[slot.bank]);
        }
        filled[slot.bank] |= slot_registers(lowering, slot);
    }
    if (!push_stacked(convention, call, assignment.stack_words)) {
        access_stacked(convention, ACCESS_STORE, first_stacked);
        lowering->passes_on_stack |=
            convention->transfers.stacked.count > first_stacked && !node->tail_call;
    }
    if (assignment.stack_words && lowering->has_dynamic_locals) {
        /* The frame cannot keep room for them, so the stack pointer moves before and after. */
        ircost_cost move = move_cost(lowering, &(struct ir_type){.value = lowering->model->word});
        move = cost_times(&move, 2);
        charge_overhead(lowering, OVERHEAD_ARGUMENTS, node->block, &move);
    }
    for (uint32_t i = first_stacked; i < convention->transfers.stacked.count; i++)
        convention->transfers.stacked.items[i].barred = filled[BANK_INTEGER];
    if (site && !ir_is_constant(site->callee))
        transfer(convention, site->callee, call, 0, filled[BANK_INTEGER]);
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
    if (!ir_is_constant(returned) && crosses_banks(lowering, convention->liveness, returned)) {
        if (!return_short_float(lowering, node->block, returned))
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
    if (follows_convention(lowering, value) && crosses_banks(lowering, convention->liveness, value))
        charge_crossings(lowering, lowering->nodes[value].block,
                         is_converted_in_place(lowering, value) ? -1
                                                                : is_computed_on(lowering, value));
    else if (convention->liveness->values[value].use_count &&
             (follows_convention(lowering, value) || is_in_bank(convention, value, BANK_INTEGER)))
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
        if (!crosses_banks(lowering, convention->liveness, argument))
            *slot = assign(lowering, &assignment, ir_type_of(function, argument));
        if (slot->number != IR_NONE)
            receive(convention, argument, slot_registers(lowering, *slot), waiting[slot->bank]);
        else if (convention->liveness->values[argument].use_count &&
                 !only_passed_on(lowering, argument))
            stack(convention, argument, argument);
        if (convention->liveness->values[argument].use_count)
            waiting[slot->bank] |= slot_registers(lowering, *slot);
    }
    access_stacked(convention, ACCESS_LOAD, 0);
}

static void visit(struct convention *convention, ir_ref insn)
{
    struct lowering *lowering = convention->lowering;
    const struct node *node = &lowering->nodes[insn];
    bool returns = node->what == OP_RET && !lowering->blocks[node->block].leaves;
    if (bank_file(lowering, BANK_FLOAT)->bits < 64 && bank_file(lowering, BANK_FLOAT)->arguments)
        refund_crossings(lowering, convention->liveness, insn);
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
