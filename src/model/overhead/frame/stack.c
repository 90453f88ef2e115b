/* How far a function moves the stack pointer, as -fstack-usage tells it: saved registers, locals,
 * spill slots, outgoing arguments, and the registers that a variadic function stores. */
#include "model/overhead/frame/slots.h"
#include "model/overhead/overheads.h"

/* Hands out argument registers in order, and then room on the stack. */
struct arguments {
    uint32_t used[BANKS];
    uint64_t stack_bytes;
};

static uint64_t word_bytes(const struct lowering *lowering)
{
    return (lowering->model->widest_integer + 7) / 8;
}

static void assign(const struct lowering *lowering, struct arguments *arguments,
                   const struct ir_type *type, const struct ir_parameter *parameter, bool variadic)
{
    const struct stack_rules *rules = &lowering->model->stack;
    uint64_t word = word_bytes(lowering);
    bool copied = parameter && (parameter->flags & IR_BYVAL);
    if (copied)
        type = ir_type(lowering->function->module, parameter->pointee);
    uint64_t words = round_up(MIN(type->size, INT32_MAX), word) / word;
    bool floats = !copied && (is_floating(type->value) || type->value.lanes) &&
                  bank_file(lowering, BANK_FLOAT)->arguments &&
                  (!variadic || rules->variadic_float_bytes);
    const struct register_file *file = bank_file(lowering, floats ? BANK_FLOAT : BANK_INTEGER);
    uint32_t *used = &arguments->used[floats ? BANK_FLOAT : BANK_INTEGER];
    uint64_t wanted = !floats ? words : type->value.lanes || type->value.bits <= file->bits ? 1 : 2;
    bool paired = type->align > word && rules->align > word;
    *used += paired && !floats && *used % 2;
    uint64_t left = file->arguments - MIN(*used, file->arguments);
    if (copied && !rules->splits_aggregates)
        left = 0;
    else
        *used = (uint32_t)MIN(*used + wanted, file->arguments);
    if (wanted <= left)
        return;
    if (type->kind >= IR_TYPE_ARRAY && rules->splits_aggregates)
        words -= left;
    arguments->stack_bytes =
        round_up(arguments->stack_bytes, paired ? 2 * word : word) + words * word;
}

static uint64_t outgoing_bytes(const struct lowering *lowering, ir_ref call)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[call];
    if (!ir_is_call(ir_op(function, call)))
        return 0;
    const struct ir_call *site = ir_call(function, call);
    bool variadic = ir_type(function->module, site->function_type)->variadic;
    struct arguments arguments = {0};
    for (uint32_t i = 0; i < node->operand_count; i++)
        assign(lowering, &arguments, ir_type_of(function, node->operands[i]),
               site->parameters ? &site->parameters[i] : NULL, variadic);
    return arguments.stack_bytes;
}

/* Argument registers go to the stack where va_arg, or a byval's address, must reach them. */
static uint64_t stored_argument_bytes(const struct lowering *lowering, bool starts_list)
{
    const struct ir_function *function = lowering->function;
    const struct stack_rules *rules = &lowering->model->stack;
    uint32_t integers = bank_file(lowering, BANK_INTEGER)->arguments, first = integers;
    struct arguments arguments = {0};
    for (ir_ref at = 0; at < function->argument_count; at++) {
        const struct ir_parameter *parameter =
            function->parameters ? &function->parameters[at] : NULL;
        if (parameter && (parameter->flags & IR_BYVAL) && rules->splits_aggregates)
            first = MIN(first, arguments.used[BANK_INTEGER]);
        assign(lowering, &arguments, ir_type_of(function, at), parameter, starts_list);
    }
    if (!starts_list)
        return (integers - first) * word_bytes(lowering);
    uint32_t floats = bank_file(lowering, BANK_FLOAT)->arguments - arguments.used[BANK_FLOAT];
    return (integers - MIN(first, arguments.used[BANK_INTEGER])) * word_bytes(lowering) +
           (uint64_t)floats * rules->variadic_float_bytes;
}

/* What the frame needs to know of a function's calls. */
struct calls {
    bool any, starts_list;
    uint64_t outgoing; /* bytes */
};

