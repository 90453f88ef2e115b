#include "calibrate/catalogue/probe.h"

#include "support/cost.h"

enum { MASK_REGISTER_BITS = 128, ALL_TERMS = SHAPE_MAX_NODES };

static struct value_type type_in_role(char role, struct value_type type, struct value_type second,
                                      uint32_t pointer_bits)
{
    switch (role) {
    case 'U':
        return second;
    case 'M':
        return mask_type(type);
    case 'E':
        return lane_type(type);
    case 'P':
    case 'I':
        return integer_type(pointer_bits);
    case 'Q':
        return with_lane_bits(mask_type(type), pointer_bits);
    case 'V':
        return NO_TYPE;
    default:
        return type;
    }
}

static void settle_results(struct probe *probe, uint32_t pointer_bits)
{
    for (unsigned at = 0; at < probe_term_count(probe); at++) {
        struct probe_term *term = &probe->terms[at];
        if (shape_node_is_leaf(&term->node))
            continue;
        const char *signature = shape_node_signature(&term->node);
        char result = signature[0];
        if (result == 'O' && term->role == 'M')
            result = 'M';
        term->result = type_in_role(result, term->priced, probe->second, pointer_bits);
        struct probe_term *child = term + 1;
        for (const char *role = signature + strlen("T:"); *role; role++) {
            child->role = *role;
            child->result = child->node.marked
                                ? child->priced
                                : type_in_role(*role, term->priced, probe->second, pointer_bits);
            child += child->node.size;
        }
    }
}

struct probe probe_of_shape(const struct shape *shape, struct value_type type,
                            struct value_type second, uint32_t pointer_bits)
{
    const struct value_type types[] = {type, second, mask_type(type)};
    struct probe probe = {.second = second};
    for (unsigned i = 0; i < shape->node_count; i++)
        probe.terms[i] =
            (struct probe_term){shape->nodes[i], 'T', types[shape->nodes[i].type], NO_TYPE};
    settle_results(&probe, pointer_bits);
    return probe;
}

struct probe probe_of_function(const struct ir_template *function, struct value_type type,
                               int64_t imm)
{
    struct probe_term root = {.node = {.kind = SHAPE_VALUE, .size = 1}, .priced = type};
    return (struct probe){.function = function, .terms = {root}, .imm = imm};
}

struct probe probe_of_operation(struct shape_node root, struct value_type type,
                                uint32_t pointer_bits)
{
    root.child_count = (uint8_t)(strlen(shape_node_signature(&root)) - strlen("T:"));
    root.size = root.child_count + 1;
    struct shape shape = {.node_count = root.size, .nodes = {root}};
    for (unsigned i = 0; i < root.child_count; i++)
        shape.nodes[i + 1] = (struct shape_node){.kind = SHAPE_VALUE, .size = 1, .code = (int)i};
    return probe_of_shape(&shape, type, NO_TYPE, pointer_bits);
}

/* Numbers values from 0 as they appear, so that equal parts of different patterns are one probe. */
static void renumber_values(struct probe *probe)
{
    uint8_t numbers[2 * ALL_TERMS] = {0}; /* one more than the new number */
    uint8_t count = 0;
    for (unsigned i = 0; i < probe_term_count(probe); i++) {
        struct shape_node *node = &probe->terms[i].node;
        if (node->kind == SHAPE_ADDRESS) {
            struct address_mode mode = address_mode_of_key((uint32_t)node->code);
            node->first_value = count;
            count += (uint8_t)((mode.base == BASE_REGISTER) + (mode.index != INDEX_NONE));
        } else if (node->kind == SHAPE_VALUE) {
            if (!numbers[node->code])
                numbers[node->code] = ++count;
            node->code = numbers[node->code] - 1;
        }
    }
}

static void make_value(struct probe_term *term, unsigned unused_number)
{
    term->node = (struct shape_node){.kind = SHAPE_VALUE, .size = 1, .code = (int)unused_number};
}

