/* Each value is walked backwards from its uses to its definition. That costs the sum of the live
 * ranges, which a budget keeps linear: a function that passes it has far more live values than any
 * processor has registers, and the rest are taken as live only in the blocks that use them. */
#include "model/overhead/liveness.h"

#include "model/lower/constants.h"
#include "model/overhead/crossings.h"
#include "model/price/legalize.h"

enum { BLOCK_VISITS_PER_INSN = 24 };
enum { MOST_AGGREGATE_BYTES = 64 }; /* that are held in registers */

struct use {
    uint32_t block, position; /* a phi reads its input at the end of the predecessor */
    uint32_t input;           /* its index in the analysis; IR_NONE for a loop's set-up... */
    ir_ref phi;               /* ...or if it is this phi's */
    uint32_t next;            /* the value's use before this one, or IR_NONE */
};

/* All that the walks read and write of a block, side by side, since they come by so often. */
struct visit {
    uint32_t stamp, to; /* the value `stamp` - 1 is live up to here */
    uint32_t first, end;
    uint32_t first_source, source_count; /* its live predecessors, in the walk's `sources` */
    uint32_t steps;                      /* that leaving it takes from the budget */
    uint32_t through[BANKS];             /* registers of the values that are live in all of it */
    bool clobbers;
};

struct walk {
    uint32_t *added; /* registers, for each loop */
    struct lowering *lowering;
    struct liveness *liveness;
    uint32_t *last_use; /* of each value that has any */
    VECTOR(struct use) uses;
    struct visit *visits;
    uint32_t *sources;
    uint32_t *touched;
    int64_t budget;
};

enum register_bank bank_of(const struct lowering *lowering, const struct ir_type *type,
                           uint32_t *registers)
{
    const struct model *model = lowering->model;
    if (!type->value.kind || is_scalar_integer(type->value)) {
        uint64_t bits =
            type->value.kind ? type->value.bits : MIN(type->size, MOST_AGGREGATE_BYTES) * 8;
        *registers = bits <= model->widest_integer
                         ? bits != 0
                         : (uint32_t)((bits + model->widest_integer - 1) / model->widest_integer);
        return BANK_INTEGER;
    }
    struct legalized held = legalize_type(model, type->value);
    uint32_t bits = MAX(model->target->registers[REGISTER_FLOAT].bits, 1U);
    bool in_halves = held.registers == REGISTER_FLOAT && held.part.bits == 2 * bits;
    *registers = held.parts * group_size(model, held.part) << in_halves;
    return held.registers == REGISTER_INTEGER ? BANK_INTEGER : BANK_FLOAT;
}

ircost_cost move_cost(const struct lowering *lowering, const struct ir_type *type)
{
    const struct model *model = lowering->model;
    struct value_type part = model->word;
    uint32_t parts = 0;
    if (bank_of(lowering, type, &parts) == BANK_FLOAT) {
        struct legalized held = legalize_type(model, type->value);
        part = held.part;
        parts = held.parts;
    } else if (is_scalar_integer(type->value) && parts == 1) {
        part = legalize_type(model, type->value).part;
    }
    const struct row *row = model_row(model, IDIOM_OPERATION(IDIOM_MOVE), part, NO_TYPE);
    row = row ? row : model_row(model, IDIOM_OPERATION(IDIOM_MOVE), model->word, NO_TYPE);
    if (!row || !source_has_price((ircost_source)row->source))
        return (ircost_cost){0};
    ircost_cost each = row_cost(row);
    each.latency = 0;
    return cost_times(&each, MIN(parts, MOST_VALUE_REGISTERS));
}

ircost_cost copy_cost(const struct lowering *lowering, const struct liveness *liveness,
                      ir_ref value)
{
    const struct live_value *live = &liveness->values[liveness->values[value].holder];
    const struct ir_type *type = ir_type_of(lowering->function, value);
    if (live->bank == BANK_FLOAT && is_soft_double(lowering, type->value)) {
        ircost_cost half = move_cost(lowering, &(struct ir_type){.value = float_type(32)});
        return cost_times(&half, 2);
    }
    const struct ir_type word = {.value = lowering->model->word};
    return move_cost(lowering, !type->value.kind && live->registers == 1 ? &word : type);
}

