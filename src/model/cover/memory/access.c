/* Loads and stores. The plain ones wait for neighbours.c, which may join them. */
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/price/legalize.h"

static bool is_misaligned(const struct lowering *lowering, ir_ref access)
{
    const struct ir_function *function = lowering->function;
    const struct node *node = &lowering->nodes[access];
    uint64_t natural =
        ir_type_of(function, node->what == OP_STORE ? node->operands[0] : access)->align;
    uint64_t wanted = MIN(natural, MAX(lowering->model->widest_integer, 32U) / 8);
    return UINT64_C(1) << MIN(function->insns[access].align_log2, 32) < wanted;
}

/* The idiom for an atomic or misaligned access, where the target prices it apart. */
static operation access_operation(const struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    enum ir_ordering ordering = lowering->function->insns[access].ordering;
    bool stores = node->what == OP_STORE;
    if (ordering > IR_RELAXED)
        return IDIOM_OPERATION(!stores                  ? IDIOM_LOAD_ACQUIRE
                               : ordering == IR_SEQ_CST ? IDIOM_STORE_SEQ_CST
                                                        : IDIOM_STORE_RELEASE);
    operation unaligned = IDIOM_OPERATION(stores ? IDIOM_STORE_UNALIGNED : IDIOM_LOAD_UNALIGNED);
    return is_misaligned(lowering, access) &&
                   model_row(lowering->model, unaligned, node->type, NO_TYPE)
               ? unaligned
               : node->what;
}

bool swaps_for_nothing(const struct lowering *lowering, ir_ref swap)
{
    const struct ir_function *function = lowering->function;
    const struct row *row =
        model_row(lowering->model, OP_BSWAP, lowering->nodes[swap].type, NO_TYPE);
    if (!row || row->size.insns <= 2 || row->type.lanes ||
        flow_user_count(lowering->flow, swap) != 1)
        return false;
    ir_ref user = flow_users(lowering->flow, swap)[0];
    return ir_op(function, user) == OP_STORE && !function->insns[user].align_log2 &&
           access_operation(lowering, user) == IDIOM_OPERATION(IDIOM_STORE_UNALIGNED);
}

/* An aggregate is accessed field by field. */
static void charge_fields(struct lowering *lowering, ir_ref access, const struct ir_type *type,
                          int64_t times, uint32_t *budget)
{
    const struct ir_module *module = lowering->function->module;
    if (type->kind == IR_TYPE_ARRAY) {
        charge_fields(lowering, access, ir_type(module, type->element),
                      saturating_multiply(times, (int64_t)MIN(type->count, INT64_MAX)), budget);
    } else if (type->kind == IR_TYPE_STRUCT && *budget >= type->count) {
        *budget -= (uint32_t)type->count;
        for (uint64_t i = 0; i < type->count; i++)
            charge_fields(lowering, access, ir_type(module, type->fields[i].type), times, budget);
    } else {
        struct request request = {.what = lowering->nodes[access].what, .type = type->value};
        if (type->kind == IR_TYPE_STRUCT) { /* past the budget: word by word */
            request.type = lowering->model->word;
            times = saturating_multiply(times, (int64_t)(type->size / (request.type.bits / 8)));
        }
        struct quote quote = price_operation(lowering->model, &request);
        ircost_cost cost = cost_times(&quote.cost, times);
        cost.latency = lowering->analysis->insns[access].cost.latency ? 0 : quote.cost.latency;
        charge_cost(lowering, access, &cost, quote.part_count ? quote.parts[0].row : NULL,
                    (uint32_t)MIN(times, UINT32_MAX));
    }
}

static void use_stored_value(struct lowering *lowering, ir_ref access, uint32_t latency)
{
    const struct node *node = &lowering->nodes[access];
    int64_t bits;
    if (node->what != OP_STORE)
        return;
    add_input(lowering, access,
              known_value(lowering, node->operands[0], &bits)
                  ? new_constant_term(lowering, node->type, bits)
                  : node->operands[0],
              latency);
}

