/* Translates a function's segments, instruction by instruction, with the overheads that run. */
#include "timing/code/builder.h"

#include "ir/intrinsic_access.h"
#include "model/select.h"
#include "timing/code/call_depth.h"

enum { CODE_SPACE_BITS = 30, FUNCTION_ALIGN = 16, WIDEST_ROUTINE_BYTES = 32 };
enum { LARGEST_ACCESS = 1 << 16 }; /* bytes of it that go through the caches */

static const struct row *access_row(const struct builder *builder, unsigned op,
                                    struct value_type type)
{
    const struct model *model = builder->analysis->model;
    const struct row *row = model_row(model, (operation)op, type, NO_TYPE);
    return row ? row : model_row(model, (operation)op, model->word, NO_TYPE);
}

static void open_account(struct builder *builder, ir_ref insn, bool own)
{
    struct timed_program *timed = builder->timed;
    const struct ir_function *function = builder->function;
    if (!own && timed->accounts.count > builder->segment->first_account) {
        const struct account *last = &timed->accounts.items[timed->accounts.count - 1];
        const struct ir_location *locations = function->module->locations.items;
        uint32_t was = function->insns[last->site.insn].location,
                 is = function->insns[insn].location;
        bool same_line = was == is || (was && is && locations[was].line == locations[is].line &&
                                       locations[was].file == locations[is].file);
        if (!last->routine && last->callee == IR_NONE && (same_line || !is))
            return;
    }
    builder->account = timed->accounts.count;
    VECTOR_PUSH(timed->arena, timed->accounts,
                (struct account){{builder->made->routine, insn}, IR_NONE, NULL});
}

static void make_access(struct builder *builder, struct op_draft *draft, enum timed_kind kind,
                        ir_ref insn, uint32_t word, uint64_t size)
{
    draft->op.kind = (uint8_t)kind;
    draft->op.word = (uint16_t)(word_of_insn(builder, insn) + word);
    draft->op.size = (uint32_t)MIN(MAX(size, 1), LARGEST_ACCESS);
}

static uint8_t renaming_flag(const struct builder *builder, struct value_type type)
{
    uint32_t widest = builder->analysis->model->widest_integer;
    return is_scalar_integer(type) && type.bits <= widest && 2 * type.bits >= widest ? TIMED_RENAMES
                                                                                     : 0;
}

/* A load whose slot and ports some other operation has. */
static struct op_draft bare_load(struct builder *builder, ir_ref insn, uint32_t word,
                                 struct value_type type, uint64_t size)
{
    struct op_draft draft = {.op.result = SLOT_UNREAD};
    const struct event_word *address =
        &builder->events->words.items[builder->events->first_word[insn] + word];
    add_sources(builder, &draft, address->value, 0);
    if (address->kind == WORD_INDEXED)
        add_sources(builder, &draft, intrinsic_access_of(builder->function, insn).indices, 0);
    draft.op.latency = load_latency(builder, type, draft.input_count);
    for (uint32_t at = 0; at < draft.input_count; at++)
        draft.inputs[at].lead = (int32_t)draft.op.latency;
    make_access(builder, &draft, TIMED_LOAD, insn, word, size);
    return draft;
}

/* A core matches a load to a store by the registers of their addresses. It follows what is added to
 * one, but not a register that has been loaded anew. */
static bool has_loaded_address(const struct builder *builder, ir_ref load)
{
    const struct ir_function *function = builder->function;
    ir_ref base = ir_operands(function, load)[0];
    for (unsigned depth = 0; ir_op(function, base) == OP_GEP && depth < NEAR_INPUTS; depth++)
        base = ir_operands(function, base)[0];
    return ir_op(function, base) == OP_LOAD &&
           function->insns[base].block == function->insns[load].block;
}

static void add_load(struct builder *builder, ir_ref insn)
{
    const struct ir_type *type = ir_type_of(builder->function, insn);
    struct op_draft draft = draft_of_insn(builder, insn);
    if (!draft.uops) {
        draft = bare_load(builder, insn, 0, type->value, type->store_size);
        draft.op.result = builder->slots[insn];
    } else {
        const struct row *row = access_row(builder, OP_LOAD, type->value);
        int64_t saved =
            row && row->size.insns == 1
                ? (int64_t)row->latency - load_latency(builder, type->value, draft.input_count)
                : 0;
        draft.op.latency = clamp_time(draft.op.latency - saved);
        for (uint32_t at = 0; at < draft.input_count; at++)
            draft.inputs[at].lead = (int32_t)clamp_time(draft.inputs[at].lead - saved);
        make_access(builder, &draft, TIMED_LOAD, insn, 0, type->store_size);
    }
    draft.op.flags |= has_loaded_address(builder, insn) ? 0 : renaming_flag(builder, type->value);
    push_op(builder, &draft);
}

