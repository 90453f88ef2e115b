#include "model/lower/unroll.h"

#include "model/lower/full_width.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"

enum { MOST_USERS = 16 }; /* of a load whose lanes are traced */
enum { FULL_BITS = 128 }; /* of the shortest register that vector code fills */

bool is_scalarized(const struct model *model, struct value_type type)
{
    return type.lanes && legalize_type(model, type).action == LEGALIZE_SCALARIZE;
}

uint32_t words_of_lane(const struct model *model, struct value_type lane)
{
    return is_floating(lane) && model->target->registers[REGISTER_FLOAT].count
               ? 1
               : legalize_type(model, lane).parts;
}

bool is_returned_in_lanes(const struct lowering *lowering, struct value_type type)
{
    const struct model *model = lowering->model;
    if (!type.lanes || type.scalable || is_power_of_two(type.lanes) || model->configure ||
        model->target->wave_lanes > 1)
        return false;
    struct legalized held = legalize_type(model, type);
    if (held.action == LEGALIZE_SPLIT)
        return held.parts > 2 || !uses_full_width(lowering);
    /* Padding is added once, and so leaves a few bytes short of the register that x86 wants. */
    return held.registers == REGISTER_VECTOR && has_memory_operands(model) &&
           total_bits(type) < FULL_BITS / 2 && type.bits == 8;
}

bool is_returned_in_memory(const struct lowering *lowering, struct value_type type)
{
    enum { FEW_RESULTS = 3 }; /* where a convention does not reuse its arguments' registers */
    const struct target *target = lowering->model->target;
    return is_returned_in_lanes(lowering, type) &&
           type.lanes > (target->result_in_first_argument
                             ? target->registers[REGISTER_INTEGER].arguments
                             : FEW_RESULTS);
}

bool comes_in_lanes(const struct lowering *lowering, ir_ref value)
{
    return (!ir_is_constant(value) && lowering->nodes[value].copies) ||
           is_scalarized(lowering->model, ir_value_type(lowering->function, value));
}

static bool is_reduction(unsigned op)
{
    return op >= OP_REDUCE_ADD && op <= OP_REDUCE_FMUL;
}

static struct request request_of(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    struct request request = {.what = node->what, .variant = node->variant, .type = node->type};
    if (node->what < OP_COUNT && strchr(opcode_infos[node->what].signature, 'U'))
        request.second = ir_value_type(lowering->function, node->operands[0]);
    if (node->what >= OP_UDIV && node->what <= OP_SREM)
        request.has_immediate = known_value(lowering, node->operands[1], &request.immediate);
    return request;
}

const struct row *ldexp_row(const struct model *model, struct value_type type)
{
    struct value_type part = legalize_type(model, type).part;
    return model_row(model, IDIOM_OPERATION(IDIOM_LDEXP_LANES), part,
                     with_lanes(integer_type(32), part.lanes));
}

static bool lacks_vector_form(const struct lowering *lowering, ir_ref insn)
{
    const struct model *model = lowering->model;
    struct request request = request_of(lowering, insn);
    uint32_t by_constants = model->named_shapes[NAMED_DIVIDE_LANES];
    /* Padding lanes could make a division trap, and are not worth converting. */
    if (!is_power_of_two(request.type.lanes) &&
        ((request.what >= OP_UDIV && request.what <= OP_SREM) ||
         (((request.what >= OP_FADD && request.what <= OP_FDIV) || request.what == OP_FMULADD) &&
          request.type.kind == SCALAR_FLOAT &&
          !target_has_legal_type(model->target, lane_type(request.type)))))
        return true;
    /* Three lanes are summed as scalars, where those can be operands in memory. */
    if (request.type.lanes == 3 && has_memory_operands(model) && request.what >= OP_REDUCE_ADD &&
        request.what <= OP_REDUCE_XOR && request.type.bits == 32)
        return true;
    /* A division by constants is a product, if the lanes can be multiplied at all. */
    if (request.what >= OP_UDIV && request.what <= OP_SREM && !request.has_immediate &&
        ir_is_constant(lowering->nodes[insn].operands[1]) &&
        target_rows(model->target, by_constants, legalize_type(model, request.type).part, NO_TYPE))
        return false;
    if (request.what == OP_LDEXP && ldexp_row(model, request.type))
        return false;
    return is_scalarized(model, request.type) || price_operation(model, &request).by_lane;
}

