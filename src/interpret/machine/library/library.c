/* Finding and calling builtins, and what they share. */
#include "interpret/machine/library/library.h"

#include "format/demangle.h"
#include "interpret/machine/fork.h"
#include "interpret/machine/library/files.h"
#include "interpret/machine/spending.h"

#include "support/strings.h"
#include "target/scanner.h"
#include <string.h>

enum { LONGEST_NAME = 256 };

#define STREAM_VARIABLES "stdin stdout stderr __stdinp __stdoutp __stderrp"

static const struct builtin *builtin_named(struct arena *arena, const char *name)
{
    static const struct builtin *const tables[] = {
        control_builtins, memory_builtins,     character_builtins, print_builtins,
        stream_builtins,  descriptor_builtins, jump_builtins,      system_builtins};
    for (size_t table = 0; table < COUNT_OF(tables); table++)
        for (const struct builtin *builtin = tables[table]; builtin->name; builtin++)
            if (!strcmp(builtin->name, name))
                return builtin;
    const struct builtin *found = operator_builtin(name);
    found = found ? found : rust_builtin(arena, name);
    return found ? found : math_builtin(arena, name);
}

bool is_builtin_name(struct arena *arena, const char *name)
{
    return builtin_named(arena, name) || strstr(name, "_personality") ||
           list_has(STREAM_VARIABLES " _ctype_ _impure_ptr __dso_handle", word_of(name));
}

const struct builtin *builtin_for(struct machine *machine, uint32_t global)
{
    const struct ir_global *function = &machine->module->globals.items[global];
    const struct builtin *builtin = builtin_named(machine->arena, function->name);
    bool is_programs_own = function->defined && !function->supplied;
    return builtin && is_programs_own && !has_prefix(builtin->name, KLEE_PREFIX) ? NULL : builtin;
}

static bool argument_fits(const struct builtin *builtin, const struct ir_type *type)
{
    if (type->kind == IR_TYPE_FLOAT && builtin_is_math(builtin))
        return true;
    /* ARM wraps a va_list in an array of one. */
    return type->store_size && type->store_size <= sizeof(uint64_t) && !type->value.lanes &&
           (type->value.bits || strchr(builtin->name, 'v'));
}

void note_library_call(struct machine *machine, uint32_t global)
{
    const char *name = machine->module->globals.items[global].name;
    const struct builtin *builtin = machine->builtins[global];
    if (top_frame(machine->state)->unseen || has_prefix(name, PRIMITIVE_PREFIX))
        return;
    machine->called[global] = true;
    if (machine->metric == METRIC_CYCLES && !(builtin && builtin_steers(builtin)))
        spend_on_extent(machine, library_routine_named(name));
}

_Noreturn void refuse_external(struct machine *machine, uint32_t global)
{
    enum { LONGEST_SHOWN = 200 };
    const char *symbol = machine->module->globals.items[global].name;
    const char *name = demangle(machine->terms.scratch, symbol);
    end_path(machine, ENDING_UNSUPPORTED,
             "it calls the unknown external function '%.*s%s'; add the file that defines it, or "
             "give it a result and a cost with --stub '%s=RESULT:CYCLES'",
             LONGEST_SHOWN, name, strlen(name) > LONGEST_SHOWN ? "..." : "", symbol);
}

void call_builtin(struct machine *machine, uint32_t global)
{
    const struct builtin *builtin = machine->builtins[global];
    const struct ir_insn *insn = current_insn(machine);
    const struct cell_layout *result = cell_layout(&machine->layouts, insn->type);
    bool fits = insn->operand_count >= builtin->least_arguments && result->leaf_count <= 1;
    for (uint32_t index = 0; fits && index < builtin->least_arguments; index++)
        fits =
            argument_fits(builtin, ir_type(machine->module,
                                           frame_operand_type(top_frame(machine->state), index)));
    if (!fits)
        end_path(machine, ENDING_UNSUPPORTED, "it calls '%s' with a type that is not the usual one",
                 builtin->name);
    machine->called[global] |=
        !top_frame(machine->state)->unseen && !has_prefix(builtin->name, PRIMITIVE_PREFIX);
    machine->jump = NULL;
    struct value value = builtin->run(machine, builtin->detail);
    if (machine->jump)
        return;
    note_library_call(machine, global);
    if (result->leaf_count)
        write_cells(result_cells(machine),
                    resize(&machine->terms, value.width ? value : int_value(0),
                           result->leaves[0].width, true));
}

struct object *allocate_bytes(struct machine *machine, const void *bytes, uint64_t size)
{
    struct object *object = allocate(machine, OBJECT_GLOBAL, size, 1, 0);
    memcpy(object->bytes, bytes, size);
    return object;
}

/* The address of a standard FILE, which is made on first use. */
static uint64_t standard_file(struct machine *machine, size_t number)
{
    uint64_t *stream = &machine->library.streams[number];
    if (!*stream)
        *stream = allocate(machine, OBJECT_GLOBAL, STREAM_BYTES, 1, 0)->address;
    return *stream;
}