/* Whether it is a misaligned load that only a misaligned store reads. */
static bool is_copied_in_pieces(const struct lowering *lowering, ir_ref load)
{
    if (ir_op(lowering->function, load) != OP_LOAD || flow_user_count(lowering->flow, load) != 1)
        return false;
    ir_ref store = flow_users(lowering->flow, load)[0];
    return ir_op(lowering->function, store) == OP_STORE && is_misaligned(lowering, load) &&
           lowering->nodes[store].operands[0] == load &&
           lowering->nodes[store].block == lowering->nodes[load].block &&
           lowering->function->insns[store].align_log2 ==
               lowering->function->insns[load].align_log2;
}

/* The row of a misaligned access is for single bytes. Better alignment makes fewer pieces, and
 * those of a constant or a copy need no shifting. */
static void charge_pieces(struct lowering *lowering, ir_ref access, operation unaligned)
{
    const struct node *node = &lowering->nodes[access];
    struct value_type piece =
        integer_type(8U << MIN(lowering->function->insns[access].align_log2, 3));
    const struct row *whole = model_row(lowering->model, unaligned, node->type, NO_TYPE);
    const struct row *each = model_row(lowering->model, node->what, piece, NO_TYPE);
    uint32_t count = (uint32_t)(total_bits(node->type) / piece.bits);
    ir_ref value = node->what == OP_STORE ? node->operands[0] : access;
    bool apart = ir_is_constant(value) || is_copied_in_pieces(lowering, value);
    if (!each || !count || (piece.bits == 8 && !apart) || whole->size.insns < 2 * count - 1) {
        charge_row(lowering, access, whole, 1);
        return;
    }
    charge_row(lowering, access, each, count);
    struct quote shift =
        price_operation(lowering->model, &(struct request){.what = OP_SHL,
                                                           .type = lowering->model->word,
                                                           .has_immediate = true,
                                                           .immediate = piece.bits});
    for (uint32_t left = apart ? 0 : (count - 1) * (node->what == OP_LOAD ? 2 : 1); left; left--)
        charge_quote(lowering, access, &shift);
}

/* A row may load several words as a list, but only registers that happen to be in order can be. */
static bool loads_word_by_word(const struct lowering *lowering, const struct node *node)
{
    const struct model *model = lowering->model;
    return node->what == OP_LOAD && node->type.bits > model->widest_integer && !node->type.lanes &&
           !has_pairs(model) && legalize_type(model, node->type).registers == REGISTER_INTEGER &&
           model->target->wave_lanes <= 1;
}

static void cover_composed_access(struct lowering *lowering, ir_ref access, operation what)
{
    enum { MOST_FIELDS_VISITED = 4096 };
    const struct node *node = &lowering->nodes[access];
    ir_ref value = node->what == OP_STORE ? node->operands[0] : access;
    const struct row *word = model_row(lowering->model, OP_LOAD, lowering->model->word, NO_TYPE);
    if (what == IDIOM_OPERATION(IDIOM_LOAD_UNALIGNED) ||
        what == IDIOM_OPERATION(IDIOM_STORE_UNALIGNED)) {
        charge_pieces(lowering, access, what);
    } else if (what == OP_LOAD && word && loads_word_by_word(lowering, node) &&
               lowering->model->widest_integer >= 32) {
        charge_row(lowering, access, word, legalize_type(lowering->model, node->type).parts);
        lowering->nodes[access].temporaries = 1;
    } else if (node->type.kind) {
        struct quote quote =
            price_operation(lowering->model, &(struct request){.what = what, .type = node->type});
        charge_quote(lowering, access, &quote);
    } else {
        charge_fields(lowering, access, ir_type_of(lowering->function, value), 1,
                      &(uint32_t){MOST_FIELDS_VISITED});
    }
    uint32_t latency = add_latency(0, lowering->analysis->insns[access].cost.latency);
    use_stored_value(lowering, access, latency);
    if (lowering->function->insns[access].ordering > IR_RELAXED && !node->address)
        add_input(lowering, access, node->operands[node->what == OP_STORE], latency);
    else
        fold_address(lowering, access, access, NULL, latency);
}

