/* The cover visits users before operands. By the time it reaches an instruction, every user has
 * either folded it or marked it as needed, so it is paid for once or not at all. */
#include "model/cover/cover.h"

#include "ir/intrinsic.h"
#include "model/cover/intrinsic.h"
#include "model/cover/memory/address.h"
#include "model/cover/scalable/scalable.h"
#include "model/cover/vector/vector.h"
#include "model/lower/constants.h"
#include "model/lower/extension.h"
#include "model/lower/symbols.h"
#include "model/price/legalize.h"

static enum cost_rule cover_alloca(struct lowering *lowering, ir_ref insn)
{
    struct quote quote = price_idiom(lowering, IDIOM_ALLOCA_DYNAMIC);
    charge_quote(lowering, insn, &quote);
    const struct ir_function *function = lowering->function;
    uint64_t size = ir_type(function->module, function->insns[insn].detail)->size;
    use_operand(lowering, insn,
                scaled_index(lowering, insn, lowering->model->word,
                             lowering->nodes[insn].operands[0],
                             (int64_t)MIN(MAX(size, 1U), INT32_MAX)),
                add_latency(0, quote.cost.latency));
    return RULE_OPERATION;
}

/* The list is nearly always a local, which is reached without its address in a register. */
static enum cost_rule cover_argument_list(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (!is_frame_slot(lowering, resolve(lowering, node->operands[0], NULL)))
        return cover_by_rows(lowering, insn);
    struct quote quote = price_operation(lowering->model, &(struct request){.what = node->what});
    charge_quote(lowering, insn, &quote);
    return RULE_OPERATION;
}

/* One of LLVM's general intrinsics that only computes stands for one instruction. */
static enum cost_rule cover_other_intrinsic(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    const uint32_t pure = IR_NO_READS | IR_NO_WRITES;
    struct quote quote = {.cost.source = IRCOST_UNKNOWN};
    struct value_type type = node->type.kind || !node->operand_count
                                 ? node->type
                                 : result_type(lowering, node->operands[0]);
    if ((ir_call(lowering->function, insn)->attributes & pure) == pure && type.kind) {
        /* One that splits a float into several results, such as frexp, is more like ldexp. */
        struct request request = {.what = !is_floating(type) ? OP_ADD
                                          : node->type.kind  ? OP_FADD
                                                             : OP_LDEXP};
        request.type = legalize_type(lowering->model, type).part;
        quote = price_operation(lowering->model, &request);
        quote.cost.source = worse_source(quote.cost.source, IRCOST_ESTIMATED);
    }
    charge_quote(lowering, insn, &quote);
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (!ir_is_constant(node->operands[i]))
            add_input(lowering, insn, node->operands[i], add_latency(0, quote.cost.latency));
    return RULE_OPERATION;
}

/* An or of a constant into bits that are known to be clear is also a sum. */
static bool is_shorter_as_sum(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    int64_t bits;
    if (node->what != OP_OR || !(lowering->function->insns[insn].flags & IR_DISJOINT) ||
        !known_value(lowering, node->operands[1], &bits))
        return false;
    const struct row *sum =
        model_immediate_row(lowering->model, OP_ADD, node->type, bits, lowering->size_level);
    const struct row *own =
        model_immediate_row(lowering->model, OP_OR, node->type, bits, lowering->size_level);
    return sum && own && sum->size.bytes + sum->keep.bytes <= own->size.bytes + own->keep.bytes &&
           sum->size.bytes < own->size.bytes + own->keep.bytes;
}

/* Where counting bits waits for the old result, its row first clears that, in an instruction that
 * takes no port. Counting a parameter's bits on entry finds a register that nothing has written. */
static void spare_clearing(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (node->block || node->calls_before || node->copies || node->type.lanes ||
        node->type.bits < 32 || ir_op(lowering->function, node->operands[0]) != OP_ARGUMENT)
        return;
    const struct row *row = model_row(lowering->model, node->what, node->type, NO_TYPE);
    if (!row || row->size.insns != 2 || row->port_use_count != 1 ||
        row->port_uses[0].time != IRCOST_CYCLE)
        return;
    ircost_cost zero =
        price_constant(lowering->model, integer_type(32), 0, lowering->size_level).cost;
    charge_cost(lowering, insn, &(ircost_cost){.insns = -zero.insns, .bytes = -zero.bytes}, NULL,
                0);
}

