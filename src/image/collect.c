/* Symbols are numbered as they are first met. At the end the functions move to the front. */
#include "image/collect.h"

#include "libcall/libcall.h"
#include "support/cost.h"
#include "support/text.h"
#include "target/scanner.h"

#include <ctype.h>

#define VECTOR_SECTIONS "*vector* *.intvec* *.isr* *.ivt*"
#define ZEROED_SECTIONS ".bss* .sbss* .tbss* *noinit* *.bss __DATA,__bss*"

struct draft_symbol {
    struct symbol symbol;
    uint32_t referrers[REFERENCE_KINDS]; /* the last of each kind, plus 1 */
};

struct symbol_collector {
    struct arena *arena, *scratch;
    const struct ir_module *module;
    const struct model *model;
    struct unit unit;
    VECTOR(struct draft_symbol) symbols;
    VECTOR(uint32_t) functions; /* their symbols */
    VECTOR(uint32_t) by_global; /* a symbol, plus 1 */
    VECTOR(uint32_t) visitors;  /* by constant: the last symbol to meet it, plus 1 */
    VECTOR(const char *) type_names;
    struct map by_name;
    struct library_sizes library;
    uint32_t current; /* the symbol whose references these are: */
    VECTOR(struct reference) references;
};

#define GROW_TO_HOLD(collector, vector, index) \
    while ((vector).count <= (index))          \
    VECTOR_PUSH((collector)->arena, vector, 0)

struct symbol_collector *collector_new(struct arena *arena, const struct ir_module *module)
{
    struct symbol_collector *collector = ARENA_NEW(arena, struct symbol_collector);
    *collector = (struct symbol_collector){.arena = arena,
                                           .scratch = arena_new_child(arena),
                                           .module = module,
                                           .library.arena = arena};
    for (unsigned section = 0; section < SECTIONS; section++)
        collector->unit.exact_sections[section] = -1;
    collector->unit.sections[SECTION_UNWIND] = -1;
    return collector;
}

/* All pointers are alike, as they are from LLVM 15 on. */
static void add_type(struct text *name, const struct ir_type *type)
{
    if (type->kind == IR_TYPE_VOID || type->kind == IR_TYPE_POINTER)
        text_add(name, type->kind == IR_TYPE_VOID ? "void" : "ptr");
    else if (type->value.kind)
        value_type_write(name, type->value);
    else
        text_format(name, "{%llu}", (unsigned long long)type->size);
}

static const char *type_name(struct symbol_collector *collector, uint32_t index)
{
    const struct ir_module *module = collector->module;
    const struct ir_type *type = ir_type(module, index);
    GROW_TO_HOLD(collector, collector->type_names, index);
    if (type->kind != IR_TYPE_FUNCTION || collector->type_names.items[index])
        return collector->type_names.items[index];
    struct text name = {.arena = collector->arena};
    add_type(&name, ir_type(module, type->element));
    text_add(&name, "(");
    for (uint64_t at = 0; at < type->count; at++) {
        text_add(&name, at ? "," : "");
        add_type(&name, ir_type(module, type->fields[at].type));
    }
    text_add(&name, !type->variadic ? ")" : type->count ? ",...)" : "...)");
    return collector->type_names.items[index] = name.chars;
}

/* It is external until something defines it. `sort` tells symbols of one name apart. */
static uint32_t symbol_keyed(struct symbol_collector *collector, struct word name,
                             enum symbol_kind kind, uint64_t sort)
{
    uint32_t *number = map_slot(collector->arena, &collector->by_name,
                                hash_mix(hash_bytes(name.chars, name.length), sort));
    if (*number == MAP_ABSENT) {
        *number = collector->symbols.count;
        struct symbol symbol = {.name = arena_copy_text(collector->arena, name.chars, name.length),
                                .kind = (uint8_t)kind,
                                .bytes = -1,
                                .exact_bytes = -1,
                                .stack = -1,
                                .exact_stack = -1};
        VECTOR_PUSH(collector->arena, collector->symbols, (struct draft_symbol){.symbol = symbol});
    }
    return *number;
}

static uint32_t symbol_named(struct symbol_collector *collector, struct word name,
                             enum symbol_kind kind)
{
    return symbol_keyed(collector, name, kind, kind);
}

static uint32_t symbol_of_libcall(struct symbol_collector *collector, const struct libcall *call)
{
    if (strcmp(call->symbol, call->routine) == 0)
        return symbol_named(collector, word_of(call->symbol), SYMBOL_EXTERNAL);
    uint32_t number =
        symbol_keyed(collector, word_of(call->routine), SYMBOL_EXTERNAL, hash_string(call->symbol));
    struct symbol *symbol = &collector->symbols.items[number].symbol;
    if (!symbol->called_as)
        symbol->called_as = arena_copy_string(collector->arena, call->symbol);
    symbol->stack_slack = call->wraps ? WRAPPER_STACK_BYTES : 0;
    return number;
}