bool reads_lanes(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    return node->copies || (is_reduction(ir_op(lowering->function, insn)) && !node->type.scalable &&
                            lacks_vector_form(lowering, insn));
}

bool takes_variable_lane(const struct lowering *lowering, ir_ref insn)
{
    enum opcode op = ir_op(lowering->function, insn);
    const struct node *node = &lowering->nodes[insn];
    return (op == OP_EXTRACTELEMENT || op == OP_INSERTELEMENT) && !node->type.scalable &&
           node->operand_count > 1 && !ir_is_constant(node->operands[node->operand_count - 1]);
}

/* Each lane of the result follows from the same lane of the operands. */
static bool is_elementwise(unsigned op)
{
    const char *signature = opcode_infos[op].signature;
    return strchr(signature, 'T') && !strpbrk(signature, "EPQ") && op != OP_BITCAST &&
           (op < OP_PARTIAL_REDUCE_ADD || op > OP_ACTIVE_LANE_MASK);
}

static void unroll(struct node *node, struct value_type lane, uint32_t copies)
{
    node->copies = (uint16_t)MAX(copies, 1U);
    node->type = lane;
}

static bool is_unrolled(const struct lowering *lowering, ir_ref value)
{
    return !ir_is_constant(value) && lowering->nodes[value].copies;
}

static bool must_unroll(const struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    enum opcode op = ir_op(lowering->function, insn);
    if (op == OP_GEP)
        return is_scalarized(lowering->model, node->type);
    if (op == OP_EXTRACTVALUE || (op == OP_SELECT && is_unrolled(lowering, node->operands[0]) &&
                                  is_comparison(ir_op(lowering->function, node->operands[0]))))
        return is_unrolled(lowering, node->operands[0]);
    /* One condition chooses between whole vectors, which takes one branch or one test. */
    if (op == OP_SELECT && !ir_value_type(lowering->function, node->operands[0]).lanes)
        return false;
    return is_elementwise(op) && lacks_vector_form(lowering, insn);
}

/* How many of a load's groups of `width` lanes its users read. */
static uint32_t demanded_groups(const struct lowering *lowering, ir_ref load, uint32_t width)
{
    const struct ir_function *function = lowering->function;
    uint32_t lanes = lowering->nodes[load].type.lanes,
             count = flow_user_count(lowering->flow, load);
    uint64_t demanded = 0;
    uint32_t groups = (lanes + width - 1) / width;
    if (groups > 64 || count > MOST_USERS)
        return groups;
    for (uint32_t at = 0; at < count; at++) {
        ir_ref user = flow_users(lowering->flow, load)[at];
        const ir_ref *operands = ir_operands(function, user);
        int64_t lane;
        if (ir_op(function, user) == OP_EXTRACTELEMENT &&
            known_value(lowering, operands[1], &lane)) {
            demanded |= UINT64_C(1) << ((uint64_t)lane % lanes / width);
        } else if (ir_op(function, user) == OP_SHUFFLE) {
            struct mask mask = mask_of(function, user);
            for (uint32_t i = 0; i < mask.count; i++)
                if (mask.lanes[i] >= 0 && operands[(uint32_t)mask.lanes[i] >= lanes] == load)
                    demanded |= UINT64_C(1) << ((uint32_t)mask.lanes[i] % lanes / width);
        } else {
            return groups;
        }
    }
    return (uint32_t)__builtin_popcountll(demanded);
}

/* Where instructions read memory, the back end loads singly the lanes that they can read. Elsewhere
 * it does so for the integers that are dearer to take from a vector. */
