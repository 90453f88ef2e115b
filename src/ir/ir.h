/* The compact IR: LLVM's IR in flat arrays joined by 32-bit indices, with no tie to LLVM.
 *
 * A module holds types, constants and globals. Function bodies are separate objects, so that one
 * can be imported, priced and dropped before the next. Importing a body may add to the module's
 * arrays and so move them: hold indices across an import, not pointers. Debug intrinsics are left
 * out. Each `origin` is the LLVM object behind the entry, for src/llvm alone to use. */
#ifndef IRCOST_IR_IR_H
#define IRCOST_IR_IR_H

#include "ir/code_options.h"
#include "support/map.h"
#include "support/opcode.h"
#include "support/value_type.h"

#define IR_NONE UINT32_MAX

/* A value: the index of an instruction of the function, or of a constant of the module with
 * IR_CONSTANT set. */
typedef uint32_t ir_ref;
#define IR_CONSTANT UINT32_C(0x80000000)

enum ir_type_kind {
    IR_TYPE_VOID,
    IR_TYPE_INTEGER,
    IR_TYPE_FLOAT,
    IR_TYPE_POINTER,
    IR_TYPE_VECTOR,
    IR_TYPE_ARRAY,
    IR_TYPE_STRUCT,
    IR_TYPE_FUNCTION,
    IR_TYPE_TOKEN,
    IR_TYPE_OTHER, /* label, metadata, a target's own types */
};

struct ir_field {
    uint32_t type;
    uint64_t offset; /* bytes */
};

struct ir_type {
    struct value_type value; /* of a scalar or a vector; else no type */
    uint8_t kind;
    bool variadic;
    uint32_t address_space;
    uint32_t element;              /* of a vector or an array; a function's result */
    uint32_t align;                /* bytes */
    uint64_t count;                /* lanes, elements, fields or parameters */
    const struct ir_field *fields; /* of a struct; a function's parameters */
    uint64_t size;                 /* bytes from one array element to the next; 0 if unsized */
    uint64_t store_size;           /* bytes that a store writes */
    void *origin;
};

enum ir_constant_kind {
    IR_CONSTANT_INTEGER,
    IR_CONSTANT_FLOAT,
    IR_CONSTANT_ZERO, /* a null pointer, or a zeroed vector or aggregate */
    IR_CONSTANT_UNDEF,
    IR_CONSTANT_POISON,
    IR_CONSTANT_GLOBAL,    /* the address of global number `bits` */
    IR_CONSTANT_SPLAT,     /* every vector of equal lanes that is not zero; one operand */
    IR_CONSTANT_AGGREGATE, /* any other vector, or an array or struct; an operand for each part */
    IR_CONSTANT_DATA, /* an array of integers or floats, as `data` in the module's byte order */
    IR_CONSTANT_EXPRESSION, /* `op` and `variant` on the operands; a GEP's source type is `bits` */
    IR_CONSTANT_BLOCK, /* the address of block number `bits` in the function that is operand 0 */
    IR_CONSTANT_ASM,   /* inline assembly; see assembly.h */
    IR_CONSTANT_OTHER, /* metadata, tokens */
};

struct ir_constant {
    uint8_t kind, op, variant;
    uint32_t type;
    uint32_t operand_count;
    const ir_ref *operands;
    uint64_t bits;    /* of an integer or a float: the low 64, zero-extended */
    const void *data; /* of one wider than 64 bits: uint64_t words, low first */
    void *origin;
};

