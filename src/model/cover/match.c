/* An operation joins a pattern as the back end would have it. One with a single user in the root's
 * block always may. A comparison may from anywhere, since it is repeated beside each user. A cheap
 * operation with several users may if the pattern is still one instruction. */
#include "model/cover/match.h"

#include "model/lower/extension.h"
#include "model/price/legalize.h"
#include "model/price/pattern_table.h"

/* What a failed attempt must undo. */
struct bindings {
    struct value_type types[2]; /* T and U */
    uint32_t inner_count;
    uint8_t bound_values; /* as bits */
    bool has_immediate, shares;
};

struct matcher {
    const struct lowering *lowering;
    const struct node *root;
    struct match *match;
    struct bindings now;
};

/* Where an operand stands. */
struct place {
    ir_ref user;
    uint32_t position;
    uint32_t block; /* that an operation must be in to be folded here */
    bool may_load;  /* no operation on the way up is repeated or moved */
};

static bool match_operation(struct matcher *matcher, const struct shape_node *want, ir_ref value,
                            struct place place, bool invertible);

static bool bind_type(struct matcher *matcher, const struct shape_node *want,
                      struct value_type type)
{
    if (want->type == SHAPE_M)
        return type.kind == SCALAR_INTEGER;
    struct value_type *bound = &matcher->now.types[want->type];
    /* A vector of odd length is computed with its padding. */
    if (type.lanes & (type.lanes - 1U))
        type.lanes = (uint16_t)round_up_to_pow2(type.lanes);
    if (!bound->kind)
        *bound = type;
    return same_type(*bound, type);
}

static bool match_value(struct matcher *matcher, const struct shape_node *want, ir_ref value,
                        struct place place)
{
    const struct lowering *lowering = matcher->lowering;
    const struct node *user = &lowering->nodes[place.user];
    struct match_value *slot = &matcher->match->values[want->code];
    if (want->marked) {
        struct value_type type = result_type(lowering, value);
        if (type.lanes && (user->what == OP_ZEXT || user->what == OP_SEXT) &&
            !is_term(lowering, value) && 4U * type.bits == user->type.bits &&
            is_widened_by_load(lowering, value, 2U * type.bits))
            type = with_lane_bits(type, 2U * type.bits);
        if (!bind_type(matcher, want, type))
            return false;
    }
    if (matcher->now.bound_values >> want->code & 1)
        return slot->value == value;
    matcher->now.bound_values |= (uint8_t)(1U << want->code);
    bool addresses = user->what == OP_LOAD || (user->what == OP_STORE && place.position == 1);
    *slot = (struct match_value){value, addresses ? place.user : IR_NONE, user->reads_extended};
    return true;
}

static bool match_constant(struct matcher *matcher, const struct shape_node *want, ir_ref value,
                           struct place place)
{
    const struct lowering *lowering = matcher->lowering;
    int64_t bits;
    bool known = known_value(lowering, value, &bits);
    if (want->kind == SHAPE_VECTOR_CONSTANT)
        return !known && ir_is_constant(value) &&
               ir_constant(lowering->function->module, value)->kind == IR_CONSTANT_AGGREGATE;
    if (!known && want->kind == SHAPE_LITERAL && lowering->nodes[place.user].type.lanes)
        return !want->code && ir_is_undefined(lowering->function->module, value);
    if (!known || want->kind == SHAPE_ANY_CONSTANT)
        return known;
    if (want->kind == SHAPE_LITERAL)
        return bits == want->code;
    /* A narrow constant is extended as the value beside it is. */
    const struct node *user = &lowering->nodes[place.user];
    if (bits < 0 && user->type.bits >= 32) {
        uint32_t width = result_type(lowering, value).bits;
        if (width < 32 && ((user->reads_extended & EXTEND_ZERO) || user->what == OP_AND ||
                           (bits != -1 && (user->what == OP_OR || user->what == OP_XOR))))
            bits = (int64_t)zero_extend(bits, width);
    }
    if ((user->what == OP_FSHL || user->what == OP_FSHR) && place.position == 2)
        bits = (int64_t)(zero_extend(bits, MIN(user->type.bits, 64U)) % user->type.bits);
    if (matcher->now.has_immediate)
        return matcher->match->immediate == bits;
    matcher->now.has_immediate = true;
    matcher->match->immediate = bits;
    return true;
}

static bool is_cheap(const struct lowering *lowering, const struct node *node)
{
    int64_t amount;
    if (node->what == OP_SHL || node->what == OP_LSHR || node->what == OP_ASHR)
        return known_value(lowering, node->operands[1], &amount);
    if (node->what == OP_FSHL)
        return node->operands[0] == node->operands[1] &&
               known_value(lowering, node->operands[2], &amount);
    return node->what == OP_ZEXT || node->what == OP_SEXT || node->what == OP_FNEG ||
           node->what == OP_TRUNC || node->what >= IDIOM_OPERATION(IDIOM_SHUFFLE_SPLAT);
}

