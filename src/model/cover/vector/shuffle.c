/* Shuffles are priced register by register: each register of the result draws on some registers of
 * the operands, in a way that has a kind and so a row. */
#include "model/cover/vector/parts.h"

#include "model/cover/cover.h"
#include "model/lower/full_width.h"
#include "model/lower/vector_mask.h"
#include "model/price/legalize.h"

enum { MOST_SOURCES = 8 };

/* The next plainer kind, for a target that has no row for this one. */
static enum idiom plainer_kind(enum idiom kind)
{
    bool one = kind == IDIOM_SHUFFLE_LOCAL || kind == IDIOM_SHUFFLE_REVERSE ||
               kind == IDIOM_SHUFFLE_HIGH || kind == IDIOM_SHUFFLE_ONE;
    return kind == IDIOM_SHUFFLE_SPLAT ? kind : one ? IDIOM_SHUFFLE_ONE : IDIOM_SHUFFLE_TWO;
}

/* `type` is that of the widest register involved. */
static const struct row *kind_row(const struct model *model, enum idiom kind,
                                  struct value_type type)
{
    if (total_bits(type) > model->target->registers[REGISTER_VECTOR].bits) /* see full_width.h */
        type.lanes /= 2;
    struct value_type half = with_lanes(type, type.lanes / 2U);
    const struct row *row = kind == IDIOM_SHUFFLE_HIGH
                                ? model_row(model, IDIOM_OPERATION(kind), half, type)
                                : model_row(model, IDIOM_OPERATION(kind), type,
                                            kind == IDIOM_SHUFFLE_CONCAT ? half : NO_TYPE);
    return row && source_has_price((ircost_source)row->source) ? row : NULL;
}

/* `table` tells apart the constants, such as lists of lanes, that shuffles of one kind need. */
static int64_t charge_with_table(struct lowering *lowering, ir_ref insn, enum idiom kind,
                                 struct value_type type, uint64_t table)
{
    if (kind == IDIOM_SHUFFLE_LOW)
        return 0;
    const struct row *row = kind_row(lowering->model, kind, type);
    if (row) {
        charge_row_for(lowering, insn, row, 1,
                       hash_mix(key_of(KEY_SETUP, row_identity(row)), table));
        return row->latency;
    }
    struct quote quote = price_operation(
        lowering->model, &(struct request){.what = IDIOM_OPERATION(plainer_kind(kind)),
                                           .size_level = (uint8_t)lowering->size_level,
                                           .type = type});
    charge_quote(lowering, insn, &quote);
    return quote.cost.latency;
}

int64_t charge_kind(struct lowering *lowering, ir_ref insn, enum idiom kind, struct value_type type)
{
    return charge_with_table(lowering, insn, kind, type, 0);
}

static uint64_t table_of(struct mask mask)
{
    return hash_bytes((const char *)mask.lanes, mask.count * sizeof *mask.lanes);
}

/* One register of a result, as a shuffle of the registers that it reads, numbered as they come. */
struct part {
    int32_t lanes[MOST_REGISTER_LANES];
    uint32_t sources[MOST_SOURCES];
    uint32_t source_count;
};

static void renumber(struct mask mask, uint32_t source_width, struct part *part)
{
    part->source_count = 0;
    for (uint32_t lane = 0; lane < mask.count; lane++) {
        part->lanes[lane] = -1;
        if (mask.lanes[lane] < 0)
            continue;
        uint32_t operand = (uint32_t)mask.lanes[lane] / mask.source_lanes;
        uint32_t place = (uint32_t)mask.lanes[lane] % mask.source_lanes;
        uint32_t source = place / source_width * 2 + operand, slot = 0;
        while (slot < part->source_count && part->sources[slot] != source)
            slot++;
        if (slot == part->source_count && slot < MOST_SOURCES)
            part->sources[part->source_count++] = source;
        part->lanes[lane] = (int32_t)(slot * source_width + place % source_width);
    }
}

static uint32_t kind_insns(const struct lowering *lowering, enum idiom kind, struct value_type type)
{
    const struct row *row = kind_row(lowering->model, kind, type);
    return row ? row->size.insns : UINT16_MAX;
}

static struct value_type bytes_of(struct value_type type)
{
    return with_lanes(integer_type(8), (uint32_t)(total_bits(type) / 8));
}

/* A way to do a shuffle. */
struct form {
    enum idiom kind;
    struct value_type type;
};

/* Whether a wide register is runs of 128 bits, within each of which it shuffles as a narrow one. */
static bool has_runs(const struct model *model, struct value_type type)
{
    struct value_type words = with_lanes(integer_type(32), (uint32_t)(total_bits(type) / 32));
    const struct row *within = kind_row(model, IDIOM_SHUFFLE_LOCAL, words);
    const struct row *across = kind_row(model, IDIOM_SHUFFLE_ONE, words);
    return within && across && within->latency < across->latency;
}

