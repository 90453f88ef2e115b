#include "libcall/libcall.h"

#include "model/price/legalize.h"
#include "support/cost.h"
#include "target/scanner.h"

#include <stdlib.h>

enum { NARROWEST = 8, WIDEST = 128 }; /* integers that have routines */

#define LIBCALL(convention, operation, symbols)
#define CONVENTION(id, triples) CONVENTION_##id,
enum convention {
#include "libcall/symbols.def"
    CONVENTIONS
};
#undef CONVENTION

#define CONVENTION(id, triples) triples,
static const char *const convention_triples[] = {
#include "libcall/symbols.def"
};
#undef CONVENTION
#undef LIBCALL

#define CONVENTION(id, triples)
#define LIBCALL(convention, operation, symbols) {CONVENTION_##convention, operation, symbols},
static const struct symbol_row {
    unsigned convention;
    const char *name, *symbols;
} symbol_rows[] = {
#include "libcall/symbols.def"
};
#undef CONVENTION
#undef LIBCALL

static int compare_rows(const void *left, const void *right)
{
    const struct symbol_row *a = left, *b = right;
    if (a->convention != b->convention)
        return a->convention < b->convention ? -1 : 1;
    return strcmp(a->name, b->name);
}

static const char *symbols_named(const char *triple, const char *name)
{
    for (unsigned convention = 0; convention < CONVENTIONS; convention++) {
        const struct symbol_row *row =
            bsearch(&(struct symbol_row){convention, name, NULL}, symbol_rows,
                    COUNT_OF(symbol_rows), sizeof *symbol_rows, compare_rows);
        if (row && list_matches(convention_triples[convention], word_of(triple)))
            return row->symbols;
    }
    return NULL;
}

static void add_type(struct text *name, struct value_type type, uint32_t least_bits)
{
    text_add(name, ".");
    value_type_write(name, is_floating(type)
                               ? lane_type(type)
                               : integer_type(MAX(round_up_to_pow2(type.bits), least_bits)));
}

/* As symbols.def has it, such as "fcmp.float.olt" or "memset.zero.4". */
static const char *operation_name(struct arena *arena, const struct ir_function *function,
                                  ir_ref insn, uint32_t least_bits)
{
    const struct ir_insn *it = &function->insns[insn];
    const ir_ref *operands = ir_operands(function, insn);
    struct text name = {.arena = arena};
    text_add(&name, opcode_infos[it->op].name);
    if (ir_is_memory_intrinsic(it->op)) {
        int64_t value;
        if (it->op == OP_MEMSET && ir_immediate(function->module, operands[1], &value) && !value)
            text_add(&name, ".zero");
        text_add(&name, it->align_log2 < 2 ? ".1" : it->align_log2 == 2 ? ".4" : ".8");
    } else if (it->op == OP_LOAD) {
        add_type(&name, integer_type(ir_value_type(function, insn).bits), least_bits);
    } else if (it->operand_count && it->op != OP_THREADLOCAL_ADDRESS) {
        bool is_exchange = it->op == OP_ATOMICRMW || it->op == OP_CMPXCHG;
        struct value_type type = ir_value_type(function, operands[is_exchange]);
        add_type(&name, is_exchange || it->op == OP_STORE ? integer_type(type.bits) : type,
                 least_bits);
    }
    if (opcode_has(it->op, TRAIT_CAST))
        add_type(&name, ir_value_type(function, insn), least_bits);
    if (it->op == OP_FCMP || it->op == OP_ATOMICRMW)
        text_format(&name, ".%s", variant_name((enum variant)it->variant));
    return name.chars;
}

/* An integer without a routine of its own is widened to the next that has one. NULL if none has. */
static const char *symbols_of(struct arena *arena, const struct analysis *analysis, ir_ref insn)
{
    const struct ir_function *function = analysis->function;
    if (ir_is_access(ir_op(function, insn)) && !function->insns[insn].ordering)
        return NULL;
    const char *triple = *function->module->triple ? function->module->triple
                                                   : analysis->model->target->identity.triple;
    const char *symbols = NULL;
    for (uint32_t bits = NARROWEST; bits <= WIDEST && !symbols; bits *= 2)
        symbols = symbols_named(triple, operation_name(arena, function, insn, bits));
    return symbols;
}

struct lister {
    struct arena *arena;
    struct library_sizes *library;
    const struct analysis *analysis;
    libcall_list calls;
};

static void add_calls(struct lister *lister, ir_ref insn)
{
    struct arena *arena = lister->arena;
    const struct analysis *analysis = lister->analysis;
    const char *routine = routine_name(arena, analysis->function, insn);
    const char *symbols = symbols_of(arena, analysis, insn);
    bool is_copy = ir_is_memory_intrinsic(ir_op(analysis->function, insn));
    bool is_known = is_copy || library_size(lister->library, analysis->model, routine).flash >= 0;
    if (!symbols)
        VECTOR_PUSH(arena, lister->calls, (struct libcall){routine, routine, false});
    for (struct word word; symbols && list_next(&symbols, &word);) {
        const char *symbol = arena_copy_text(arena, word.chars, word.length);
        VECTOR_PUSH(arena, lister->calls,
                    (struct libcall){symbol, is_known ? routine : symbol,
                                     is_copy && strcmp(symbol, routine) != 0});
    }
}

/* What takes a condition calls only for the comparisons of floats that are folded into it. */
static void add_comparisons(struct lister *lister, ir_ref insn, unsigned depth)
{
    enum { DEEPEST = 5 };
    const struct ir_function *function = lister->analysis->function;
    enum opcode op = ir_op(function, insn);
    if (op == OP_FCMP && depth)
        add_calls(lister, insn);
    bool takes_conditions = op == OP_BR || op == OP_SELECT || op == OP_ZEXT || op == OP_SEXT ||
                            op == OP_AND || op == OP_OR || op == OP_XOR;
    for (uint32_t at = 0;
         takes_conditions && depth < DEEPEST && at < function->insns[insn].operand_count; at++) {
        ir_ref operand = ir_operands(function, insn)[at];
        if (ir_value_type(function, operand).bits == 1)
            add_comparisons(lister, operand, depth + 1);
    }
}

libcall_list libcalls_of(struct arena *arena, struct library_sizes *library,
                         const struct analysis *analysis, ir_ref insn)
{
    struct lister lister = {arena, library, analysis, {0}};
    add_comparisons(&lister, insn, 0);
    if (!lister.calls.count)
        add_calls(&lister, insn);
    return lister.calls;
}

bool checks_its_stack(const struct analysis *analysis)
{
    return (analysis->function->attributes & (IR_STACK_PROTECTOR | IR_STACK_PROTECTOR_ALWAYS)) &&
           analysis->overheads[OVERHEAD_ATTRIBUTES].bytes;
}
