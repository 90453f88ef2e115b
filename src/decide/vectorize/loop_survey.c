#include "decide/vectorize/loop_survey.h"

#include "ir/build.h"
#include "support/cost.h"

#include <stdlib.h>
#include <string.h>

#define STRICT_FLOAT                                                                             \
    "it carries a floating-point value whose operations may not be reordered, and a width hint " \
    "would let LLVM reorder them"

static bool is_inside(const struct loop_survey *survey, ir_ref value)
{
    return loop_defines(survey->flow, survey->loop, value);
}

/* The reduction that an instruction continues, given that `value` is the running result; OP_PHI
 * for one that only passes it on, and OP_COUNT for any other. */
static enum opcode reduction_by(const struct ir_function *function, ir_ref user, ir_ref value)
{
    static const uint8_t pairs[][2] = {
        {OP_ADD, OP_REDUCE_ADD},     {OP_MUL, OP_REDUCE_MUL},   {OP_AND, OP_REDUCE_AND},
        {OP_OR, OP_REDUCE_OR},       {OP_XOR, OP_REDUCE_XOR},   {OP_SMIN, OP_REDUCE_SMIN},
        {OP_SMAX, OP_REDUCE_SMAX},   {OP_UMIN, OP_REDUCE_UMIN}, {OP_UMAX, OP_REDUCE_UMAX},
        {OP_FADD, OP_REDUCE_FADD},   {OP_FMUL, OP_REDUCE_FMUL}, {OP_MINNUM, OP_REDUCE_FMIN},
        {OP_MAXNUM, OP_REDUCE_FMAX}, {OP_PHI, OP_PHI},
    };
    enum opcode op = ir_op(function, user);
    const ir_ref *operands = ir_operands(function, user);
    if (op == OP_SUB || op == OP_FSUB)
        return operands[1] == value ? OP_COUNT : op == OP_SUB ? OP_REDUCE_ADD : OP_REDUCE_FADD;
    if (op == OP_FMULADD)
        return operands[0] == value || operands[1] == value ? OP_COUNT : OP_REDUCE_FADD;
    if (op == OP_SELECT)
        return operands[0] == value ? OP_COUNT : OP_PHI;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == op)
            return op != OP_PHI && operands[0] == operands[1] ? OP_COUNT : (enum opcode)pairs[i][1];
    return OP_COUNT;
}

/* Before intrinsics, a minimum was a select on a comparison of its own arms. */
static bool compares_for_select(const struct flow *flow, ir_ref compare)
{
    const struct ir_function *function = flow->function;
    if (ir_op(function, compare) != OP_ICMP || flow_user_count(flow, compare) != 1 ||
        ir_op(function, flow_users(flow, compare)[0]) != OP_SELECT)
        return false;
    const ir_ref *sides = ir_operands(function, compare);
    const ir_ref *arms = ir_operands(function, flow_users(flow, compare)[0]) + 1;
    return (sides[0] == arms[0] && sides[1] == arms[1]) ||
           (sides[0] == arms[1] && sides[1] == arms[0]);
}

struct chase {
    bool cycles, mixed, reorders;
    enum opcode combine;
};

static void chase_through(const struct flow *flow, struct chase *chase, ir_ref user, ir_ref value)
{
    const struct ir_function *function = flow->function;
    enum opcode combine =
        compares_for_select(flow, user) ? OP_REDUCE_SMAX : reduction_by(function, user, value);
    if (combine == OP_PHI)
        return;
    chase->mixed |=
        combine == OP_COUNT || (chase->combine != OP_COUNT && chase->combine != combine);
    chase->combine = combine;
    if (is_floating(ir_value_type(function, user)))
        chase->reorders &= (function->insns[user].flags & IR_REASSOC) != 0;
}

/* Follows everything in the loop that depends on a header's phi. */
static struct chase chase_phi(struct arena *arena, const struct loop_survey *survey, ir_ref phi)
{
    const struct flow *flow = survey->flow;
    struct chase chase = {.reorders = true, .combine = OP_COUNT};
    struct map seen = {0};
    VECTOR(ir_ref) pending = {0};
    VECTOR_PUSH(arena, pending, phi);
    while (pending.count) {
        ir_ref value = pending.items[--pending.count];
        for (uint32_t i = 0; i < flow_user_count(flow, value); i++) {
            ir_ref user = flow_users(flow, value)[i];
            chase.cycles |= user == phi;
            if (user == phi || !is_inside(survey, user))
                continue;
            if (ir_op(flow->function, user) != OP_SELECT ||
                !compares_for_select(flow, ir_operands(flow->function, user)[0]))
                chase_through(flow, &chase, user, value);
            uint32_t *mark = map_slot(arena, &seen, user);
            if (*mark == MAP_ABSENT)
                VECTOR_PUSH(arena, pending, user);
            *mark = 0;
        }
    }
    return chase;
}