/* Of a function or a call. A call's include its callee's. */
enum ir_attribute {
    IR_OPTSIZE = 1 << 0,
    IR_MINSIZE = 1 << 1,
    IR_OPTNONE = 1 << 2,
    IR_NOINLINE = 1 << 3,
    IR_ALWAYSINLINE = 1 << 4,
    IR_NORETURN = 1 << 5,
    IR_NOUNWIND = 1 << 6,
    IR_RETURNS_TWICE = 1 << 7,
    IR_CONVERGENT = 1 << 8,
    IR_NODUPLICATE = 1 << 9,
    IR_COLD = 1 << 10,
    IR_NAKED = 1 << 11,
    IR_NO_WRITES = 1 << 12, /* writes no memory */
    IR_NO_READS = 1 << 13,
    IR_NOBUILTIN = 1 << 14,
    IR_FRAME_POINTER = 1 << 15,         /* kept always */
    IR_FRAME_POINTER_NONLEAF = 1 << 16, /* kept where there are calls */
    IR_STACK_PROTECTOR = 1 << 17,       /* ssp or sspstrong: where there are arrays */
    IR_STACK_PROTECTOR_ALWAYS = 1 << 18,
    IR_NO_JUMP_TABLES = 1 << 19,
    IR_NO_TAIL_CALLS = 1 << 20,
    IR_KERNEL = 1 << 21,               /* a GPU entry point, by its calling convention */
    IR_SHORT_VECTORS = 1 << 28,        /* it needs no vector register of over 256 bits */
    IR_PREFERS_LONG_VECTORS = 1 << 29, /* it asks for those all the same */
    IR_NO_LSR = 1 << 30, /* never imported: it asks for the price under llc -disable-lsr */
};

enum ir_parameter_flag {
    IR_SIGNEXT = 1 << 0,
    IR_ZEROEXT = 1 << 1,
    IR_BYVAL = 1 << 2,
    IR_SRET = 1 << 3,
    IR_NOALIAS = 1 << 4,
    IR_RETURNED = 1 << 5,
    IR_INREG = 1 << 6,
};

struct ir_parameter {
    uint32_t flags;
    uint32_t pointee;     /* the type behind a byval or sret pointer */
    uint32_t stack_align; /* bytes, by alignstack or a byval pointer's align; else 0 */
};

enum ir_linkage {
    IR_LINK_EXTERNAL,
    IR_LINK_INTERNAL,     /* or private */
    IR_LINK_MERGEABLE,    /* linkonce_odr, weak_odr: every definition is the same */
    IR_LINK_INTERPOSABLE, /* weak, linkonce, common, extern_weak */
    IR_LINK_AVAILABLE,    /* available_externally: no code is emitted */
};

enum ir_global_kind { IR_VARIABLE, IR_FUNCTION, IR_ALIAS, IR_IFUNC };

struct ir_global {
    const char *name; /* as in the IR, less the @; a number if it has none */
    uint8_t kind, linkage;
    bool defined, read_only, thread_local;
    /* It came from a runtime library; see llvm/read/supply.h. If it is not `defined` as well it is
     * a stand-in: it has a body to interpret, and is priced as the routine that has none. */
    bool supplied;
    bool local;          /* known to be in the same linked image, so reached without a GOT */
    uint32_t value_type; /* what it holds; a function's function type */
    uint32_t align;
    ir_ref initializer;                 /* or an alias's aliasee; IR_NONE unless imported */
    uint32_t attributes;                /* enum ir_attribute */
    const char *cpu, *features;         /* of a defined function; "" if it names none */
    uint32_t least_vscale, most_vscale; /* by its vscale_range; 0 where that sets no bound */
    struct ir_code_options code;        /* of a function */
    uint8_t thread_model;               /* enum ir_thread_model, if it is thread-local */
    const struct library_routine *stub; /* the price that the user gave a function; else NULL */
    void *origin;
};

/* Index 0 of the module's locations means "none". */
struct ir_location {
    const char *directory, *file, *function;
    uint32_t line, column;
    uint32_t inlined_at; /* the location of the call that this was inlined into */
};

struct ir_module {
    const char *triple, *data_layout, *source_file;
    uint32_t pointer_bits; /* in address space 0 */
    bool big_endian;
    bool position_independent;
    bool checks_callees;     /* by KCFI, at each indirect call */
    uint8_t code_model;      /* enum ir_code_model */
    uint64_t far_data_bytes; /* a variable this large is reached as in the large model; or 0 */
    bool awaits_lto;         /* compiled with -flto, so the linker is still to optimize it */
    const char *producer;    /* the compiler and its version, or "" */
    const char *assembly;    /* outside any function, or "" */
    VECTOR(struct ir_type) types;
    VECTOR(struct ir_constant) constants; /* no two are equal */
    VECTOR(struct ir_global) globals;
    VECTOR(struct ir_location) locations;
};

