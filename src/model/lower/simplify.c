/* The first pass: describes each instruction as the back end sees it, folds what follows from
 * constants, and drops the blocks that a known condition cuts off. */
#include "model/lower/simplify.h"
#include "ir/fold.h"
#include "ir/intrinsic.h"
#include "model/lower/extension.h"
#include "model/lower/unroll.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"
#include "support/strings.h"

/* The type by which opcode.def prices the operation. */
static struct value_type priced_type(const struct ir_function *function, ir_ref insn)
{
    const struct ir_insn *at = &function->insns[insn];
    const char *signature = opcode_infos[at->op].signature;
    if (signature[0] == 'T' || signature[0] == '\0')
        return ir_value_type(function, insn);
    for (uint32_t i = 0; signature[2 + i] && i < at->operand_count; i++)
        if (signature[2 + i] == 'T')
            return ir_value_type(function, ir_operands(function, insn)[i]);
    return NO_TYPE;
}

static void become_constant(struct lowering *lowering, ir_ref insn, uint64_t bits)
{
    struct node *node = &lowering->nodes[insn];
    node->known = true;
    node->value = sign_extend(bits, ir_value_type(lowering->function, insn).bits);
    settle(lowering, insn, RULE_CONSTANT, IR_NONE);
}

/* x + 0, x * 1, x & 0 and their kin. */
static void fold_with_neutral(struct lowering *lowering, ir_ref insn, ir_ref other, int64_t value)
{
    operation what = lowering->nodes[insn].what;
    bool zero_is_neutral = what == OP_ADD || what == OP_SUB || what == OP_OR || what == OP_XOR ||
                           what == OP_SHL || what == OP_LSHR || what == OP_ASHR;
    if ((value == 0 && (what == OP_MUL || what == OP_AND)) || (value == -1 && what == OP_OR))
        become_constant(lowering, insn, (uint64_t)value);
    else if ((value == 0 && zero_is_neutral) || (value == -1 && what == OP_AND) ||
             (value == 1 && (what == OP_MUL || what == OP_UDIV || what == OP_SDIV)))
        lowering->nodes[insn].same_as = other;
}

static void fold_arithmetic(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    ir_ref first = node->operands[0], last = node->operands[node->operand_count - 1];
    int64_t a = 0, b = 0;
    bool knows_b = known_value(lowering, last, &b), knows_a = known_value(lowering, first, &a);
    if (!knows_a && !knows_b)
        return;
    struct value_type type = ir_value_type(lowering->function, first);
    if (!is_scalar_integer(type) || type.bits > 64 || node->type.bits > 64)
        return;
    uint64_t result;
    if (!knows_a)
        fold_with_neutral(lowering, insn, first, b);
    else if (!knows_b && opcode_has(node->what, TRAIT_COMMUTES))
        fold_with_neutral(lowering, insn, last, a);
    else if (knows_b && ir_fold_integers((enum opcode)node->what, (enum variant)node->variant,
                                         type.bits, a, b, &result))
        become_constant(lowering, insn, result);
}

static void replace_operands(struct lowering *lowering, struct node *node, ir_ref first,
                             ir_ref second)
{
    ir_ref *operands = ARENA_ARRAY(lowering->arena, ir_ref, 2);
    operands[0] = first;
    operands[1] = second;
    node->operands = operands;
    node->operand_count = 2;
}

/* select c, x, false is c and x; select c, true, x is c or x. */
static void simplify_select(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    int64_t value;
    if (known_value(lowering, node->operands[0], &value)) {
        node->same_as = node->operands[value ? 1 : 2];
        return;
    }
    if (!same_type(node->type, integer_type(1)))
        return;
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (known_value(lowering, node->operands[arm], &value)) {
            replace_operands(lowering, node, node->operands[0], node->operands[3 - arm]);
            node->what = value ? OP_OR : OP_AND;
            fold_arithmetic(lowering, insn);
            return;
        }
}

