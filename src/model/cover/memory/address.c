/* The search goes outwards from the pointer, one GEP at a time, and keeps the deepest form for
 * which the target has a row. */
#include "model/cover/memory/address.h"

#include "model/cover/cover.h"
#include "model/cover/memory/parallel.h"
#include "model/lower/constants.h"
#include "model/lower/extension.h"
#include "model/lower/symbols.h"
#include "model/price/legalize.h"

enum { LONGEST_GEP_CHAIN = 6 };

/* base + index * scale + offset, after taking in the first `depth` GEPs behind a pointer. */
struct form {
    ir_ref base, index;
    int64_t scale, offset;
    uint32_t depth;
};

struct search {
    struct lowering *lowering;
    enum access access;
    struct value_type type;
    uint32_t block;
};

struct candidate {
    struct chosen_address chosen;
    int64_t prescale; /* what the index must be multiplied by first */
    ir_ref absorbed[3];
    uint32_t depth;
};

static void begin_candidate(struct candidate *candidate, const struct address *address)
{
    candidate->chosen = (struct chosen_address){.address = *address};
    candidate->prescale = 1;
    for (size_t i = 0; i < COUNT_OF(candidate->absorbed); i++)
        candidate->absorbed[i] = IR_NONE;
    candidate->depth = 0;
}

static inline const struct row *mode_row(const struct search *search, struct address_mode *mode,
                                         int64_t offset)
{
    const struct model *model = search->lowering->model;
    bool symbolic = mode->base == BASE_SYMBOL || mode->base == BASE_ABSOLUTE;
    /* The frame's modes all have an offset, and a symbol takes one into its own address. */
    mode->offset = offset != 0 && !symbolic;
    const struct row *row = model_address_row(model, search->access, *mode, offset, search->type);
    if (row || mode->offset)
        return row;
    mode->offset = true;
    return model_address_row(model, search->access, *mode, offset, search->type);
}

/* Turns a base that is a local or a global into a mode of its own, where it may be one. */
static bool name_base(const struct lowering *lowering, ir_ref base, struct address_mode *mode,
                      int64_t *offset)
{
    const struct ir_module *module = lowering->function->module;
    if (is_frame_slot(lowering, base)) {
        mode->base = BASE_FRAME;
        *offset = wrapping_add(*offset, lowering->nodes[base].value);
        return true;
    }
    const struct ir_global *global = ir_is_constant(base) ? ir_global_of(module, base) : NULL;
    enum idiom idiom = global ? symbol_idiom(module, global) : IDIOM_SYMBOL_GOT;
    mode->base = idiom == IDIOM_SYMBOL ? BASE_SYMBOL : BASE_ABSOLUTE;
    return idiom == IDIOM_SYMBOL || idiom == IDIOM_SYMBOL_ABSOLUTE;
}

/* Like every try_ function, this leaves the candidate alone if it fails. */
static bool try_address(const struct search *search, const struct address *address,
                        struct candidate *candidate)
{
    struct address_mode mode = address->mode;
    int64_t offset = address->offset;
    const struct row *row = name_base(search->lowering, address->base, &mode, &offset)
                                ? mode_row(search, &mode, offset)
                                : NULL;
    if (!row) {
        mode = address->mode;
        offset = address->offset;
        row = mode_row(search, &mode, offset);
    }
    if (!row)
        return false;
    begin_candidate(candidate, address);
    candidate->chosen.address.mode = mode;
    candidate->chosen.address.offset = offset;
    candidate->chosen.row = row;
    return true;
}

/* The open operation `what` behind a value, if it is in the access's block or has no other user. */
static const struct node *operation_behind(const struct search *search, ir_ref *value,
                                           operation what)
{
    bool sole = true;
    *value = resolve(search->lowering, *value, &sole);
    if (ir_is_constant(*value))
        return NULL;
    const struct node *node = &search->lowering->nodes[*value];
    return node->what == what && !node->settled && (sole || node->block == search->block) ? node
                                                                                          : NULL;
}

