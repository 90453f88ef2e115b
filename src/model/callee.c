#include "model/callee.h"

#include "model/price/legalize.h"
#include "target/architecture.h"
#include "target/source_file.h"

#include <ctype.h>

static void add_type(struct text *name, struct value_type type)
{
    enum { NARROWEST = 32 }; /* that has routines of its own */
    if (!type.kind)
        return;
    type = with_lanes(type, 0);
    text_add(name, ".");
    value_type_write(
        name, is_floating(type) ? type : integer_type(MAX(round_up_to_pow2(type.bits), NARROWEST)));
}

static bool is_in_libm(enum opcode op)
{
    return list_has("sqrt sin cos tan asin acos atan atan2 sinh cosh tanh pow exp exp2 exp10 log "
                    "log2 log10 fma floor ceil ftrunc rint nearbyint round ldexp frexp modf",
                    word_of(opcode_infos[op].name)) &&
           opcode_has(op, TRAIT_INTRINSIC);
}

static const char *libm_name(enum opcode op)
{
    return op == OP_FREM ? "fmod" : op == OP_FTRUNC ? "trunc" : opcode_infos[op].name;
}

const char *routine_name(struct arena *arena, const struct ir_function *function, ir_ref insn)
{
    enum opcode op = ir_op(function, insn);
    if (ir_is_memory_intrinsic(op))
        return opcode_infos[op].name;
    if (op == OP_RESUME)
        return "_Unwind_Resume";
    struct value_type result = ir_value_type(function, insn);
    struct value_type first = function->insns[insn].operand_count
                                  ? ir_value_type(function, ir_operands(function, insn)[0])
                                  : result;
    if ((op == OP_FREM || is_in_libm(op)) && first.bits >= 32)
        return arena_format(arena, "%s%s", libm_name(op),
                            first.bits == 32   ? "f"
                            : first.bits == 64 ? ""
                                               : "l");
    struct text name = {.arena = arena};
    /* A branch or a select calls only for the comparison that is folded into it. */
    if (op == OP_BR || op == OP_SELECT || op == OP_ZEXT || op == OP_SEXT) {
        ir_ref condition = ir_operands(function, insn)[0];
        if (ir_op(function, condition) == OP_FCMP)
            return routine_name(arena, function, condition);
    }
    text_add(&name, opcode_infos[op].name);
    add_type(&name, first);
    if (opcode_has(op, TRAIT_CAST))
        add_type(&name, result);
    return name.chars;
}

/* A line "library FLOATS PATTERN..." begins the sizes for those architectures; FLOATS is "hard"
 * or "soft". Each line after it is "NAME STACK FLASH RAM". */
static void read_sizes(struct library_sizes *sizes)
{
    const struct target *target = sizes->model->target;
    struct word architecture = triple_architecture(target->identity.triple);
    const char *floats = target->registers[REGISTER_FLOAT].count ? "hard" : "soft";
    struct source_file file = source_file_shipped(sizes->arena, "library-sizes.list");
    struct scanner scanner = scanner_open(file.text ? file.text : "", file.path, NULL);
    for (bool applies = false; scan_to_content(&scanner); scan_skip_line(&scanner)) {
        struct word name = scan_token(&scanner);
        struct routine_size size;
        if (word_is(name, "library")) {
            if (applies)
                return;
            applies = word_is(scan_token(&scanner), floats);
            struct word patterns = scan_rest(&scanner);
            applies &= list_matches(arena_copy_text(sizes->arena, patterns.chars, patterns.length),
                                    architecture);
        } else if (applies && scan_integer(&scanner, -1, INT32_MAX, &size.stack) == IRCOST_OK &&
                   scan_integer(&scanner, -1, INT32_MAX, &size.flash) == IRCOST_OK &&
                   scan_integer(&scanner, 0, INT32_MAX, &size.ram) == IRCOST_OK) {
            *map_slot(sizes->arena, &sizes->numbers, hash_bytes(name.chars, name.length)) =
                sizes->sizes.count;
            VECTOR_PUSH(sizes->arena, sizes->sizes, size);
        }
    }
}

struct routine_size library_size(struct library_sizes *sizes, const struct model *model,
                                 const char *name)
{
    if (sizes->model != model) {
        *sizes = (struct library_sizes){.arena = sizes->arena, .model = model};
        /* An operating system brings libraries of its own. */
        if (strstr(model->target->identity.triple, "-none-") ||
            strstr(model->target->identity.triple, "-elf"))
            read_sizes(sizes);
    }
    uint32_t number = map_get(&sizes->numbers, hash_string(name));
    return number == MAP_ABSENT ? (struct routine_size){-1, -1, 0} : sizes->sizes.items[number];
}

bool has_handler_name(const struct model *model, const struct ir_function *function)
{
    const struct ir_global *global = ir_function_global(function);
    const struct ir_type *type = ir_type(function->module, global->value_type);
    return !type->count && ir_type(function->module, type->element)->kind == IR_TYPE_VOID &&
           global->linkage != IR_LINK_INTERNAL && strcmp(global->name, "Reset_Handler") != 0 &&
           list_matches(model->stack.handlers, word_of(global->name));
}

bool assembly_uses_stack(const char *text)
{
    static const char signs[] = "sp esp rsp r13 push* vpush cm.push call* rcall icall bl blx blr "
                                "jal* tail c.jal* stmfd enter";
    while (*text) {
        char word[16];
        size_t length = 0;
        for (; isalnum((unsigned char)*text) || *text == '_' || *text == '.'; text++)
            if (length < sizeof word)
                word[length++] = (char)tolower((unsigned char)*text);
        if (length && list_matches(signs, (struct word){word, length}))
            return true;
        text += *text && !length;
    }
    return false;
}