/* Tests for NaN and for infinity need no constant. */
static void simplify_float_comparison(struct lowering *lowering, struct node *node)
{
    ir_ref value = node->operands[0];
    int64_t bits;
    if (!known_value(lowering, node->operands[1], &bits))
        return;
    bool infinite = bits == (node->type.bits == 32 ? INT64_C(0xff) << 23 : INT64_C(0x7ff) << 52);
    if (node->variant == VARIANT_UNO || node->variant == VARIANT_ORD) {
        replace_operands(lowering, node, value, value);
    } else if (infinite && ir_op(lowering->function, value) == OP_FABS && !node->type.lanes) {
        node->what = OP_IS_FPCLASS;
        node->variant = VARIANT_NONE;
        node->operands = lowering->nodes[value].operands;
        node->operand_count = 1;
    }
}

static void simplify_float_product(struct lowering *lowering, struct node *node)
{
    int64_t bits;
    bool doubles = known_value(lowering, node->operands[1], &bits) && node->type.bits <= 64 &&
                   bits == INT64_C(1) << (node->type.bits - 2);
    if (doubles) {
        replace_operands(lowering, node, node->operands[0], node->operands[0]);
        node->what = OP_FADD;
    }
}

/* Where it takes two routines, the second can subtract as well as add. */
static void drop_negations(struct lowering *lowering, struct node *node)
{
    const struct row *row = model_row(lowering->model, OP_FMULADD, node->type, NO_TYPE);
    if (!row || row->calls != 2)
        return;
    ir_ref *operands = ARENA_RAW_ARRAY(lowering->arena, ir_ref, node->operand_count);
    bool dropped = false;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        ir_ref value = node->operands[i];
        bool drops = !dropped && ir_op(lowering->function, value) == OP_FNEG;
        operands[i] = drops ? ir_operands(lowering->function, value)[0] : value;
        dropped |= drops;
    }
    node->operands = operands;
}

/* What fits an integer register and is only carried, not computed, need not visit another kind. */
static void simplify_store(struct lowering *lowering, ir_ref store)
{
    struct node *node = &lowering->nodes[store];
    ir_ref value = node->operands[0];
    struct value_type integer = integer_type((uint32_t)total_bits(node->type));
    int64_t bits;
    if (!node->type.kind || is_scalar_integer(node->type) || node->copies || node->type.bits < 8 ||
        node->type.scalable)
        return;
    bool fits = total_bits(node->type) <= lowering->model->widest_integer;
    if (known_value(lowering, value, &bits) &&
        (node->type.lanes ? fits && !bits : node->type.bits <= 64))
        node->type = integer;
    else if (fits && ir_op(lowering->function, value) == OP_LOAD && !node->type.lanes &&
             flow_user_count(lowering->flow, value) == 1 &&
             lowering->nodes[value].block == node->block &&
             target_tends(lowering->model->target, TENDENCY_INTEGER_COPIES) &&
             !lowering->model->has_memory_operands)
        node->type = lowering->nodes[value].type = integer;
}

/* A vector of odd length is read with its padding where the alignment shows that to be safe. */
static void widen_load(struct lowering *lowering, ir_ref load)
{
    struct node *node = &lowering->nodes[load];
    if (!node->type.lanes)
        return;
    struct value_type whole = with_lanes(node->type, round_up_to_pow2(node->type.lanes));
    const struct ir_insn *insn = &lowering->function->insns[load];
    if (!(insn->flags & IR_VOLATILE) &&
        total_bits(whole) <= MIN(UINT64_C(8) << MIN(insn->align_log2, 16),
                                 lowering->model->target->registers[REGISTER_VECTOR].bits))
        node->type = whole;
}