ircost_cost stack_access_cost(const struct lowering *lowering, enum access access,
                              struct value_type type, uint64_t count)
{
    enum { NEAR_OFFSET = 16 };
    const struct model *model = lowering->model;
    const struct address_mode frame = {.base = BASE_FRAME, .offset = true};
    const struct row *row = model_address_row(model, access, frame, NEAR_OFFSET,
                                              model_access_rows(model, access, type).moded_type);
    row = row ? row : model_address_row(model, access, (struct address_mode){0}, 0, type);
    if (!row || !source_has_price((ircost_source)row->source))
        return (ircost_cost){0};
    ircost_cost each = row_cost(row);
    return cost_times(&each, (int64_t)MIN(count, UINT32_MAX));
}

/* What a landing pad gives, or a phi of such. Its selector is read at once or never. */
static bool is_exception(const struct lowering *lowering, ir_ref insn)
{
    enum { DEEPEST_SEARCH = 8 };
    if (lowering->nodes[insn].type.kind)
        return false;
    for (unsigned depth = 0; depth < DEEPEST_SEARCH && ir_op(lowering->function, insn) == OP_PHI;
         depth++)
        insn = lowering->nodes[insn].operands[0];
    return ir_op(lowering->function, insn) == OP_LANDINGPAD;
}

static void describe_value(struct walk *walk, ir_ref insn)
{
    const struct lowering *lowering = walk->lowering;
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    struct live_value *values = walk->liveness->values;
    uint32_t registers;
    values[insn].bank =
        (uint8_t)bank_of(lowering, ir_type_of(lowering->function, insn), &registers);
    const struct node *node = &lowering->nodes[insn];
    if (node->type.lanes && node->what >= OP_SADD_OVERFLOW &&
        node->what <= OP_USUB_OVERFLOW) /* not a record */
        values[insn].bank = (uint8_t)bank_of(
            lowering, ir_type_of(lowering->function, node->operands[0]), &registers);
    if (registers == 2 && is_soft_double(lowering, ir_value_type(lowering->function, insn)) &&
        waits_as_float(lowering, insn))
        values[insn].bank = BANK_FLOAT;
    if (lowering->has_vectors && is_transient(lowering, insn))
        registers = 0;
    values[insn].registers = node->one_word ? 1 : (uint16_t)MIN(registers, MOST_VALUE_REGISTERS);
    if (is_exception(lowering, insn))
        values[insn].registers = 1;
    values[insn].is_record =
        values[insn].registers > 1 && !ir_type_of(lowering->function, insn)->value.kind;
    if (cost->input_count == 1 && !cost->cost.bytes && cost->rule != RULE_PAIRED &&
        cost->rule != RULE_INDUCTION && source_has_price(cost->cost.source)) {
        ir_ref source = lowering->analysis->inputs.items[cost->first_input].value;
        values[insn].holder = values[source].holder;
    }
}

static void find_holders(struct walk *walk)
{
    const struct lowering *lowering = walk->lowering;
    const struct ir_function *function = lowering->function;
    struct liveness *liveness = walk->liveness;
    uint32_t calls = liveness->calls_before[0] = 0;
    for (ir_ref insn = 0; insn < function->insn_count; insn++) {
        liveness->values[insn] = (struct live_value){.holder = insn};
        calls += clobbers(&lowering->nodes[insn]);
        liveness->calls_before[insn + 1] = calls;
    }
    for (ir_ref argument = 0; argument < function->argument_count; argument++)
        describe_value(walk, argument);
    for (uint32_t i = 0; i < lowering->flow->reachable_count; i++) {
        const struct ir_block *block = &function->blocks[lowering->flow->order[i]];
        for (ir_ref insn = block->first; insn < block->end; insn++) {
            const struct node *node = &lowering->nodes[insn];
            if (node->needed || node->needed_without_offset)
                describe_value(walk, insn);
            else if (!ir_is_constant(node->same_as)) /* its users have looked through it */
                liveness->values[insn].holder = liveness->values[node->same_as].holder;
        }
    }
}