static void consider(const struct lowering *lowering, struct mask mask, struct value_type type,
                     struct form *best)
{
    enum idiom kind = mask_kind(mask, type.bits);
    const struct row *row = kind_row(lowering->model, kind, type);
    const struct row *rival = kind_row(lowering->model, best->kind, best->type);
    if (row &&
        (!rival || row->size.insns + row->setup.insns < rival->size.insns + rival->setup.insns ||
         (row->size.insns == rival->size.insns && row->setup.bytes < rival->setup.bytes)))
        *best = (struct form){kind, type};
}

/* The back end moves the widest lanes that the mask allows. */
static struct form shortest_form(const struct lowering *lowering, struct mask mask,
                                 struct value_type type)
{
    int32_t widened[MOST_REGISTER_LANES], folded[MOST_REGISTER_LANES];
    struct form best = {mask_kind(mask, type.bits), type};
    if (best.kind == IDIOM_SHUFFLE_LOW || best.kind == IDIOM_SHUFFLE_HIGH ||
        !kind_row(lowering->model, IDIOM_SHUFFLE_TWO, type))
        return best;
    for (bool runs = total_bits(type) > LOCAL_BITS && has_runs(lowering->model, type);;) {
        struct mask run = mask;
        if (runs && mask_fold(&run, type.bits, folded))
            consider(lowering, run, with_lanes(type, run.count), &best);
        if (type.bits >= 64 || type.lanes <= 2 || !mask_widen(&mask, widened))
            return best;
        type = with_lanes(with_lane_bits(type, 2 * type.bits), type.lanes / 2U);
        consider(lowering, mask, type, &best);
    }
}

/* One source's lanes into their places. Where each 128 bits of the result need only 128 of the
 * source, those are moved first and then shuffled locally. */
static int64_t charge_gathering(struct lowering *lowering, ir_ref insn, struct mask mask,
                                struct value_type type)
{
    struct form form = shortest_form(lowering, mask, type);
    if (form.kind != IDIOM_SHUFFLE_ONE || !mask_is_clustered(mask, type.bits) ||
        kind_insns(lowering, IDIOM_SHUFFLE_CONCAT, type) +
                kind_insns(lowering, IDIOM_SHUFFLE_LOCAL, type) >=
            kind_insns(lowering, form.kind, form.type))
        return charge_with_table(lowering, insn, form.kind, form.type, table_of(mask));
    return charge_kind(lowering, insn, IDIOM_SHUFFLE_CONCAT, type) +
           charge_with_table(lowering, insn, IDIOM_SHUFFLE_LOCAL, type, table_of(mask));
}

/* A constant's lanes are in their places already, so they only have to be blended in. */
static bool drop_constant_lanes(const struct ir_function *function, ir_ref insn, struct mask *mask,
                                int32_t *lanes)
{
    bool dropped = false;
    for (uint32_t lane = 0; lane < mask->count; lane++) {
        int32_t from = mask->lanes[lane];
        ir_ref source = ir_operands(function, insn)[from >= (int64_t)mask->source_lanes];
        lanes[lane] = ir_is_constant(source) ? -1 : from;
        dropped |= lanes[lane] != from && !ir_is_undefined(function->module, source);
    }
    mask->lanes = lanes;
    return dropped;
}

static bool is_zero_lane(const struct ir_module *module, ir_ref vector, uint32_t lane)
{
    const struct ir_constant *constant = ir_constant(module, vector);
    int64_t bits;
    if (constant->kind == IR_CONSTANT_AGGREGATE)
        vector = constant->operands[lane];
    return ir_is_undefined(module, vector) || (ir_immediate(module, vector, &bits) && !bits);
}

/* A shuffle of bytes by a table can also clear some. `rest` is the mask less the constant lanes. */
static bool clears_by_table(const struct lowering *lowering, ir_ref insn, struct mask mask,
                            struct mask rest, struct value_type type)
{
    const struct ir_function *function = lowering->function;
    for (uint32_t lane = 0; lane < mask.count; lane++) {
        uint32_t from = (uint32_t)mask.lanes[lane];
        if (mask.lanes[lane] >= 0 && rest.lanes[lane] < 0 &&
            !is_zero_lane(function->module, ir_operands(function, insn)[from / mask.source_lanes],
                          from % mask.source_lanes))
            return false;
    }
    return type.bits >= 8 && !lowering->model->configure && mask_is_local(rest, type.bits) &&
           kind_insns(lowering, IDIOM_SHUFFLE_LOCAL, bytes_of(type)) == 1;
}