/* p + (q - p) is q, which is how a const_iterator becomes an iterator. */
static void simplify_byte_offset(struct lowering *lowering, ir_ref gep)
{
    struct node *node = &lowering->nodes[gep];
    if (node->operand_count != 2 || ir_op(lowering->function, node->operands[1]) != OP_SUB ||
        ir_type(lowering->function->module, lowering->function->insns[gep].detail)->size != 1)
        return;
    const ir_ref *terms = lowering->nodes[node->operands[1]].operands;
    if (resolve(lowering, terms[1], NULL) == resolve(lowering, node->operands[0], NULL))
        node->same_as = terms[0];
}

/* Stepping a pointer that lives in memory is a sum, which the target may do in place. */
static bool steps_in_memory(const struct lowering *lowering, ir_ref gep)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[gep];
    if (!lowering->model->has_memory_operands || node->operand_count != 2 ||
        ir_op(function, node->operands[0]) != OP_LOAD || flow_user_count(lowering->flow, gep) != 1)
        return false;
    const struct node *user = &lowering->nodes[flow_users(lowering->flow, gep)[0]];
    return user->what == OP_STORE &&
           user->operands[1] == lowering->nodes[node->operands[0]].operands[0] &&
           ir_type(function->module, function->insns[gep].detail)->size == 1 &&
           same_type(ir_value_type(function, node->operands[1]), lowering->model->word);
}

static void simplify_gep(struct lowering *lowering, ir_ref gep)
{
    struct node *node = &lowering->nodes[gep];
    if (steps_in_memory(lowering, gep))
        node->what = OP_ADD;
    struct ir_gep_walk walk = ir_gep_begin(lowering->function, gep);
    if (node->type.lanes || ir_gep_next(&walk))
        simplify_byte_offset(lowering, gep);
    else if (!walk.offset)
        node->same_as = node->operands[0];
}

static bool comes_earlier(const struct flow *flow, uint32_t block, uint32_t than)
{
    return flow->blocks[block].order < flow->blocks[than].order;
}

static void simplify_phi(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    const uint32_t *from = ir_phi_blocks(lowering->function, insn);
    ir_ref only = IR_NONE;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        if (lowering->flow->blocks[from[i]].order == IR_NONE)
            continue;
        if (!comes_earlier(lowering->flow, from[i], node->block))
            return;
        if (!edge_is_live(lowering, from[i], node->block))
            continue;
        if (only != IR_NONE && only != node->operands[i])
            return;
        only = node->operands[i];
    }
    node->same_as = only;
}

static void fold_terminator(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    const uint32_t *successors = lowering->function->blocks[node->block].successors;
    int64_t condition, label;
    if (!known_value(lowering, node->operands[0], &condition))
        return;
    uint32_t taken = node->what == OP_BR && !condition;
    for (uint32_t i = 1; i < node->operand_count; i++)
        if (known_value(lowering, node->operands[i], &label) && label == condition)
            taken = i;
    lowering->blocks[node->block].only_edge = successors[taken];
    node->what = OP_JUMP;
    node->operand_count = 0;
}

static bool may_repeat(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->what == OP_LOAD)
        return node->type.lanes && ir_is_ordinary(&lowering->function->insns[insn]);
    return (node->what >= OP_ADD && node->what <= OP_FREM) || node->what == OP_ZEXT ||
           node->what == OP_SEXT || (node->what == OP_GEP && node->operand_count == 2);
}

static bool is_twin(const struct lowering *lowering, ir_ref earlier, ir_ref insn)
{
    const struct node *twin = &lowering->nodes[earlier], *node = &lowering->nodes[insn];
    const struct ir_insn *insns = lowering->function->insns;
    if (twin->what != node->what || twin->same_as != IR_NONE ||
        insns[earlier].type != insns[insn].type || twin->operands[0] != node->operands[0] ||
        twin->operand_count != node->operand_count ||
        twin->operands[twin->operand_count - 1] != node->operands[node->operand_count - 1] ||
        (node->what == OP_GEP && insns[earlier].detail != insns[insn].detail))
        return false;
    if (twin->block == node->block)
        return node->what != OP_LOAD || twin->writes_before == node->writes_before;
    return node->what != OP_LOAD && !twin->settled &&
           flow_dominates(lowering->flow, twin->block, node->block) &&
           lowering->flow->blocks[twin->block].loop == lowering->flow->blocks[node->block].loop;
}