static const char *survey_phi(struct arena *arena, struct loop_survey *survey, ir_ref phi)
{
    if (recurrence_of(survey->recurrences, phi))
        return NULL;
    struct chase chase = chase_phi(arena, survey, phi);
    if (!chase.cycles) /* it only remembers the last iteration's value */
        return NULL;
    if (is_floating(ir_value_type(survey->flow->function, phi)) && !chase.reorders)
        return STRICT_FLOAT;
    if (chase.mixed)
        return "each iteration needs a result of the one before, which is no reduction";
    if (chase.combine == OP_COUNT) /* selects alone: it keeps the last value that was chosen */
        chase.combine =
            is_floating(ir_value_type(survey->flow->function, phi)) ? OP_COUNT : OP_REDUCE_OR;
    if (chase.combine == OP_COUNT)
        return STRICT_FLOAT;
    VECTOR_PUSH(arena, survey->reductions, (struct reduction){phi, chase.combine});
    return NULL;
}

static void survey_access(struct arena *arena, struct loop_survey *survey, ir_ref insn)
{
    const struct flow *flow = survey->flow;
    const struct ir_function *function = flow->function;
    ir_ref value = ir_op(function, insn) == OP_STORE ? ir_operands(function, insn)[0] : insn;
    struct affine form = address_form(survey->recurrences, insn);
    struct loop_access access = {.insn = insn,
                                 .location = location_accessed(function, insn),
                                 .pattern = is_inside(survey, accessed_address(function, insn))
                                                ? ACCESS_SCATTERED
                                                : ACCESS_INVARIANT,
                                 .type = ir_type_index(function, value),
                                 .stream = survey->accesses.count,
                                 .conditional = !flow_dominates(flow, function->insns[insn].block,
                                                                flow->loops[survey->loop].latch)};
    if (form.step.times && form.step.value == IR_NONE && form.moving_base == IR_NONE) {
        access.pattern = ACCESS_STRIDED;
        access.stride = form.step.times;
    }
    for (uint32_t i = 0; i < access.stream; i++) {
        struct affine other = address_form(survey->recurrences, survey->accesses.items[i].insn);
        int64_t offset = wrapping_add(form.constant, wrapping_multiply(-1, other.constant));
        other.constant = form.constant;
        if (survey->accesses.items[i].stream == i && affine_equal(&form, &other) &&
            offset > INT32_MIN && offset < INT32_MAX) {
            access.stream = i;
            access.offset = offset;
        }
    }
    survey->narrowest_bits =
        MIN(survey->narrowest_bits, MAX(ir_value_type(function, value).bits, 8));
    VECTOR_PUSH(arena, survey->accesses, access);
}

static bool is_exact_float_operation(const struct ir_function *function, ir_ref insn)
{
    const uint32_t fast = IR_REASSOC | IR_CONTRACT | IR_NO_NANS;
    const struct ir_insn *at = &function->insns[insn];
    if (at->op == OP_PHI || at->op == OP_SELECT || at->op == OP_FREEZE)
        return false;
    bool computes = is_floating(ir_value_type(function, insn)) || at->op == OP_FCMP;
    return computes && !opcode_has(at->op, TRAIT_CAST) && (at->flags & fast) != fast;
}

static const char *survey_insn(struct arena *arena, struct loop_survey *survey, ir_ref insn)
{
    const struct ir_function *function = survey->flow->function;
    const struct ir_insn *at = &function->insns[insn];
    const struct ir_type *type =
        ir_type_of(function, at->op == OP_STORE ? ir_operands(function, insn)[0] : insn);
    if (at->op == OP_HINT || at->op == OP_JUMP || at->op == OP_BR)
        return NULL;
    if (type->kind == IR_TYPE_VECTOR)
        return "it has vectors already";
    if (at->op == OP_LOAD || at->op == OP_STORE) {
        if (at->ordering || (at->flags & IR_VOLATILE) || !type->value.kind)
            return "it has an access that is volatile, atomic or of an aggregate";
        survey_access(arena, survey, insn);
        return NULL;
    }
    if (at->op == OP_CALL || at->op == OP_INTRINSIC)
        return "it makes a call";
    if (opcode_has(at->op, TRAIT_READS | TRAIT_WRITES | TRAIT_ENDS_BLOCK) || !type->value.kind ||
        (at->op != OP_PHI && at->op != OP_GEP && !*opcode_infos[at->op].signature) ||
        strchr(opcode_infos[at->op].signature, 'E'))
        return arena_format(arena, "%s has no vector form", opcode_infos[at->op].name);
    survey->has_exact_floats |= is_exact_float_operation(function, insn);
    bool in_header = at->block == survey->flow->loops[survey->loop].header;
    return at->op == OP_PHI && in_header ? survey_phi(arena, survey, insn) : NULL;
}

