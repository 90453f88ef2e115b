/* A member that has its usual value is left out. References are places in "symbols". */
#include "summary/unit_json.h"

#include "support/cost.h"
#include "support/error.h"

#include <string.h>

enum { UNIT_DEPTH = 3, MOST_ALIGN_LOG2 = 30 };

static const char *const section_keys[SECTIONS] = {"code", "rodata", "data", "bss", "unwind"};
static const char *const reference_keys[REFERENCE_KINDS] = {"calls", "tail_calls", "addresses",
                                                            "keeps"};
static const char *const flag_keys[] = {
#define SYMBOL_FLAG_KEY(id, key) key,
    SYMBOL_FLAGS(SYMBOL_FLAG_KEY)
#undef SYMBOL_FLAG_KEY
};

static void put_size(struct json *json, const char *key, int64_t bytes)
{
    if (bytes >= 0)
        json_put_integer(json, key, bytes);
}

static void put_flag(struct json *json, const char *key, bool set)
{
    if (set)
        json_put_boolean(json, key, true);
}

static void put_text(struct json *json, const char *key, const char *text)
{
    if (text)
        json_put_string(json, key, text);
}

static void put_references(struct json *json, const struct symbol *symbol, unsigned kind)
{
    bool begun = false;
    for (uint32_t at = 0; at < symbol->reference_count; at++) {
        if (symbol->references[at].kind != kind)
            continue;
        if (!begun)
            json_begin_array(json, reference_keys[kind]);
        begun = true;
        json_put_integer(json, NULL, symbol->references[at].to);
    }
    if (begun)
        json_end_array(json);
}

static void put_symbol(struct json *json, const struct symbol *symbol)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", symbol->name);
    json_put_string(json, "kind", symbol_kind_name(symbol->kind));
    put_text(json, "type", symbol->type);
    put_text(json, "called_as", symbol->called_as);
    put_size(json, "bytes", symbol->bytes);
    put_size(json, "exact_bytes", symbol->exact_bytes);
    put_size(json, "align", symbol->align_log2 ? INT64_C(1) << symbol->align_log2 : -1);
    put_size(json, "stack", symbol->stack);
    put_size(json, "exact_stack", symbol->exact_stack);
    put_size(json, "ram", symbol->library_ram ? (int64_t)symbol->library_ram : -1);
    put_size(json, "stack_slack", symbol->stack_slack ? (int64_t)symbol->stack_slack : -1);
    for (unsigned flag = 0; flag < SYMBOL_FLAG_COUNT; flag++)
        put_flag(json, flag_keys[flag], symbol->flags >> flag & 1);
    for (unsigned kind = 0; kind < REFERENCE_KINDS; kind++)
        put_references(json, symbol, kind);
    json_end_object(json);
}

static void put_sections(struct json *json, const char *key, const int64_t *sections)
{
    json_begin_object(json, key);
    for (unsigned section = 0; section < SECTIONS; section++)
        put_size(json, section_keys[section], sections[section]);
    json_end_object(json);
}

void unit_write(struct text *out, const struct unit *unit)
{
    struct json *json = &(struct json){.out = out, .depth = UNIT_DEPTH};
    json_begin_object(json, NULL);
    json_put_string(json, "file", unit->file);
    put_text(json, "target", unit->target);
    put_sections(json, "sections", unit->sections);
    if (is_exact(unit))
        put_sections(json, "exact_sections", unit->exact_sections);
    json_put_integer(json, "return_address", unit->return_address);
    json_put_integer(json, "interrupt_entry", unit->interrupt_entry);
    json_put_integer(json, "plain_interrupt_entry", unit->plain_interrupt_entry);
    put_flag(json, "joins_code", unit->joins_code);
    put_flag(json, "joins_data", unit->joins_data);
    put_flag(json, "partial", unit->partial);
    put_flag(json, "has_unpriced", unit->has_unpriced);
    put_text(json, "obstacle", unit->obstacle);
    put_text(json, "doubt", unit->doubt);
    json_begin_array(json, "symbols");
    for (uint32_t at = 0; at < unit->symbol_count; at++)
        put_symbol(json, &unit->symbols[at]);
    json_end_array(json);
    json_end_object(json);
}

static int64_t size_at(struct member_reader *reader, const json_t *object, const char *key,
                       bool required)
{
    int64_t bytes = optional_number(reader, object, key, 1, -1);
    require_member(reader, key, bytes >= (required ? 0 : -1));
    return bytes;
}