/* Unrolled code repeats computations, which the back end does once. */
static void find_common_subexpression(struct lowering *lowering, ir_ref insn)
{
    enum { MOST_USERS = 12 };
    struct node *node = &lowering->nodes[insn];
    if (!may_repeat(lowering, insn))
        return;
    ir_ref shared = node->operands[node->what == OP_GEP];
    if (ir_is_constant(shared))
        return;
    const ir_ref *users = flow_users(lowering->flow, shared);
    uint32_t count = MIN(flow_user_count(lowering->flow, shared), MOST_USERS);
    for (uint32_t i = 0; i < count && users[i] < insn; i++)
        if (is_twin(lowering, users[i], insn)) {
            node->same_as = users[i];
            return;
        }
}

/* Truncating and extending again changes nothing where a mask has cleared the top bits. */
static bool undoes_truncation(struct lowering *lowering, ir_ref zext)
{
    const struct ir_function *function = lowering->function;
    struct node *node = &lowering->nodes[zext];
    if (ir_op(function, node->operands[0]) != OP_TRUNC)
        return false;
    ir_ref wide = ir_operands(function, node->operands[0])[0];
    int64_t mask;
    if (ir_op(function, wide) != OP_AND || !same_type(ir_value_type(function, wide), node->type) ||
        !ir_immediate(function->module, ir_operands(function, wide)[1], &mask) || mask < 0 ||
        zero_extend(mask, ir_value_type(function, node->operands[0]).bits) != (uint64_t)mask)
        return false;
    node->same_as = wide;
    return true;
}

static void simplify_operation(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    switch (node->what) {
    case OP_FREEZE:
    case OP_IDENTITY:
        node->same_as = node->operands[0];
        break;
    case OP_INTRINSIC: /* this one only hides its value from the optimizer */
        if (node->operand_count == 2 &&
            has_prefix(intrinsic_name(lowering->function, insn), "bpf.passthrough"))
            node->same_as = node->operands[1];
        break;
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_ADDRSPACECAST:
    case OP_BITCAST:
        if (same_type(node->type, ir_value_type(lowering->function, node->operands[0])))
            node->same_as = node->operands[0];
        break;
    case OP_GEP:
        simplify_gep(lowering, insn);
        break;
    case OP_SELECT:
        simplify_select(lowering, insn);
        break;
    case OP_LOAD:
        widen_load(lowering, insn);
        break;
    case OP_STORE:
        simplify_store(lowering, insn);
        break;
    case OP_ZEXT:
        if (!undoes_truncation(lowering, insn))
            fold_arithmetic(lowering, insn);
        if ((lowering->function->insns[insn].flags & IR_NNEG) && !node->type.lanes &&
            lowering->model->half_word_extension == EXTEND_SIGN &&
            ir_value_type(lowering->function, node->operands[0]).bits == 32)
            node->what = OP_SEXT;
        break;
    case OP_FCMP:
        simplify_float_comparison(lowering, node);
        break;
    case OP_FMUL:
        simplify_float_product(lowering, node);
        break;
    case OP_FMULADD:
        drop_negations(lowering, node);
        break;
    case OP_UITOFP:
        if (lowering->function->insns[insn].flags & IR_NNEG)
            node->what = OP_SITOFP;
        break;
    case OP_PHI:
        simplify_phi(lowering, insn);
        break;
    case OP_BR:
    case OP_SWITCH:
        fold_terminator(lowering, insn);
        break;
    case OP_VSCALE:
        if (ir_function_global(lowering->function)->most_vscale &&
            ir_function_global(lowering->function)->most_vscale ==
                ir_function_global(lowering->function)->least_vscale)
            become_constant(lowering, insn, lowering->analysis->vscale);
        break;
    case OP_HINT:
        settle(lowering, insn, RULE_NO_CODE, IR_NONE);
        break;
    default:
        if (node->what < OP_COUNT && node->operand_count && node->operand_count <= 2 &&
            node->type.kind == SCALAR_INTEGER &&
            !opcode_has(node->what, TRAIT_READS | TRAIT_WRITES))
            fold_arithmetic(lowering, insn);
    }
}