static void add_store(struct builder *builder, ir_ref insn, const struct ir_type *type)
{
    struct op_draft draft = draft_of_insn(builder, insn);
    if (!draft.uops)
        add_sources(builder, &draft, ir_operands(builder->function, insn)[0], 0);
    make_access(builder, &draft, TIMED_STORE, insn, 0, type->store_size);
    draft.op.flags |= renaming_flag(builder, type->value);
    push_op(builder, &draft);
}

/* Loads before an operation that reads memory in ways of its own, which then waits for them. */
static void add_loads_for(struct builder *builder, struct op_draft *draft, ir_ref insn,
                          uint32_t first, uint32_t count, uint64_t size)
{
    struct value_type word = builder->analysis->model->word;
    for (uint32_t at = first; at < first + count; at++) {
        struct op_draft load = bare_load(builder, insn, at, word, size);
        load.op.result = new_slot(builder);
        push_op(builder, &load);
        add_slot_input(draft, load.op.result,
                       MAX((int64_t)draft->op.latency - load.op.latency, IRCOST_CYCLE));
    }
}

static void add_stores_for(struct builder *builder, const struct op_draft *draft, ir_ref insn,
                           uint32_t count, uint64_t size)
{
    for (uint32_t at = 0; at < count; at++) {
        struct op_draft store = {.op.result = SLOT_UNREAD};
        add_slot_input(&store, draft->op.result, 0);
        make_access(builder, &store, TIMED_STORE, insn, at, size);
        push_op(builder, &store);
    }
}

/* Each lane is an access of its own, whatever a row says of the whole. */
static void add_gather(struct builder *builder, ir_ref insn, bool scatters)
{
    const struct ir_function *function = builder->function;
    struct value_type type =
        ir_value_type(function, scatters ? ir_operands(function, insn)[0] : insn);
    uint32_t lanes = builder->events->first_word[insn + 1] - builder->events->first_word[insn];
    struct op_draft draft = draft_of_insn(builder, insn);
    const struct row *each = access_row(builder, scatters ? OP_STORE : OP_LOAD, lane_type(type));
    if (each && draft.uops < (int64_t)lanes * 1000)
        add_row(builder, &draft, each, lanes);
    if (!scatters)
        add_loads_for(builder, &draft, insn, 0, lanes, type.bits / 8);
    push_op(builder, &draft);
    if (scatters)
        add_stores_for(builder, &draft, insn, lanes, type.bits / 8);
}

static void add_intrinsic(struct builder *builder, ir_ref insn)
{
    struct intrinsic_access access = intrinsic_access_of(builder->function, insn);
    uint32_t count = builder->events->first_word[insn + 1] - builder->events->first_word[insn];
    struct op_draft draft = draft_of_insn(builder, insn);
    if (access.writes && count == 1)
        make_access(builder, &draft, TIMED_STORE, insn, 0, access.size);
    else if (!access.writes)
        add_loads_for(builder, &draft, insn, 0, count, access.size);
    push_op(builder, &draft);
    if (access.writes && count > 1)
        add_stores_for(builder, &draft, insn, count, access.size);
}

static void add_inline_copy(struct builder *builder, ir_ref insn)
{
    const struct ir_function *function = builder->function;
    struct op_draft draft = draft_of_insn(builder, insn);
    int64_t size = 1;
    (void)ir_immediate(function->module, ir_operands(function, insn)[2], &size);
    draft.op.latency = IRCOST_CYCLE;
    for (uint32_t at = 0; at < draft.input_count; at++)
        draft.inputs[at].lead = IRCOST_CYCLE;
    if (ir_op(function, insn) != OP_MEMSET)
        add_loads_for(builder, &draft, insn, 1, 1, (uint64_t)size);
    make_access(builder, &draft, TIMED_STORE, insn, 0, (uint64_t)size);
    push_op(builder, &draft);
}