static uint32_t symbol_of(struct symbol_collector *collector, uint32_t index)
{
    GROW_TO_HOLD(collector, collector->by_global, index);
    if (!collector->by_global.items[index]) {
        const struct ir_global *global = &collector->module->globals.items[index];
        uint32_t number = symbol_named(collector, word_of(global->name), SYMBOL_EXTERNAL);
        struct draft_symbol *draft = &collector->symbols.items[number];
        draft->symbol.type = type_name(collector, global->value_type);
        if (global->linkage == IR_LINK_INTERNAL)
            draft->symbol.flags |= SYMBOL_LOCAL;
        else if (global->linkage == IR_LINK_MERGEABLE || global->linkage == IR_LINK_INTERPOSABLE)
            draft->symbol.flags |= SYMBOL_WEAK;
        collector->by_global.items[index] = number + 1;
    }
    return collector->by_global.items[index] - 1;
}

static struct symbol *current_symbol(const struct symbol_collector *collector)
{
    return &collector->symbols.items[collector->current].symbol;
}

static void refer(struct symbol_collector *collector, uint32_t to, enum reference_kind kind)
{
    struct draft_symbol *draft = &collector->symbols.items[to];
    if (draft->referrers[kind] == collector->current + 1)
        return;
    draft->referrers[kind] = collector->current + 1;
    VECTOR_PUSH(collector->arena, collector->references, (struct reference){to, kind});
}

static void end_symbol(struct symbol_collector *collector)
{
    uint32_t count = collector->references.count;
    struct reference *references = ARENA_RAW_ARRAY(collector->arena, struct reference, count);
    for (uint32_t at = 0; at < count; at++)
        references[at] = collector->references.items[at];
    current_symbol(collector)->references = references;
    current_symbol(collector)->reference_count = count;
    collector->references.count = 0;
}

static void refer_to_constant(struct symbol_collector *collector, ir_ref value)
{
    const struct ir_constant *constant = ir_constant(collector->module, value);
    if (constant->kind == IR_CONSTANT_GLOBAL)
        refer(collector, symbol_of(collector, (uint32_t)constant->bits), REFERS_BY_ADDRESS);
    if (!constant->operand_count || constant->kind == IR_CONSTANT_BLOCK)
        return;
    uint32_t index = value & ~IR_CONSTANT;
    GROW_TO_HOLD(collector, collector->visitors, index);
    if (collector->visitors.items[index] == collector->current + 1)
        return;
    collector->visitors.items[index] = collector->current + 1;
    for (uint32_t at = 0; at < constant->operand_count; at++)
        refer_to_constant(collector, constant->operands[at]);
}

/* Any word of assembly may be a symbol. Those that no module defines come to nothing. */
static void keep_words(struct symbol_collector *collector, const char *text)
{
    while (*text) {
        struct word word = {text, 0};
        while (isalnum((unsigned char)*text) || *text == '_')
            text++;
        word.length = (size_t)(text - word.chars);
        if (word.length && !isdigit((unsigned char)*word.chars))
            refer(collector, symbol_named(collector, word, SYMBOL_EXTERNAL), REFERS_TO_KEEP);
        text += *text != '\0';
    }
}

static void note_call(struct symbol_collector *collector, const struct analysis *analysis,
                      ir_ref insn)
{
    const struct ir_function *function = analysis->function;
    const struct ir_module *module = collector->module;
    const struct ir_call *call = ir_is_call(ir_op(function, insn)) ? ir_call(function, insn) : NULL;
    if (call && ir_is_constant(call->callee) &&
        ir_constant(module, call->callee)->kind == IR_CONSTANT_ASM) {
        const char *text = ir_constant(module, call->callee)->data;
        if (assembly_uses_stack(text))
            current_symbol(collector)->flags |= SYMBOL_ASSEMBLY;
        keep_words(collector, text);
        return;
    }
    if (analysis->insns[insn].call == NO_CALL)
        return;
    enum reference_kind kind =
        analysis->insns[insn].call == TAIL_CALL ? REFERS_BY_TAIL_CALL : REFERS_BY_CALL;
    if (!call) {
        libcall_list calls = libcalls_of(collector->scratch, &collector->library, analysis, insn);
        for (uint32_t at = 0; at < calls.count; at++)
            refer(collector, symbol_of_libcall(collector, &calls.items[at]), kind);
        return;
    }
    const struct ir_global *global = ir_global_of(module, call->callee);
    uint32_t callee;
    if (global) {
        callee = symbol_of(collector, (uint32_t)(global - module->globals.items));
    } else if (!ir_is_constant(call->callee)) {
        callee = symbol_named(collector, word_of(type_name(collector, call->function_type)),
                              SYMBOL_INDIRECT);
    } else {
        callee = symbol_named(collector, word_of("(fixed address)"), SYMBOL_EXTERNAL);
    }
    refer(collector, callee, kind);
}