static void point_to_stream(struct machine *machine, uint64_t variable, size_t number)
{
    store(machine, pointer_to(machine, variable),
          known(standard_file(machine, number), machine->pointer_bits));
}

struct object *library_variable(struct machine *machine, const char *name)
{
    const size_t standard = COUNT_OF(machine->library.streams);
    uint64_t size = machine->pointer_bits / 8;
    if (!strcmp(name, "_ctype_"))
        return newlib_character_table(machine);
    const char *streams = STREAM_VARIABLES;
    struct word stream;
    for (size_t index = 0; list_next(&streams, &stream); index++) {
        if (!word_is(stream, name))
            continue;
        struct object *variable = allocate(machine, OBJECT_GLOBAL, size, 1, 0);
        point_to_stream(machine, variable->address, index % standard);
        return variable;
    }
    if (strcmp(name, "_impure_ptr") != 0 && strcmp(name, "__dso_handle") != 0)
        return NULL;
    /* newlib's record has errno, and then the streams. */
    uint64_t record = allocate(machine, OBJECT_GLOBAL, STREAM_BYTES, 1, 0)->address;
    for (size_t number = 0; number < standard; number++)
        point_to_stream(machine, record + ((1 + number) * size), number);
    struct object *variable = allocate(machine, OBJECT_GLOBAL, size, 1, 0);
    store(machine, pointer_to(machine, variable->address), known(record, machine->pointer_bits));
    return variable;
}

void library_prepare(struct machine *machine)
{
    machine->library.errno_address =
        allocate(machine, OBJECT_GLOBAL, sizeof(int32_t), 1, 0)->address;
    prepare_character_tables(machine);
    if (program_global_named(machine->program, PRIMITIVE_PREFIX "stream") != IR_NONE)
        for (size_t number = 0; number < COUNT_OF(machine->library.streams); number++)
            standard_file(machine, number);
    open_standard_channels(machine);
}

void set_errno_if(struct machine *machine, struct value truth, enum program_errno number)
{
    struct pointer place = pointer_to(machine, machine->library.errno_address);
    uint32_t width = int_bits(machine);
    if (truth.term || truth.bits)
        store(machine, place,
              choose(&machine->terms, truth, known(number, width), load(machine, place, width)));
}

void count_library_bytes(struct machine *machine, uint64_t bytes)
{
    machine->state->library_bytes += bytes;
    count_work(machine, bytes);
}

struct value load_byte(struct machine *machine, struct pointer pointer, uint64_t index)
{
    count_library_bytes(machine, 1);
    return load(machine, pointer_plus(machine, pointer, index), 8);
}

void read_string(struct machine *machine, struct pointer pointer, uint64_t limit, bool exact,
                 struct text *text)
{
    if (!limit)
        return;
    struct terms *terms = &machine->terms;
    struct span span = resolve_pointer(machine, pointer, 1, FOR_READING);
    span = span_at(machine, span.slot, pin(machine, span.offset, "a string's address"));
    const struct object *object = memory_object(&machine->state->memory, span.slot);
    uint64_t room = object->size - span.first;
    const char *start = (const char *)object->bytes + span.first;
    uint64_t length = object->terms ? room : strnlen(start, MIN(limit, room));
    if (length < room) {
        text_add_bytes(text, start, length);
        return;
    }
    struct value goes_on = known(1, 1);
    bool ended = false;
    for (uint64_t index = 0; index < limit && (goes_on.term || goes_on.bits); index++) {
        if (index == room) {
            if (decide_for(machine, goes_on, false))
                resolve_pointer(machine, pointer_plus(machine, pointer, index), 1, FOR_READING);
            return;
        }
        struct value byte = span_load(machine, span, index, 8);
        if (exact)
            byte = concretize(machine, byte, "a string");
        goes_on =
            binary(terms, PRIM_AND, goes_on, invert(terms, binary_with(terms, PRIM_EQ, byte, 0)));
        watch_secret(machine, LEAK_LIBRARY, goes_on);
        machine->state->timing_varies |= goes_on.term != 0;
        char character = (char)example_of(machine, byte).bits;
        ended |= !character;
        if (!ended)
            text_add_bytes(text, &character, 1);
    }
}

const char *operand_text(struct machine *machine, uint32_t index)
{
    struct text text = {.arena = machine->terms.scratch};
    struct pointer pointer = operand_pointer(machine, index);
    if (pointer.address.term || pointer.address.bits)
        read_string(machine, pointer, LONGEST_NAME, true, &text);
    return text_string(&text);
}

const char *whole_string(struct machine *machine, uint32_t index)
{
    struct text text = {.arena = machine->terms.scratch};
    read_string(machine, operand_pointer(machine, index), UINT64_MAX, true, &text);
    return text_string(&text);
}

int64_t operand_number(struct machine *machine, uint32_t index)
{
    struct value value = operand(machine, index);
    return sign_extend(pin(machine, value, "a library call's argument"), value.width);
}