static inline void note_use(struct walk *walk, ir_ref value, struct use use)
{
    ir_ref holder = walk->liveness->values[value].holder;
    use.next = walk->liveness->values[holder].use_count++ ? walk->last_use[holder] : IR_NONE;
    walk->last_use[holder] = walk->uses.count;
    VECTOR_PUSH(walk->lowering->arena, walk->uses, use);
}

static void note_phi_uses(struct walk *walk, ir_ref phi)
{
    const struct lowering *lowering = walk->lowering;
    const struct node *node = &lowering->nodes[phi];
    for (uint32_t i = 0; i < node->operand_count; i++) {
        uint32_t from = ir_phi_blocks(lowering->function, phi)[i];
        if (edge_is_live(lowering, from, node->block) && !is_rebuilt(lowering, node->operands[i]))
            note_use(walk, node->operands[i],
                     (struct use){.block = from,
                                  .position = lowering->function->blocks[from].end,
                                  .input = IR_NONE,
                                  .phi = phi});
    }
}

static void note_uses(struct walk *walk)
{
    const struct lowering *lowering = walk->lowering;
    const struct ir_function *function = lowering->function;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        const struct insn_cost *cost = &lowering->analysis->insns[insn];
        if (walk->liveness->values[insn].holder != insn)
            continue;
        for (uint32_t i = cost->first_input; i < cost->first_input + cost->input_count; i++)
            note_use(walk, lowering->analysis->inputs.items[i].value,
                     (struct use){.block = lowering->nodes[insn].block,
                                  .position = insn,
                                  .input = i,
                                  .phi = IR_NONE});
        if (is_kept_phi(lowering, insn))
            note_phi_uses(walk, insn);
    }
    for (uint32_t i = 0; i < lowering->setup_reads.count; i++) {
        const struct setup_read *read = &lowering->setup_reads.items[i];
        if (lowering->blocks[read->block].live)
            note_use(walk, read->value,
                     (struct use){.block = read->block,
                                  .position = function->blocks[read->block].end,
                                  .input = IR_NONE,
                                  .phi = IR_NONE});
    }
}

static void describe_blocks(struct walk *walk)
{
    const struct lowering *lowering = walk->lowering;
    const struct ir_function *function = lowering->function;
    VECTOR(uint32_t) sources = {0};
    VECTOR_EXPECT(lowering->arena, sources, 2 * function->block_count);
    for (uint32_t block = 0; block < function->block_count; block++) {
        const struct flow_block *at = &lowering->flow->blocks[block];
        uint32_t first_source = sources.count;
        for (uint32_t i = 0; i < at->predecessor_count; i++)
            if (edge_is_live(lowering, at->predecessors[i], block))
                VECTOR_PUSH(lowering->arena, sources, at->predecessors[i]);
        walk->visits[block] =
            (struct visit){.first = function->blocks[block].first,
                           .end = function->blocks[block].end,
                           .first_source = first_source,
                           .source_count = sources.count - first_source,
                           .steps = at->predecessor_count,
                           .clobbers = block_clobbers(walk->liveness, &function->blocks[block])};
    }
    walk->sources = sources.items;
}

/* Lists the blocks that use the value in `touched`, and returns how many. */
static uint32_t reach_uses(struct walk *walk, ir_ref value)
{
    uint32_t count = 0;
    for (uint32_t i = walk->last_use[value]; i != IR_NONE; i = walk->uses.items[i].next) {
        const struct use *use = &walk->uses.items[i];
        struct visit *visit = &walk->visits[use->block];
        if (visit->stamp != value + 1) {
            visit->stamp = value + 1;
            visit->to = 0;
            walk->touched[count++] = use->block;
        }
        visit->to = MAX(visit->to, use->position);
    }
    return count;
}

/* Adds the blocks on the way from those to the definition, and returns how many there are in all.
 */