/* KLEE makes an intrinsic a call to a body of its own, which stands for the library's. */
static bool calls_library(const struct ir_function *function, ir_ref insn)
{
    const struct ir_global *callee =
        ir_global_of(function->module, ir_call(function, insn)->callee);
    return !ir_is_call(ir_op(function, insn)) || (callee && !callee->defined);
}

static const struct timed_call *describe_call(struct builder *builder, ir_ref insn)
{
    const struct ir_function *function = builder->function;
    const struct ir_module *module = function->module;
    const struct ir_global *callee = ir_global_of(module, ir_call(function, insn)->callee);
    struct timed_call *call = ARENA_NEW(builder->arena, struct timed_call);
    uint32_t count = function->insns[insn].operand_count;
    uint32_t *arguments = ARENA_ARRAY(builder->arena, uint32_t, count);
    for (uint32_t at = 0; at < count; at++)
        arguments[at] = slot_of_value(builder, ir_operands(function, insn)[at]);
    *call = (struct timed_call){
        .within = builder->segment,
        .is_indirect = !ir_is_constant(ir_call(function, insn)->callee),
        .is_library = calls_library(function, insn),
        .callee = callee ? (uint32_t)(callee - module->globals.items) : IR_NONE,
        .result = builder->slots[insn] != IR_NONE ? builder->slots[insn] : SLOT_UNREAD,
        .argument_count = count,
        .arguments = arguments,
        .routine = library_routine_of(function, insn),
        .address = builder->next_address++ * 64 + builder->base,
        .account = builder->account,
        .word = word_of_insn(builder, insn)};
    if (call->routine)
        call->measured = target_routine(builder->timed->target, call->routine->name);
    /* Without an FPU, a row's estimate of the algorithm is nearer than a time taken with one. */
    if (call->routine && (call->routine->traits & ROUTINE_MATHS) &&
        !builder->timed->target->registers[REGISTER_FLOAT].count) {
        enum opcode op = opcode_named(call->routine->name, strlen(call->routine->name));
        struct request request = {.what = (operation)op, .type = ir_value_type(function, insn)};
        if (op != OP_COUNT && is_floating(request.type))
            call->least_time =
                clamp_time(price_operation(builder->analysis->model, &request).cost.latency);
    }
    return call;
}

static void add_call(struct builder *builder, ir_ref insn)
{
    const struct ir_function *function = builder->function;
    const struct model *model = builder->analysis->model;
    ir_ref target = ir_call(function, insn)->callee;
    bool is_library = calls_library(function, insn);
    open_account(builder, insn, is_library);
    const struct timed_call *call = describe_call(builder, insn);
    struct op_draft draft =
        draft_of_row(builder, model_idiom_row(model, ir_is_constant(target) ? IDIOM_CALL_DIRECT
                                                                            : IDIOM_CALL_INDIRECT));
    add_sources(builder, &draft, target, draft.op.latency);
    draft.op.flags = builder->timed->facts.in_order ? TIMED_ORDERS : 0;
    push_op(builder, &draft);
    if (insn == builder->span->last && builder->span->ending != ENDS_FOR_LENGTH)
        builder->segment->call = call;
    if (!is_library)
        return;
    struct account *account = &builder->timed->accounts.items[builder->account];
    account->callee = call->callee;
    account->routine = call->routine;
    push_op(builder, &(struct op_draft){.op = {.kind = TIMED_LIBRARY, .call = call}});
}

/* After a cleanup the unwinder starts afresh, which takes most of the time of a throw. */
static void add_resume(struct builder *builder, ir_ref insn)
{
    struct timed_call *call = ARENA_NEW(builder->arena, struct timed_call);
    open_account(builder, insn, true);
    *call = (struct timed_call){.within = builder->segment,
                                .is_library = true,
                                .callee = IR_NONE,
                                .result = SLOT_UNREAD,
                                .routine = library_routine_named("_Unwind_Resume"),
                                .address = builder->next_address++ * 64 + builder->base,
                                .account = builder->account};
    call->measured = target_routine(builder->timed->target, call->routine->name);
    push_op(builder, &(struct op_draft){.op = {.kind = TIMED_LIBRARY, .call = call}});
}

