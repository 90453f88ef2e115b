/* Prices one instruction or term: by the heaviest pattern that matches, or alone. */
#include "model/cover/compare.h"
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/lower/constants.h"
#include "model/lower/extension.h"
#include "model/price/legalize.h"

#include <string.h>

struct request plain_request(const struct lowering *lowering, ir_ref node)
{
    const struct node *at = &lowering->nodes[node];
    struct request request = {.what = at->what,
                              .variant = at->variant,
                              .size_level = (uint8_t)lowering->size_level,
                              .type = at->type};
    const char *signature = at->what < OP_COUNT ? opcode_infos[at->what].signature : "";
    const char *second = strchr(signature, 'U');
    if (second)
        request.second = result_type(lowering, at->operands[second - signature - 2]);
    return request;
}

/* How many of a node's operands are values, and not flags. */
static uint32_t value_operand_count(const struct node *node)
{
    size_t length = node->what < OP_COUNT ? strlen(opcode_infos[node->what].signature) : 0;
    return length ? MIN(node->operand_count, (uint32_t)length - 2) : node->operand_count;
}

/* The same index is scaled alike for several arrays, and the back end does that once. */
static bool share_scaling(struct lowering *lowering, ir_ref owner, ir_ref term, uint32_t after)
{
    const struct node *node = &lowering->nodes[term];
    int64_t factor;
    if ((node->what != OP_SHL && node->what != OP_MUL) ||
        !known_value(lowering, node->operands[1], &factor))
        return false;
    ir_ref index = resolve(lowering, node->operands[0], NULL);
    if (is_rebuilt(lowering, index) || is_term(lowering, index))
        return false;
    uint64_t key =
        hash_mix(hash_mix(key_of(KEY_SCALED_INDEX, index), node->what), (uint64_t)factor);
    struct request request = plain_request(lowering, term);
    request.has_immediate = true;
    request.immediate = factor;
    struct quote quote = price_operation(lowering->model, &request);
    struct match match;
    if (match_pattern(lowering, term, &match) && match.inner_count) {
        quote = (struct quote){.cost = row_cost(match.row),
                               .setup = match.row->setup,
                               .part_count = 1,
                               .parts = {{match.row, 1}}};
        for (uint32_t i = 0; i < match.inner_count; i++)
            absorb(lowering, owner, match.inner[i]);
        if (match.value_count != 1 || match.values[0].access != IR_NONE)
            return false;
        index = match.values[0].value;
    }
    need_shared(lowering,
                (struct shared_use){.key = key,
                                    .user = owner,
                                    .operand = index,
                                    .block = node->block,
                                    .kind = SHARED_SCALED_INDEX},
                &quote);
    add_input(lowering, owner, index, add_latency(after, quote.cost.latency));
    return true;
}

void use_operand(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t latency)
{
    if (!is_term(lowering, value) || lowering->nodes[value].known)
        add_input(lowering, owner, value, latency);
    else if (lowering->nodes[value].what != OP_ARGUMENT && /* a register that no value names */
             !share_scaling(lowering, owner, value, latency))
        cover_operation(lowering, owner, value, latency);
}

static void note_keeping(struct lowering *lowering, ir_ref owner, const struct row *row)
{
    if (row->keep.bytes && !lowering->nodes[owner].keeps)
        lowering->nodes[owner].keeps = row;
}

static void note_comparison(struct lowering *lowering, ir_ref owner, ir_ref inner)
{
    const struct node *node = &lowering->nodes[inner];
    if (!is_comparison(node->what) || is_term(lowering, inner) ||
        flow_user_count(lowering->flow, inner) < 2)
        return;
    *map_slot(lowering->arena, &lowering->seen, comparison_key(inner)) =
        lowering->nodes[owner].block;
}

/* The pieces of a long vector are combined, and then reduced once. */
static void reduce_once(struct lowering *lowering, ir_ref owner, ir_ref root,
                        const struct match *match)
{
    operation what = lowering->nodes[root].what, step = reduction_step(what);
    if (step == OP_COUNT)
        return;
    struct value_type part = legalize_type(lowering->model, match->row->type).part;
    const struct row *last = model_row(lowering->model, what, part, NO_TYPE);
    const struct row *join = model_row(lowering->model, step, part, NO_TYPE);
    if (!last || !join || match->row->size.insns <= last->size.insns)
        return;
    ircost_cost spared = cost_beyond(last, row_cost(join));
    int64_t times = 1 - (int64_t)match->times;
    charge_cost(lowering, owner,
                &(ircost_cost){.insns = times * spared.insns,
                               .bytes = times * spared.bytes,
                               .throughput = times * spared.throughput},
                NULL, 0);
}