static struct calls mark_calls(const struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    struct calls calls = {.any = lowering->calls_implicitly};
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        const struct node *node = &lowering->nodes[insn];
        calls.starts_list |= node->what == OP_VA_START;
        if (!node->calls)
            continue;
        lowering->analysis->insns[insn].call = node->tail_call ? TAIL_CALL : CALL;
        calls.any |= !node->tail_call;
        if (!node->tail_call)
            calls.outgoing = MAX(calls.outgoing, outgoing_bytes(lowering, insn));
    }
    return calls;
}

/* A handler must keep every register that it or a callee overwrites, unless the processor does. */
static uint64_t saved_bytes(const struct lowering *lowering, const struct demand *demand,
                            unsigned bank, const struct calls *calls)
{
    const struct stack_rules *rules = &lowering->model->stack;
    const struct register_file *file = bank_file(lowering, bank);
    uint32_t attributes = lowering->function->attributes;
    const struct ir_code_options *options = &ir_function_global(lowering->function)->code;
    uint32_t scratch = scratch_count(file);
    uint32_t count = MIN(demand->saved, file->saved);
    if ((is_marked_handler(options) && !rules->interrupt_saves) ||
        convention_saves_more(options->convention))
        count += calls->any ? scratch : MIN(demand->used, scratch);
    if (rules->saves_apart || convention_saves_nothing(options->convention) ||
        (rules->noreturn_skips_saves && (attributes & IR_NORETURN) && (attributes & IR_NOUNWIND)))
        return 0;
    /* Narrower registers pair up as doubles, and the allocator takes one of each pair first. */
    if (bank == BANK_FLOAT)
        return file->bits < 64 && rules->pops_to_return
                   ? UINT64_C(8) * MIN(count, file->saved / 2)
                   : (uint64_t)count * MIN(file->bits, 64U) / 8;
    bool pointer = lowering->has_dynamic_locals || lowering->local_align > rules->align ||
                   (attributes & IR_FRAME_POINTER) ||
                   ((attributes & IR_FRAME_POINTER_NONLEAF) && calls->any);
    count = MIN(count + pointer, MAX(count, file->saved));
    bool link =
        !rules->return_address && (calls->any || pointer || (count && rules->pops_to_return));
    return (count + link) * word_bytes(lowering);
}

/* Arguments that are pushed for each call, a rounded stack pointer and the red zone are in no back
 * end's figure. */
static uint64_t slack_bytes(const struct lowering *lowering, const struct calls *calls)
{
    enum { MOST_RESERVED = 500 }; /* for arguments, by the Thumb-1 back end */
    const struct stack_rules *rules = &lowering->model->stack;
    bool pushes =
        rules->return_address || lowering->has_dynamic_locals || calls->outgoing > MOST_RESERVED;
    return (pushes ? round_up(calls->outgoing, rules->align) : 0) +
           (lowering->local_align > rules->align ? lowering->local_align - rules->align : 0) +
           (calls->any ? 0 : rules->red_zone);
}

void measure_stack(struct lowering *lowering, const struct demand *demands)
{
    const struct stack_rules *rules = &lowering->model->stack;
    struct analysis *analysis = lowering->analysis;
    uint32_t attributes = lowering->function->attributes;
    struct calls calls = mark_calls(lowering);
    analysis->has_dynamic_stack = lowering->has_dynamic_locals;
    if (attributes & IR_NAKED)
        return;
    uint64_t saved = 0, body = calls.outgoing;
    for (unsigned bank = 0; bank < BANKS; bank++) {
        const struct demand demand = demands[bank];
        saved += saved_bytes(lowering, &demand, bank, &calls);
        body += demand.spill_bytes;
        analysis->uses_floats |= bank == BANK_FLOAT && demand.used;
    }
    if (lowering->has_protector)
        body += word_bytes(lowering);
    body += stored_argument_bytes(lowering, calls.starts_list);
    /* Only a call needs the stack aligned, where the stack pointer may be odd at all. */
    uint64_t align =
        MAX(lowering->local_align, calls.any || !(rules->return_address || rules->pops_to_return)
                                       ? rules->align
                                       : word_bytes(lowering));
    uint64_t bytes =
        lay_out_locals(lowering, saved + rules->return_address) - rules->return_address + body;
    if (bytes || calls.any)
        bytes = round_up(bytes + rules->return_address, align) - rules->return_address;
    if (!calls.any && !lowering->has_dynamic_locals)
        bytes -= MIN(bytes - saved, rules->red_zone);
    analysis->stack = (int64_t)bytes;
    analysis->stack_slack = (uint32_t)MIN(slack_bytes(lowering, &calls), UINT32_MAX);
}
