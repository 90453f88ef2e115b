#include "summary/lines.h"

#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

static uint32_t file_number(struct line_table *table, const char *file)
{
    uint32_t *number = map_slot(table->arena, &table->file_by_name, hash_string(file));
    if (*number == MAP_ABSENT) {
        *number = table->files.count;
        VECTOR_PUSH(table->arena, table->files, arena_copy_string(table->arena, file));
    }
    return *number;
}

static uint64_t place_key(uint32_t file, uint32_t number)
{
    return (uint64_t)file << 32 | number;
}

uint32_t line_place(const struct line_table *table, uint32_t file, uint32_t number)
{
    return map_get(&table->line_by_place, place_key(file, number));
}

struct line *line_at(struct line_table *table, const char *file, uint32_t number)
{
    struct line line = {.file = file_number(table, file), .number = number};
    uint32_t *place = map_slot(table->arena, &table->line_by_place, place_key(line.file, number));
    if (*place == MAP_ABSENT) {
        *place = table->lines.count;
        line.costs = ARENA_ARRAY(table->arena, struct line_charge, table->columns);
        VECTOR_PUSH(table->arena, table->lines, line);
    }
    return &table->lines.items[*place];
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void lines_sort(struct line_table *table)
{
    if (!table->lines.count)
        return;
    const char **files = table->files.items;
    qsort((void *)files, table->files.count, sizeof *files, compare_strings);
    uint32_t *rank = ARENA_ARRAY(table->arena, uint32_t, table->files.count);
    for (uint32_t i = 0; i < table->files.count; i++)
        rank[file_number(table, files[i])] = i;
    for (uint32_t i = 0; i < table->lines.count; i++)
        table->lines.items[i].file = rank[table->lines.items[i].file];
    qsort(table->lines.items, table->lines.count, sizeof(struct line), compare_lines);
}

ircost_cost *lines_by_file(const struct line_table *table)
{
    ircost_cost *sums =
        ARENA_ARRAY(table->arena, ircost_cost, (size_t)table->files.count * table->columns);
    for (uint32_t i = 0; i < table->lines.count; i++) {
        const struct line *line = &table->lines.items[i];
        for (uint32_t column = 0; column < table->columns; column++)
            cost_add(&sums[line->file * table->columns + column], &line->costs[column].own);
    }
    return sums;
}

static uint32_t place_at(struct line_table *table, const struct priced_function *function,
                         uint32_t location)
{
    const struct ir_location *found =
        &function->analysis->function->module->locations.items[location];
    const char *path = source_path(function->arena, found->directory, found->file);
    const struct line *line = line_at(table, path, found->line);
    return (uint32_t)(line - table->lines.items);
}

/* Where compilers and package managers keep headers and crates. */
static bool is_library_path(const char *path)
{
    static const char *const starts[] = {"/usr/include/", "/usr/lib", "/usr/local/include/",
                                         "/rustc/", "/rust/deps/"};
    static const char *const parts[] = {
        "/include/c++/", "/lib/clang/",       "/lib/gcc/", "-eabi/include/",
        "-gnu/include/", "/sysroot/",         ".sdk/",     "/.cargo/registry/",
        "/rustlib/src/", "/vcpkg_installed/", "/.conan"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (has_prefix(path, starts[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(path, parts[i]))
            return true;
    return false;
}

/* The first location on the way out that is not in a library; itself if all are. */
static uint32_t user_location(const struct priced_function *priced, uint32_t location)
{
    const struct ir_location *locations = priced->analysis->function->module->locations.items;
    if (!location || !locations[location].inlined_at)
        return location;
    for (uint32_t at = location, depth = 0; at && depth < DEEPEST_INLINING; depth++) {
        if (!is_library_path(
                source_path(priced->arena, locations[at].directory, locations[at].file)))
            return at;
        at = locations[at].inlined_at;
    }
    return location;
}

struct credited_lines lines_credited(struct line_table *table,
                                     const struct priced_function *function, uint32_t location)
{
    const struct ir_function *body = function->analysis->function;
    const struct ir_location *locations = body->module->locations.items;
    struct credited_lines credited = {.count = 0};
    location = user_location(function, location);
    for (uint32_t depth = 0; location && depth < DEEPEST_INLINING; depth++) {
        uint32_t place = locations[location].line ? place_at(table, function, location) : IR_NONE;
        for (uint32_t i = 0; i < credited.count; i++)
            place = credited.places[i] == place ? IR_NONE : place;
        if (place != IR_NONE)
            credited.places[credited.count++] = place;
        location = locations[location].inlined_at;
    }
    if (!credited.count)
        credited.places[credited.count++] = place_at(table, function, body->location);
    return credited;
}

static void charge_location(struct line_table *table, const struct priced_function *priced,
                            uint32_t location, const ircost_cost *cost)
{
    struct credited_lines credited = lines_credited(table, priced, location);
    for (uint32_t i = 0; i < credited.count; i++) {
        struct line_charge *line = table->lines.items[credited.places[i]].costs;
        cost_add(i ? &line->inlined : &line->own, cost);
    }
}

static bool is_worth_a_line(const ircost_cost *cost)
{
    return !cost_is_zero(cost) || !source_has_price(cost->source);
}

void lines_add_source(struct line_table *table, const struct priced_function *function)
{
    const struct analysis *analysis = function->analysis;
    ircost_cost overheads = overheads_of(analysis);
    charge_location(table, function, 0, &overheads);
    for (ir_ref insn = 0; insn < analysis->function->insn_count; insn++)
        if (is_worth_a_line(&analysis->insns[insn].cost))
            charge_location(table, function, analysis->function->insns[insn].location,
                            &analysis->insns[insn].cost);
}