/* The row of a load that also extends, where its users have left that to it. */
static const struct row *extending_row(const struct lowering *lowering, const struct node *load)
{
    const struct model *model = lowering->model;
    if (!load->loaded_extended || !load->loaded_bits)
        return NULL;
    enum named_shape named =
        load->loaded_extended == EXTEND_ZERO ? NAMED_ZEXT_LOAD : NAMED_SEXT_LOAD;
    return model_shape_row(model, model->named_shapes[named], integer_type(load->loaded_bits),
                           load->type, NULL, lowering->size_level);
}

/* Leaves the charge to charge_accesses(). `row` is the mode's own, or one for a bare pointer. */
static void defer_access(struct lowering *lowering, ir_ref access,
                         const struct chosen_address *chosen, const struct row *row)
{
    const struct node *node = &lowering->nodes[access];
    int64_t value;
    bool constant = node->what == OP_STORE && known_value(lowering, node->operands[0], &value) &&
                    total_bits(node->type) <= lowering->model->widest_integer;
    int32_t longer = row == chosen->row ? 0 : chosen->row->size.bytes - chosen->bare->size.bytes;
    use_address(lowering, access, chosen, chosen->row->latency);
    VECTOR_PUSH(lowering->arena, lowering->accesses,
                (struct plain_access){.insn = access,
                                      .address = chosen->address,
                                      .row = row,
                                      .extra_bytes = longer,
                                      .stores_constant = constant});
}

static bool cover_store_pattern(struct lowering *lowering, ir_ref store)
{
    struct match match;
    if (lowering->nodes[store].what != OP_STORE || !match_pattern(lowering, store, &match))
        return false;
    if (match.inner_count) {
        apply_match(lowering, store, store, &match, 0);
        return true;
    }
    /* A constant that needs no register leaves a plain store, which may yet be paired. */
    struct chosen_address chosen = address_of_access(lowering, store, store);
    if (chosen.row && chosen.bare && !match.row->setup.bytes && match.times == 1 &&
        match.row->size.insns == 1) {
        defer_access(lowering, store, &chosen,
                     match.row->size.bytes == chosen.bare->size.bytes ||
                             stores_any_register(lowering->model, &chosen)
                         ? chosen.row
                         : match.row);
        return true;
    }
    charge_row(lowering, store, match.row, match.times);
    add_address(lowering, store, &chosen, match.row, match.row->latency);
    return true;
}

enum cost_rule cover_access(struct lowering *lowering, ir_ref access)
{
    const struct node *node = &lowering->nodes[access];
    operation what = access_operation(lowering, access);
    if (what == node->what && node->type.kind && cover_store_pattern(lowering, access))
        return lowering->analysis->insns[access].first_charge == IR_NONE ? RULE_ACCESS
                                                                         : RULE_PATTERN;
    const struct row *plain =
        what == node->what ? model_access_rows(lowering->model, access_kind(node), node->type).plain
                           : NULL;
    if (!plain || plain->size.insns != 1 || loads_word_by_word(lowering, node)) {
        cover_composed_access(lowering, access, what);
        return RULE_ACCESS;
    }
    struct chosen_address chosen = address_of_access(lowering, access, access);
    const struct row *extending = extending_row(lowering, node);
    const struct row *row = extending ? extending : plain;
    bool is_moded_row = chosen.row && same_type(chosen.row->type, node->type) &&
                        row->size.bytes == plain->size.bytes;
    use_stored_value(lowering, access, row->value_latency[0]);
    if (is_moded_row) {
        defer_access(lowering, access, &chosen, chosen.row);
    } else {
        charge_row(lowering, access, row, 1);
        add_address(lowering, access, &chosen, row, row->latency);
    }
    return RULE_ACCESS;
}

enum cost_rule cover_prefetch(struct lowering *lowering, ir_ref insn)
{
    struct quote quote = price_operation(lowering->model, &(struct request){.what = OP_PREFETCH});
    charge_quote(lowering, insn, &quote);
    if (quote.cost.insns) {
        struct chosen_address chosen =
            choose_address(lowering, insn, ACCESS_LOAD, lowering->model->word,
                           lowering->nodes[insn].operands[0], true);
        add_address(lowering, insn, &chosen, NULL, 0);
    }
    return RULE_ACCESS;
}
