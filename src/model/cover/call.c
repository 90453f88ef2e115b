/* Calls and returns: the instruction itself, and which calls become jumps. The moves around a call
 * depend on what is live, so they wait for arguments.c. */
#include "ir/assembly.h"
#include "model/cover/compare.h"
#include "model/cover/cover.h"
#include "model/cover/intrinsic.h"
#include "model/cover/vector/vector.h"
#include "model/lower/constants.h"
#include "model/lower/extension.h"
#include "model/lower/symbols.h"

/* Uses a value that goes to a fixed register, where a constant is built directly. */
static void use_in_fixed_register(struct lowering *lowering, ir_ref insn, ir_ref value,
                                  uint32_t flags, uint32_t latency)
{
    value = resolve(lowering, value, NULL);
    if (is_rebuilt(lowering, value)) {
        need_constant(lowering, insn, lowering->nodes[insn].block, value, SHARED_ARGUMENT);
        return;
    }
    if (promised_extension(flags))
        extend_operand(lowering, insn, value, promised_extension(flags));
    add_input(lowering, insn, value, latency);
}

void use_arguments(struct lowering *lowering, ir_ref call, uint32_t count, uint32_t latency)
{
    const struct node *node = &lowering->nodes[call];
    const struct ir_parameter *parameters = node->what == OP_CALL || node->what == OP_INVOKE
                                                ? ir_call(lowering->function, call)->parameters
                                                : NULL;
    /* Routines divide whole words. */
    uint32_t own = node->what < OP_UDIV || node->what > OP_SREM || !node->reads_extended ? 0
                   : node->reads_extended == EXTEND_SIGN ? IR_SIGNEXT
                                                         : IR_ZEROEXT;
    for (uint32_t i = 0; i < count; i++)
        use_in_fixed_register(lowering, call, node->operands[i],
                              parameters ? parameters[i].flags : own, latency);
}

static bool has_own_routine(const struct lowering *lowering, const struct node *node)
{
    return node->what == OP_MEMSET &&
           target_tends(lowering->model->target, TENDENCY_OWN_FILL_ROUTINES);
}

/* Such routines take the length before the fill, and one that clears takes no fill. */
static void list_routine_arguments(struct lowering *lowering, struct node *node)
{
    int64_t fill;
    ir_ref *operands = ARENA_RAW_ARRAY(lowering->arena, ir_ref, 3);
    operands[0] = node->operands[0];
    operands[1] = node->operands[2];
    operands[2] = node->operands[1];
    node->operands = operands;
    node->operand_count = known_value(lowering, operands[2], &fill) && !fill ? 2 : 3;
}

enum cost_rule cover_call(struct lowering *lowering, ir_ref call)
{
    const struct ir_function *function = lowering->function;
    struct node *node = &lowering->nodes[call];
    if (inline_assembly_of(function, call).template)
        return cover_assembly(lowering, call);
    if (node->what == OP_CALL && cover_library_call(lowering, call))
        return RULE_PATTERN;
    ir_ref callee = node->what == OP_RESUME ? IR_NONE : ir_call(function, call)->callee;
    bool direct = ir_is_constant(callee);
    const struct ir_global *named =
        callee == IR_NONE ? NULL : ir_global_of(function->module, callee);
    struct quote quote =
        direct
            ? price_direct_call(lowering, named, node->tail_call)
            : price_operation(lowering->model,
                              &(struct request){
                                  .what = node->tail_call ? OP_INDIRECTBR
                                                          : IDIOM_OPERATION(IDIOM_CALL_INDIRECT)});
    node->preserves = named && convention_preserves(named->code.convention);
    lowering->calls_implicitly |= node->preserves && !node->tail_call;
    charge_quote(lowering, call, &quote);
    node->calls = true;
    uint32_t latency = add_latency(0, quote.cost.latency);
    if (has_own_routine(lowering, node))
        list_routine_arguments(lowering, node);
    use_arguments(lowering, call, node->operand_count, latency);
    /* The moves of several arguments come between a jump and the load of its target. */
    bool may_fold = !node->tail_call || node->operand_count <= 1;
    if (!direct && !(may_fold && fold_memory_operand(lowering, call, callee, latency)))
        add_input(lowering, call, callee, latency);
    return RULE_CALL;
}

static bool has_result_buffer(const struct ir_function *function)
{
    return function->argument_count && function->parameters &&
           (function->parameters[0].flags & IR_SRET);
}

/* A convention with a result register of its own hands the result's buffer back in it. */
static bool returns_its_buffer(const struct lowering *lowering)
{
    return !lowering->model->target->result_in_first_argument &&
           has_result_buffer(lowering->function);
}

/* Where bytes have registers of their own, a truth is returned as one. Setting it from the flags
 * writes the whole byte. */