static const char *survey_exit(struct loop_survey *survey)
{
    const struct flow *flow = survey->flow;
    const struct ir_function *function = flow->function;
    const struct flow_loop *loop = &flow->loops[survey->loop];
    for (uint32_t i = 0; i < loop->block_count; i++) {
        const struct ir_block *block = &function->blocks[loop->blocks[i]];
        for (uint32_t k = 0; k < block->successor_count && loop->blocks[i] != loop->latch; k++) {
            if (!flow_in_loop(flow, survey->loop, block->successors[k]))
                return "it leaves from elsewhere than its end";
            if (flow->blocks[block->successors[k]].order <= flow->blocks[loop->blocks[i]].order)
                return "it has a cycle inside it";
        }
    }
    const struct ir_block *latch = &function->blocks[loop->latch];
    if (latch->successor_count == 2 && flow_in_loop(flow, survey->loop, latch->successors[0]) &&
        flow_in_loop(flow, survey->loop, latch->successors[1]))
        return "it never ends";
    survey->trips = loop_trips(survey->recurrences);
    return find_counted_exit(survey->recurrences, loop->latch).counter
               ? NULL
               : "its iterations cannot be counted before it starts";
}

/* `later` comes after `earlier` in the loop's body, and one of them stores. */
static const char *survey_pair(struct loop_survey *survey, const struct loop_access *earlier,
                               const struct loop_access *later, struct map *checked,
                               struct arena *arena)
{
    if (!may_share_object(&earlier->location, &later->location))
        return NULL;
    if (earlier->pattern == ACCESS_SCATTERED || later->pattern == ACCESS_SCATTERED)
        return "an access with no constant stride may overlap a store";
    if (earlier->stream != later->stream) {
        map_slot(arena, checked,
                 (uint64_t)MIN(earlier->stream, later->stream) << 32 |
                     MAX(earlier->stream, later->stream));
        return NULL;
    }
    int64_t gap = later->offset - earlier->offset;
    if (!earlier->stride)
        return gap ? NULL : "each iteration reads and writes the same place";
    /* The later access reaches what the earlier one will, this many iterations on. */
    if (gap % earlier->stride == 0 && gap / earlier->stride > 0)
        survey->most_lanes = (uint32_t)MIN(survey->most_lanes, gap / earlier->stride);
    return survey->most_lanes < 2 ? "each iteration depends on the last through memory" : NULL;
}

static const char *survey_dependences(struct arena *arena, struct loop_survey *survey)
{
    const struct ir_function *function = survey->flow->function;
    const struct loop_access *accesses = survey->accesses.items;
    struct map checked = {0};
    const char *obstacle = NULL;
    /* A hint outlasts the passes that may yet move such a place into a register. */
    for (uint32_t i = 0; survey->has_exact_floats && i < survey->accesses.count; i++)
        if (accesses[i].pattern == ACCESS_INVARIANT &&
            ir_op(function, accesses[i].insn) == OP_STORE)
            return "it stores to one place, which may become a floating-point sum that a width "
                   "hint would let LLVM reorder";
    for (uint32_t i = 0; i < survey->accesses.count; i++)
        for (uint32_t k = 0; k < i && !obstacle; k++)
            if (ir_op(function, accesses[i].insn) == OP_STORE ||
                ir_op(function, accesses[k].insn) == OP_STORE)
                obstacle = survey_pair(survey, &accesses[k], &accesses[i], &checked, arena);
    survey->overlap_checks = checked.count;
    return obstacle;
}

static const char *survey_body(struct arena *arena, struct loop_survey *survey)
{
    const struct ir_function *function = survey->flow->function;
    const struct flow_loop *loop = &survey->flow->loops[survey->loop];
    uint32_t size = 0;
    for (uint32_t i = 0; i < loop->block_count; i++)
        size += function->blocks[loop->blocks[i]].end - function->blocks[loop->blocks[i]].first;
    if (size > LARGEST_SURVEYED_LOOP)
        return "it is too large to consider";
    if (loop->latch == IR_NONE)
        return "it has several ways back to its start";
    const char *obstacle = NULL;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        const struct ir_block *block = &function->blocks[loop->blocks[i]];
        for (ir_ref insn = block->first; insn < block->end && !obstacle; insn++)
            obstacle = survey_insn(arena, survey, insn);
    }
    obstacle = obstacle ? obstacle : survey_exit(survey);
    return obstacle ? obstacle : survey_dependences(arena, survey);
}

struct loop_survey survey_loop(struct arena *arena, const struct recurrences *recurrences)
{
    struct loop_survey survey = {.flow = recurrences->flow,
                                 .recurrences = recurrences,
                                 .loop = recurrences->loop,
                                 .most_lanes = MOST_LANES,
                                 .narrowest_bits = 32};
    survey.obstacle = survey_body(arena, &survey);
    return survey;
}
