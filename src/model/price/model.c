/* Indexes a target's shapes, and reads off its rows the few facts that the passes ask for often. */
#include "model/price/model.h"

#include "model/price/habit.h"
#include "model/price/legalize.h"
#include "model/price/pattern_table.h"
#include "support/cost.h"

#include <assert.h>
#include <string.h>

static const char *const named_shape_texts[NAMED_SHAPES] = {
    [NAMED_VECTOR_CONSTANT] = "constant(vec)",
    [NAMED_STORE_IMMEDIATE] = "store(imm, a)",
    [NAMED_CLEAR] = "memset(a, 0, imm)",
    [NAMED_ZEXT_OF_SUM] = "zext(add:U(a, b))",
    [NAMED_SEXT_OF_SUM] = "sext(add:U(a, b))",
    [NAMED_SHIFTED_SUM] = "add(a, shl(b, imm))",
    [NAMED_ZEXT_LOAD] = "zext(load:U(a))",
    [NAMED_SEXT_LOAD] = "sext(load:U(a))",
    [NAMED_COMPARE_BRANCH] = "br(icmp.eq(a, b))",
    [NAMED_MEMORY_OPERAND] = "add(a, load(b))",
    [NAMED_MASK_BRANCH] = "br(icmp.eq(and(a, b), 0))",
    [NAMED_HALF_PRODUCT] = "mul(and(a, imm), and(b, imm))",
    [NAMED_ZEXT_SUM] = "add(a, zext(b:U))",
    [NAMED_ZEXT_PRODUCT] = "mul(zext(a:U), zext(b:U))",
    [NAMED_SEXT_PRODUCT] = "mul(sext(a:U), sext(b:U))",
    [NAMED_ZEXT_ACCUMULATION] = "add(a, mul(zext(b:U), zext(c:U)))",
    [NAMED_SEXT_ACCUMULATION] = "add(a, mul(sext(b:U), sext(c:U)))",
    [NAMED_DIVIDE_LANES] = "udiv(a, vec)",
    [NAMED_FADD_OF_LOAD] = "fadd(a, load(b))",
    [NAMED_SELECT_ON_WORDS] = "select(icmp.slt:U(a, b), c, d)",
    [NAMED_BRANCH_ON_WORDS] = "br(icmp.slt(a, b))",
    [NAMED_LOAD_LANE] = "insertelement(a, load:U(b), imm)",
    [NAMED_STORE_LANE] = "store(extractelement:U(a, imm), b)",
};

static uint64_t variant_key(operation what, unsigned variant, bool immediate)
{
    return (uint64_t)what << 16 | variant << 1 | immediate;
}

static bool has_distinct_values(const struct shape *shape, uint32_t count)
{
    for (uint32_t at = 1; at <= count; at++)
        if (shape->nodes[at].kind != SHAPE_VALUE || shape->nodes[at].code != (int32_t)at - 1)
            return false;
    return true;
}

static void index_lone_operation(struct arena *arena, struct model *model, uint32_t id)
{
    const struct shape *shape = &model->target->shapes[id];
    const struct shape_node *root = shape->nodes, *last = &shape->nodes[shape->node_count - 1];
    operation what = shape_operation(root);
    bool immediate = last->kind == SHAPE_IMMEDIATE, address = last->kind == SHAPE_ADDRESS;
    if (shape->node_count != root->child_count + 1 ||
        !has_distinct_values(shape, root->child_count - (immediate || address ? 1U : 0U)))
        return;
    if (address) {
        if (ir_is_access(what))
            model->address_shapes[what == OP_STORE][last->code] = id;
    } else if (root->variant) {
        *map_slot(arena, &model->variant_shapes, variant_key(what, root->variant, immediate)) = id;
    } else {
        (immediate ? model->immediate_shapes : model->plain_shapes)[what] = id;
    }
}

