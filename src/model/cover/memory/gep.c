/* A GEP that some user needs in a register costs its shifts, multiplies and adds. They become
 * terms, so that the target's patterns fuse them as they would any arithmetic. */
#include "model/cover/cover.h"
#include "model/cover/memory/address.h"
#include "model/cover/memory/parallel.h"
#include "model/lower/constants.h"
#include "model/lower/symbols.h"

enum { MOST_INDICES = 6, LONGEST_CHAIN = 4 };

struct sum {
    ir_ref base;
    uint64_t offset;
    uint32_t count; /* may pass MOST_INDICES; each further one is priced as two adds */
    ir_ref indices[MOST_INDICES];
    int64_t scales[MOST_INDICES];
};

static void add_parts(const struct lowering *lowering, ir_ref gep, struct sum *sum)
{
    struct ir_gep_walk walk = ir_gep_begin(lowering->function, gep);
    while (ir_gep_next(&walk)) {
        int64_t known;
        if (known_value(lowering, walk.index, &known)) {
            sum->offset += (uint64_t)known * (uint64_t)walk.scale;
        } else if (sum->count++ < MOST_INDICES) {
            sum->indices[sum->count - 1] = walk.index;
            sum->scales[sum->count - 1] = walk.scale;
        }
    }
    sum->offset += (uint64_t)walk.offset;
    sum->base = lowering->nodes[gep].operands[0];
}

/* The back end reassociates a GEP with the ones behind it that serve nothing else. */
static struct sum gather(struct lowering *lowering, ir_ref gep)
{
    const struct node *node = &lowering->nodes[gep];
    struct sum sum = {0};
    add_parts(lowering, gep, &sum);
    if (!node->needed)
        sum.offset = 0;
    for (unsigned depth = 1; depth < LONGEST_CHAIN; depth++) {
        bool sole = true;
        ir_ref inner = resolve(lowering, sum.base, &sole);
        if (ir_is_constant(inner) || lowering->nodes[inner].what != OP_GEP ||
            lowering->nodes[inner].settled || lowering->nodes[inner].block != node->block)
            break;
        struct sum longer = sum;
        add_parts(lowering, inner, &longer);
        if (longer.count > MOST_INDICES || (!sole && (longer.count || !sum.offset)))
            break;
        sum = longer;
        absorb(lowering, gep, inner);
    }
    sum.base = resolve(lowering, sum.base, NULL);
    if (!node->needed && find_parallel(lowering, gep).first == gep)
        sum.offset = 0;
    return sum;
}

/* A constant offset from a global is part of its address. */
static bool joins_its_base(struct lowering *lowering, ir_ref gep, const struct sum *sum)
{
    const struct ir_global *global = ir_global_of(lowering->function->module, sum->base);
    if (sum->count || !global)
        return false;
    struct quote quote = price_symbol(lowering, global);
    charge_quote(lowering, gep, &quote);
    return true;
}

/* Claims a load or store through `pointer`, in the GEP's block, that can also step it. */
static bool claim_access(struct lowering *lowering, ir_ref gep, ir_ref pointer,
                         enum address_update update, int64_t offset)
{
    enum { MOST_USERS = 8 };
    const struct address_mode mode = {.update = (uint8_t)update, .offset = true};
    if (is_rebuilt(lowering, pointer) ||
        lowering->model->address_shapes[ACCESS_LOAD][address_mode_key(mode)] == NO_SHAPE)
        return false;
    for (uint32_t i = 0; i < MIN(flow_user_count(lowering->flow, pointer), MOST_USERS); i++) {
        ir_ref user = flow_users(lowering->flow, pointer)[i];
        const struct node *node = &lowering->nodes[user];
        enum access access = access_kind(node);
        if (!ir_is_access(node->what) || node->address || node->operands[access] != pointer ||
            node->block != lowering->nodes[gep].block)
            continue;
        const struct row *row =
            model_address_row(lowering->model, access, mode, offset, node->type);
        const struct row *bare =
            model_address_row(lowering->model, access, (struct address_mode){0}, 0, node->type);
        uint32_t *taken = row && bare ? map_slot(lowering->arena, &lowering->seen,
                                                 key_of(KEY_UPDATING_ACCESS, user))
                                      : NULL;
        if (taken && *taken == MAP_ABSENT) {
            *taken = gep;
            charge_cost(lowering, gep, &(ircost_cost){.bytes = row->size.bytes - bare->size.bytes},
                        NULL, 0);
            return true;
        }
    }
    return false;
}

static bool steps_with_access(struct lowering *lowering, ir_ref gep, const struct sum *sum)
{
    const struct row *add = model_row(lowering->model, OP_ADD, lowering->model->word, NO_TYPE);
    int64_t offset = (int64_t)sum->offset;
    ir_ref pointer = lowering->nodes[gep].operands[0];
    if (sum->count || !add || sum->base != resolve(lowering, pointer, NULL) ||
        (!claim_access(lowering, gep, gep, UPDATE_PRE, offset) &&
         !claim_access(lowering, gep, pointer, UPDATE_POST, offset)))
        return false;
    add_input(lowering, gep, sum->base, add->latency);
    return true;
}

enum cost_rule cover_gep(struct lowering *lowering, ir_ref gep)
{
    struct value_type type = lowering->nodes[gep].type;
    struct sum sum = gather(lowering, gep);
    if (joins_its_base(lowering, gep, &sum))
        return RULE_ADDRESS;
    if (steps_with_access(lowering, gep, &sum))
        return RULE_PAIRED;
    ir_ref total = sum.base;
    for (uint32_t i = MIN(sum.count, MOST_INDICES); i-- > 0;) {
        ir_ref scaled = scaled_index(lowering, gep, type, sum.indices[i], sum.scales[i]);
        total = new_term(lowering, gep, OP_ADD, type, total, scaled);
    }
    if (sum.offset)
        total = new_term(lowering, gep, OP_ADD, type, total,
                         new_constant_term(lowering, type, (int64_t)sum.offset));
    use_operand(lowering, gep, total, 0);
    if (sum.count > MOST_INDICES) {
        ircost_cost each =
            price_operation(lowering->model, &(struct request){.what = OP_ADD, .type = type}).cost;
        ircost_cost rest = cost_times(&each, 2 * (int64_t)(sum.count - MOST_INDICES));
        charge_cost(lowering, gep, &rest, NULL, 0);
        for (uint32_t i = 1; i < lowering->nodes[gep].operand_count; i++)
            if (!ir_is_constant(lowering->nodes[gep].operands[i]))
                add_input(lowering, gep, lowering->nodes[gep].operands[i], 0);
    }
    return RULE_ADDRESS;
}