/* A load, or a loop's phi of two, which the back end widens with them. */
static bool is_loaded(const struct lowering *lowering, ir_ref value)
{
    const struct ir_function *function = lowering->function;
    if (ir_op(function, value) != OP_PHI)
        return ir_op(function, value) == OP_LOAD;
    const struct node *phi = &lowering->nodes[value];
    return flow_is_header(lowering->flow, phi->block) && phi->operand_count == 2 &&
           ir_op(function, phi->operands[0]) == OP_LOAD &&
           ir_op(function, phi->operands[1]) == OP_LOAD;
}

/* Whether the operation may be folded; if so, `place` becomes that of its own operands. */
static bool may_fold(struct matcher *matcher, ir_ref value, bool sole, struct place *place)
{
    const struct lowering *lowering = matcher->lowering;
    const struct node *node = &lowering->nodes[value];
    if (is_term(lowering, value))
        return true;
    if (node->settled || (node->copies != 0) != (lowering->copies != 0))
        return false;
    bool beside = node->block == place->block;
    if (node->what == OP_LOAD)
        return sole && beside && place->may_load &&
               ir_is_ordinary(&lowering->function->insns[value]) &&
               node->calls_before == matcher->root->calls_before &&
               (!node->address || node->address->mode.update == UPDATE_NONE ||
                matcher->root->type.lanes);
    if ((node->what == OP_ZEXT || node->what == OP_SEXT) && !node->type.lanes &&
        is_loaded(lowering, node->operands[0]))
        return false; /* the load extends for nothing */
    if (node->what == OP_FMUL && !(lowering->function->insns[value].flags & IR_CONTRACT) &&
        (matcher->root->what == OP_FADD || matcher->root->what == OP_FSUB))
        return false;
    if (sole && beside)
        return true;
    place->may_load = false;
    place->block = node->block;
    if (is_comparison(node->what))
        return true;
    matcher->now.shares = true;
    return is_cheap(lowering, node) && (beside || node->type.lanes);
}

static bool match_operand(struct matcher *matcher, const struct shape_node *want, ir_ref operand,
                          struct place place)
{
    const struct lowering *lowering = matcher->lowering;
    bool sole = true;
    ir_ref value = resolve(lowering, operand, &sole);
    if (want->kind == SHAPE_VALUE)
        return match_value(matcher, want, value, place);
    if (want->kind != SHAPE_OPERATION && want->kind != SHAPE_IDIOM)
        return match_constant(matcher, want, value, place);
    if (ir_is_constant(value) || lowering->nodes[value].what != shape_operation(want) ||
        !may_fold(matcher, value, sole, &place))
        return false;
    matcher->match->inner[matcher->now.inner_count++] = value;
    operation above = lowering->nodes[place.user].what;
    return match_operation(matcher, want, value, place,
                           place.position == 0 && (above == OP_BR || above == OP_SELECT));
}

static bool match_operands(struct matcher *matcher, const struct shape_node *want, ir_ref value,
                           struct place place, bool swapped)
{
    const struct node *node = &matcher->lowering->nodes[value];
    const struct shape_node *child = want + 1;
    place.user = value;
    for (uint32_t i = 0; i < want->child_count; i++, child += child->size) {
        place.position = swapped && i < 2 ? 1 - i : i;
        if (!match_operand(matcher, child, node->operands[place.position], place))
            return false;
    }
    return true;
}

/* A branch or a select can take the opposite of a comparison at no cost. */
static bool predicate_fits(const struct shape_node *want, const struct node *node,
                           enum variant predicate, bool invertible)
{
    return !want->variant || want->variant == predicate ||
           (invertible && want->variant == inverse_predicate((enum opcode)node->what, predicate));
}

static bool is_odd_access(const struct node *node)
{
    return !is_power_of_two(node->type.lanes) && node->what < OP_COUNT &&
           opcode_has(node->what, TRAIT_READS | TRAIT_WRITES);
}

/* Then the patterns of the exact operation do not describe it. */
static bool has_fast_row(const struct lowering *lowering, const struct node *node)
{
    const struct model *model = lowering->model;
    uint32_t shape = model_shape(model, node->what, VARIANT_FAST, false);
    return shape != model_shape(model, node->what, VARIANT_NONE, false) &&
           target_rows(model->target, shape, legalize_type(model, node->type).part, NO_TYPE);
}

static bool match_operation(struct matcher *matcher, const struct shape_node *want, ir_ref value,
                            struct place place, bool invertible)
{
    const struct node *node = &matcher->lowering->nodes[value];
    if (node->operand_count < want->child_count || (node->type.lanes && is_odd_access(node)) ||
        (node->variant == VARIANT_FAST && !want->variant &&
         has_fast_row(matcher->lowering, node)) ||
        (node->what != OP_BR && !bind_type(matcher, want, node->type)))
        return false;
    enum variant variant = (enum variant)node->variant;
    bool compares = is_comparison(node->what);
    struct bindings before = matcher->now;
    if (predicate_fits(want, node, variant, invertible && compares) &&
        match_operands(matcher, want, value, place, false))
        return true;
    bool commutes = compares ? predicate_fits(want, node, swapped_predicate(variant), invertible)
                             : node->what < OP_COUNT && opcode_has(node->what, TRAIT_COMMUTES);
    matcher->now = before;
    return commutes && match_operands(matcher, want, value, place, true);
}

