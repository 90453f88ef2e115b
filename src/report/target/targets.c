#include "report/target/targets.h"

#include "format/paragraph.h"
#include "format/table.h"
#include "support/cost.h"
#include "target/row.h"
#include "target/writer.h"

static void put_identity(struct json *json, const struct target_identity *identity)
{
    json_put_string(json, "name", identity->name);
    json_put_string(json, "description", identity->description);
    json_put_string(json, "triple", identity->triple);
    json_put_string(json, "cpu", identity->cpu);
    json_put_string(json, "features", identity->features);
    json_put_string(json, "accepts", identity->accepts);
    json_put_boolean(json, "baseline", identity->baseline);
}

void write_registry_json(struct text *out, const struct registry *registry)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    json_begin_array(&json, "targets");
    for (uint32_t i = 0; i < registry->count; i++) {
        const struct target_entry *entry = &registry->entries[i];
        json_begin_object(&json, NULL);
        put_identity(&json, &entry->identity);
        json_put_string(&json, "file", entry->shipped ? NULL : entry->path);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

void write_registry_text(struct text *out, const struct registry *registry, uint32_t width)
{
    struct table *table = table_new(out->arena);
    table_text_column(table, "name");
    table_text_column(table, "triple");
    table_text_column(table, "baseline");
    table_text_column(table, "description");
    for (uint32_t i = 0; i < registry->count; i++) {
        const struct target_entry *entry = &registry->entries[i];
        const struct target_identity *identity = &entry->identity;
        table_text(table, identity->name);
        table_text(table, *identity->triple ? identity->triple : identity->accepts);
        table_text(table, identity->baseline ? "yes" : "");
        if (entry->shipped)
            table_text(table, identity->description);
        else
            table_format(table, "%s%s(%s)", identity->description,
                         *identity->description ? " " : "", entry->path);
    }
    table_write(table, out, width);
}

static void put_row(struct json *json, const struct target *target, const struct row *row)
{
    struct text selection = {.arena = json->out->arena};
    row_write_types(&selection, row);
    row_write_selection(&selection, row);
    ircost_cost cost = row_whole_cost(row);
    json_begin_object(json, NULL);
    json_put_string(json, "shape", row_subject(target, row));
    json_put_string(json, "for", selection.chars);
    json_put_cost(json, &cost);
    json_put_string(json, "file", row->file);
    json_put_integer(json, "line", row->line);
    json_end_object(json);
}

static void put_core_facts(struct json *json, const struct target *target)
{
    json_begin_array(json, "core");
    for (unsigned fact = 0; fact < CORE_FACTS; fact++) {
        const struct core_fact_info *info = &core_fact_infos[fact];
        const struct core_value *kept = &target->core[fact];
        json_begin_object(json, NULL);
        json_put_string(json, "part", info->part);
        json_put_string(json, "field", info->field);
        (info->is_time ? json_put_thousandths
                       : json_put_integer)(json, "value", core_fact(target, (enum core_fact)fact));
        json_put_string(json, "source",
                        kept->stated ? source_name((ircost_source)kept->source) : "default");
        json_end_object(json);
    }
    json_end_array(json);
}

void write_target_json(struct text *out, const struct target *target, const bool *wanted,
                       const callee_list *callees)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    put_identity(&json, &target->identity);
    put_core_facts(&json, target);
    json_begin_array(&json, "rows");
    for (uint32_t shape = 0; shape < target->shape_count; shape++) {
        const struct shape_rows *rows = target_shape_rows(target, shape);
        for (uint32_t i = 0; wanted[shape] && i < rows->count; i++)
            put_row(&json, target, &rows->rows[i]);
    }
    for (uint32_t callee = 0; callee < callees->count; callee++)
        for (uint32_t i = 0; i < callees->items[callee].rows->count; i++)
            put_row(&json, target, &callees->items[callee].rows->rows[i]);
    json_end_array(&json);
    json_end_object(&json);
}

void put_target_gaps(struct json *json, const struct target *target, const gap_list *gaps)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", target->name);
    json_put_integer(json, "rows", target_row_count(target));
    json_begin_array(json, "unpriced");
    for (uint32_t i = 0; i < gaps->count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "operation", gaps->items[i].name);
        json_put_string(json, "types", gaps->items[i].types);
        json_put_string(json, "source", source_name(gaps->items[i].source));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void write_target_gaps_text(struct text *out, const struct target *target, const gap_list *gaps,
                            uint32_t width)
{
    paragraph(out, width, "%s: no errors; %u rows; %s", target->name, target_row_count(target),
              gaps->count ? "these operations have no price:" : "every operation has a price");
    for (const struct gap *gap = gaps->items; gap < gaps->items + gaps->count; gap++)
        paragraph(out, width, "  %s%s%s%s", gap->name, *gap->types ? " on " : "", gap->types,
                  gap->source == IRCOST_NO_LOWERING ? " (unsupported)" : "");
}
