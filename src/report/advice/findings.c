#include "report/advice/findings.h"

#include "decide/plan/decision.h"
#include "format/demangle.h"
#include "format/paragraph.h"
#include "format/table.h"
#include "report/words/json_row.h"
#include "summary/priced.h"

#include <string.h>

static void write_candidates(struct text *out, struct arena *scratch, const struct finding *finding,
                             uint32_t width)
{
    if (!finding->candidates.count)
        return;
    struct table *table = table_new(scratch);
    table_text_column(table, "");
    const struct candidate *first = finding->candidates.items;
    for (uint32_t i = 0; i < first->measures.count; i++) {
        table_number_column(table, first->measures.items[i].name);
        table_optional(table, strcmp(first->measures.items[i].name, "cycles") != 0 && i
                                  ? first->measures.count - i
                                  : 0);
    }
    table_text_column(table, "candidate");
    for (const struct candidate *at = first; at < first + finding->candidates.count; at++) {
        table_text(table, at->chosen ? "*" : "");
        for (uint32_t i = 0; i < first->measures.count; i++) {
            struct text number = {.arena = scratch};
            if (i < at->measures.count)
                text_add_thousandths(&number, at->measures.items[i].thousandths);
            table_text(table, text_string(&number));
        }
        table_text(table, at->name);
    }
    table_indent(table, 6);
    table_write(table, out, width);
}

static void write_finding(struct text *out, struct arena *scratch, const struct finding *finding,
                          uint32_t width)
{
    const char *place = finding->line ? arena_format(scratch, "%s:%u:%u: ", finding->file,
                                                     finding->line, finding->column)
                                      : "";
    paragraph(out, width, "  %s%s: %s: %s: %s",
              label_fit(scratch, LABEL({PART_PATH, place}), width / 2), finding->decision,
              finding->accepted ? "accepted" : "rejected",
              demangle_words(scratch, finding->subject), demangle_words(scratch, finding->reason));
    write_candidates(out, scratch, finding, width);
    for (uint32_t i = 0; i < finding->notes.count; i++)
        paragraph(out, width, "      note: %s", demangle_words(scratch, finding->notes.items[i]));
    for (uint32_t i = 0; i < finding->rows.count; i++) {
        const struct cited_row *cited = &finding->rows.items[i];
        struct text row = {.arena = scratch};
        describe_charge(&row, cited->target, &(struct charge){.row = cited->row, .times = 1});
        paragraph(out, width, "      row: %s", text_string(&row));
    }
}

void findings_write_summary(struct text *out, const finding_list *findings)
{
    uint32_t all = 0;
    struct text parts = {.arena = out->arena};
    for (uint32_t decision = 0; decision < decision_count; decision++) {
        uint32_t accepted = 0;
        for (uint32_t i = 0; i < findings->count; i++)
            accepted += findings->items[i]->accepted &&
                        strcmp(findings->items[i]->decision, decisions[decision].name) == 0;
        if (accepted)
            text_format(&parts, "%s%s %u", all ? ", " : " (", decisions[decision].name, accepted);
        all += accepted;
    }
    text_format(out, "%u accepted%s%s, %u rejected\n", all, text_string(&parts), all ? ")" : "",
                findings->count - all);
}

void findings_write_text(struct text *out, const finding_list *findings, uint32_t width)
{
    struct arena *scratch = arena_new_child(out->arena);
    for (uint32_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        if (!i || strcmp(finding->function, findings->items[i - 1]->function) != 0)
            paragraph_of_label(out, width,
                               LABEL({PART_SYMBOL, finding->function}, {PART_WORDS, " on "},
                                     {PART_WORDS, finding->target}));
        write_finding(out, scratch, finding, width);
        arena_reset(scratch);
    }
    arena_free(scratch);
    findings_write_summary(out, findings);
}

static void put_candidates(struct json *json, const struct finding *finding)
{
    json_begin_array(json, "candidates");
    for (uint32_t i = 0; i < finding->candidates.count; i++) {
        const struct candidate *candidate = &finding->candidates.items[i];
        json_begin_object(json, NULL);
        json_put_string(json, "name", candidate->name);
        json_put_boolean(json, "chosen", candidate->chosen);
        json_begin_object(json, "measures");
        for (uint32_t k = 0; k < candidate->measures.count; k++)
            json_put_thousandths(json, candidate->measures.items[k].name,
                                 candidate->measures.items[k].thousandths);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_rows(struct json *json, struct arena *scratch, const struct finding *finding)
{
    json_begin_array(json, "rows");
    for (uint32_t i = 0; i < finding->rows.count; i++) {
        const struct row *row = finding->rows.items[i].row;
        json_begin_object(json, NULL);
        json_put_row(json, scratch, finding->rows.items[i].target, row);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_finding(struct json *json, struct arena *scratch, const struct finding *finding)
{
    json_begin_object(json, NULL);
    json_put_string(json, "decision", finding->decision);
    json_put_string(json, "function", finding->function);
    json_put_string(json, "target", finding->target);
    if (finding->line) {
        json_put_string(json, "file", source_path(scratch, finding->directory, finding->file));
        json_put_integer(json, "line", finding->line);
        json_put_integer(json, "column", finding->column);
    }
    json_put_string(json, "subject", finding->subject);
    json_put_boolean(json, "accepted", finding->accepted);
    json_put_string(json, "reason", finding->reason);
    put_candidates(json, finding);
    json_begin_array(json, "notes");
    for (uint32_t i = 0; i < finding->notes.count; i++)
        json_put_string(json, NULL, finding->notes.items[i]);
    json_end_array(json);
    put_rows(json, scratch, finding);
    json_end_object(json);
}

void findings_write_json(struct text *out, const char *file, const finding_list *findings)
{
    struct arena *scratch = arena_new_child(out->arena);
    struct json json = {.out = out};
    json_begin_report(&json);
    json_put_string(&json, "file", file);
    json_begin_array(&json, "findings");
    for (uint32_t i = 0; i < findings->count; i++) {
        put_finding(&json, scratch, findings->items[i]);
        arena_reset(scratch);
    }
    json_end_array(&json);
    json_end_object(&json);
    arena_free(scratch);
}