struct probe probe_of_part(const struct probe *whole, unsigned term)
{
    struct probe part = *whole;
    part.terms[0] = whole->terms[term];
    part.terms[0].node.size = part.terms[0].node.child_count + 1;
    const struct probe_term *child = &whole->terms[term + 1];
    for (unsigned i = 1; i < probe_term_count(&part); i++, child += child->node.size) {
        part.terms[i] = *child;
        if (!shape_node_is_leaf(&child->node))
            make_value(&part.terms[i], ALL_TERMS + i);
    }
    renumber_values(&part);
    return part;
}

struct probe probe_below_cut(const struct probe *whole, unsigned term)
{
    struct probe below = *whole;
    memcpy(below.terms, &whole->terms[term],
           whole->terms[term].node.size * sizeof(struct probe_term));
    renumber_values(&below);
    return below;
}

struct probe probe_above_cut(const struct probe *whole, unsigned term)
{
    struct probe above = *whole;
    unsigned end = term + whole->terms[term].node.size;
    for (unsigned i = 0; i < term; i++)
        if (i + whole->terms[i].node.size > term)
            above.terms[i].node.size -= (uint8_t)(end - term - 1);
    make_value(&above.terms[term], ALL_TERMS);
    memcpy(&above.terms[term + 1], &whole->terms[end],
           (probe_term_count(whole) - end) * sizeof(struct probe_term));
    renumber_values(&above);
    return above;
}

struct probe probe_with_value_for(const struct probe *probe, enum shape_node_kind kind)
{
    struct probe changed = *probe;
    for (unsigned i = 0; i < probe_term_count(probe); i++)
        if (changed.terms[i].node.kind == kind)
            make_value(&changed.terms[i], ALL_TERMS);
    renumber_values(&changed);
    return changed;
}

const struct probe_term *probe_find_term(const struct probe *probe, enum shape_node_kind kind)
{
    for (unsigned i = 0; i < probe_term_count(probe); i++)
        if (probe->terms[i].node.kind == kind)
            return &probe->terms[i];
    return NULL;
}

static uint64_t hash_term(uint64_t hash, const struct probe *probe, const struct probe_term *term)
{
    const struct shape_node *node = &term->node;
    hash = hash_mix(hash, (uint64_t)(uint32_t)node->code << 16 | (uint64_t)node->kind << 8 |
                              node->variant);
    hash = hash_mix(hash, type_key(term->result));
    if (shape_node_has_immediate(node))
        return hash_mix(hash, (uint64_t)probe->imm);
    if (node->kind == SHAPE_ANY_CONSTANT)
        return hash_mix(hash, (uint64_t)probe->constant);
    if (node->kind == SHAPE_IDIOM)
        hash = hash_mix(hash, type_key(probe->second));
    return shape_node_is_leaf(node) ? hash : hash_mix(hash, type_key(term->priced));
}

uint64_t probe_key(const struct probe *probe)
{
    unsigned mode = probe->mode & ~(unsigned)MODE_BRANCHLESS; /* which follows from the templates */
    uint64_t hash =
        hash_mix(1, (uint64_t)probe->size_level << 16 | mode << 8 | probe->operands_live);
    if (probe->function) {
        hash = hash_mix(hash, hash_string(probe->function->text));
        hash = hash_mix(hash, probe->function->take);
        hash = hash_mix(hash_mix(hash, (uint64_t)probe->imm), type_key(probe->terms[0].priced));
    }
    for (unsigned i = 0; i < probe_term_count(probe); i++)
        hash = hash_term(hash, probe, &probe->terms[i]);
    return hash;
}

struct value_type probe_mask_carrier(const struct probe *probe, struct value_type mask)
{
    for (unsigned i = 0; i < probe_term_count(probe); i++) {
        const struct probe_term *term = &probe->terms[i];
        struct value_type type = shape_node_is_leaf(&term->node) ? term->result : term->priced;
        if (type.lanes == mask.lanes && type.bits >= 8)
            return with_lane_bits(mask, MIN(type.bits, 64));
    }
    return with_lane_bits(mask, MAX(MASK_REGISTER_BITS / mask.lanes, 8U));
}