static uint32_t find_shape(struct arena *arena, const struct target *target, const char *text)
{
    struct shape wanted;
    if (shape_parse(arena, &text, (struct position){"", 1, 1}, &wanted, NULL) != IRCOST_OK)
        assert(false); /* a named shape is misspelled */
    for (uint32_t id = 0; id < target->shape_count; id++)
        if (strcmp(target->shapes[id].text, wanted.text) == 0)
            return id;
    return NO_SHAPE;
}

static void find_integer_widths(struct model *model)
{
    const struct target *target = model->target;
    uint32_t widest = 0, narrowest = UINT32_MAX;
    for (uint32_t i = 0; i < target->legal_type_count; i++) {
        struct value_type type = target->legal_types[i];
        if (is_scalar_integer(type) && type.bits <= 64)
            model->legal_integers |= UINT64_C(1) << (type.bits - 1);
        if (is_scalar_integer(type) && type.bits > 1) {
            widest = MAX(widest, type.bits);
            narrowest = MIN(narrowest, type.bits);
        }
    }
    model->widest_integer = widest ? widest : MAX(target->pointer_bits, 8U);
    model->narrowest_integer = MIN(narrowest, model->widest_integer);
    model->word = integer_type(model->widest_integer);
}

/* Of a shape's row on words; 0 without one. */
static int word_insns(const struct model *model, enum named_shape named)
{
    const struct row *row =
        model_shape_row(model, model->named_shapes[named], model->word, NO_TYPE, NULL, SIZE_NORMAL);
    return row ? row->size.insns : 0;
}

static bool extends_for_nothing(const struct model *model, enum named_shape named)
{
    const struct row *sum = model_row(model, OP_ADD, integer_type(32), NO_TYPE);
    const struct row *extended = model_shape_row(model, model->named_shapes[named], model->word,
                                                 integer_type(32), NULL, SIZE_NORMAL);
    return sum && extended && extended->size.insns <= sum->size.insns;
}

static bool stores_zero_for_nothing(const struct model *model)
{
    const int64_t zero = 0, one = 1;
    uint32_t shape = model->named_shapes[NAMED_STORE_IMMEDIATE];
    const struct row *of_zero =
        model_shape_row(model, shape, model->word, NO_TYPE, &zero, SIZE_NORMAL);
    return of_zero && !of_zero->setup.insns &&
           !model_shape_row(model, shape, model->word, NO_TYPE, &one, SIZE_NORMAL);
}

/* The type whose modes an access has. */
static struct value_type moded_type(const struct model *model, enum access access,
                                    struct value_type type)
{
    enum { ALIGNED_OFFSET = 16 };
    const struct address_mode offset = {.offset = true};
    if (!type.kind)
        return model->word;
    if (model_address_row(model, access, offset, ALIGNED_OFFSET, type))
        return type;
    uint64_t bits = total_bits(type);
    if (type.lanes && bits == 32 && legalize_type(model, type).registers == REGISTER_VECTOR &&
        model_address_row(model, access, offset, ALIGNED_OFFSET, float_type(32)))
        return float_type(32);
    if (bits <= model->widest_integer)
        return integer_type(MAX(round_up_to_pow2((uint32_t)bits), 8U));
    return legalize_type(model, type).part;
}

static struct access_rows find_access_rows(const struct model *model, enum access access,
                                           struct value_type type)
{
    struct value_type moded = moded_type(model, access, type);
    return (struct access_rows){
        .moded_type = moded,
        .bare = model_address_row(model, access, (struct address_mode){0}, 0, moded),
        .plain = model_row(model, access == ACCESS_LOAD ? OP_LOAD : OP_STORE, type, NO_TYPE)};
}