static bool loads_lanes_singly(const struct model *model, struct value_type type)
{
    if (has_memory_operands(model))
        return type.kind == SCALAR_BFLOAT || (type.bits >= 32 && total_bits(type) > FULL_BITS / 2);
    return !is_floating(type) && type.bits >= 16 && total_bits(type) >= FULL_BITS / 2;
}

/* Only if nothing wants the vector. */
static bool splits_load(const struct lowering *lowering, ir_ref load)
{
    const struct node *node = &lowering->nodes[load];
    uint32_t count = flow_user_count(lowering->flow, load);
    if (!count || count > MOST_USERS || !loads_lanes_singly(lowering->model, node->type))
        return false;
    for (uint32_t at = 0; at < count; at++) {
        ir_ref user = flow_users(lowering->flow, load)[at];
        if (lowering->nodes[user].block != node->block || !reads_lanes(lowering, user))
            return false;
    }
    return true;
}

bool only_visits_the_stack(const struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    if (node->what == OP_STORE)
        return !ir_is_constant(node->operands[0]) &&
               takes_variable_lane(lowering, node->operands[0]);
    return flow_user_count(lowering->flow, access) == 1 &&
           takes_variable_lane(lowering, flow_users(lowering->flow, access)[0]);
}

bool streams_to_slot(const struct lowering *lowering, ir_ref value)
{
    enum { FEW_REGISTERS = 8, LONGEST_WAY = 4 };
    if (lowering->model->target->registers[REGISTER_INTEGER].count > FEW_REGISTERS)
        return false;
    for (unsigned step = 0; step < LONGEST_WAY; step++) {
        const struct node *node = &lowering->nodes[value];
        if (takes_variable_lane(lowering, value))
            return node->what == OP_EXTRACTELEMENT &&
                   words_of_lane(lowering->model, lane_type(node->type)) == 1;
        if (!node->copies || node->calls || flow_user_count(lowering->flow, value) != 1)
            return false;
        value = flow_users(lowering->flow, value)[0];
    }
    return false;
}

bool only_shuffled(const struct lowering *lowering, ir_ref access)
{
    const struct ir_function *function = lowering->function;
    ir_ref shuffle = ir_op(function, access) == OP_STORE ? ir_operands(function, access)[0]
                     : flow_user_count(lowering->flow, access) == 1
                         ? flow_users(lowering->flow, access)[0]
                         : IR_NONE;
    return ir_op(function, shuffle) == OP_SHUFFLE &&
           flow_user_count(lowering->flow, shuffle) == 1 &&
           ir_op(function, flow_users(lowering->flow, shuffle)[0]) == OP_STORE &&
           ir_op(function, ir_operands(function, shuffle)[0]) == OP_LOAD;
}

static bool copies_with_stride(const struct lowering *lowering, ir_ref access, uint32_t stride)
{
    const struct node *node = &lowering->nodes[access];
    int64_t start;
    return only_shuffled(lowering, access) &&
           mask_strides(mask_of(lowering->function, node->what == OP_STORE
                                                        ? node->operands[0]
                                                        : flow_users(lowering->flow, access)[0]),
                        stride, &start);
}

static bool only_truncated(const struct lowering *lowering, ir_ref load)
{
    return flow_user_count(lowering->flow, load) == 1 &&
           lowering->nodes[flow_users(lowering->flow, load)[0]].what == OP_TRUNC;
}