static bool try_scale(const struct search *search, struct address address, int64_t scale,
                      struct candidate *candidate)
{
    if (!is_power_of_two(scale) || scale > 1 << LARGEST_SCALE_LOG2)
        return false;
    address.mode.scale_log2 = (uint8_t)__builtin_ctzll((uint64_t)scale);
    for (unsigned kind = INDEX_SEXT; kind <= INDEX_ZEXT; kind++) {
        struct address extending = address;
        const struct node *cast =
            operation_behind(search, &extending.index, kind == INDEX_SEXT ? OP_SEXT : OP_ZEXT);
        if (!cast || result_type(search->lowering, cast->operands[0]).bits != 32)
            continue;
        ir_ref absorbed = extending.index;
        extending.mode.index = (uint8_t)kind;
        extending.index = cast->operands[0];
        if (try_address(search, &extending, candidate)) {
            candidate->absorbed[0] = absorbed;
            return true;
        }
    }
    return try_address(search, &address, candidate);
}

/* Tries the index with a constant shift or addend taken out of it, and then as it is. */
static bool try_index(const struct search *search, struct address address, int64_t scale,
                      uint32_t level, struct candidate *candidate)
{
    static const operation peeled[] = {OP_ADD, OP_OR, OP_SHL};
    const struct lowering *lowering = search->lowering;
    for (size_t i = 0; level < COUNT_OF(candidate->absorbed) && i < COUNT_OF(peeled); i++) {
        ir_ref index = address.index;
        const struct node *node = operation_behind(search, &index, peeled[i]);
        int64_t constant;
        if (!node || !known_value(lowering, node->operands[1], &constant) ||
            node->type.bits != lowering->model->target->pointer_bits ||
            (peeled[i] == OP_OR && !(lowering->function->insns[index].flags & IR_DISJOINT)) ||
            (peeled[i] == OP_SHL && (uint64_t)constant > LARGEST_SCALE_LOG2))
            continue;
        struct address inner = address;
        inner.index = node->operands[0];
        if (peeled[i] != OP_SHL)
            inner.offset = wrapping_add(inner.offset, wrapping_multiply(constant, scale));
        int64_t inner_scale =
            peeled[i] == OP_SHL ? wrapping_multiply(scale, INT64_C(1) << constant) : scale;
        if (try_index(search, inner, inner_scale, level + 1, candidate)) {
            candidate->absorbed[level] = index;
            return true;
        }
    }
    return try_scale(search, address, scale, candidate);
}

/* The mode may still add an index that is scaled beforehand, in part or in whole. */
static bool try_prescaled(const struct search *search, struct address address, int64_t scale,
                          struct candidate *candidate)
{
    enum { MULTIPLY_LATENCY = 3 * IRCOST_CYCLE }; /* a product that is made so is made whole */
    const struct lowering *lowering = search->lowering;
    int shift = __builtin_ctzll((uint64_t)scale);
    const struct row *times_odd = model_immediate_row(
        lowering->model, OP_MUL, lowering->model->word, scale >> shift, lowering->size_level);
    address.mode.scale_log2 = (uint8_t)MIN(shift, LARGEST_SCALE_LOG2);
    if (scale >> shift == 1 || !times_odd || times_odd->size.insns != 1 ||
        times_odd->latency >= MULTIPLY_LATENCY || !try_address(search, &address, candidate)) {
        address.mode.scale_log2 = 0;
        if (!try_address(search, &address, candidate))
            return false;
    }
    candidate->prescale = scale >> address.mode.scale_log2;
    return true;
}

static bool try_form(const struct search *search, const struct form *form, struct candidate *best)
{
    struct address address = {.mode.index = form->index == IR_NONE ? INDEX_NONE : INDEX_PLAIN,
                              .base = form->base,
                              .index = form->index,
                              .offset = form->offset};
    if (ir_is_constant(form->base))
        address.base =
            ir_strip_offsets(search->lowering->function->module, form->base, &address.offset);
    bool legal = form->index == IR_NONE
                     ? try_address(search, &address, best)
                     : try_index(search, address, form->scale, 1, best) ||
                           (form->scale > 1 && try_prescaled(search, address, form->scale, best));
    if (legal)
        best->depth = form->depth;
    return legal;
}

