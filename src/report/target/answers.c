#include "report/target/answers.h"

#include "format/paragraph.h"
#include "report/words/json_row.h"
#include "report/words/price_columns.h"
#include "summary/priced.h"

static const char *const action_names[] = {"legal", "promote",   "expand", "widen",
                                           "split", "scalarize", "soften", "impossible"};

static const char *type_name(struct arena *arena, struct value_type type)
{
    struct text text = {.arena = arena};
    if (type.kind)
        value_type_write(&text, type);
    return text_string(&text);
}

static void explain_answer(struct text *out, const struct answered *answered, uint32_t width)
{
    const struct answer *answer = &answered->answer;
    text_add(out, "\n");
    paragraph(out, width, "%s on %s", answered->query, answered->model->target->name);
    struct legalized held = {.action = LEGALIZE_LEGAL};
    if (answer->type.kind)
        held = legalize_type(answered->model, answer->type);
    if (held.action != LEGALIZE_LEGAL && held.action != LEGALIZE_IMPOSSIBLE)
        paragraph(out, width, "  %s: %s to %u x %s", type_name(out->arena, answer->type),
                  action_names[held.action], held.parts, type_name(out->arena, held.part));
    for (uint32_t i = 0; i < answer->parts.count; i++) {
        const struct quote_part *part = &answer->parts.items[i];
        struct text charge = {.arena = out->arena};
        describe_charge(&charge, answered->model->target,
                        &(struct charge){.row = part->row, .times = part->times});
        paragraph(out, width, "  %s", text_string(&charge));
    }
    if (answer->setup.insns)
        paragraph(out, width, "  setup, which a loop would hoist: %u insns, %u bytes",
                  answer->setup.insns, answer->setup.bytes);
}

void answers_write_text(struct text *out, const struct answered *answers, uint32_t count,
                        bool explain, uint32_t width)
{
    struct table *table = table_new(out->arena);
    table_text_column(table, "target");
    add_price_columns(table);
    table_text_column(table, "source");
    table_text_column(table, "query");
    for (const struct answered *at = answers; at < answers + count; at++) {
        const ircost_cost *cost = &at->answer.cost;
        table_text(table, at->model->target->name);
        add_price_cells(table, source_has_price(cost->source) ? cost : NULL, "-");
        table_text(table, source_name(cost->source));
        table_text(table, at->query);
    }
    table_write(table, out, width);
    for (uint32_t i = 0; explain && i < count; i++)
        explain_answer(out, &answers[i], width);
}

static void put_answer(struct json *json, const struct answered *answered)
{
    struct arena *arena = json->out->arena;
    const struct answer *answer = &answered->answer;
    const struct target *target = answered->model->target;
    json_put_string(json, "query", answered->query);
    json_put_string(json, "target", target->name);
    json_put_cost(json, &answer->cost);
    json_begin_object(json, "setup");
    json_put_integer(json, "insns", answer->setup.insns);
    json_put_integer(json, "bytes", answer->setup.bytes);
    json_end_object(json);
    if (answer->type.kind) {
        struct legalized held = legalize_type(answered->model, answer->type);
        json_begin_object(json, "legalization");
        json_put_string(json, "type", type_name(arena, answer->type));
        json_put_string(json, "action", action_names[held.action]);
        json_put_integer(json, "parts", held.parts);
        json_put_string(json, "part", type_name(arena, held.part));
        json_end_object(json);
    }
    json_begin_array(json, "rows");
    for (uint32_t i = 0; i < answer->parts.count; i++) {
        const struct quote_part *part = &answer->parts.items[i];
        json_begin_object(json, NULL);
        json_put_integer(json, "times", part->times);
        json_put_row(json, arena, target, part->row);
        json_end_object(json);
    }
    json_end_array(json);
}

void answers_write_json(struct text *out, const struct answered *answers, uint32_t count)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    if (count == 1) {
        put_answer(&json, answers);
    } else {
        json_begin_array(&json, "answers");
        for (uint32_t i = 0; i < count; i++) {
            json_begin_object(&json, NULL);
            put_answer(&json, &answers[i]);
            json_end_object(&json);
        }
        json_end_array(&json);
    }
    json_end_object(&json);
}