static void note_protector(struct symbol_collector *collector)
{
    refer(collector, symbol_named(collector, word_of("__stack_chk_fail"), SYMBOL_EXTERNAL),
          REFERS_BY_CALL);
    refer(collector, symbol_named(collector, word_of("__stack_chk_guard"), SYMBOL_EXTERNAL),
          REFERS_TO_KEEP);
}

void collect_function(struct symbol_collector *collector, const struct analysis *analysis)
{
    const struct ir_function *function = analysis->function;
    const struct model *model = collector->model = analysis->model;
    struct unit *unit = &collector->unit;
    collector->current = symbol_of(collector, function->global);
    VECTOR_PUSH(collector->arena, collector->functions, collector->current);
    struct symbol *symbol = current_symbol(collector);
    symbol->kind = SYMBOL_CODE;
    symbol->bytes = analysis->total.bytes;
    symbol->stack = analysis->stack;
    symbol->stack_slack = analysis->stack_slack;
    symbol->align_log2 = model->target->shortest_insn > 1 ? 2 : 4; /* the most that is usual */
    symbol->flags |=
        (is_marked_handler(&ir_function_global(function)->code) ? SYMBOL_INTERRUPT : 0) |
        (function->attributes & IR_NAKED ? SYMBOL_ASSEMBLY : 0) |
        (has_handler_name(model, function) ? SYMBOL_HANDLER_NAME : 0) |
        (analysis->uses_floats ? SYMBOL_FLOATS : 0) |
        (analysis->has_dynamic_stack ? SYMBOL_DYNAMIC_STACK : 0);
    unit->sections[SYMBOL_CODE] = saturating_add(unit->sections[SYMBOL_CODE], symbol->bytes);
    unit->sections[SYMBOL_RODATA] = saturating_add(unit->sections[SYMBOL_RODATA], analysis->rodata);
    unit->plain_interrupt_entry = model->stack.plain_interrupt_entry;
    unit->return_address = model->stack.return_address;
    unit->interrupt_entry = MAX(unit->interrupt_entry, model->stack.interrupt_entry);
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        const ir_ref *operands = ir_operands(function, insn);
        for (uint32_t at = 0; at < function->insns[insn].operand_count; at++)
            if (ir_is_constant(operands[at]))
                refer_to_constant(collector, operands[at]);
        if (analysis->insns[insn].call != NO_CALL || ir_is_call(function->insns[insn].op))
            note_call(collector, analysis, insn);
    }
    if (checks_its_stack(analysis))
        note_protector(collector);
    end_symbol(collector);
    arena_reset(collector->scratch);
}

/* Addresses in position-independent code are filled in at loading, so their constant is data. */
static enum symbol_kind section_of(const struct ir_module *module, const struct ir_storage *storage)
{
    const struct ir_global *global = &module->globals.items[storage->global];
    if (global->read_only && !global->thread_local)
        return module->position_independent && storage->addresses.count ? SYMBOL_DATA
                                                                        : SYMBOL_RODATA;
    bool zeroed = !*storage->section || list_matches(ZEROED_SECTIONS, word_of(storage->section));
    return storage->zero && zeroed ? SYMBOL_BSS : SYMBOL_DATA;
}

/* Padding falls within a section. Strings and constants that may be merged have theirs apart. */
static void place(struct symbol_collector *collector, const struct ir_storage *storage,
                  struct map *ends)
{
    const struct symbol *symbol = current_symbol(collector);
    uint64_t align = UINT64_C(1) << symbol->align_log2;
    uint64_t key = hash_mix(hash_string(storage->section), symbol->kind);
    if (symbol->flags & SYMBOL_MERGEABLE)
        key = hash_mix(key, align);
    uint32_t *end = map_slot(collector->arena, ends, key); /* modulo 2^31 */
    uint64_t before = *end == MAP_ABSENT || (symbol->flags & SYMBOL_WEAK) ? 0 : *end;
    uint64_t taken = round_up(before, align) - before + (uint64_t)symbol->bytes;
    if (!(symbol->flags & SYMBOL_WEAK))
        *end = (uint32_t)((before + taken) & INT32_MAX);
    int64_t *sum = &collector->unit.sections[symbol->kind];
    *sum = saturating_add(*sum, (int64_t)taken);
}