/* An index is folded only where that frees the GEP; else the access reads the GEP's register. */
static bool only_addresses(const struct lowering *lowering, ir_ref gep, uint32_t block)
{
    enum { MOST_USERS = 16 };
    uint32_t count = flow_user_count(lowering->flow, gep);
    bool reuses = target_tends(lowering->model->target, TENDENCY_REUSES_ADDRESS);
    if (lowering->nodes[gep].block == block && !reuses)
        return true;
    if (lowering->flow->blocks[lowering->nodes[gep].block].loop !=
            lowering->flow->blocks[block].loop ||
        count > MOST_USERS)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct node *user = &lowering->nodes[flow_users(lowering->flow, gep)[i]];
        /* With typed pointers, a cast stands between a GEP and an access of another type. */
        bool casts = ir_op(lowering->function, flow_users(lowering->flow, gep)[i]) == OP_BITCAST;
        if (!(casts && lowering->nodes[gep].block == block) && user->what != OP_LOAD &&
            (user->what != OP_GEP || reuses) &&
            (user->what != OP_STORE || user->operands[0] == gep))
            return false;
    }
    return true;
}

/* An index that is masked to less than a local's alignment is joined to its address by an or. Only
 * a back end with memory operands still sees the sum in that. */
static bool fills_low_bits(const struct lowering *lowering, ir_ref gep, ir_ref index, int64_t scale)
{
    const struct ir_function *function = lowering->function;
    ir_ref local = lowering->nodes[gep].operands[0];
    int64_t mask;
    return ir_op(function, local) == OP_ALLOCA && !lowering->model->has_memory_operands &&
           ir_op(function, index) == OP_AND &&
           known_value(lowering, lowering->nodes[index].operands[1], &mask) &&
           (uint64_t)saturating_multiply(mask, scale) >>
                   MIN(function->insns[local].align_log2, 63) ==
               0;
}

/* Takes one more GEP into the form. If its indices do not fit, *offset is its constant part. */
static bool absorb_next_gep(const struct search *search, struct form *form, bool may_index,
                            int64_t *offset)
{
    const struct lowering *lowering = search->lowering;
    ir_ref gep = form->base;
    struct form deeper = *form;
    bool fits = true;
    struct ir_gep_walk walk = ir_gep_begin(lowering->function, gep);
    while (ir_gep_next(&walk)) {
        int64_t known;
        if (known_value(lowering, walk.index, &known)) {
            walk.offset = wrapping_add(walk.offset, wrapping_multiply(known, walk.scale));
            continue;
        }
        fits = fits && may_index && deeper.index == IR_NONE &&
               result_type(lowering, walk.index).bits >= lowering->model->target->pointer_bits &&
               only_addresses(lowering, gep, search->block) &&
               !fills_low_bits(lowering, gep, walk.index, walk.scale);
        deeper.index = walk.index;
        deeper.scale = walk.scale;
    }
    *offset = walk.offset;
    deeper.base = resolve(lowering, lowering->nodes[gep].operands[0], NULL);
    deeper.offset = wrapping_add(form->offset, walk.offset);
    deeper.depth++;
    if (fits)
        *form = deeper;
    return fits;
}

static bool is_open_gep(const struct lowering *lowering, ir_ref value)
{
    return !ir_is_constant(value) && lowering->nodes[value].what == OP_GEP &&
           !lowering->nodes[value].settled && !lowering->nodes[value].type.lanes;
}

ir_ref split_offset(const struct lowering *lowering, ir_ref pointer, int64_t *offset)
{
    pointer = resolve(lowering, pointer, NULL);
    for (unsigned depth = 0; depth < LONGEST_GEP_CHAIN && is_open_gep(lowering, pointer); depth++) {
        struct ir_gep_walk walk = ir_gep_begin(lowering->function, pointer);
        if (ir_gep_next(&walk))
            break;
        *offset = wrapping_add(*offset, walk.offset);
        pointer = resolve(lowering, lowering->nodes[pointer].operands[0], NULL);
    }
    return pointer;
}

/* The offset of the first field that is out of the base's reach, and has this one within its own.
 */
static int64_t first_far_field(const struct search *search, struct form form)
{
    enum { MOST_USERS = 64 };
    const struct lowering *lowering = search->lowering;
    int64_t whole = form.offset, anchor = whole;
    for (uint32_t i = 0; i < MIN(flow_user_count(lowering->flow, form.base), MOST_USERS); i++) {
        ir_ref user = flow_users(lowering->flow, form.base)[i];
        if (ir_op(lowering->function, user) != OP_GEP)
            continue;
        struct ir_gep_walk walk = ir_gep_begin(lowering->function, user);
        struct candidate tried;
        if (ir_gep_next(&walk) || walk.offset >= anchor || walk.offset <= 0)
            continue;
        form.offset = walk.offset;
        if (try_form(search, &form, &tried))
            continue;
        form.offset = whole - walk.offset;
        if (try_form(search, &form, &tried))
            anchor = walk.offset;
    }
    return anchor;
}