static enum cost_rule cover_open(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (cover_wide_arithmetic(lowering, insn) || cover_folded_lanes(lowering, insn))
        return RULE_PATTERN;
    switch (lowering->function->insns[insn].op) {
    case OP_PHI:
    case OP_FOLDED:
    case OP_LANDINGPAD:
    case OP_CATCHPAD:
    case OP_CLEANUPPAD:
    case OP_CATCHSWITCH:
        return RULE_NO_CODE;
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
        return pass_through(lowering, insn, node->operand_count);
    case OP_JUMP:
        return RULE_FALLS_THROUGH; /* until the layout says otherwise */
    case OP_BR:
        return node->what == OP_JUMP ? RULE_FALLS_THROUGH : cover_branch(lowering, insn);
    case OP_SWITCH:
        return node->what == OP_JUMP ? RULE_FALLS_THROUGH : cover_switch(lowering, insn);
    case OP_RET:
    case OP_CATCHRET:
    case OP_CLEANUPRET:
        return cover_return(lowering, insn);
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR:
    case OP_RESUME:
        return cover_call(lowering, insn);
    case OP_GEP:
        return cover_gep(lowering, insn);
    case OP_LOAD:
        return cover_access(lowering, insn);
    case OP_STORE:
        return cover_byte_stores(lowering, insn) ? RULE_PATTERN : cover_access(lowering, insn);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
        return cover_memory_intrinsic(lowering, insn);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        return cover_division(lowering, insn);
    case OP_ALLOCA:
        return cover_alloca(lowering, insn);
    case OP_ZEXT:
    case OP_SEXT:
        return cover_extension(lowering, insn);
    case OP_TRUNC:
        return cover_truncation(lowering, insn);
    case OP_SELECT:
        return cover_select(lowering, insn);
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW:
    case OP_SSUB_OVERFLOW:
    case OP_USUB_OVERFLOW:
    case OP_SMUL_OVERFLOW:
    case OP_UMUL_OVERFLOW:
        return cover_overflow(lowering, insn);
    case OP_BSWAP:
        return swaps_for_nothing(lowering, insn) ? pass_through(lowering, insn, 1)
                                                 : cover_by_rows(lowering, insn);
    case OP_VA_START:
    case OP_VA_END:
        return cover_argument_list(lowering, insn);
    case OP_PREFETCH:
        return cover_prefetch(lowering, insn);
    case OP_INTRINSIC:
        return cover_intrinsic(lowering, insn) ? RULE_OPERATION
                                               : cover_other_intrinsic(lowering, insn);
    case OP_THREADLOCAL_ADDRESS:
        charge_thread_local(lowering, insn);
        return RULE_OPERATION;
    default:
        if ((node->what == OP_OR && cover_byte_loads(lowering, insn)) ||
            (node->what == OP_ADD && cover_constant_sum(lowering, insn)) ||
            (node->what == OP_MUL && cover_half_product(lowering, insn)))
            return RULE_PATTERN;
        if (node->what >= OP_CTPOP && node->what <= OP_CTTZ)
            spare_clearing(lowering, insn);
        if (is_shorter_as_sum(lowering, insn))
            lowering->nodes[insn].what = OP_ADD;
        return cover_by_rows(lowering, insn);
    }
}

static void cover_unrolled(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    if (ir_is_access(node->what)) {
        cover_unrolled_access(lowering, insn);
    } else {
        lowering->copies = node->copies;
        settle(lowering, insn, cover_open(lowering, insn), IR_NONE);
        spare_extensions(lowering, insn);
        lowering->copies = 0;
    }
    charge_lane_moves(lowering, insn);
}

static bool involves_vectors(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return node->type.lanes ||
           (lowering->has_vectors && node->what == OP_STORE &&
            ir_op(lowering->function, node->operands[0]) == OP_EXTRACTELEMENT) ||
           (node->what == OP_BITCAST && result_type(lowering, node->operands[0]).lanes);
}