enum ir_flag {
    IR_NSW = 1 << 0,
    IR_NUW = 1 << 1,
    IR_EXACT = 1 << 2,
    IR_DISJOINT = 1 << 3,
    IR_NNEG = 1 << 4,
    IR_INBOUNDS = 1 << 5,
    IR_REASSOC = 1 << 6,
    IR_CONTRACT = 1 << 7,
    IR_NO_NANS = 1 << 8,
    IR_VOLATILE = 1 << 9,
    IR_TAIL = 1 << 10,
    IR_MUSTTAIL = 1 << 11,
    IR_WEAK = 1 << 12,
    IR_LOOP_HINTED = 1 << 13, /* a branch whose loop has metadata for the vectorizer */
    IR_NO_SIGNED_ZEROS = 1 << 14,
    IR_APPROXIMATE = 1 << 15,
    IR_FAST = IR_REASSOC | IR_CONTRACT | IR_NO_NANS | IR_NO_SIGNED_ZEROS | IR_APPROXIMATE,
};

enum { IR_FIELD_SHIFT = 16 }; /* in the `detail` of a load or store */

enum ir_ordering { IR_NOT_ATOMIC, IR_RELAXED, IR_ACQUIRE, IR_RELEASE, IR_ACQ_REL, IR_SEQ_CST };

/* Operands are in the order of the IR's text, and none is a block or a callee:
 *   br       the condition; the block's successors are {true, false}
 *   switch   the condition, then each case's value; the successors are {default, each case's}
 *   invoke   the arguments; the successors are {normal, unwind}
 *   phi      the values; ir_phi_blocks() gives where each comes from
 *   masked.* as in opcode.def, whatever LLVM's version, with the alignment in `align_log2`
 * `detail` is the index of:
 *   call, invoke, callbr, any intrinsic       its entry in the function's `calls`
 *   getelementptr, alloca                     the source or allocated type
 *   shufflevector, extractvalue, insertvalue  its list in the function's `words`
 *   landingpad                                1 if it is a cleanup; its operands are its clauses
 *   load, store                               a number for its TBAA access type, and above that one
 *                                             for its field of a struct; a 0 may alias all */
struct ir_insn {
    uint8_t op;      /* enum opcode */
    uint8_t variant; /* enum variant */
    uint8_t align_log2;
    uint8_t ordering;
    uint32_t flags;
    uint32_t type;
    uint32_t block; /* 0 for an argument */
    uint32_t first_operand, operand_count;
    uint32_t detail;
    uint32_t location;
};

struct ir_call {
    ir_ref callee;
    uint32_t function_type;
    uint32_t attributes;
    uint32_t result_flags;                 /* enum ir_parameter_flag */
    const struct ir_parameter *parameters; /* one for each argument; NULL if all are plain */
};

/* A value's name in the IR's text: `text`, or `number` where that is NULL. */
struct ir_name {
    const char *text;
    uint32_t number; /* IR_NONE for an instruction without a result */
};

struct ir_block {
    struct ir_name name;
    uint32_t first, end; /* its instructions; the last is the terminator */
    uint32_t successor_count;
    const uint32_t *successors; /* may repeat */
    const uint32_t *weights;    /* branch weights, one for each successor; NULL if there are none */
    void *origin;
};