static uint32_t reach_definition(struct walk *walk, ir_ref value, uint32_t count)
{
    uint32_t home = walk->lowering->nodes[value].block;
    for (uint32_t next = 0; next < count && walk->budget > 0; next++) {
        if (walk->touched[next] == home)
            continue;
        const struct visit *visit = &walk->visits[walk->touched[next]];
        const uint32_t *source = walk->sources + visit->first_source;
        walk->budget -= visit->steps;
        for (const uint32_t *end = source + visit->source_count; source < end; source++) {
            struct visit *above = &walk->visits[*source];
            walk->touched[count] = *source;
            count += above->stamp != value + 1;
            above->stamp = value + 1;
            above->to = above->end;
        }
    }
    return count;
}

static bool is_live_across(const struct walk *walk, ir_ref value, ir_ref insn)
{
    uint32_t block = walk->lowering->nodes[insn].block;
    const struct visit *visit = &walk->visits[block];
    return visit->stamp == value + 1 && insn < visit->to &&
           (block != walk->lowering->nodes[value].block || insn > value);
}

/* Two inputs that are live together cannot both have the phi's register. */
static bool outlives_other_input(const struct walk *walk, ir_ref value, ir_ref phi)
{
    enum { MOST_COMPARED = 12 };
    const struct node *node = &walk->lowering->nodes[phi];
    for (uint32_t i = 0; i < MIN(node->operand_count, MOST_COMPARED); i++) {
        ir_ref other = node->operands[i];
        if (!is_rebuilt(walk->lowering, other) && walk->liveness->values[other].holder != value &&
            is_live_across(walk, value, other))
            return true;
    }
    return false;
}

/* Whether the scheduler can put off making `input` until the phi's last use, later in its block. */
static bool can_wait(const struct walk *walk, ir_ref input)
{
    enum { MOST_USES = 8 };
    const struct node *node = &walk->lowering->nodes[input];
    const struct visit *visit = &walk->visits[node->block];
    if (visit->to == visit->end || opcode_has(node->what, TRAIT_READS | TRAIT_WRITES) ||
        walk->liveness->values[input].use_count > MOST_USES ||
        walk->liveness->calls_before[visit->to] != walk->liveness->calls_before[input])
        return false;
    for (uint32_t i = walk->last_use[input]; i != IR_NONE; i = walk->uses.items[i].next)
        if (walk->uses.items[i].block == node->block && walk->uses.items[i].position < visit->to &&
            walk->uses.items[i].phi == IR_NONE)
            return false;
    return true;
}

static void note_overlaps(struct walk *walk, ir_ref value)
{
    const struct lowering *lowering = walk->lowering;
    struct live_value *values = walk->liveness->values;
    for (uint32_t i = walk->last_use[value]; i != IR_NONE; i = walk->uses.items[i].next) {
        const struct use *use = &walk->uses.items[i];
        if (use->input != IR_NONE)
            walk->liveness->input_dies[use->input] = walk->visits[use->block].to == use->position;
        else if (use->phi != IR_NONE && use->phi != value &&
                 (is_live_across(walk, value, use->phi) ||
                  outlives_other_input(walk, value, use->phi)))
            values[value].overlaps_phi = true;
    }
    const struct node *node = &lowering->nodes[value];
    for (uint32_t i = 0; is_kept_phi(lowering, value) && i < node->operand_count; i++) {
        if (ir_is_constant(node->operands[i]))
            continue;
        ir_ref input = values[node->operands[i]].holder;
        if (input != value && is_live_across(walk, value, input) &&
            !(values[input].use_count && can_wait(walk, input)))
            values[input].overlaps_phi = true;
    }
}

static inline void add_segment(struct walk *walk, struct live_value *live, uint32_t block,
                               uint32_t from, uint32_t to)
{
    struct liveness *liveness = walk->liveness;
    struct visit *visit = &walk->visits[block];
    from = MAX(from, visit->first);
    to = MAX(to, from);
    VECTOR_PUSH(walk->lowering->arena, liveness->segments, (struct segment){block, from, to});
    if (from == visit->first && to == visit->end) {
        visit->through[live->bank] += live->registers;
        live->crosses_call |= visit->clobbers;
        return;
    }
    liveness->across[live->bank][from] += live->registers;
    liveness->across[live->bank][to] -= live->registers;
    live->crosses_call |= liveness->calls_before[to] != liveness->calls_before[from];
}

