/* What the writers of paths share. */
#include "report/paths/paths.h"

#include "format/number.h"
#include "format/short_name.h"
#include "interpret/value/float.h"
#include "summary/priced.h"
#include "support/strings.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_BYTES = 64, SHOWN_ZEROS = 11 };

struct lines ranked_lines(struct arena *arena, const struct path_set *set, const struct path *path)
{
    struct lines lines = profile_lines(arena, set->program, path, 1);
    rank_lines(lines, set->ranked_by);
    return lines;
}

struct lines ranked_functions(struct arena *arena, const struct path_set *set,
                              const struct path *path)
{
    struct lines functions = sum_functions(profile_lines(arena, set->program, path, 1));
    rank_lines(functions, set->ranked_by);
    return functions;
}

const char *readable_place(struct arena *arena, struct place place)
{
    if (place.function)
        place.function = short_name(arena, place.function, NAME_COLUMNS);
    return place_text(arena, place);
}

const char *hottest_lines_text(struct arena *arena, const struct path_set *set,
                               const struct path *path)
{
    struct lines lines = ranked_lines(arena, set, path);
    struct text text = {.arena = arena};
    for (uint32_t index = 0; index < MIN(lines.count, HOTTEST_LINES); index++) {
        struct place place = lines.items[index].place;
        place.file = place.file ? base_name(place.file) : NULL;
        text_format(&text, "%s%s %" PRId64 "%%", index ? ", " : "", readable_place(arena, place),
                    whole_count(percent_of(lines.items[index].key,
                                           path->cost.of[line_metric(set->ranked_by)])));
    }
    return text_string(&text);
}

static void add_hex(struct text *text, uint8_t byte)
{
    text_add_bytes(text, (char[]){"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]}, 2);
}

const char *hex_text(struct arena *arena, const struct path_input *input)
{
    struct text text = {.arena = arena};
    for (uint32_t index = 0; index < input->size; index++)
        add_hex(&text, input->bytes[index]);
    return text_string(&text);
}

static bool is_printable(uint8_t byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Text begins with what prints, and is mostly that, or zeros. What may be a number must look less
 * like one. */
static bool looks_like_text(const struct path_input *input, bool is_buffer)
{
    uint32_t others = 0;
    for (uint32_t index = 0; index < input->size; index++)
        others += input->bytes[index] && !is_printable(input->bytes[index]);
    bool may_be_number = input->size <= 2 || input->size == 4 ||
                         (input->size == 8 && !input->bytes[2] && !input->bytes[3]);
    return input->size && (is_buffer || !may_be_number) && is_printable(input->bytes[0]) &&
           8 * others <= input->size;
}

/* Less a long run of zeros at the end, in whole groups of four. */
static uint32_t telling_bytes(const struct path_input *input)
{
    uint32_t size = input->size;
    while (size > 1 && !input->bytes[size - 1])
        size--;
    size = (size + 3) / 4 * 4;
    return size + SHOWN_ZEROS < input->size ? size : input->size;
}

static void add_quoted(struct text *text, const struct path_input *input, uint32_t size)
{
    text_add(text, "\"");
    for (uint32_t index = 0; index < MIN(size, SHOWN_BYTES); index++) {
        uint8_t byte = input->bytes[index];
        if (is_printable(byte) && byte != '"' && byte != '\\') {
            text_add_bytes(text, (const char *)&byte, 1);
        } else {
            text_add(text, "\\x");
            add_hex(text, byte);
        }
    }
    text_add(text, "\"");
}

/* `type` is an argument's; no type where only the bytes are known. */
static void add_input(struct text *text, const struct path_input *input, struct value_type type,
                      bool is_buffer, bool big_endian)
{
    uint32_t size = telling_bytes(input);
    if (is_buffer && has_prefix(input->name, ARGV_PREFIX)) {
        size = (uint32_t)strnlen((const char *)input->bytes, input->size);
        add_quoted(text, input, size);
        text_add(text, size > SHOWN_BYTES ? "..." : "");
        return;
    }
    if (!type.bits && looks_like_text(input, is_buffer)) {
        add_quoted(text, input, size);
    } else if (!is_buffer && input->size && input->size <= 8 &&
               !(input->size & (input->size - 1))) {
        uint64_t bits = 0;
        for (uint32_t index = 0; index < input->size; index++)
            bits = bits << 8 | input->bytes[big_endian ? index : input->size - 1 - index];
        if (float_format_of(type) && !type.lanes && type.bits == 8 * input->size)
            text_format(text, "%.*g", input->size == 8 ? 17 : 9,
                        float_to_double(float_format_of(type), known(bits, type.bits)));
        else
            text_add_integer(text,
                             input->size == 1 ? (int64_t)bits : sign_extend(bits, 8 * input->size));
    } else {
        text_add(text, "[");
        for (uint32_t index = 0; index < MIN(size, SHOWN_BYTES); index++) {
            text_add(text, index && index % 4 == 0 ? " " : "");
            add_hex(text, input->bytes[index]);
        }
        text_add(text, "]");
    }
    if (size > SHOWN_BYTES)
        text_add(text, "...");
    else if (size < input->size)
        text_format(text, " and %" PRIu32 " zeros", input->size - size);
}

/* By what the program declares, where that is known. */
static bool holds_bytes(const struct path_set *set, uint32_t index, const char *name)
{
    const struct ir_module *module = set->program->module;
    if (set->entry && index < set->entry->argument_count)
        return ir_type_of(set->entry, index)->kind == IR_TYPE_POINTER;
    if (!strcmp(name, STANDARD_INPUT) || has_prefix(name, FILE_PREFIX) ||
        has_prefix(name, ARGV_PREFIX))
        return true;
    name += has_prefix(name, GLOBAL_PREFIX) ? strlen(GLOBAL_PREFIX) : 0;
    uint32_t global = program_global_named(set->program, name);
    if (global == IR_NONE || module->globals.items[global].kind != IR_VARIABLE)
        return false;
    const struct ir_type *type = ir_type(module, module->globals.items[global].value_type);
    return type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_POINTER;
}

const char *inputs_text(struct arena *arena, const struct path_set *set, const struct path *path)
{
    struct text text = {.arena = arena};
    for (uint32_t index = 0; index < path->input_count; index++) {
        text_format(&text, "%s%s=", index ? ", " : "", path->inputs[index].name);
        bool is_buffer = holds_bytes(set, index, path->inputs[index].name);
        bool is_value = set->entry && index < set->entry->argument_count && !is_buffer;
        add_input(&text, &path->inputs[index],
                  is_value ? ir_value_type(set->entry, index) : NO_TYPE, is_buffer,
                  set->program->module->big_endian);
    }
    return text_string(&text);
}

const char *place_file(struct arena *arena, struct place place)
{
    return source_path(arena, place.directory, place.file);
}