struct model *model_new(struct arena *arena, const struct target *target)
{
    struct model *model = ARENA_NEW(arena, struct model);
    model->target = target;
    memset(model->plain_shapes, 0xff, sizeof model->plain_shapes);
    memset(model->immediate_shapes, 0xff, sizeof model->immediate_shapes);
    memset(model->address_shapes, 0xff, sizeof model->address_shapes);
    for (uint32_t id = 0; id < target->shape_count; id++)
        index_lone_operation(arena, model, id);
    for (unsigned named = 0; named < NAMED_SHAPES; named++)
        model->named_shapes[named] = find_shape(arena, target, named_shape_texts[named]);
    find_integer_widths(model);
    model->has_memory_operands = word_insns(model, NAMED_MEMORY_OPERAND) == 1;
    model->has_flags = word_insns(model, NAMED_COMPARE_BRANCH) == 2 && target->wave_lanes <= 1;
    model->tests_masks = model->has_flags && word_insns(model, NAMED_MASK_BRANCH) == 2;
    if (extends_for_nothing(model, NAMED_ZEXT_OF_SUM))
        model->half_word_extension = EXTEND_ZERO;
    else if (extends_for_nothing(model, NAMED_SEXT_OF_SUM))
        model->half_word_extension = EXTEND_SIGN;
    if (model->half_word_extension == EXTEND_SIGN) /* then comparisons read whole words */
        model->narrowest_integer = model->widest_integer;
    model->long_form = target->shortest_insn > 1
                           ? MIN(2 * target->shortest_insn, target->longest_insn)
                           : target->longest_insn + sizeof(int32_t);
    model->configure = model_idiom_row(model, IDIOM_VECTOR_CONFIGURE);
    model->has_zero_register = stores_zero_for_nothing(model);
    for (unsigned access = 0; access < ACCESS_KINDS; access++)
        for (unsigned at = 0; at < COMMON_INTEGERS; at++)
            model->integer_accesses[access][at] =
                find_access_rows(model, access, integer_type(8U << at));
    model->patterns = pattern_table_new(arena, target);
    model->stack = stack_rules_of(arena, target);
    settle_habit_rates(model);
    return model;
}

uint32_t model_shape(const struct model *model, operation what, enum variant variant,
                     bool immediate)
{
    uint32_t general = (immediate ? model->immediate_shapes : model->plain_shapes)[what];
    bool compares = is_comparison(what);
    if (!variant && (general != NO_SHAPE || !(compares || what == OP_ATOMICRMW)))
        return general;
    uint32_t shape = map_get(&model->variant_shapes, variant_key(what, variant, immediate));
    if (shape != MAP_ABSENT || general != NO_SHAPE)
        return shape != MAP_ABSENT ? shape : general;

    enum variant inverse = inverse_predicate((enum opcode)what, variant);
    enum variant commonest = what == OP_ICMP   ? VARIANT_EQ
                             : what == OP_FCMP ? VARIANT_OLT
                                               : VARIANT_NAND;
    const enum variant nearest[] = {inverse, swapped_predicate(variant), swapped_predicate(inverse),
                                    commonest};
    for (size_t i = 0; i < COUNT_OF(nearest) && shape == MAP_ABSENT; i++)
        shape = map_get(&model->variant_shapes, variant_key(what, nearest[i], immediate));
    return shape == MAP_ABSENT ? NO_SHAPE : shape;
}

const struct row *model_shape_row(const struct model *model, uint32_t shape, struct value_type type,
                                  struct value_type second, const int64_t *immediate,
                                  enum size_level level)
{
    return first_fitting_row(target_rows(model->target, shape, type, second), immediate, level);
}

const struct row *model_row(const struct model *model, operation what, struct value_type type,
                            struct value_type second)
{
    return model_shape_row(model, model_shape(model, what, VARIANT_NONE, false), type, second, NULL,
                           SIZE_NORMAL);
}

const struct row *model_immediate_row(const struct model *model, operation what,
                                      struct value_type type, int64_t value, enum size_level level)
{
    return model_shape_row(model, model_shape(model, what, VARIANT_NONE, true), type, NO_TYPE,
                           &value, level);
}

struct access_rows model_access_rows(const struct model *model, enum access access,
                                     struct value_type type)
{
    unsigned place = common_integer_place(type);
    return place < COMMON_INTEGERS ? model->integer_accesses[access][place]
                                   : find_access_rows(model, access, type);
}