static void walk_to_definition(struct walk *walk, ir_ref value)
{
    struct live_value live = walk->liveness->values[value];
    uint32_t home = walk->lowering->nodes[value].block;
    live.using_blocks = reach_uses(walk, value);
    for (uint32_t i = 0, count = reach_definition(walk, value, live.using_blocks); i < count; i++) {
        uint32_t block = walk->touched[i];
        add_segment(walk, &live, block, block == home ? value + 1 : 0, walk->visits[block].to);
    }
    walk->liveness->values[value] = live;
    note_overlaps(walk, value);
}

static void find_segments(struct walk *walk, ir_ref value)
{
    struct liveness *liveness = walk->liveness;
    struct live_value *live = &liveness->values[value];
    const struct node *node = &walk->lowering->nodes[value];
    const struct use *last = &walk->uses.items[walk->last_use[value]];
    live->first_segment = liveness->segments.count;
    if (live->use_count == 1 && last->block == node->block && last->input != IR_NONE &&
        node->what != OP_PHI) { /* as most values are, and there is no walk to make */
        add_segment(walk, live, node->block, value + 1, last->position);
        live->using_blocks = 1;
        liveness->input_dies[last->input] = true;
    } else {
        walk_to_definition(walk, value);
    }
    live->segment_count = liveness->segments.count - live->first_segment;
}

bool is_live_in_block(const struct liveness *liveness, ir_ref value, uint32_t block)
{
    const struct live_value *live = &liveness->values[liveness->values[value].holder];
    for (uint32_t i = 0; i < live->segment_count; i++)
        if (liveness->segments.items[live->first_segment + i].block == block)
            return true;
    return false;
}

static bool dies_at(const struct lowering *lowering, const struct liveness *liveness, ir_ref insn,
                    ir_ref value)
{
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    for (uint32_t i = cost->first_input; i < cost->first_input + cost->input_count; i++)
        if (liveness->input_dies[i] && lowering->analysis->inputs.items[i].value == value)
            return true;
    return false;
}

static ir_ref overwritten_arm(const struct lowering *lowering, const struct liveness *liveness,
                              ir_ref select)
{
    const struct node *node = &lowering->nodes[select];
    for (uint32_t arm = 2; arm >= 1; arm--) {
        ir_ref value = resolve(lowering, node->operands[arm], NULL);
        if (dies_at(lowering, liveness, select, value))
            return liveness->values[value].holder;
    }
    return IR_NONE;
}

ir_ref overwritten_operand(const struct lowering *lowering, const struct liveness *liveness,
                           ir_ref insn)
{
    operation what = lowering->nodes[insn].what;
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    if (what == OP_SELECT)
        return overwritten_arm(lowering, liveness, insn);
    bool any_will_do = what == OP_GEP || (what < OP_COUNT && opcode_has(what, TRAIT_COMMUTES));
    for (uint32_t i = 0; i < MIN(cost->input_count, any_will_do ? UINT32_MAX : 1); i++)
        if (liveness->input_dies[cost->first_input + i])
            return liveness->values[lowering->analysis->inputs.items[cost->first_input + i].value]
                .holder;
    return IR_NONE;
}

uint32_t registers_within(const struct lowering *lowering, const struct liveness *liveness,
                          ir_ref insn, unsigned bank)
{
    const struct node *node = &lowering->nodes[insn];
    const struct live_value *own = &liveness->values[insn];
    uint32_t made = own->bank == bank && own->use_count ? own->registers : 0, read = 0;
    if (bank != BANK_INTEGER || node->calls || (made < 2 && !node->temporaries) || own->is_record)
        return made;
    const struct insn_cost *cost = &lowering->analysis->insns[insn];
    for (uint32_t i = cost->first_input; i < cost->first_input + cost->input_count; i++) {
        const struct live_value *input =
            &liveness->values[liveness->values[lowering->analysis->inputs.items[i].value].holder];
        read += liveness->input_dies[i] && input->bank == bank ? input->registers : 0U;
    }
    return MAX(read, made) + node->temporaries;
}