bool stays_a_call(const struct analysis *analysis, ir_ref insn)
{
    const struct ir_function *function = analysis->function;
    const struct insn_cost *cost = &analysis->insns[insn];
    if (cost->first_charge == IR_NONE)
        return false;
    const struct charge *charge = &analysis->charges.items[cost->first_charge];
    if (ir_is_call(ir_op(function, insn)) || ir_is_memory_intrinsic(ir_op(function, insn)))
        return cost->rule == RULE_CALL && (charge->next == IR_NONE || !charge->row->type.kind);
    return charge->row->calls && !ir_value_type(function, insn).lanes &&
           library_routine_of(function, insn);
}

static void add_insn(struct builder *builder, ir_ref insn)
{
    const struct ir_function *function = builder->function;
    const ir_ref *operands = ir_operands(function, insn);
    enum opcode op = ir_op(function, insn);
    if (stays_a_call(builder->analysis, insn)) {
        add_call(builder, insn);
        return;
    }
    if (op == OP_RESUME) {
        add_resume(builder, insn);
        return;
    }
    open_account(builder, insn, false);
    struct op_draft draft;
    if (op == OP_LOAD || op == OP_MASKED_LOAD || op == OP_MASKED_EXPAND) {
        add_load(builder, insn);
    } else if (op == OP_STORE || op == OP_MASKED_STORE || op == OP_MASKED_COMPRESS) {
        add_store(builder, insn, ir_type_of(function, operands[0]));
    } else if (op == OP_MASKED_GATHER || op == OP_MASKED_SCATTER) {
        add_gather(builder, insn, op == OP_MASKED_SCATTER);
    } else if (op == OP_INTRINSIC) {
        add_intrinsic(builder, insn);
    } else if (ir_is_memory_intrinsic(op)) {
        add_inline_copy(builder, insn);
    } else if (builder->branching_selects[insn]) {
        add_select_branch(builder, insn);
    } else if (op == OP_BR && builder->analysis->insns[insn].rule == RULE_PATTERN) {
        add_branch(builder, insn);
    } else if (op == OP_SWITCH) {
        add_switch(builder, insn);
    } else {
        draft = draft_of_insn(builder, insn);
        for (uint32_t at = 0; ir_is_call(op) && at < draft.input_count; at++)
            draft.inputs[at].lead = (int32_t)draft.op.latency;
        if (op == OP_ATOMICRMW || op == OP_CMPXCHG) {
            uint64_t size = ir_type_of(function, operands[1])->store_size;
            add_loads_for(builder, &draft, insn, 0, 1, size);
            make_access(builder, &draft, TIMED_STORE, insn, 0, size);
        } else if (op == OP_PREFETCH) {
            make_access(builder, &draft, TIMED_PREFETCH, insn, 0, 1);
        } else if (op == OP_RET) { /* the next instruction does not wait for its address */
            draft.input_count = 0;
            draft.op.latency = MIN(draft.op.latency, (uint32_t)IRCOST_CYCLE);
        }
        if (opcode_has(op, TRAIT_ENDS_BLOCK) && builder->timed->facts.in_order)
            draft.op.flags |= TIMED_ORDERS;
        push_op(builder, &draft);
    }
}

/* A spill, a reload, or the saving or restoring of a register. Their lines are always at hand. */
static void add_stack_access(struct builder *builder, ir_ref value, bool reloads)
{
    struct value_type type =
        value == IR_NONE ? builder->analysis->model->word : ir_value_type(builder->function, value);
    const struct pipeline_facts *facts = &builder->timed->facts;
    struct op_draft draft =
        draft_of_row(builder, access_row(builder, reloads ? OP_LOAD : OP_STORE, type));
    uint32_t slot = value == IR_NONE ? SLOT_AT_HAND : home_slot(builder, value);
    if (!reloads) {
        add_slot_input(&draft, slot, draft.op.latency);
    } else if (slot != SLOT_AT_HAND) {
        bool renames = facts->renamed && renaming_flag(builder, type);
        draft.op.latency = load_latency(builder, type, 1);
        add_slot_input(&draft, slot, renames ? facts->renamed : facts->forward);
        draft.op.result = builder->reloaded[slot] = new_slot(builder);
    }
    push_op(builder, &draft);
}

static const struct stack_access *stack_accesses(const struct builder *builder)
{
    return builder->analysis->blocks[builder->span->block].stack_accesses;
}