/* Fields far into a structure are reached from a common point nearby. */
static void try_from_nearby(const struct search *search, struct form form, struct candidate *best)
{
    enum { LONGEST_REACH = 4096, SHORTEST_REACH = 256, WIDEST_ALIGNMENT = 16 };
    int64_t whole = form.offset;
    if (is_rebuilt(search->lowering, form.base))
        return;
    if (target_tends(search->lowering->model->target, TENDENCY_ANCHORS_AT_FIELD)) {
        int64_t anchor = first_far_field(search, form);
        form.offset = whole - anchor;
        if (try_form(search, &form, best))
            best->chosen.far_offset = anchor;
        return;
    }
    for (int64_t reach = LONGEST_REACH; reach >= SHORTEST_REACH; reach /= 2) {
        form.offset = reach - WIDEST_ALIGNMENT;
        struct candidate farthest;
        if (whole < reach || !try_form(search, &form, &farthest))
            continue;
        form.offset = whole % reach;
        if (try_form(search, &form, best))
            best->chosen.far_offset = whole - form.offset;
        return;
    }
}

ir_ref scaled_index(struct lowering *lowering, ir_ref owner, struct value_type type, ir_ref index,
                    int64_t scale)
{
    struct value_type own = result_type(lowering, index);
    if (own.bits < type.bits && own.lanes == type.lanes)
        index = new_term(lowering, owner, OP_SEXT, type, index, IR_NONE);
    if (scale == 1)
        return index;
    bool shifts = is_power_of_two(scale);
    ir_ref factor =
        new_constant_term(lowering, type, shifts ? __builtin_ctzll((uint64_t)scale) : scale);
    return new_term(lowering, owner, shifts ? OP_SHL : OP_MUL, type, index, factor);
}

static bool try_parallel(const struct search *search, struct form form, struct candidate *best)
{
    const struct lowering *lowering = search->lowering;
    if (form.index != IR_NONE || lowering->model->has_memory_operands ||
        lowering->nodes[form.base].block != search->block)
        return false;
    struct parallel parallel = find_parallel(lowering, form.base);
    form.depth += parallel.first != form.base;
    form.base = parallel.first;
    form.offset = wrapping_add(form.offset, parallel.offset);
    if (parallel.first == IR_NONE || !try_form(search, &form, best))
        return false;
    best->chosen.base_lacks_offset = true;
    return true;
}

/* Takes in as many GEPs as a legal mode holds, and lists them. */
static void search_forms(const struct search *search, struct form form, bool may_index,
                         ir_ref *geps, struct candidate *best)
{
    bool legal = !is_open_gep(search->lowering, form.base) && try_form(search, &form, best);
    while (form.depth < LONGEST_GEP_CHAIN && is_open_gep(search->lowering, form.base)) {
        struct form whole = form;
        bool whole_is_legal = legal;
        int64_t offset;
        geps[form.depth] = form.base;
        if (try_parallel(search, form, best))
            return;
        legal = absorb_next_gep(search, &form, may_index, &offset) && try_form(search, &form, best);
        if (!legal && !whole.depth) /* only now is the bare pointer worth trying */
            whole_is_legal = try_form(search, &whole, best);
        if (legal || (form.depth > whole.depth && form.index == IR_NONE))
            continue;
        if (!whole_is_legal && whole.index == IR_NONE && whole.depth > best->depth)
            try_from_nearby(search, whole, best);
        whole.offset = wrapping_add(whole.offset, offset);
        if (offset && whole_is_legal && form.index != whole.index && try_form(search, &whole, best))
            best->chosen.base_lacks_offset = true;
        break;
    }
    if (!legal && form.index == IR_NONE && form.depth > best->depth)
        try_from_nearby(search, form, best);
}