struct ir_function {
    const struct ir_module *module;
    uint32_t global;
    uint32_t attributes;   /* enum ir_attribute */
    uint32_t result_flags; /* enum ir_parameter_flag */
    uint32_t location;
    uint32_t argument_count, insn_count, block_count; /* insn_count includes the arguments */
    struct ir_parameter *parameters;
    struct ir_insn *insns;
    struct ir_block *blocks; /* in the IR's order; block 0 is the entry */
    ir_ref *operands;
    struct ir_call *calls;
    int32_t *words;        /* lists, each a count and that many items; -1 is an undefined lane */
    struct ir_name *names; /* of each instruction; NULL unless imported */
    void **origins;        /* of each instruction, and then of each block */
    /* A hash table of places in `origins`, each plus 1. It holds no keys, and so stays in cache. */
    uint32_t *places;
    uint32_t place_count; /* 0 unless imported */
};

static inline bool ir_is_constant(ir_ref value)
{
    return (value & IR_CONSTANT) != 0;
}

static inline const struct ir_constant *ir_constant(const struct ir_module *module, ir_ref value)
{
    return &module->constants.items[value & ~IR_CONSTANT];
}

static inline bool ir_is_undefined(const struct ir_module *module, ir_ref value)
{
    return ir_is_constant(value) && (ir_constant(module, value)->kind == IR_CONSTANT_UNDEF ||
                                     ir_constant(module, value)->kind == IR_CONSTANT_POISON);
}

static inline const struct ir_type *ir_type(const struct ir_module *module, uint32_t type)
{
    return &module->types.items[type];
}

static inline uint32_t ir_type_index(const struct ir_function *function, ir_ref value)
{
    return ir_is_constant(value) ? ir_constant(function->module, value)->type
                                 : function->insns[value].type;
}

static inline const struct ir_type *ir_type_of(const struct ir_function *function, ir_ref value)
{
    return ir_type(function->module, ir_type_index(function, value));
}

static inline struct value_type ir_value_type(const struct ir_function *function, ir_ref value)
{
    return ir_type_of(function, value)->value;
}

static inline const ir_ref *ir_operands(const struct ir_function *function, ir_ref insn)
{
    return function->operands + function->insns[insn].first_operand;
}

static inline const uint32_t *ir_phi_blocks(const struct ir_function *function, ir_ref phi)
{
    return ir_operands(function, phi) + function->insns[phi].operand_count;
}

/* The opcode of an instruction; OP_COUNT for a constant. */
static inline enum opcode ir_op(const struct ir_function *function, ir_ref value)
{
    return value < function->insn_count ? (enum opcode)function->insns[value].op : OP_COUNT;
}

/* One that is no intrinsic. */
static inline bool ir_is_call(unsigned op)
{
    return op == OP_CALL || op == OP_INVOKE || op == OP_CALLBR;
}

/* Whether an instruction's `detail` is an entry in the function's calls. */
static inline bool ir_has_call(unsigned op)
{
    return ir_is_call(op) || opcode_has(op, TRAIT_INTRINSIC);
}

static inline bool ir_is_access(unsigned op)
{
    return op == OP_LOAD || op == OP_STORE;
}

static inline bool ir_is_memory_intrinsic(unsigned op)
{
    return op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET;
}

/* Neither atomic nor volatile, so that it may be moved, joined or dropped. */
static inline bool ir_is_ordinary(const struct ir_insn *insn)
{
    return !insn->ordering && !(insn->flags & IR_VOLATILE);
}

/* One that moves the stack pointer as it runs, and so has no place in the frame. */
static inline bool is_dynamic_alloca(const struct ir_function *function, ir_ref alloca)
{
    return function->insns[alloca].block != 0 || !ir_is_constant(ir_operands(function, alloca)[0]);
}

static inline const struct ir_call *ir_call(const struct ir_function *function, ir_ref insn)
{
    return &function->calls[function->insns[insn].detail];
}

static inline const struct ir_global *ir_function_global(const struct ir_function *function)
{
    return &function->module->globals.items[function->global];
}

/* Makes `places` from `origins`. */
void ir_index_origins(struct arena *arena, struct ir_function *function);

/* The slot of `places` that holds the origin, or else the empty one where it would go. */
static inline uint32_t *ir_origin_slot(const struct ir_function *function, const void *origin)
{
    uint32_t at = hash_slot((uintptr_t)origin, function->place_count);
    while (function->places[at] && function->origins[function->places[at] - 1] != origin)
        at = at + 1 < function->place_count ? at + 1 : 0;
    return &function->places[at];
}