static void unroll_access(struct lowering *lowering, ir_ref access)
{
    const struct model *model = lowering->model;
    struct node *node = &lowering->nodes[access];
    const struct ir_insn *insn = &lowering->function->insns[access];
    struct value_type lane = lane_type(node->type);
    bool scalarized = is_scalarized(model, node->type);
    if (lane.bits % 8 || !ir_is_ordinary(insn) ||
        (scalarized ? model_row(model, node->what, node->type, NO_TYPE) != NULL
                    : node->what == OP_STORE || !splits_load(lowering, access)))
        return;
    uint32_t piece = MIN(8U << MIN(insn->align_log2, 8), model->widest_integer);
    uint64_t bits = total_bits(node->type);
    bool visits = scalarized && only_visits_the_stack(lowering, access);
    /* A slot is aligned for words only if the stack, at two of them, is so for the whole vector. */
    if (visits && 2 * lane.bits <= piece &&
        (bits <= 2 * (uint64_t)model->widest_integer || allows_unaligned(model)) &&
        is_power_of_two(node->type.lanes) && (node->what == OP_LOAD || lane.bits < 32)) {
        piece = (uint32_t)MIN(piece, bits);
        /* The way back is in pieces of rising size, up to a word. */
        uint32_t extra = node->what == OP_STORE
                             ? (uint32_t)__builtin_ctz(piece / lane.bits) + (lane.bits == 8)
                             : 0;
        unroll(node, integer_type(extra ? 16 : piece),
               MIN((uint32_t)bits / piece + extra, node->type.lanes));
        return;
    }
    /* Neighbours that stay neighbours are merged into words. */
    if (scalarized && 2 * lane.bits <= piece && copies_with_stride(lowering, access, 1)) {
        uint32_t read =
            node->what == OP_LOAD ? demanded_groups(lowering, access, 1) : node->type.lanes;
        unroll(node, lane, MIN(read, read * lane.bits / piece + 1));
        return;
    }
    if (scalarized && lane.bits > model->widest_integer && only_truncated(lowering, access))
        lane = model->word;
    if (scalarized && lane.bits <= model->widest_integer &&
        (visits || (only_shuffled(lowering, access) && !copies_with_stride(lowering, access, 0))) &&
        target_tends(model->target, TENDENCY_INTEGER_COPIES))
        lane.kind = SCALAR_INTEGER;
    unroll(node, lane,
           node->what == OP_LOAD ? demanded_groups(lowering, access, 1) : node->type.lanes);
}

/* Moving 16-bit floats is moving integers, and has those rows. */
static void carry_as_integers(struct node *node, enum opcode op)
{
    bool carries = ir_is_access(op) || op == OP_SELECT || op == OP_EXTRACTELEMENT ||
                   op == OP_INSERTELEMENT || (op >= OP_MASKED_LOAD && op <= OP_MASKED_SCATTER);
    if (node->type.bits == 16 &&
        (op == OP_SHUFFLE || (carries && node->type.kind == SCALAR_BFLOAT)))
        node->type.kind = SCALAR_INTEGER;
}

/* A load of several registers leaves out those that nothing reads. */
static void narrow_load(struct lowering *lowering, ir_ref load)
{
    struct node *node = &lowering->nodes[load];
    struct legalized held = legalize_type(lowering->model, node->type);
    if (held.action == LEGALIZE_SPLIT && ir_is_ordinary(&lowering->function->insns[load]) &&
        flow_user_count(lowering->flow, load) == 1) {
        uint32_t groups = demanded_groups(lowering, load, held.part.lanes);
        if (groups && groups < held.parts)
            node->type.lanes = (uint16_t)(groups * held.part.lanes);
    }
}

static bool only_gives_bits(const struct lowering *lowering, ir_ref compare)
{
    return lowering->nodes[compare].what == OP_ICMP &&
           flow_user_count(lowering->flow, compare) == 1 &&
           lowering->nodes[flow_users(lowering->flow, compare)[0]].what == OP_BITCAST;
}