/* Saves, and reloads of what the block does not make itself. */
static bool runs_first(const struct builder *builder, const struct stack_access *access)
{
    if (access->value == IR_NONE)
        return !access->reloads;
    return access->reloads &&
           (access->value < builder->function->argument_count ||
            builder->function->insns[access->value].block != builder->span->block);
}

static void begin_block(struct builder *builder)
{
    for (const struct stack_access *at = stack_accesses(builder); at; at = at->next)
        if (runs_first(builder, at))
            add_stack_access(builder, at->value, at->reloads);
}

/* What else runs with the block: stores of what it spills, restores, and moves. */
static void end_block(struct builder *builder)
{
    const struct model *model = builder->analysis->model;
    int64_t moves = builder->analysis->blocks[builder->span->block].extra_insns;
    for (const struct stack_access *at = stack_accesses(builder); at; at = at->next, moves -= 1000)
        if (!runs_first(builder, at))
            add_stack_access(builder, at->reloads ? IR_NONE : at->value, at->reloads);
    if (moves <= 0)
        return;
    struct op_draft draft =
        draft_of_row(builder, model_row(model, IDIOM_OPERATION(IDIOM_MOVE), model->word, NO_TYPE));
    for (uint32_t at = 0; at < draft.use_count; at++)
        draft.uses[at].time = clamp_time(draft.uses[at].time * MIN(moves, 64000) / 1000);
    draft.uops = moves;
    draft.op.latency = 0;
    push_op(builder, &draft);
}

static void forget_reloads(struct builder *builder)
{
    for (const struct stack_access *at = stack_accesses(builder); at; at = at->next)
        if (at->value != IR_NONE)
            builder->reloaded[home_slot(builder, at->value)] = 0;
}

static void list_accesses(struct builder *builder)
{
    VECTOR(uint16_t) words = {0};
    for (uint32_t at = 0; at < builder->ops.count; at++) {
        const struct timed_op *op = &builder->ops.items[at];
        if (op->kind >= TIMED_LOAD && op->kind <= TIMED_PREFETCH &&
            !(words.count && words.items[words.count - 1] == op->word))
            VECTOR_PUSH(builder->arena, words, op->word);
    }
    builder->segment->accesses = words.items;
    builder->segment->access_count = words.count;
}

static void describe_ending(struct builder *builder, bool ends_block)
{
    const struct ir_function *function = builder->function;
    struct timed_segment *segment = builder->segment;
    ir_ref last = builder->span->last;
    if (segment->ending == ENDS_IN_RETURN && function->insns[last].operand_count) {
        const uint32_t *words = builder->events->first_word;
        segment->result = slot_of_value(builder, ir_operands(function, last)[0]);
        segment->result_word = words[last + 1] > words[last] ? word_of_insn(builder, last) : 0;
    }
    if (ends_block && segment->ending != ENDS_IN_TAIL_CALL) {
        if (!segment->control)
            segment->control =
                ir_op(function, last) == OP_INDIRECTBR ? CONTROL_INDIRECT : CONTROL_JUMP;
        add_edges(builder);
    }
    if (ends_block)
        forget_reloads(builder);
}

