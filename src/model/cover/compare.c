/* What a comparison saves by what lies around it, whatever pattern it is part of: an operand in
 * memory, a mask that it tests, flags that are set already, and a choice between two constants that
 * arithmetic can make. */
#include "model/cover/compare.h"

#include "model/cover/branch.h"
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/lower/constants.h"

enum { FARTHEST_FLAGS = 6 }; /* instructions */

/* A call is not listed among the users of its callee. */
static bool is_open_beside(const struct lowering *lowering, ir_ref owner, ir_ref value)
{
    uint32_t own_uses = !ir_is_call(lowering->nodes[owner].what);
    return !ir_is_constant(value) && !is_term(lowering, value) && !lowering->nodes[value].settled &&
           lowering->nodes[value].block == lowering->nodes[owner].block &&
           flow_user_count(lowering->flow, value) == own_uses;
}

bool fold_memory_operand(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t latency)
{
    if (!lowering->model->has_memory_operands || !is_open_beside(lowering, owner, value))
        return false;
    const struct node *load = &lowering->nodes[value], *user = &lowering->nodes[owner];
    if (load->what != OP_LOAD || load->same_as != IR_NONE || !is_scalar_integer(load->type) ||
        load->type.bits > lowering->model->widest_integer ||
        load->calls_before != user->calls_before ||
        !ir_is_ordinary(&lowering->function->insns[value]))
        return false;
    const struct row *plain = model_access_rows(lowering->model, ACCESS_LOAD, load->type).plain;
    if (!plain)
        return false;
    charge_cost(lowering, owner, &(ircost_cost){.latency = plain->latency}, NULL, 0);
    absorb(lowering, owner, value);
    fold_address(lowering, owner, value, NULL, add_latency(latency, plain->latency));
    return true;
}

/* The test takes the place of the comparison with zero, so the and costs nothing. */
static bool fold_mask(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t latency)
{
    if (!lowering->model->tests_masks || !is_open_beside(lowering, owner, value))
        return false;
    const struct node *mask = &lowering->nodes[value];
    if (mask->what != OP_AND || mask->same_as != IR_NONE ||
        is_rebuilt(lowering, mask->operands[1]) ||
        mask->type.bits < lowering->model->narrowest_integer)
        return false;
    absorb(lowering, owner, value);
    add_input(lowering, owner, mask->operands[0], latency);
    add_input(lowering, owner, mask->operands[1], latency);
    return true;
}

/* Some processors compare with zero as it is. */
static bool is_free_zero(const struct lowering *lowering, const struct node *compare, ir_ref value)
{
    const struct model *model = lowering->model;
    int64_t bits;
    if (value != compare->operands[1] || !known_value(lowering, value, &bits) || bits)
        return false;
    const struct row *row = model_shape_row(model, model_shape(model, OP_FCMP, VARIANT_OLT, true),
                                            compare->type, NO_TYPE, &bits, lowering->size_level);
    return row && !row->setup.bytes && !row->calls;
}

bool fold_compared(struct lowering *lowering, ir_ref owner, ir_ref compare, ir_ref value,
                   uint32_t latency)
{
    const struct node *node = &lowering->nodes[compare];
    if (node->what == OP_FCMP)
        return !node->type.lanes && is_free_zero(lowering, node, value);
    if (node->what != OP_ICMP || node->type.lanes || is_term(lowering, compare) ||
        node->type.bits > lowering->model->widest_integer ||
        (value != node->operands[0] && value != node->operands[1]) ||
        (compare != owner && flow_user_count(lowering->flow, compare) != 1))
        return false;
    if (tests_for_zero(lowering, node) && fold_mask(lowering, owner, value, latency))
        return true;
    /* Only one operand can be in memory. */
    ir_ref other = node->operands[value == node->operands[0]];
    if (ir_op(lowering->function, other) == OP_LOAD &&
        lowering->analysis->insns[other].folded_into == owner)
        return false;
    if (!fold_memory_operand(lowering, owner, value, latency))
        return false;
    if (tests_for_zero(lowering, node)) /* a register is tested against itself, and memory cannot */
        charge_cost(lowering, owner, &(ircost_cost){.bytes = 1}, NULL, 0);
    return true;
}

static bool has_operands_of(const struct node *node, const struct node *compare)
{
    return (node->operands[0] == compare->operands[0] &&
            node->operands[1] == compare->operands[1]) ||
           (node->operands[0] == compare->operands[1] && node->operands[1] == compare->operands[0]);
}

/* Whether the branch that leads here compared the same, and only loads have come since. */
static bool was_just_compared(const struct lowering *lowering, ir_ref branch,
                              const struct node *compare)
{
    const struct ir_function *function = lowering->function;
    uint32_t block = lowering->nodes[branch].block;
    const struct flow_block *at = &lowering->flow->blocks[block];
    if (at->predecessor_count != 1 || branch - function->blocks[block].first > FARTHEST_FLAGS)
        return false;
    const struct node *last = &lowering->nodes[function->blocks[at->predecessors[0]].end - 1];
    if (last->what != OP_BR || ir_op(function, last->operands[0]) != OP_ICMP ||
        !has_operands_of(&lowering->nodes[last->operands[0]], compare))
        return false;
    for (ir_ref insn = function->blocks[block].first; insn < branch; insn++) {
        operation what = lowering->nodes[insn].what;
        if (what != OP_ICMP && what != OP_GEP && !ir_is_access(what))
            return false;
    }
    return true;
}

bool flags_are_set(const struct lowering *lowering, ir_ref branch, ir_ref compare)
{
    const struct node *node = &lowering->nodes[compare];
    return lowering->model->has_flags && node->what == OP_ICMP && !is_term(lowering, compare) &&
           !node->reads_extended && was_just_compared(lowering, branch, node);
}

bool cover_constant_choice(struct lowering *lowering, ir_ref select)
{
    const struct node *node = &lowering->nodes[select];
    int64_t yes, no;
    if (node->what != OP_SELECT || !is_scalar_integer(node->type) ||
        node->type.bits > lowering->model->widest_integer ||
        lowering->model->target->wave_lanes > 1 ||
        !known_value(lowering, node->operands[1], &yes) ||
        !known_value(lowering, node->operands[2], &no) ||
        target_tends(lowering->model->target, TENDENCY_PREDICATES))
        return false;
    /* The condition can be turned round for nothing. */
    int64_t low = MIN(yes, no);
    uint64_t step = (uint64_t)MAX(yes, no) - (uint64_t)low;
    if (!step || (step & (step - 1)) || (step > 1 && low && !lowering->model->has_memory_operands))
        return false;
    struct value_type type =
        integer_type(MIN(MAX(node->type.bits, 32U), lowering->model->widest_integer));
    ir_ref value = new_term(lowering, select, OP_ZEXT, type, node->operands[0], IR_NONE);
    if (step > 1)
        value = new_term(lowering, select, OP_SHL, type, value,
                         new_constant_term(lowering, type, __builtin_ctzll(step)));
    if (low)
        value =
            new_term(lowering, select, OP_ADD, type, value, new_constant_term(lowering, type, low));
    cover_operation(lowering, select, value, 0);
    return true;
}