static void describe_variable(struct symbol_collector *collector, const struct ir_storage *storage,
                              struct map *ends)
{
    const struct ir_module *module = collector->module;
    const struct ir_global *global = &module->globals.items[storage->global];
    const struct ir_type *type = ir_type(module, global->value_type);
    struct symbol *symbol = current_symbol(collector);
    symbol->kind = (uint8_t)section_of(module, storage);
    symbol->bytes = (int64_t)MIN(type->size, INT64_MAX / 2);
    symbol->align_log2 = (uint8_t)__builtin_ctz(global->align | 1U << 30);
    if (has_prefix(global->name, "llvm.")) {
        bool runs = has_prefix(global->name, "llvm.global_") && has_suffix(global->name, "tors");
        symbol->kind = SYMBOL_DATA;
        symbol->bytes = runs ? (int64_t)(type->count * module->pointer_bits / 8) : 0;
        symbol->align_log2 = 0;
        symbol->flags = SYMBOL_LOCAL | SYMBOL_RETAINED | (runs ? SYMBOL_CONSTRUCTORS : 0);
    } else if (*storage->section) { /* a linker script that names a section mostly keeps it */
        bool vectors =
            storage->addresses.count && list_matches(VECTOR_SECTIONS, word_of(storage->section));
        symbol->flags |= SYMBOL_RETAINED | (vectors ? SYMBOL_VECTORS : 0);
    } else if (storage->mergeable && symbol->kind == SYMBOL_RODATA && !storage->addresses.count) {
        bool is_text = type->kind == IR_TYPE_ARRAY && ir_type(module, type->element)->size == 1;
        if (is_text || (symbol->bytes <= 32 && is_power_of_two(symbol->bytes)))
            symbol->flags |= SYMBOL_MERGEABLE;
    }
    place(collector, storage, ends);
}

static void collect_storage(struct symbol_collector *collector, const struct ir_storage *storage,
                            struct map *ends)
{
    const struct ir_global *global = &collector->module->globals.items[storage->global];
    collector->current = symbol_of(collector, storage->global);
    enum reference_kind kind = has_prefix(global->name, "llvm.") || global->kind == IR_IFUNC
                                   ? REFERS_TO_KEEP
                                   : REFERS_BY_ADDRESS;
    if (global->kind == IR_VARIABLE)
        describe_variable(collector, storage, ends);
    else if (global->kind == IR_ALIAS)
        current_symbol(collector)->kind = SYMBOL_ALIAS;
    for (uint32_t at = 0; at < storage->addresses.count; at++)
        refer(collector, symbol_of(collector, storage->addresses.items[at]), kind);
    end_symbol(collector);
}

static void collect_assembly(struct symbol_collector *collector)
{
    collector->current = symbol_named(collector, word_of("(assembly)"), SYMBOL_EXTERNAL);
    current_symbol(collector)->kind = SYMBOL_ALIAS;
    current_symbol(collector)->flags = SYMBOL_LOCAL | SYMBOL_RETAINED;
    keep_words(collector, collector->module->assembly);
    end_symbol(collector);
}

struct unit collect_unit(struct symbol_collector *collector, const storage_list *storage)
{
    struct map ends = {0};
    for (uint32_t at = 0; at < storage->count; at++)
        collect_storage(collector, &storage->items[at], &ends);
    if (*collector->module->assembly)
        collect_assembly(collector);
    struct unit unit = collector->unit;
    uint32_t *places = ARENA_ARRAY(collector->arena, uint32_t, collector->symbols.count);
    for (; unit.symbol_count < collector->functions.count; unit.symbol_count++)
        places[collector->functions.items[unit.symbol_count]] = unit.symbol_count;
    for (uint32_t at = 0; at < collector->symbols.count; at++)
        if (collector->symbols.items[at].symbol.kind != SYMBOL_CODE)
            places[at] = unit.symbol_count++;
    unit.symbols = ARENA_RAW_ARRAY(collector->arena, struct symbol, unit.symbol_count);
    for (uint32_t at = 0; at < unit.symbol_count; at++) {
        struct symbol *symbol = &unit.symbols[places[at]];
        *symbol = collector->symbols.items[at].symbol;
        for (uint32_t i = 0; i < symbol->reference_count; i++)
            symbol->references[i].to = places[symbol->references[i].to];
        if (symbol->kind == SYMBOL_EXTERNAL && collector->model) {
            struct routine_size size =
                library_size(&collector->library, collector->model, symbol->name);
            symbol->stack = size.stack;
            symbol->bytes = size.flash;
            symbol->library_ram = (uint32_t)size.ram;
        }
    }
    return unit;
}
