/* A target made ready for pricing: its shapes indexed by operation. It never changes once built. */
#ifndef IRCOST_MODEL_PRICE_MODEL_H
#define IRCOST_MODEL_PRICE_MODEL_H

#include "ir/ir.h"
#include "target/stack_rules.h"
#include "target/target.h"

enum { LARGEST_SCALE_LOG2 = 7 }; /* that an address mode can name */

enum access { ACCESS_LOAD, ACCESS_STORE, ACCESS_KINDS };

/* Opcodes and idioms in one numbering. */
typedef uint16_t operation;
#define IDIOM_OPERATION(idiom) ((operation)(OP_COUNT + (idiom)))
enum { OPERATION_COUNT = OP_COUNT + IDIOM_COUNT };

/* Shapes that the model asks for by name, apart from matching. */
enum named_shape {
    NAMED_VECTOR_CONSTANT,
    NAMED_STORE_IMMEDIATE,
    NAMED_CLEAR,
    NAMED_ZEXT_OF_SUM,
    NAMED_SEXT_OF_SUM,
    NAMED_SHIFTED_SUM,
    NAMED_ZEXT_LOAD,
    NAMED_SEXT_LOAD,
    NAMED_COMPARE_BRANCH,
    NAMED_MEMORY_OPERAND,
    NAMED_MASK_BRANCH,
    NAMED_HALF_PRODUCT,
    NAMED_ZEXT_SUM,
    NAMED_ZEXT_PRODUCT,
    NAMED_SEXT_PRODUCT,
    NAMED_ZEXT_ACCUMULATION,
    NAMED_SEXT_ACCUMULATION,
    NAMED_DIVIDE_LANES,
    NAMED_FADD_OF_LOAD,
    NAMED_SELECT_ON_WORDS,
    NAMED_BRANCH_ON_WORDS,
    NAMED_LOAD_LANE,
    NAMED_STORE_LANE,
    NAMED_SHAPES
};

enum extension { EXTEND_ZERO = 1, EXTEND_SIGN = 2 };

/* How loads, or stores, of one type are priced. A row may be NULL. */
struct access_rows {
    struct value_type moded_type; /* whose address modes it has */
    const struct row *bare;       /* of that type, through a register alone */
    const struct row *plain;      /* of its own type, with no mode named */
};

struct pattern_table;

/* How a program that can run an assembler prices inline assembly. The libraries have none. */
struct assembler {
    /* NULL if it cannot tell. The row lives as long as the model. */
    const struct row *(*row_for)(void *context, const struct target *target,
                                 const struct ir_function *function, ir_ref call);
    void *context;
};

struct model {
    const struct target *target;
    struct assembler assembler;
    const struct pattern_table *patterns;
    uint32_t plain_shapes[OPERATION_COUNT];     /* on values alone; NO_SHAPE if there is none */
    uint32_t immediate_shapes[OPERATION_COUNT]; /* with imm as the last operand */
    /* Plain shapes with a variant, by opcode and variant; and the same with imm. */
    struct map variant_shapes;
    uint32_t named_shapes[NAMED_SHAPES];
    uint32_t address_shapes[ACCESS_KINDS][ADDRESS_MODE_KEYS];
    struct access_rows integer_accesses[ACCESS_KINDS][COMMON_INTEGERS];
    struct value_type word; /* the widest integer that one register holds */
    uint32_t widest_integer;
    uint32_t narrowest_integer;
    uint64_t legal_integers;     /* bit N - 1 is set if one register holds N bits as they are */
    uint32_t long_form;          /* bytes that an instruction with a short form can grow to */
    uint8_t half_word_extension; /* what a 32-bit result leaves in a 64-bit register's top half */
    bool has_zero_register;
    bool has_memory_operands;
    bool has_flags;   /* a comparison is an instruction of its own, which a branch then reads */
    bool tests_masks; /* one instruction sets those flags by an and */
    const struct row *configure; /* of the vector unit, where its instructions need that; or NULL */
    struct stack_rules stack;
    struct habit_rate habits[HABIT_COUNT]; /* the target's, or else the defaults */
};

struct model *model_new(struct arena *arena, const struct target *target);

/* The row for an operation on values of exactly these types; or NULL. */
const struct row *model_row(const struct model *model, operation what, struct value_type type,
                            struct value_type second);
/* The row for one whose last operand is this constant; or NULL if it does not fold. */
const struct row *model_immediate_row(const struct model *model, operation what,
                                      struct value_type type, int64_t value, enum size_level level);
struct access_rows model_access_rows(const struct model *model, enum access access,
                                     struct value_type type);

/* The shape of an operation alone: with this variant if the target has it, or else with the nearest
 * one. With `immediate`, the last operand is imm. NO_SHAPE if there is none. */
uint32_t model_shape(const struct model *model, operation what, enum variant variant,
                     bool immediate);
/* `shape` may be NO_SHAPE, and `immediate` NULL. */
const struct row *model_shape_row(const struct model *model, uint32_t shape, struct value_type type,
                                  struct value_type second, const int64_t *immediate,
                                  enum size_level level);

/* The row for a whole access in this mode; or NULL if the mode is not legal for the type. */
static inline const struct row *model_address_row(const struct model *model, enum access access,
                                                  struct address_mode mode, int64_t offset,
                                                  struct value_type type)
{
    uint32_t key = address_mode_key(mode);
    const struct row *row = model_shape_row(model, model->address_shapes[access][key], type,
                                            NO_TYPE, mode.offset ? &offset : NULL, SIZE_NORMAL);
    if (!row && key == 0)
        return model_row(model, access == ACCESS_LOAD ? OP_LOAD : OP_STORE, type, NO_TYPE);
    return row;
}

static inline const struct row *model_idiom_row(const struct model *model, enum idiom idiom)
{
    return model_row(model, IDIOM_OPERATION(idiom), NO_TYPE, NO_TYPE);
}

static inline bool allows_unaligned(const struct model *model)
{
    return !model_row(model, IDIOM_OPERATION(IDIOM_LOAD_UNALIGNED), model->word, NO_TYPE);
}

/* Whether arithmetic can read an operand from memory. */
static inline bool has_memory_operands(const struct model *model)
{
    return model->named_shapes[NAMED_FADD_OF_LOAD] != NO_SHAPE;
}

static inline bool has_pairs(const struct model *model)
{
    return model->immediate_shapes[IDIOM_OPERATION(IDIOM_LOAD_PAIR)] != NO_SHAPE;
}

/* Whether one instruction loads or stores a list of registers, as its prologues show. */
static inline bool has_register_lists(const struct model *model)
{
    const struct row *saves = model_immediate_row(
        model, IDIOM_OPERATION(IDIOM_PROLOGUE_FLOAT_SAVES), NO_TYPE, 6, SIZE_NORMAL);
    return saves && saves->size.insns == 1;
}

static inline bool is_comparison(unsigned what)
{
    return what == OP_ICMP || what == OP_FCMP;
}

static inline operation shape_operation(const struct shape_node *node)
{
    return node->kind == SHAPE_IDIOM ? IDIOM_OPERATION(node->code) : (operation)node->code;
}

#endif