static bool is_clean_byte(const struct lowering *lowering, ir_ref value, unsigned depth)
{
    enum { DEEPEST_SEARCH = 3, MOST_OPERANDS = 8 };
    if (lowering->model->narrowest_integer > 8 || result_type(lowering, value).bits != 1)
        return false;
    if (is_rebuilt(lowering, value))
        return true;
    const struct node *node = &lowering->nodes[value];
    bool joins =
        node->what == OP_AND || node->what == OP_OR || node->what == OP_XOR || node->what == OP_PHI;
    for (uint32_t i = 0; joins && i < MIN(node->operand_count, MOST_OPERANDS); i++)
        joins = depth < DEEPEST_SEARCH && is_clean_byte(lowering, node->operands[i], depth + 1);
    return joins || is_comparison(node->what) || (node->extended & EXTEND_ZERO);
}

enum cost_rule cover_return(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    struct quote quote = price_operation(lowering->model, &(struct request){.what = OP_RET});
    charge_quote(lowering, insn, &quote);
    uint32_t flags = lowering->function->result_flags;
    if (node->what == OP_RET && node->operand_count &&
        is_clean_byte(lowering, resolve(lowering, node->operands[0], NULL), 0))
        flags = 0;
    if (lowering->has_vectors && node->what == OP_RET && node->operand_count)
        charge_returned_lanes(lowering, insn);
    if (node->what == OP_RET && node->operand_count)
        use_in_fixed_register(lowering, insn, node->operands[0], flags, 0);
    else if (returns_its_buffer(lowering))
        add_input(lowering, insn, 0, 0);
    return RULE_OPERATION;
}

static bool emits_nothing(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return node->what == OP_HINT || node->what == OP_PHI || node->what == OP_EXTRACTVALUE ||
           node->what == OP_INSERTVALUE || node->same_as != IR_NONE || node->known ||
           (node->what == OP_TRUNC && !node->type.lanes);
}

/* The last instruction before a block's terminator that is code; IR_NONE if there is none. */
static ir_ref last_code(const struct lowering *lowering, uint32_t block)
{
    const struct ir_block *at = &lowering->function->blocks[block];
    for (ir_ref insn = at->end - 1; insn-- > at->first;)
        if (!emits_nothing(lowering, insn))
            return insn;
    return IR_NONE;
}

/* The integer registers, or words of the stack, that an argument takes. */
static uint32_t argument_words(const struct lowering *lowering, ir_ref value)
{
    struct value_type type = result_type(lowering, value);
    if (type.kind && !is_scalar_integer(type) &&
        lowering->model->target->registers[REGISTER_FLOAT].arguments)
        return 0;
    uint64_t bits = type.kind ? total_bits(type)
                              : 8 * MIN(ir_type_of(lowering->function, value)->size, UINT16_MAX);
    return (uint32_t)((bits + lowering->model->widest_integer - 1) /
                      lowering->model->widest_integer);
}

static bool passes_on_the_stack(const struct lowering *lowering, ir_ref call)
{
    const struct node *node = &lowering->nodes[call];
    uint32_t words = 0, own = 0;
    for (uint32_t i = 0; i < node->operand_count; i++)
        words += argument_words(lowering, node->operands[i]);
    if (words <= lowering->model->target->registers[REGISTER_INTEGER].arguments)
        return false;
    for (ir_ref parameter = 0; parameter < lowering->function->argument_count; parameter++)
        own += argument_words(lowering, parameter);
    return words > own || target_tends(lowering->model->target, TENDENCY_REGISTER_TAIL_CALLS);
}

static bool becomes_one_call(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->what == OP_CALL)
        return !inline_assembly_of(lowering->function, insn).template &&
               !passes_on_the_stack(lowering, insn);
    if (ir_is_memory_intrinsic(node->what))
        return !inline_copy_row(lowering, insn) && !has_own_routine(lowering, node);
    if (!is_floating(node->type) || node->type.lanes)
        return false;
    struct request request = plain_request(lowering, insn);
    struct quote quote = price_operation(lowering->model, &request);
    return quote.calls == 1 && quote.cost.insns == 1;
}

/* What a returning block returns when it is entered from `from`; IR_NONE for nothing. */
static ir_ref returned_value(const struct lowering *lowering, ir_ref ret, uint32_t from)
{
    const struct node *node = &lowering->nodes[ret];
    if (!node->operand_count)
        return IR_NONE;
    ir_ref value = resolve(lowering, node->operands[0], NULL);
    if (ir_op(lowering->function, value) != OP_PHI || lowering->nodes[value].block != node->block)
        return value;
    for (uint32_t i = 0; i < lowering->nodes[value].operand_count; i++)
        if (ir_phi_blocks(lowering->function, value)[i] == from)
            return resolve(lowering, lowering->nodes[value].operands[i], NULL);
    return value;
}

/* Whether `result` is in place once the call returns: it is the call's result, its parts packed
 * again, or the argument that the callee hands back. */