/* A row for lanes that are held in wider ones extends its operands, as a load has done already. */
static void promote_loaded(struct lowering *lowering, ir_ref insn)
{
    struct node *node = &lowering->nodes[insn];
    bool extends = node->what == OP_ICMP || node->what == OP_ABS ||
                   (node->what >= OP_SHL && node->what <= OP_ASHR) ||
                   (node->what >= OP_SMIN && node->what <= OP_UMAX);
    if (!extends || node->type.bits < 8)
        return;
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (!ir_is_constant(node->operands[i]) &&
            ir_op(lowering->function, node->operands[i]) != OP_LOAD)
            return;
    struct value_type part = legalize_type(lowering->model, node->type).part;
    uint64_t bits = total_bits(part);
    if (has_memory_operands(lowering->model)) /* a mask's bits come only from wide lanes */
        bits = only_gives_bits(lowering, insn) && node->type.lanes <= 4 ? FULL_BITS : 0;
    if (bits <= total_bits(node->type) || !is_power_of_two(node->type.lanes))
        return;
    struct value_type wider = with_lane_bits(node->type, (uint32_t)bits / node->type.lanes);
    if (!target_has_legal_type(lowering->model->target, wider))
        return;
    node->type = wider;
    /* Extended lanes have the same order with a sign as without. */
    if (node->what == OP_ICMP && node->variant >= VARIANT_UGT && node->variant <= VARIANT_ULE)
        node->variant += VARIANT_SGT - VARIANT_UGT;
}

/* Logic on a short vector from memory to memory needs no vector register. */
static void keep_in_integers(struct lowering *lowering, ir_ref insn)
{
    const struct ir_function *function = lowering->function;
    struct node *node = &lowering->nodes[insn];
    if (node->what < OP_AND || node->what > OP_XOR || node->type.bits < 8 ||
        !is_power_of_two(node->type.lanes) ||
        total_bits(node->type) > lowering->model->widest_integer ||
        !target_tends(lowering->model->target, TENDENCY_INTEGER_COPIES) ||
        flow_user_count(lowering->flow, insn) != 1 ||
        ir_op(function, flow_users(lowering->flow, insn)[0]) != OP_STORE)
        return;
    for (uint32_t i = 0; i < 2; i++)
        if (!ir_is_constant(node->operands[i]) &&
            (ir_op(function, node->operands[i]) != OP_LOAD ||
             flow_user_count(lowering->flow, node->operands[i]) != 1))
            return;
    node->type = integer_type((uint32_t)total_bits(node->type));
    lowering->nodes[flow_users(lowering->flow, insn)[0]].type = node->type;
    for (uint32_t i = 0; i < 2; i++)
        if (!ir_is_constant(node->operands[i]))
            lowering->nodes[node->operands[i]].type = node->type;
}

static bool has_fixed_lanes(const struct node *node)
{
    return node->type.lanes && !node->type.scalable;
}

void unroll_vectors(struct lowering *lowering)
{
    const struct ir_function *function = lowering->function;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        struct node *node = &lowering->nodes[insn];
        if (has_fixed_lanes(node) && must_unroll(lowering, insn))
            unroll(node, lane_type(node->type), node->type.lanes);
        /* A saturating conversion is padded before it is unrolled. */
        if (node->copies && (node->what == OP_FPTOSI_SAT || node->what == OP_FPTOUI_SAT) &&
            !is_scalarized(lowering->model, ir_value_type(function, insn)) && node->type.bits == 32)
            node->copies = (uint16_t)MIN(round_up_to_pow2(node->copies), UINT16_MAX);
        /* One zero serves as the high word of every lane. */
        if (node->copies && node->what == OP_ZEXT &&
            ir_value_type(function, node->operands[0]).bits <= lowering->model->widest_integer)
            node->type.bits = MIN(node->type.bits, lowering->model->widest_integer);
    }
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        struct node *node = &lowering->nodes[insn];
        if (has_fixed_lanes(node) && ir_is_access(node->what))
            unroll_access(lowering, insn);
        if (!has_fixed_lanes(node) || is_scalarized(lowering->model, node->type))
            continue;
        carry_as_integers(node, ir_op(function, insn));
        if (node->what == OP_LOAD)
            narrow_load(lowering, insn);
        else
            promote_loaded(lowering, insn);
        keep_in_integers(lowering, insn);
    }
}