static bool has_effect(const struct ir_function *function, ir_ref insn)
{
    const struct ir_insn *at = &function->insns[insn];
    /* An intrinsic without a result is there for an effect, even if that is not on memory. */
    return insn_has(function, insn, TRAIT_WRITES | TRAIT_ENDS_BLOCK) || !ir_is_ordinary(at) ||
           (at->op == OP_INTRINSIC && ir_type_of(function, insn)->kind == IR_TYPE_VOID);
}

static void cover_insn(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    bool renames = node->same_as != IR_NONE;
    if (is_frame_slot(lowering, insn) ||
        (!node->needed && !node->needed_without_offset && !has_effect(lowering->function, insn))) {
        ir_ref owner = lowering->analysis->insns[insn].folded_into;
        bool no_code =
            (renames || is_frame_slot(lowering, insn)) && flow_user_count(lowering->flow, insn);
        settle(lowering, insn,
               no_code            ? RULE_NO_CODE
               : owner == IR_NONE ? RULE_DEAD
                                  : RULE_FOLDED,
               no_code ? IR_NONE : owner);
        return;
    }
    reset_terms(lowering);
    if (renames) {
        add_input(lowering, insn, node->same_as, 0);
        settle(lowering, insn, RULE_NO_CODE, IR_NONE);
        return;
    }
    if (node->copies) {
        cover_unrolled(lowering, insn);
    } else if (node->type.bits > lowering->model->widest_integer &&
               cover_double_word(lowering, insn)) {
        settle(lowering, insn,
               lowering->analysis->insns[insn].cost.insns ? RULE_OPERATION : RULE_NO_CODE, IR_NONE);
    } else if (!(lowering->vector_notes && cover_scalable(lowering, insn)) &&
               !(involves_vectors(lowering, insn) &&
                 (cover_intrinsic_user(lowering, insn) || cover_vector(lowering, insn)))) {
        settle(lowering, insn, cover_open(lowering, insn), IR_NONE);
        spare_extensions(lowering, insn);
    }
    /* A wide product has partial ones while its operands are still to be read. */
    if (node->what == OP_MUL && node->type.bits > lowering->model->widest_integer && !node->calls &&
        !node->copies && !node->type.lanes && lowering->analysis->insns[insn].cost.insns > 2)
        node->temporaries = (uint8_t)MIN(node->type.bits / lowering->model->widest_integer, 8U);
    if (lowering->vector_notes)
        use_vector_length(lowering, insn);
}

static bool is_live_phi(const struct lowering *lowering, ir_ref phi)
{
    const struct node *node = &lowering->nodes[phi];
    if (node->settled)
        return lowering->analysis->insns[phi].rule == RULE_INDUCTION;
    return node->same_as == IR_NONE && flow_user_count(lowering->flow, phi);
}

/* A phi's inputs may come from blocks that the cover visits before the phi's own. */
static void need_phi_inputs(struct lowering *lowering, uint32_t block)
{
    const struct ir_function *function = lowering->function;
    for (ir_ref phi = function->blocks[block].first; ir_op(function, phi) == OP_PHI; phi++) {
        if (!is_live_phi(lowering, phi))
            continue;
        const struct node *node = &lowering->nodes[phi];
        const uint32_t *from = ir_phi_blocks(function, phi);
        lowering->nodes[phi].needed = true;
        for (uint32_t i = 0; i < node->operand_count; i++) {
            ir_ref value = node->operands[i];
            if (!edge_is_live(lowering, from[i], block))
                continue;
            if (is_zero_already(lowering, phi, from[i], value))
                continue;
            if (is_rebuilt(lowering, value))
                need_constant(lowering, phi, from[i], value, SHARED_PHI_INPUT);
            else
                lowering->nodes[value].needed = true;
        }
    }
}

void cover_function(struct lowering *lowering)
{
    const struct flow *flow = lowering->flow;
    for (uint32_t i = 0; i < flow->reachable_count; i++)
        if (lowering->blocks[flow->order[i]].live)
            need_phi_inputs(lowering, flow->order[i]);
    for (uint32_t i = flow->reachable_count; i-- > 0;) {
        const struct ir_block *block = &lowering->function->blocks[flow->order[i]];
        for (ir_ref insn = block->end; insn-- > block->first;)
            if (!lowering->nodes[insn].settled)
                cover_insn(lowering, insn);
    }
    charge_accesses(lowering);
}