struct chosen_address choose_address(struct lowering *lowering, ir_ref owner, enum access access,
                                     struct value_type type, ir_ref pointer, bool may_index)
{
    const struct access_rows rows = model_access_rows(lowering->model, access, type);
    const struct search search = {lowering, access, rows.moded_type, lowering->nodes[owner].block};
    struct form form = {.base = resolve(lowering, pointer, NULL), .index = IR_NONE};
    struct candidate best;
    ir_ref geps[LONGEST_GEP_CHAIN];
    begin_candidate(&best, &(struct address){.base = form.base, .index = IR_NONE});
    search_forms(&search, form, may_index, geps, &best);
    for (uint32_t i = 0; i < best.depth; i++)
        absorb(lowering, owner, geps[i]);
    for (size_t i = 0; i < COUNT_OF(best.absorbed); i++)
        absorb(lowering, owner, best.absorbed[i]);
    ir_ref *index = &best.chosen.address.index;
    if (best.prescale != 1)
        *index =
            scaled_index(lowering, owner, result_type(lowering, *index), *index, best.prescale);
    best.chosen.bare = rows.bare;
    return best.chosen;
}

struct chosen_address address_of_access(struct lowering *lowering, ir_ref owner, ir_ref access)
{
    const struct model *model = lowering->model;
    const struct node *node = &lowering->nodes[access];
    enum access kind = access_kind(node);
    if (!node->address) {
        bool one_part = total_bits(node->type) <= model->widest_integer ||
                        legalize_type(model, node->type).parts == 1;
        return choose_address(lowering, owner, kind, node->type,
                              node->operands[kind == ACCESS_STORE], one_part);
    }
    const struct access_rows rows = model_access_rows(model, kind, node->type);
    const struct search search = {lowering, kind, rows.moded_type, node->block};
    struct candidate candidate;
    begin_candidate(&candidate, node->address);
    if (node->address->base == IR_NONE || node->address->mode.update != UPDATE_NONE ||
        !try_address(&search, node->address, &candidate))
        candidate.chosen.row =
            model_address_row(model, kind, node->address->mode, node->address->offset, search.type);
    candidate.chosen.bare = rows.bare;
    return candidate.chosen;
}

static void share_far_offset(struct lowering *lowering, ir_ref owner,
                             const struct chosen_address *chosen)
{
    ir_ref base = chosen->address.base;
    struct quote sum =
        price_operation(lowering->model, &(struct request){.what = OP_ADD,
                                                           .type = result_type(lowering, base),
                                                           .has_immediate = true,
                                                           .immediate = chosen->far_offset});
    need_shared(lowering,
                (struct shared_use){
                    .key = hash_mix(key_of(KEY_FAR_OFFSET, base), (uint64_t)chosen->far_offset),
                    .user = owner,
                    .operand = base,
                    .block = lowering->nodes[owner].block,
                    .kind = SHARED_SCALED_INDEX},
                &sum);
}

void use_address(struct lowering *lowering, ir_ref owner, const struct chosen_address *chosen,
                 uint32_t latency)
{
    const struct address *address = &chosen->address;
    uint32_t block = lowering->nodes[owner].block;
    if (address->mode.base != BASE_REGISTER) {
        if (address->mode.base != BASE_FRAME && chosen->row) {
            struct quote page = {.setup = chosen->row->setup};
            need_shared(lowering,
                        (struct shared_use){.key = key_of(KEY_SYMBOL_PAGE, address->base),
                                            .user = owner,
                                            .operand = IR_NONE,
                                            .block = block},
                        &page);
        }
    } else if (chosen->base_lacks_offset) {
        lowering->nodes[address->base].needed_without_offset = true;
        note_input(lowering, owner, address->base, latency);
    } else if (address->base != IR_NONE) {
        if (chosen->far_offset)
            share_far_offset(lowering, owner, chosen);
        add_input(lowering, owner, address->base, latency);
    }
    if (address->index != IR_NONE)
        use_operand(lowering, owner, address->index, latency);
}

/* The row of such a load first puts its offset in a register. An index needs none of that, and in
 * a loop neither does an offset of 0, which the back end builds beforehand. */