void apply_match(struct lowering *lowering, ir_ref owner, ir_ref root, const struct match *match,
                 uint32_t after)
{
    const struct row *row = match->row;
    uint64_t identity =
        hash_mix(hash_mix(key_of(KEY_PATTERN_SETUP, row->shape), type_key(row->type)),
                 (uint64_t)match->immediate);
    if (row->setup.bytes && !match->immediate)
        charge_row(lowering, owner, row, match->times);
    else
        charge_row_for(lowering, owner, row, match->times, identity);
    if (match->times > 1)
        reduce_once(lowering, owner, root, match);
    note_keeping(lowering, owner, row);
    for (uint32_t i = 0; i < match->inner_count; i++) {
        absorb(lowering, owner, match->inner[i]);
        note_comparison(lowering, owner, match->inner[i]);
    }
    if (row->calls && root == owner && !match->inner_count) {
        use_arguments(lowering, owner, value_operand_count(&lowering->nodes[root]), row->latency);
        return;
    }
    ir_ref compare = match->inner_count ? match->inner[0] : root;
    if (match->inner_count > 1 && lowering->nodes[match->inner[1]].what == OP_FCMP)
        compare = match->inner[1];
    for (uint32_t i = 0; i < match->value_count; i++) {
        const struct match_value *value = &match->values[i];
        uint32_t latency = add_latency(after, row->value_latency[i]);
        if (value->extensions)
            latency += extend_operand(lowering, owner, value->value, value->extensions);
        if (value->access != IR_NONE)
            fold_address(lowering, owner, value->access, row, latency);
        else if (!fold_compared(lowering, owner, compare, value->value, latency))
            use_operand(lowering, owner, value->value, latency);
    }
}

/* On a type without rows a constant operand still matters: a shift by 64 is no general shift. */
static bool offer_immediate(const struct lowering *lowering, const struct node *node,
                            uint32_t count, struct request *request)
{
    if (count < 2 || !known_value(lowering, node->operands[count - 1], &request->immediate))
        return false;
    bool has_rows = model_shape_row(
        lowering->model,
        model_shape(lowering->model, node->what, (enum variant)node->variant, false), request->type,
        request->second, NULL, lowering->size_level);
    bool wide = is_scalar_integer(node->type) && node->type.bits > lowering->model->widest_integer;
    request->has_immediate =
        !has_rows || wide || node->what == OP_EXTRACTELEMENT || node->what == OP_INSERTELEMENT;
    return request->has_immediate;
}

void cover_alone(struct lowering *lowering, ir_ref owner, ir_ref value, uint32_t after)
{
    const struct node *node = &lowering->nodes[value];
    struct request request = plain_request(lowering, value);
    uint32_t count = value_operand_count(node);
    bool holds_last = offer_immediate(lowering, node, count, &request);
    struct quote quote = price_operation(lowering->model, &request);
    if (quote.calls && value == owner) {
        if (holds_last)
            quote.setup = (struct code_size){0};
        if (node->tail_call)
            quote.cost.bytes = price_idiom(lowering, IDIOM_CALL_TAIL).cost.bytes;
        charge_quote(lowering, owner, &quote);
        use_arguments(lowering, owner, count, add_latency(0, quote.cost.latency));
        return;
    }
    charge_quote(lowering, owner, &quote);
    const struct row *row =
        quote.part_count == 1 && quote.parts[0].row->latency == quote.cost.latency
            ? quote.parts[0].row
            : NULL;
    if (row)
        note_keeping(lowering, owner, row);
    for (uint32_t i = 0; i < count - holds_last; i++) {
        uint32_t latency = add_latency(after, row && i < SHAPE_MAX_VALUES ? row->value_latency[i]
                                                                          : quote.cost.latency);
        if (node->reads_extended)
            latency += extend_operand(lowering, owner, node->operands[i], node->reads_extended);
        if (!fold_compared(lowering, owner, value, node->operands[i], latency))
            use_operand(lowering, owner, node->operands[i], latency);
    }
}