/* A register that is added to a loop is live in the loops within it too. */
static void count_added(struct walk *walk)
{
    const struct lowering *lowering = walk->lowering;
    const struct flow *flow = lowering->flow;
    walk->added = ARENA_ARRAY(lowering->arena, uint32_t, flow->loop_count);
    for (uint32_t at = 0; at < lowering->added.count; at++)
        walk->added[lowering->added.items[at].loop]++;
    for (uint32_t loop = 0; loop < flow->loop_count; loop++)
        if (flow->loops[loop].parent != IR_NONE)
            walk->added[loop] += walk->added[flow->loops[loop].parent];
}

/* Turns the changes in `across` into sums. */
static void sum_pressure(const struct walk *walk, unsigned bank)
{
    const struct lowering *lowering = walk->lowering;
    struct liveness *liveness = walk->liveness;
    const struct ir_function *function = lowering->function;
    int32_t *across = liveness->across[bank];
    const uint32_t *calls = liveness->calls_before;
    int32_t live = 0;
    uint32_t peak = 0, call_peak = 0;
    for (uint32_t block = 0; block < function->block_count; block++) {
        uint32_t loop = bank == BANK_INTEGER ? lowering->flow->blocks[block].loop : IR_NONE;
        const struct visit *visit = &walk->visits[block];
        uint32_t standing = visit->through[bank] + (loop == IR_NONE ? 0 : walk->added[loop]);
        uint32_t most = 0;
        for (ir_ref insn = visit->first, end = visit->end; insn < end; insn++) {
            live += across[insn];
            uint32_t total = (uint32_t)live + standing;
            across[insn] = (int32_t)total;
            const struct live_value *own = &liveness->values[insn];
            most =
                MAX(most, total + (own->registers == 2 && own->bank == bank && own->holder == insn
                                       ? own->registers - 1U
                                       : 0));
            call_peak = MAX(call_peak, total * (calls[insn + 1] - calls[insn]));
        }
        peak = MAX(peak, most);
    }
    liveness->peak[bank] = peak + (peak != 0);
    liveness->call_peak[bank] = call_peak;
}

struct liveness *find_liveness(struct lowering *lowering)
{
    struct arena *arena = lowering->arena;
    const struct ir_function *function = lowering->function;
    uint32_t count = function->insn_count;
    struct liveness *liveness = ARENA_NEW(arena, struct liveness);
    liveness->values = ARENA_RAW_ARRAY(arena, struct live_value, count);
    liveness->calls_before = ARENA_RAW_ARRAY(arena, uint32_t, count + 1);
    liveness->input_dies = ARENA_ARRAY(arena, bool, lowering->analysis->inputs.count);
    for (unsigned bank = 0; bank < BANKS; bank++)
        liveness->across[bank] = ARENA_ARRAY(arena, int32_t, count + 1);
    VECTOR_EXPECT(arena, liveness->segments, 4 * count);
    struct walk walk = {
        .lowering = lowering,
        .liveness = liveness,
        .last_use = ARENA_RAW_ARRAY(arena, uint32_t, count),
        .visits = ARENA_RAW_ARRAY(arena, struct visit, function->block_count),
        .touched = ARENA_RAW_ARRAY(arena, uint32_t, (size_t)function->block_count + 1),
        .budget = (int64_t)count * BLOCK_VISITS_PER_INSN,
    };
    VECTOR_EXPECT(arena, walk.uses, lowering->analysis->inputs.count + count / 4);
    find_holders(&walk);
    note_uses(&walk);
    describe_blocks(&walk);
    count_added(&walk);
    bool in_use[BANKS] = {[BANK_INTEGER] = true};
    for (ir_ref value = 0; value < count; value++)
        if (liveness->values[value].use_count) {
            find_segments(&walk, value);
            in_use[liveness->values[value].bank] = true;
        }
    for (unsigned bank = 0; bank < BANKS; bank++)
        if (in_use[bank])
            sum_pressure(&walk, bank);
    return liveness;
}