static void share_offset_register(struct lowering *lowering, ir_ref owner,
                                  const struct chosen_address *chosen, const struct row *row)
{
    const struct model *model = lowering->model;
    uint32_t block = lowering->nodes[owner].block;
    bool has_index = chosen->address.mode.index != INDEX_NONE;
    if (!target_tends(model->target, TENDENCY_INDEXED_SIGNED_LOAD) || !row || !chosen->bare ||
        row->shape != model->named_shapes[NAMED_SEXT_LOAD] || row->size.insns != 2 ||
        row->second.bits >= model->widest_integer ||
        (!has_index && (chosen->address.offset || lowering->flow->blocks[block].loop == IR_NONE)))
        return;
    ircost_cost refund = {.insns = -1,
                          .bytes = chosen->bare->size.bytes - row->size.bytes,
                          .latency = (int64_t)chosen->bare->latency - row->latency,
                          .throughput = (int64_t)chosen->bare->throughput - row->throughput};
    charge_cost(lowering, owner, &refund, NULL, 0);
    if (!has_index)
        add_input(lowering, owner, new_constant_term(lowering, model->word, 0), 0);
}

/* Whether the row is one instruction that moves a single lane, or records. */
static bool moves_lanes(const struct model *model, const struct row *row)
{
    if (!row || row->size.insns != 1 || row->shape == NO_SHAPE || row->type.scalable)
        return false;
    operation what = shape_operation(model->target->shapes[row->shape].nodes);
    if (row->shape == model->named_shapes[NAMED_STORE_LANE])
        return !guard_admits(&row->guard, 0, row->type);
    if (what == IDIOM_OPERATION(IDIOM_VECTOR_FIRST))
        return legalize_type(model, row->type).action == LEGALIZE_WIDEN;
    return what == OP_INSERTELEMENT || what == IDIOM_OPERATION(IDIOM_BROADCAST) ||
           (what >= IDIOM_OPERATION(IDIOM_LOAD_FIELDS_2) &&
            what <= IDIOM_OPERATION(IDIOM_STORE_FIELDS_4));
}

/* Such an instruction may take only a bare pointer, so that each other address is a sum. */
static void charge_bare_pointers(struct lowering *lowering, ir_ref owner,
                                 const struct address *address, const struct row *row)
{
    const struct model *model = lowering->model;
    if (!target_tends(model->target, TENDENCY_BARE_LANE_ADDRESS) || !moves_lanes(model, row))
        return;
    const struct analysis *analysis = lowering->analysis;
    uint32_t sums = analysis->charges.items[analysis->insns[owner].first_charge].times - 1;
    if (address->mode.update != UPDATE_POST && (address->offset || address->mode.index)) {
        uint64_t key = hash_mix(key_of(KEY_FAR_OFFSET, address->base), address->stream);
        key = hash_mix(hash_mix(key, address->index), (uint64_t)address->offset);
        uint32_t *block = map_slot(lowering->arena, &lowering->seen, key);
        sums += *block != lowering->nodes[owner].block;
        *block = lowering->nodes[owner].block;
    }
    const struct row *add = model_row(model, OP_ADD, model->word, NO_TYPE);
    if (!sums || !add)
        return;
    ircost_cost cost = row_cost(add);
    cost = cost_times(&cost, sums);
    cost.latency = 0;
    charge_cost(lowering, owner, &cost, add, sums);
}

void add_address(struct lowering *lowering, ir_ref owner, const struct chosen_address *chosen,
                 const struct row *row, uint32_t latency)
{
    const struct row *moded = chosen->row, *bare = chosen->bare;
    if (moded && bare && moded != bare) {
        int64_t bytes = moded->size.bytes - bare->size.bytes;
        if (row) { /* an instruction that has its longest form already does not grow */
            int64_t room = (int64_t)row->size.insns * lowering->model->long_form;
            bytes = MIN(bytes, MAX(room - row->size.bytes, 0));
        }
        uint32_t slower = moded->latency > bare->latency ? moded->latency - bare->latency : 0;
        if (chosen->address.mode.update != UPDATE_NONE) {
            slower = 0;
            lowering->nodes[owner].update_uops =
                moves_lanes(lowering->model, row) ? 1 : more_uops(moded, bare);
        }
        charge_cost(lowering, owner, &(ircost_cost){.bytes = bytes, .latency = slower}, NULL, 0);
        latency += slower;
    }
    share_offset_register(lowering, owner, chosen, row);
    charge_bare_pointers(lowering, owner, &chosen->address, row);
    use_address(lowering, owner, chosen, latency);
}

void fold_address(struct lowering *lowering, ir_ref owner, ir_ref access, const struct row *row,
                  uint32_t latency)
{
    struct chosen_address chosen = address_of_access(lowering, owner, access);
    add_address(lowering, owner, &chosen, row, latency);
}