/* Sets *needs_constant unless a constant operand can do without a register. */
static int64_t charge_part(struct lowering *lowering, ir_ref insn, struct mask mask,
                           struct value_type held, bool *needs_constant)
{
    uint32_t source_width = MIN(round_up_to_pow2(mask.source_lanes), held.lanes);
    struct value_type type = with_lanes(held, MAX(source_width, round_up_to_pow2(mask.count)));
    struct part part;
    struct mask own = {part.lanes, mask.count, source_width};
    int32_t variable[MOST_REGISTER_LANES];
    int64_t latency = 0, start;
    renumber(mask, source_width, &part);
    enum idiom kind = IDIOM_SHUFFLE_TWO;
    struct form form =
        part.source_count == 2 ? shortest_form(lowering, own, type) : (struct form){kind, type};
    struct mask rest = mask;
    bool has_constant = drop_constant_lanes(lowering->function, insn, &rest, variable);
    if (form.kind != kind || (!has_constant && !same_type(form.type, type))) {
        *needs_constant |= has_constant;
        return charge_with_table(lowering, insn, form.kind, form.type, table_of(own));
    }
    if (has_constant) {
        renumber(rest, source_width, &part);
        if (part.source_count == 1 && clears_by_table(lowering, insn, mask, own, type))
            return charge_with_table(lowering, insn, IDIOM_SHUFFLE_LOCAL, bytes_of(type),
                                     table_of(own));
        *needs_constant = true;
        latency = part.source_count ? charge_kind(lowering, insn, IDIOM_SHUFFLE_BLEND, type) : 0;
    }
    if (part.source_count <= 1)
        return latency + charge_gathering(lowering, insn, own, type);
    if (mask_strides(rest, 3, &start) || mask_strides(rest, 4, &start))
        kind = IDIOM_SHUFFLE_UNZIP;
    /* Lanes that lie far apart are joined one by one, in halves of the register. */
    struct value_type local = with_lanes(type, MIN(type.lanes, MAX(LOCAL_BITS / type.bits, 2U)));
    if ((mask.count - 1) * kind_insns(lowering, IDIOM_SHUFFLE_ZIP, local) <
        (part.source_count - 1) * kind_insns(lowering, kind, type)) {
        /* Among many registers, not even the first lane is likely to be in its place. */
        for (uint32_t joined = part.source_count < MOST_FIELDS; joined < mask.count; joined++) {
            int64_t each = charge_kind(lowering, insn, IDIOM_SHUFFLE_ZIP, local);
            latency += is_power_of_two(joined) ? each : 0;
        }
        return latency;
    }
    for (uint32_t merged = 1; merged < part.source_count; merged++)
        latency += charge_with_table(lowering, insn, kind, type, hash_mix(table_of(own), merged));
    return latency;
}

static void read_operands(struct lowering *lowering, ir_ref insn, struct mask mask, int64_t latency,
                          bool needs_constant)
{
    bool reads[2] = {false, false};
    for (uint32_t lane = 0; lane < mask.count; lane++)
        if (mask.lanes[lane] >= 0)
            reads[(uint32_t)mask.lanes[lane] >= mask.source_lanes] = true;
    for (uint32_t at = 0; at < 2; at++) {
        ir_ref operand = ir_operands(lowering->function, insn)[at];
        if (reads[at] &&
            (!ir_is_constant(operand) ||
             (needs_constant && !ir_is_undefined(lowering->function->module, operand))))
            add_input(lowering, insn, operand, (uint32_t)MIN(latency, INT32_MAX));
    }
}

void cover_shuffle(struct lowering *lowering, ir_ref insn)
{
    struct mask mask = mask_of(lowering->function, insn);
    struct value_type held = whole_register(lowering->model, lowering->nodes[insn].type);
    bool needs_constant = !held.lanes;
    bool splats = lowering->nodes[insn].what == IDIOM_OPERATION(IDIOM_SHUFFLE_SPLAT);
    int64_t latency = 0;
    if (!splats && MAX(mask.count, mask.source_lanes) > held.lanes && uses_full_width(lowering))
        held.lanes *= 2;
    for (uint32_t first = 0; held.lanes && first < mask.count && !(splats && first);
         first += held.lanes) {
        struct mask part = {mask.lanes + first, MIN(mask.count - first, held.lanes),
                            mask.source_lanes};
        int64_t own = charge_part(lowering, insn, part, held, &needs_constant);
        latency = MAX(latency, own);
    }
    lowering->analysis->insns[insn].cost.latency = latency;
    read_operands(lowering, insn, mask, latency, needs_constant);
    settle(lowering, insn,
           lowering->analysis->insns[insn].cost.insns ? RULE_OPERATION : RULE_NO_CODE, IR_NONE);
}