/* The instruction or the argument of an imported function with this origin; else IR_NONE. */
static inline ir_ref ir_insn_of(const struct ir_function *function, const void *origin)
{
    uint32_t place = *ir_origin_slot(function, origin) - 1;
    return place < function->insn_count ? place : IR_NONE;
}

static inline uint32_t ir_block_of(const struct ir_function *function, const void *origin)
{
    uint32_t place = *ir_origin_slot(function, origin);
    return place > function->insn_count ? place - 1 - function->insn_count : IR_NONE;
}

static inline int64_t sign_extend(uint64_t bits, uint32_t width)
{
    unsigned unused = width < 64 ? -width & 63 : 0;
    return (int64_t)(bits << unused) >> unused;
}

static inline uint64_t zero_extend(int64_t value, uint32_t width)
{
    return width >= 64 ? (uint64_t)value : (uint64_t)value & ((UINT64_C(1) << width) - 1);
}

/* Addresses wrap. */
static inline int64_t wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_multiply(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static inline bool is_power_of_two(int64_t value)
{
    return value > 0 && !(value & (value - 1));
}

static inline uint64_t round_up(uint64_t bytes, uint64_t align)
{
    return align > 1 ? (bytes + align - 1) / align * align : bytes;
}

/* The global whose address `value` is, through pointer casts; else NULL. */
const struct ir_global *ir_global_of(const struct ir_module *module, ir_ref value);

/* The part of ir_immediate() for constants other than narrow integers. */
bool ir_other_immediate(const struct ir_module *module, ir_ref value, int64_t *bits);

/* Whether `value` is an integer, a float, a null pointer or a splat of one, whose bits fit in 64.
 * If so they go to *bits, sign-extended from the lane's width. */
static inline bool ir_immediate(const struct ir_module *module, ir_ref value, int64_t *bits)
{
    if (!ir_is_constant(value))
        return false;
    const struct ir_constant *constant = ir_constant(module, value);
    if (constant->kind != IR_CONSTANT_INTEGER || constant->data)
        return ir_other_immediate(module, value, bits);
    *bits = sign_extend(constant->bits, ir_type(module, constant->type)->value.bits);
    return true;
}

/* The same for a pointer that is made from an integer, as a device's address or a marker is. */
static inline bool ir_numbered_address(const struct ir_module *module, ir_ref value, int64_t *bits)
{
    const struct ir_constant *constant = ir_constant(module, value);
    return constant->kind == IR_CONSTANT_EXPRESSION && constant->op == OP_INTTOPTR &&
           ir_immediate(module, constant->operands[0], bits);
}

/* The field of the outermost aggregate that an extractvalue or an insertvalue names. */
static inline uint32_t ir_first_index(const struct ir_function *function, ir_ref insn)
{
    return (uint32_t)function->words[function->insns[insn].detail + 1];
}

/* A GEP as base + offset + the sum of index * scale, visited term by term. */
struct ir_gep_walk {
    const struct ir_module *module;
    const ir_ref *operands;
    uint32_t count, next, type;
    int64_t offset; /* bytes from the constant indices passed so far; wraps as addresses do */
    ir_ref index;   /* of the term that ir_gep_next() last found */
    int64_t scale;
};

static inline struct ir_gep_walk ir_gep_begin(const struct ir_function *function, ir_ref gep)
{
    return (struct ir_gep_walk){.module = function->module,
                                .operands = ir_operands(function, gep),
                                .count = function->insns[gep].operand_count,
                                .next = 1,
                                .type = function->insns[gep].detail};
}

/* Moves to the next index that is not a known integer. At the end `offset` is complete. */
bool ir_gep_next(struct ir_gep_walk *walk);
/* Strips casts and constant GEPs from a constant address, adding what they offset to *offset. */
ir_ref ir_strip_offsets(const struct ir_module *module, ir_ref address, int64_t *offset);

#endif