static void fold(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    simplify_operation(lowering, insn);
    if (node->same_as == IR_NONE && !node->settled)
        find_common_subexpression(lowering, insn);
    int64_t value;
    if (node->same_as != IR_NONE && known_value(lowering, node->same_as, &value))
        become_constant(lowering, insn, (uint64_t)value);
}

static void describe(struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    const struct ir_insn *at = &function->insns[insn];
    lowering->nodes[insn] =
        (struct node){.what = at->op == OP_SHUFFLE ? vector_operation(function, insn) : at->op,
                      .variant = at->variant,
                      .type = priced_type(function, insn),
                      .operands = ir_operands(function, insn),
                      .operand_count = at->operand_count,
                      .block = at->block,
                      .same_as = IR_NONE};
    lowering->has_vectors |= lowering->nodes[insn].type.lanes != 0;
    if (at->flags & IR_FAST)
        lowering->nodes[insn].variant = fast_variant(at->op, at->variant, at->flags);
    if (at->op == OP_ALLOCA)
        lowering->locals_end = insn + 1;
    lowering->analysis->insns[insn] =
        (struct insn_cost){.first_charge = IR_NONE, .folded_into = IR_NONE};
}

static bool is_reached(const struct lowering *lowering, uint32_t block)
{
    const struct flow *flow = lowering->flow;
    for (uint32_t i = 0; i < flow->blocks[block].predecessor_count; i++) {
        uint32_t from = flow->blocks[block].predecessors[i];
        /* An edge into an irreducible cycle has not been judged yet, so it counts. */
        if (comes_earlier(flow, from, block) ? edge_is_live(lowering, from, block)
                                             : !flow_dominates(flow, block, from))
            return true;
    }
    return block == 0;
}

static void simplify_block(struct lowering *lowering, const struct ir_block *block)
{
    uint32_t calls = 0, writes = 0;
    for (ir_ref insn = block->first; insn < block->end; insn++) {
        struct node *node = &lowering->nodes[insn];
        enum opcode op = ir_op(lowering->function, insn);
        node->calls_before = calls;
        node->writes_before = writes;
        calls += op == OP_CALL || op == OP_FENCE;
        writes += insn_has(lowering->function, insn, TRAIT_WRITES);
        fold(lowering, insn);
        infer_extension(lowering, insn);
    }
}

void simplify(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    for (ir_ref insn = 0; insn < function->insn_count; insn++)
        describe(lowering, insn);
    if (lowering->has_vectors)
        unroll_vectors(lowering);
    forward_locals(lowering);
    for (ir_ref argument = 0; argument < function->argument_count; argument++) {
        infer_extension(lowering, argument);
        settle(lowering, argument, RULE_NO_CODE, IR_NONE);
    }
    for (uint32_t i = 0; i < lowering->flow->reachable_count; i++) {
        uint32_t block = lowering->flow->order[i];
        lowering->blocks[block].only_edge = IR_NONE;
        lowering->blocks[block].live = is_reached(lowering, block);
        if (lowering->blocks[block].live)
            simplify_block(lowering, &function->blocks[block]);
    }
    for (uint32_t block = 0; block < function->block_count; block++)
        for (ir_ref insn = function->blocks[block].first;
             !lowering->blocks[block].live && insn < function->blocks[block].end; insn++)
            settle(lowering, insn, RULE_DEAD, IR_NONE);
}
