#include "compare/targets.h"

#include "support/cost.h"
#include "target/callee.h"
#include "target/row.h"
#include "target/scanner.h"
#include "target/writer.h"

bool shape_matches(const struct shape *shape, const char *pattern)
{
    return !pattern || strcmp(shape_node_name(shape->nodes), pattern) == 0 ||
           pattern_matches(word_of(pattern), word_of(shape->text));
}

static struct setting_change *change_for(struct arena *arena, struct target_diff *diff,
                                         struct word key)
{
    for (uint32_t i = 0; i < diff->settings.count; i++)
        if (word_is(key, diff->settings.items[i].key))
            return &diff->settings.items[i];
    VECTOR_PUSH(arena, diff->settings,
                (struct setting_change){arena_copy_text(arena, key.chars, key.length), {"", ""}});
    return &diff->settings.items[diff->settings.count - 1];
}

/* Settings are compared as they are written, so that a new one needs no code here. */
static void compare_settings(struct arena *arena, struct target_diff *diff)
{
    for (unsigned side = 0; side < 2; side++) {
        struct text text = {.arena = arena};
        target_write_settings(&text, diff->targets[side]);
        for (struct scanner lines = scanner_open(text.chars, "", NULL); scan_to_content(&lines);) {
            struct word key = scan_name(&lines);
            if (list_has("name description enabled ports core", key)) {
                scan_skip_line(&lines);
                continue;
            }
            if (list_has("registers habit threshold plugin space routine", key))
                key.length += 1 + scan_name(&lines).length;
            struct word value = scan_rest(&lines);
            change_for(arena, diff, key)->values[side] =
                arena_copy_text(arena, value.chars, value.length);
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < diff->settings.count; i++)
        if (strcmp(diff->settings.items[i].values[0], diff->settings.items[i].values[1]) != 0)
            diff->settings.items[kept++] = diff->settings.items[i];
    diff->settings.count = kept;
}

/* By the values that serve, whatever their sources. */
static void compare_core_facts(struct arena *arena, struct target_diff *diff)
{
    for (unsigned index = 0; index < CORE_FACTS; index++) {
        enum core_fact fact = (enum core_fact)index;
        if (core_fact(diff->targets[0], fact) == core_fact(diff->targets[1], fact))
            continue;
        const struct core_fact_info *info = &core_fact_infos[fact];
        struct setting_change change = {
            .key = arena_format(arena, "core %s %s", info->part, info->field)};
        for (unsigned side = 0; side < 2; side++) {
            struct text value = {.arena = arena};
            write_core_value(&value, fact, core_fact(diff->targets[side], fact));
            text_add(&value, diff->targets[side]->core[fact].stated ? "" : " (default)");
            change.values[side] = value.chars;
        }
        VECTOR_PUSH(arena, diff->settings, change);
    }
}

static uint32_t shape_numbered(const struct target *target, const char *text)
{
    for (uint32_t i = 0; i < target->shape_count; i++)
        if (strcmp(target->shapes[i].text, text) == 0)
            return i;
    return NO_SHAPE;
}

static bool same_numbers(const struct row *a, const struct row *b)
{
    return same_size(a->size, b->size) && same_size(a->setup, b->setup) &&
           a->latency == b->latency && a->throughput == b->throughput &&
           source_has_price(a->source) == source_has_price(b->source);
}

/* From the second target come only the rows that the first lacks. `others` may be NULL. */
static void compare_rows(struct arena *arena, struct target_diff *diff, unsigned side,
                         const struct shape_rows *rows, const struct shape_rows *others)
{
    for (const struct row *row = rows->rows; row < rows->rows + rows->count; row++) {
        uint32_t first =
            others ? map_get(&others->first_rows, row_key(row->type, row->second)) : MAP_ABSENT;
        const struct row *partner = first == MAP_ABSENT ? NULL : &others->rows[first];
        while (partner && !same_selection(row, partner))
            partner = partner->next;
        struct row_change change = {row_subject(diff->targets[side], row), {partner, partner}};
        change.rows[side] = row;
        if (!partner || (!side && !same_numbers(row, partner)))
            VECTOR_PUSH(arena, diff->rows, change);
        else
            diff->equal_rows += !side;
    }
}

static void compare_side(struct arena *arena, struct target_diff *diff, unsigned side,
                         const char *pattern)
{
    const struct target *own = diff->targets[side], *other = diff->targets[!side];
    for (uint32_t shape = 0; shape < own->shape_count; shape++) {
        if (!shape_matches(&own->shapes[shape], pattern))
            continue;
        uint32_t partner = shape_numbered(other, own->shapes[shape].text);
        compare_rows(arena, diff, side, target_shape_rows(own, shape),
                     partner == NO_SHAPE ? NULL : target_shape_rows(other, partner));
    }
    callee_list callees = target_callees(arena, own, pattern);
    for (uint32_t i = 0; i < callees.count; i++)
        compare_rows(arena, diff, side, callees.items[i].rows,
                     callee_rows_named(other, word_of(callees.items[i].name)));
}

struct target_diff target_diff_find(struct arena *arena, const struct target *first,
                                    const struct target *second, const char *pattern)
{
    struct target_diff diff = {.targets = {first, second}};
    if (!pattern) {
        compare_settings(arena, &diff);
        compare_core_facts(arena, &diff);
    }
    for (unsigned side = 0; side < 2; side++)
        compare_side(arena, &diff, side, pattern);
    return diff;
}
