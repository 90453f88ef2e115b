#include "summary/fingerprint.h"

#include "support/strings.h"

/* Constants share their parts, so a small module can hold an exponentially large one. */
enum { MOST_PARTS_OF_CONSTANT = 256 };

struct hasher {
    const struct ir_module *module;
    uint64_t hash;
    uint32_t parts_left;
};

static void add(struct hasher *hasher, uint64_t value)
{
    hasher->hash = hash_mix(hasher->hash, value);
}

static void add_words(struct hasher *hasher, const void *words, size_t count)
{
    add(hasher, words ? hash_bytes(words, count * sizeof(uint32_t)) : 0);
}

static void add_type(struct hasher *hasher, uint32_t index)
{
    const struct ir_type *type = ir_type(hasher->module, index);
    add(hasher, (uint64_t)type->value.bits << 32 | (uint64_t)type->value.lanes << 16 |
                    (uint64_t)type->value.kind << 8 | type->kind);
    add(hasher, type->size);
}

/* Only a library function's name can change the code, and Rust's change with the crate's version.
 */
static void add_global(struct hasher *hasher, const struct ir_global *global)
{
    add(hasher, (uint64_t)global->attributes << 32 | (uint64_t)global->kind << 16 |
                    (uint64_t)global->thread_local << 8 | global->local);
    if (global->kind == IR_FUNCTION && !global->defined && !has_prefix(global->name, "_Z") &&
        !has_prefix(global->name, "_R"))
        add(hasher, hash_string(global->name));
}

static void add_constant(struct hasher *hasher, ir_ref value)
{
    const struct ir_constant *constant = ir_constant(hasher->module, value);
    add(hasher, (uint64_t)constant->kind << 16 | (uint64_t)constant->op << 8 | constant->variant);
    add_type(hasher, constant->type);
    if (constant->kind == IR_CONSTANT_GLOBAL)
        add_global(hasher, &hasher->module->globals.items[constant->bits]);
    else if (constant->kind == IR_CONSTANT_ASM)
        add(hasher, hash_string(constant->data));
    else if (constant->kind == IR_CONSTANT_INTEGER || constant->kind == IR_CONSTANT_FLOAT)
        add(hasher, constant->bits);
    if (constant->data && constant->kind != IR_CONSTANT_ASM) /* a wide number, or an array */
        add(hasher,
            hash_bytes(constant->data, ir_type(hasher->module, constant->type)->store_size));
    for (uint32_t i = 0; i < constant->operand_count && hasher->parts_left; i++) {
        hasher->parts_left--;
        add_constant(hasher, constant->operands[i]);
    }
}

static void add_value(struct hasher *hasher, ir_ref value)
{
    hasher->parts_left = MOST_PARTS_OF_CONSTANT;
    if (ir_is_constant(value))
        add_constant(hasher, value);
    else
        add(hasher, value);
}

static void add_parameters(struct hasher *hasher, const struct ir_parameter *parameters,
                           uint32_t count)
{
    for (uint32_t at = 0; parameters && at < count; at++) {
        if (parameters[at].flags)
            add(hasher, hash_pair(at, parameters[at].flags));
        if (parameters[at].flags & IR_BYVAL)
            add_type(hasher, parameters[at].pointee);
    }
}

static void add_instruction(struct hasher *hasher, const struct ir_function *function, ir_ref at)
{
    const struct ir_insn *insn = &function->insns[at];
    add(hasher, (uint64_t)insn->flags << 32 | (uint64_t)insn->op << 24 |
                    (uint64_t)insn->variant << 16 | (uint64_t)insn->align_log2 << 8 |
                    insn->ordering);
    add_type(hasher, insn->type);
    for (uint32_t i = 0; i < insn->operand_count; i++)
        add_value(hasher, ir_operands(function, at)[i]);
    if (ir_has_call(insn->op)) {
        add_value(hasher, ir_call(function, at)->callee);
        add(hasher, ir_call(function, at)->attributes);
        add_parameters(hasher, ir_call(function, at)->parameters, insn->operand_count);
    } else if (insn->op == OP_GEP || insn->op == OP_ALLOCA) {
        add_type(hasher, insn->detail);
    } else if (insn->op == OP_PHI) {
        add_words(hasher, ir_phi_blocks(function, at), insn->operand_count);
    } else if (insn->op == OP_SHUFFLE || insn->op == OP_EXTRACTVALUE ||
               insn->op == OP_INSERTVALUE) {
        const int32_t *list = &function->words[insn->detail];
        add_words(hasher, list + 1, (size_t)list[0]);
    }
}

uint64_t function_fingerprint(const struct ir_function *function)
{
    const struct ir_global *global = ir_function_global(function);
    struct hasher hasher = {function->module,
                            hash_pair(hash_string(global->cpu), hash_string(global->features)), 0};
    const struct ir_code_options *code = &global->code;
    add(&hasher, (uint64_t)function->result_flags << 32 | function->attributes);
    add(&hasher, (uint64_t)code->flags << 32 | (uint64_t)code->convention << 16 | code->entry_nops);
    add_parameters(&hasher, function->parameters, function->argument_count);
    for (ir_ref insn = 0; insn < function->insn_count; insn++)
        add_instruction(&hasher, function, insn);
    for (uint32_t i = 0; i < function->block_count; i++) {
        const struct ir_block *block = &function->blocks[i];
        add_words(&hasher, block->successors, block->successor_count);
        add_words(&hasher, block->weights, block->successor_count);
    }
    return hasher.hash;
}