/* A pattern with a load may fit only pieces of a long vector, where the operation alone fits all.
 */
static bool is_split_at_a_loss(const struct lowering *lowering, ir_ref root,
                               const struct match *match)
{
    if (match->times == 1 || match->inner_count != 1 ||
        lowering->nodes[match->inner[0]].what != OP_LOAD)
        return false;
    struct request alone = plain_request(lowering, root),
                   load = plain_request(lowering, match->inner[0]);
    return price_operation(lowering->model, &alone).cost.insns +
               price_operation(lowering->model, &load).cost.insns <
           (int64_t)match->row->size.insns * match->times;
}

bool cover_operation(struct lowering *lowering, ir_ref owner, ir_ref node, uint32_t after)
{
    struct match match;
    if (!match_pattern(lowering, node, &match) || is_split_at_a_loss(lowering, node, &match)) {
        cover_alone(lowering, owner, node, after);
        return false;
    }
    apply_match(lowering, owner, node, &match, after);
    return match.inner_count != 0;
}

enum cost_rule cover_by_rows(struct lowering *lowering, ir_ref insn)
{
    return cover_operation(lowering, insn, insn, 0) ? RULE_PATTERN : RULE_OPERATION;
}

enum cost_rule pass_through(struct lowering *lowering, ir_ref insn, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_input(lowering, insn, lowering->nodes[insn].operands[i], 0);
    return RULE_NO_CODE;
}

enum cost_rule cover_extension(struct lowering *lowering, ir_ref insn)
{
    const struct node *node = &lowering->nodes[insn];
    struct match match;
    bool matched = match_pattern(lowering, insn, &match) && match.inner_count &&
                   !is_split_at_a_loss(lowering, insn, &match);
    unsigned extensions = node->what == OP_ZEXT ? EXTEND_ZERO : EXTEND_SIGN;
    if (lowering->function->insns[insn].flags & IR_NNEG)
        extensions |= EXTEND_SIGN;
    /* A sum that comes out extended is better left open to patterns of its own. */
    ir_ref source = resolve(lowering, node->operands[0], NULL);
    enum opcode from = ir_op(lowering->function, source);
    if (!(matched && (from == OP_LOAD || is_comparison(from))) && !node->type.lanes &&
        node->type.bits <= lowering->model->widest_integer &&
        extends_freely(lowering, source, extensions, node->type.bits)) {
        return pass_through(lowering, insn, 1);
    }
    if (matched) {
        apply_match(lowering, insn, insn, &match, 0);
        return RULE_PATTERN;
    }
    struct quote quote = price_extension(lowering->model, node->what, node->type,
                                         result_type(lowering, node->operands[0]));
    charge_quote(lowering, insn, &quote);
    if (quote.part_count == 1)
        note_keeping(lowering, insn, quote.parts[0].row);
    add_input(lowering, insn, source, add_latency(0, quote.cost.latency));
    return RULE_OPERATION;
}

enum cost_rule cover_truncation(struct lowering *lowering, ir_ref insn)
{
    struct match match;
    if (lowering->nodes[insn].type.lanes ||
        (match_pattern(lowering, insn, &match) && match.inner_count))
        return cover_by_rows(lowering, insn);
    return pass_through(lowering, insn, 1);
}

ircost_cost cost_beyond(const struct row *whole, ircost_cost part)
{
    return (ircost_cost){.insns = MAX(whole->size.insns - part.insns, 0),
                         .bytes = MAX(whole->size.bytes - part.bytes, 0),
                         .latency = MAX(whole->latency - part.latency, 0),
                         .throughput = MAX(whole->throughput - part.throughput, 0),
                         .source = worse_source((ircost_source)whole->source, IRCOST_COMPOSED)};
}

void charge_difference(struct lowering *lowering, ir_ref insn, const struct row *whole,
                       ircost_cost part, uint32_t times)
{
    ircost_cost rest = cost_beyond(whole, part);
    struct quote quote = {.cost = cost_times(&rest, times),
                          .setup = whole->setup,
                          .calls = whole->calls,
                          .part_count = 1,
                          .parts = {{whole, times}}};
    quote.cost.latency = rest.latency;
    charge_quote(lowering, insn, &quote);
}