static bool spans_registers(const struct model *model, struct value_type type)
{
    return type.lanes && total_bits(type) > model->target->registers[REGISTER_VECTOR].bits;
}

static bool find_row(struct matcher *matcher, uint32_t shape)
{
    const struct lowering *lowering = matcher->lowering;
    struct match *match = matcher->match;
    struct value_type type = matcher->now.types[SHAPE_T], second = matcher->now.types[SHAPE_U];
    const int64_t *immediate = matcher->now.has_immediate ? &match->immediate : NULL;
    for (match->times = 1;; match->times *= 2) {
        match->row =
            model_shape_row(lowering->model, shape, type, second, immediate, lowering->size_level);
        if (match->row)
            return !matcher->now.shares || match->row->size.insns == 1 || type.lanes;
        if (type.lanes < 4 || type.lanes % 2 || second.lanes % 2 ||
            !(spans_registers(lowering->model, type) || spans_registers(lowering->model, second)))
            return false;
        type.lanes /= 2;
        second.lanes /= 2;
    }
}

/* Resolves an operand. Its bit is 0 where may_fold() is sure to refuse it. */
static inline uint64_t outline_operand(const struct lowering *lowering, const struct node *root,
                                       ir_ref *value)
{
    bool sole = true;
    *value = resolve(lowering, *value, &sole);
    if (ir_is_constant(*value) || lowering->nodes[*value].known)
        return OUTLINE_CONSTANT;
    const struct node *node = &lowering->nodes[*value];
    bool folds = node->what == OP_LOAD ? sole && node->block == root->block
                                       : sole || is_comparison(node->what) ||
                                             is_term(lowering, *value) || is_cheap(lowering, node);
    return folds && lowering->model->patterns->absorbs[node->what] ? outline_bit(node->what) : 0;
}

static uint32_t predicates_of(const struct pattern_table *table, const struct node *node)
{
    return is_comparison(node->what)
               ? table->equivalent_predicates[node->what == OP_FCMP][node->variant]
               : 0;
}

static struct outline outline_node(const struct lowering *lowering, const struct node *root)
{
    const struct pattern_table *table = lowering->model->patterns;
    struct outline outline = {.predicates = predicates_of(table, root)};
    for (uint32_t i = 0; i < root->operand_count; i++) {
        ir_ref value = root->operands[i];
        uint64_t bit = outline_operand(lowering, root, &value);
        outline.operands |= bit;
        if (!bit || ir_is_constant(value))
            continue;
        const struct node *operand = &lowering->nodes[value];
        outline.predicates |= predicates_of(table, operand);
        for (uint32_t k = 0; k < operand->operand_count; k++)
            outline.below |= outline_operand(lowering, root, &(ir_ref){operand->operands[k]});
    }
    return outline;
}

static bool try_shape(const struct lowering *lowering, ir_ref root, uint32_t id,
                      struct match *match)
{
    const struct node *node = &lowering->nodes[root];
    const struct shape *shape = &lowering->model->target->shapes[id];
    struct matcher matcher = {.lowering = lowering, .root = node, .match = match};
    struct place place = {.block = node->block, .may_load = true};
    match->immediate = 0;
    if (!match_operation(&matcher, shape->nodes, root, place, false) || !find_row(&matcher, id))
        return false;
    match->value_count = shape->value_count;
    match->inner_count = matcher.now.inner_count;
    return true;
}

/* A pattern that needs a constant in a register gives way to a lighter one that holds it. A vector
 * of constants can be an operand in memory, but a product that is a shift has none. */
static bool builds_constant(const struct lowering *lowering, operation what,
                            const struct match *match)
{
    int64_t bits;
    for (uint32_t i = 0; i < match->value_count; i++)
        if (known_value(lowering, match->values[i].value, &bits) &&
            (!match->row->type.lanes || (what == OP_MUL && is_power_of_two(bits))))
            return true;
    return false;
}

bool match_pattern(const struct lowering *lowering, ir_ref root, struct match *match)
{
    const struct node *node = &lowering->nodes[root];
    const struct pattern_table *table = lowering->model->patterns;
    const struct pattern *pattern = table->patterns + table->starts[node->what];
    const struct pattern *end = table->patterns + table->starts[node->what + 1];
    if (pattern == end)
        return false;
    const struct outline outline = outline_node(lowering, node);
    struct match lighter;
    bool found = false;
    for (; pattern < end; pattern++) {
        if (!outline_holds(&outline, &pattern->needs))
            continue;
        if (!found) {
            found = try_shape(lowering, root, pattern->shape, match);
            if (found && (node->what == OP_BR || node->what == OP_SELECT ||
                          !builds_constant(lowering, node->what, match)))
                return true;
        } else if (try_shape(lowering, root, pattern->shape, &lighter) &&
                   !builds_constant(lowering, node->what, &lighter)) {
            *match = lighter;
            return true;
        }
    }
    return found;
}