static bool is_left_by(const struct lowering *lowering, ir_ref call, ir_ref result)
{
    enum { MOST_STEPS = 16 };
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[call];
    const struct ir_global *callee =
        node->what == OP_CALL ? ir_global_of(function->module, ir_call(function, call)->callee)
                              : NULL;
    if ((ir_is_memory_intrinsic(node->what) || (callee && callee->code.returns_first)) &&
        node->operand_count && result == resolve(lowering, node->operands[0], NULL))
        return true;
    if (ir_op(function, result) == OP_EXTRACTVALUE)
        return lowering->nodes[result].operands[0] == call && !ir_first_index(function, result);
    unsigned steps = 0;
    for (; ir_op(function, result) == OP_INSERTVALUE && steps < MOST_STEPS; steps++) {
        ir_ref part = lowering->nodes[result].operands[1];
        for (; ir_op(function, part) == OP_EXTRACTVALUE && steps < MOST_STEPS; steps++)
            part = lowering->nodes[part].operands[0];
        if (part != call)
            return false;
        result = lowering->nodes[result].operands[0];
    }
    return result == call || (steps && ir_is_undefined(function->module, result));
}

/* A function that hands its buffer back can leave that to a callee that fills the same one. */
static bool keeps_result_buffer(const struct lowering *lowering, ir_ref call)
{
    const struct node *node = &lowering->nodes[call];
    if (!has_result_buffer(lowering->function) ||
        !target_tends(lowering->model->target, TENDENCY_KEEPS_RESULT_BUFFER))
        return false;
    const struct ir_parameter *parameters =
        node->what == OP_CALL ? ir_call(lowering->function, call)->parameters : NULL;
    return !returns_its_buffer(lowering) || !parameters || !node->operand_count ||
           !(parameters[0].flags & IR_SRET) || node->operands[0] != 0;
}

static bool try_tail_call(struct lowering *lowering, uint32_t block, ir_ref ret)
{
    const struct ir_function *function = lowering->function;
    ir_ref call = last_code(lowering, block);
    if (call == IR_NONE || !((function->insns[call].flags & (IR_TAIL | IR_MUSTTAIL)) ||
                             function->insns[call].op == OP_FREM))
        return false;
    ir_ref result = returned_value(lowering, ret, block);
    uint32_t promise = function->result_flags & (IR_ZEROEXT | IR_SIGNEXT);
    if ((result != IR_NONE && !is_left_by(lowering, call, result)) ||
        (function->insns[call].op == OP_CALL &&
         (promise & ~ir_call(function, call)->result_flags)) ||
        keeps_result_buffer(lowering, call) || !becomes_one_call(lowering, call))
        return false;
    lowering->nodes[call].tail_call = lowering->nodes[call].needed = true;
    lowering->blocks[block].leaves = true;
    settle(lowering, function->blocks[block].end - 1, RULE_FOLDED, call);
    return true;
}

/* A block that only returns is copied into each predecessor that ends in a call. */
static void share_return(struct lowering *lowering, uint32_t block, ir_ref ret)
{
    enum { MOST_PHI_INPUTS = 256 }; /* each predecessor searches them */
    const struct ir_function *function = lowering->function;
    const struct flow_block *at = &lowering->flow->blocks[block];
    bool reached = block == 0 || at->predecessor_count > MOST_PHI_INPUTS;
    for (uint32_t i = 0; at->predecessor_count <= MOST_PHI_INPUTS && i < at->predecessor_count;
         i++) {
        uint32_t from = at->predecessors[i];
        if (edge_is_live(lowering, from, block) &&
            !(lowering->nodes[function->blocks[from].end - 1].what == OP_JUMP &&
              try_tail_call(lowering, from, ret)))
            reached = true;
    }
    lowering->blocks[block].live = reached;
    for (ir_ref insn = function->blocks[block].first; !reached && insn <= ret; insn++)
        settle(lowering, insn, RULE_NO_CODE, IR_NONE);
}

void find_tail_calls(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    const struct ir_code_options *options = &ir_function_global(function)->code;
    const struct row *jump = model_idiom_row(lowering->model, IDIOM_CALL_TAIL);
    /* Where there is no such jump, the row is a call and a return. */
    if (!jump || jump->size.insns > price_idiom(lowering, IDIOM_CALL_DIRECT).cost.insns ||
        !source_has_price((ircost_source)jump->source) ||
        (function->attributes & (IR_NO_TAIL_CALLS | IR_OPTNONE)) ||
        (options->flags & IR_INTERRUPT) || convention_saves_more(options->convention))
        return;
    for (uint32_t block = 0; block < function->block_count; block++) {
        ir_ref ret = function->blocks[block].end - 1;
        if (!lowering->blocks[block].live || ir_op(function, ret) != OP_RET)
            continue;
        if (last_code(lowering, block) == IR_NONE)
            share_return(lowering, block, ret);
        else
            try_tail_call(lowering, block, ret);
    }
}