static void translate_segment(struct builder *builder, uint32_t number, uint32_t *offset)
{
    const struct ir_function *function = builder->function;
    const struct event_segment *span = builder->span = &builder->events->segments.items[number];
    const struct ir_block *block = &function->blocks[span->block];
    struct timed_segment *segment = builder->segment = &builder->made->segments[number];
    bool ends_block = span->last + 1 == block->end || span->ending == ENDS_IN_TAIL_CALL;
    if (span->first == block->first)
        *offset = builder->analysis->blocks[span->block].start;
    *segment = (struct timed_segment){.function = builder->made,
                                      .number = builder->timed->segments.count,
                                      .block = span->block,
                                      .steps = span->last + 1 - span->first,
                                      .word_count = (uint16_t)span->word_count,
                                      .ending = span->ending,
                                      .begins_function = number == 0,
                                      .begins_block = span->first == block->first,
                                      .address = builder->base + *offset,
                                      .first_account = builder->timed->accounts.count};
    builder->ops.count = builder->insns.count = builder->insns.capacity = 0;
    builder->insn = span->first;
    open_account(builder, span->last, true);
    if (segment->begins_block)
        begin_block(builder);
    for (ir_ref insn = span->first; insn <= span->last; insn++) {
        builder->insn = insn;
        if (insn == span->last && ends_block)
            end_block(builder);
        if (has_op(builder, insn) || (ir_op(function, insn) == OP_SWITCH))
            add_insn(builder, insn);
        segment->is_landing_pad |= ir_op(function, insn) == OP_LANDINGPAD;
        segment->bytes += (uint32_t)MIN(builder->analysis->insns[insn].cost.bytes, LARGEST_ACCESS);
    }
    *offset += segment->bytes;
    segment->branch = builder->next_address++ * 64 + builder->base;
    segment->account = builder->account;
    segment->account_count = builder->timed->accounts.count - segment->first_account;
    describe_ending(builder, ends_block);
    list_accesses(builder);
    struct timed_op *ops = ARENA_RAW_ARRAY(builder->arena, struct timed_op, builder->ops.count);
    for (uint32_t at = builder->ops.count; at-- > 0;) {
        ops[at] = builder->ops.items[at];
        if (ops[at].kind == TIMED_LIBRARY && ops[at].call->routine && *ops[at].call->routine->roles)
            segment->first_traffic = &ops[at];
    }
    segment->stack_uses = list_stack_uses(builder->timed->program, builder->analysis,
                                          segment->function->events, span);
    segment->jumps = jumps_from(builder->analysis, span);
    segment->stays_in_frame = number && !segment->is_landing_pad && !segment->call &&
                              !segment->first_traffic && segment->ending != ENDS_IN_RETURN &&
                              !moves_stack(segment->stack_uses);
    segment->ops = ops;
    segment->insns = builder->insns.items;
    segment->end = ops + builder->ops.count;
    VECTOR_PUSH(builder->arena, builder->timed->segments, segment);
}

const struct timed_function *timed_function_of(struct timed_program *timed,
                                               const struct routine *routine)
{
    const struct analysis *analysis = routine->analysis;
    const struct ir_function *function = analysis->function;
    if (timed->functions[function->global])
        return timed->functions[function->global];
    struct timed_function *made = ARENA_NEW(timed->arena, struct timed_function);
    struct builder builder = {.arena = timed->arena,
                              .scratch = arena_new_child(timed->arena),
                              .timed = timed,
                              .made = made,
                              .analysis = analysis,
                              .function = function,
                              .events = lay_out_events(timed->arena, analysis->flow)};
    uint64_t place = hash_string(ir_function_global(function)->name) >> (64 - CODE_SPACE_BITS);
    builder.base = ((uint32_t)place | 1U << CODE_SPACE_BITS) / FUNCTION_ALIGN * FUNCTION_ALIGN;
    builder.branching_selects = likely_branching_selects(builder.scratch, analysis);
    *made = (struct timed_function){
        .routine = routine,
        .events = builder.events,
        .segments = ARENA_ARRAY(timed->arena, struct timed_segment, builder.events->segments.count),
        .global = function->global,
        .segment_count = builder.events->segments.count,
        .argument_count = function->argument_count};
    lean_frame(timed->program, analysis, made->frame);
    assign_slots(&builder);
    for (uint32_t number = 0, offset = 0; number < made->segment_count; number++)
        translate_segment(&builder, number, &offset);
    arena_free(builder.scratch);
    return timed->functions[function->global] = made;
}

struct timed_program timed_core(const struct model *model)
{
    const struct target *target = model->target;
    const struct row *load = model_row(model, OP_LOAD, model->word, NO_TYPE);
    uint32_t bits = MAX(target->registers[REGISTER_VECTOR].bits, model->widest_integer);
    return (struct timed_program){
        .target = target,
        .facts = pipeline_facts_of(target, load ? load->latency : IRCOST_CYCLE),
        .vector_bytes = MIN(MAX(bits / 8, 1U), (uint32_t)WIDEST_ROUTINE_BYTES)};
}

struct timed_program *timed_program_of(struct program *program, const struct routine *routine)
{
    if (program->timed)
        return program->timed;
    struct timed_program *timed = ARENA_NEW(program->arena, struct timed_program);
    *timed = timed_core(routine->analysis->model);
    timed->arena = program->arena;
    timed->program = program;
    timed->functions =
        ARENA_ARRAY(program->arena, const struct timed_function *, program->module->globals.count);
    return program->timed = timed;
}