static void read_references(struct member_reader *reader, const json_t *object,
                            uint32_t symbol_count, struct symbol *symbol)
{
    const json_t *lists[REFERENCE_KINDS];
    size_t count = 0;
    for (unsigned kind = 0; kind < REFERENCE_KINDS; kind++)
        count += json_array_size(lists[kind] = json_object_get(object, reference_keys[kind]));
    symbol->references = ARENA_RAW_ARRAY(reader->arena, struct reference, count);
    for (unsigned kind = 0; kind < REFERENCE_KINDS; kind++)
        for (size_t at = 0; at < json_array_size(lists[kind]); at++) {
            const json_t *item = json_array_get(lists[kind], at);
            json_int_t to = json_is_integer(item) ? json_integer_value(item) : -1;
            bool is_symbol = to >= 0 && to < symbol_count;
            require_member(reader, reference_keys[kind], is_symbol);
            if (is_symbol)
                symbol->references[symbol->reference_count++] =
                    (struct reference){(uint32_t)to, kind};
        }
}

static struct symbol read_symbol(struct member_reader *reader, const json_t *object,
                                 uint32_t symbol_count)
{
    struct symbol symbol = {.name = string_at(reader, object, "name"),
                            .type = optional_string(reader, object, "type", NULL),
                            .called_as = optional_string(reader, object, "called_as", NULL)};
    const char *kind = json_string_value(json_object_get(object, "kind"));
    while (symbol.kind < SYMBOL_KINDS &&
           (!kind || strcmp(kind, symbol_kind_name(symbol.kind)) != 0))
        symbol.kind++;
    require_member(reader, "kind", symbol.kind < SYMBOL_KINDS);
    symbol.bytes = size_at(reader, object, "bytes", symbol.kind <= SYMBOL_BSS);
    symbol.exact_bytes = size_at(reader, object, "exact_bytes", false);
    symbol.stack = size_at(reader, object, "stack", symbol.kind == SYMBOL_CODE);
    symbol.exact_stack = size_at(reader, object, "exact_stack", false);
    symbol.library_ram = optional_count(object, "ram");
    symbol.stack_slack = optional_count(object, "stack_slack");
    symbol.align_log2 =
        (uint8_t)__builtin_ctz(MAX(optional_count(object, "align"), 1) | 1U << MOST_ALIGN_LOG2);
    for (unsigned flag = 0; flag < SYMBOL_FLAG_COUNT; flag++)
        if (json_is_true(json_object_get(object, flag_keys[flag])))
            symbol.flags |= (uint16_t)(1U << flag);
    read_references(reader, object, symbol_count, &symbol);
    return symbol;
}

void read_exact_sections(struct member_reader *reader, const json_t *object,
                         int64_t sections[SECTIONS])
{
    const json_t *exact = json_object_get(object, "exact_sections");
    for (unsigned section = 0; section < SECTIONS; section++)
        sections[section] = size_at(reader, exact, section_keys[section], exact != NULL);
}

ircost_status unit_read(struct arena *arena, const json_t *object, uint32_t column,
                        unit_list *units, ircost_error *error)
{
    struct member_reader reader = {.arena = arena};
    const json_t *symbols = array_at(&reader, object, "symbols");
    struct unit unit = {.file = string_at(&reader, object, "file"),
                        .target = optional_string(&reader, object, "target", ""),
                        .column = column,
                        .symbol_count = (uint32_t)json_array_size(symbols),
                        .return_address = optional_count(object, "return_address"),
                        .interrupt_entry = optional_count(object, "interrupt_entry"),
                        .plain_interrupt_entry = optional_count(object, "plain_interrupt_entry"),
                        .joins_code = json_is_true(json_object_get(object, "joins_code")),
                        .joins_data = json_is_true(json_object_get(object, "joins_data")),
                        .partial = json_is_true(json_object_get(object, "partial")),
                        .has_unpriced = json_is_true(json_object_get(object, "has_unpriced")),
                        .obstacle = optional_string(&reader, object, "obstacle", NULL),
                        .doubt = optional_string(&reader, object, "doubt", NULL)};
    for (unsigned section = 0; section < SECTIONS; section++)
        unit.sections[section] = size_at(&reader, json_object_get(object, "sections"),
                                         section_keys[section], section != SECTION_UNWIND);
    read_exact_sections(&reader, object, unit.exact_sections);
    unit.symbols = ARENA_RAW_ARRAY(arena, struct symbol, unit.symbol_count);
    for (uint32_t at = 0; at < unit.symbol_count; at++)
        unit.symbols[at] = read_symbol(&reader, json_array_get(symbols, at), unit.symbol_count);
    TRY(members_check(&reader, "cost", error));
    VECTOR_PUSH(arena, *units, unit);
    return IRCOST_OK;
}

ircost_status unit_read_text(struct arena *arena, const char *json, size_t length, uint32_t column,
                             unit_list *units, ircost_error *error)
{
    json_error_t fault;
    json_t *object = json_loadb(json, length, 0, &fault);
    if (!object)
        return fail_with(error, IRCOST_BAD_INPUT, "not JSON: %s", fault.text);
    ircost_status status = unit_read(arena, object, column, units, error);
    json_decref(object);
    return status;
}
