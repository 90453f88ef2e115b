/* A run for a terminal: the answer, its causes, and then where the cycles went. Several processors
 * stand side by side, in the order that the first gives the rows. */
#include "report/run/run.h"

#include "format/number.h"
#include "format/paragraph.h"
#include "format/source_text.h"
#include "format/table.h"
#include "report/diff/sheet.h"
#include "report/paths/paths.h"
#include "support/strings.h"

#include <inttypes.h>
#include <string.h>

struct writer {
    struct text *out;
    struct arena *arena;
    const struct run_report *report;
    bool alone; /* there is one processor */
    struct source_shelf sources;
};

#define SAY(writer, ...) paragraph((writer)->out, (writer)->report->width, __VA_ARGS__)

/* Such as "1,234,567". */
static const char *grouped(const struct writer *writer, int64_t number)
{
    if (number < 1000)
        return arena_format(writer->arena, "%" PRId64, number);
    return arena_format(writer->arena, "%s,%03" PRId64, grouped(writer, number / 1000),
                        number % 1000);
}

static const char *whole(const struct writer *writer, int64_t thousandths)
{
    return grouped(writer, whole_count(thousandths));
}

static int64_t total_of(const struct run_timing *timing)
{
    return timing->breakdown.cost.of[METRIC_CYCLES];
}

static const char *instructions_per_cycle(const struct writer *writer,
                                          const struct run_timing *timing)
{
    return rounded_text(writer->arena,
                        percent_of(timing->breakdown.cost.of[METRIC_INSNS], total_of(timing)) / 100,
                        2);
}

static const char *chief_cause_text(const struct writer *writer, const struct run_timing *timing)
{
    enum cause chief = chief_cause(&timing->breakdown.spent);
    return arena_format(
        writer->arena, "%s (%" PRId64 "%%)", writer->alone ? cause_text(chief) : cause_name(chief),
        whole_count(percent_of(timing->breakdown.spent.on[chief], total_of(timing))));
}

static void write_headline(const struct writer *writer, const char *after_file)
{
    paragraph_of_label(writer->out, writer->report->width,
                       LABEL({PART_PATH, writer->report->file}, {PART_WORDS, after_file}));
}

static const char *region_text(const struct writer *writer)
{
    const struct run_report *report = writer->report;
    struct text text = {.arena = writer->arena};
    for (uint32_t at = 0; at < report->functions.count; at++)
        text_format(&text, "%s%s", at ? ", " : " in ", report->functions.items[at]);
    text_add(&text, report->has_markers ? " between the markers" : "");
    text_add(&text, report->ending.status == PATH_COMPLETED ? "" : ", as far as it ran");
    return text.chars;
}

static void write_answer(struct writer *writer)
{
    const struct run_report *report = writer->report;
    const struct run_timing *first = report->timings;
    if (writer->alone) {
        write_headline(writer, arena_format(writer->arena, " on %s: %s cycles%s", first->target,
                                            whole(writer, total_of(first)), region_text(writer)));
        SAY(writer, "The chief cause is %s.", chief_cause_text(writer, first));
        SAY(writer, "%s instructions, %s a cycle. The stack takes %s.",
            whole(writer, first->breakdown.cost.of[METRIC_INSNS]),
            instructions_per_cycle(writer, first),
            stack_text(writer->arena, &first->breakdown.stack));
        return;
    }
    write_headline(writer, arena_format(writer->arena, ": cycles%s", region_text(writer)));
    struct table *table = table_new(writer->arena);
    table_text_column(table, "target");
    table_number_column(table, "cycles");
    table_number_column(table, "instructions");
    table_number_column(table, "a cycle");
    table_number_column(table, "stack");
    table_text_column(table, "chief cause");
    for (const struct run_timing *timing = first; timing < first + report->timing_count; timing++) {
        table_text(table, timing->target);
        table_text(table, whole(writer, total_of(timing)));
        table_text(table, whole(writer, timing->breakdown.cost.of[METRIC_INSNS]));
        table_text(table, instructions_per_cycle(writer, timing));
        table_text(table, stack_text(writer->arena, &timing->breakdown.stack));
        table_text(table, chief_cause_text(writer, timing));
    }
    text_add(writer->out, "\n");
    table_write(table, writer->out, report->width);
    text_add(writer->out, "\n");
}

static void write_circumstances(struct writer *writer)
{
    const struct run_report *report = writer->report;
    const struct run_timing *first = report->timings;
    const char *ending = ending_text(writer->arena, &report->ending);
    if (report->interpreted)
        SAY(writer, "The program ran in the interpreter, since %s. It %s.", report->interpreted,
            ending);
    else
        SAY(writer, "The program ran natively. It %s.", ending);
    if (first->reason)
        SAY(writer, "The target is from %s.", first->reason);
    int64_t error = 0;
    for (const struct run_timing *timing = first; timing < first + report->timing_count; timing++)
        error = MAX(error, percent_of(timing->breakdown.error, total_of(timing)));
    if (first->breakdown.skipped_steps)
        SAY(writer, "%s%% of it was timed and the rest scaled, which may move the total by %s%%.",
            rounded_text(writer->arena, timed_percent(&first->breakdown), 1),
            rounded_text(writer->arena, error, 2));
}

/* The first columns of every table: for each processor, cycles and their share. */
static struct table *begin_table(const struct writer *writer, const char *title)
{
    struct table *table = table_new(writer->arena);
    for (uint32_t which = 0; which < writer->report->timing_count; which++) {
        table_group(table, writer->alone ? "" : writer->report->timings[which].target);
        table_unit_column(table, strcmp(title, "cycles") != 0 ? "cycles" : "", title);
        table_number_column(table, "share");
    }
    table_group(table, "");
    return table;
}

static void add_cycles(const struct writer *writer, struct table *table, uint32_t which,
                       int64_t cycles)
{
    table_text(table, whole(writer, cycles));
    table_percent(table, percent_of(cycles, total_of(&writer->report->timings[which])));
}

static void end_table(const struct writer *writer, const struct table *table)
{
    text_add(writer->out, "\n");
    table_write(table, writer->out, writer->report->width);
}

static void write_causes(struct writer *writer)
{
    const struct run_report *report = writer->report;
    struct table *table = begin_table(writer, "cycles");
    table_text_column(table, "cause");
    table_text_column(table, "spent on");
    table_optional(table, 1);
    struct spent left = report->timings->breakdown.spent;
    for (unsigned row = 0; row < CAUSES; row++) {
        enum cause cause = chief_cause(&left);
        left.on[cause] = INT64_MIN;
        bool occurs = false;
        for (uint32_t which = 0; which < report->timing_count; which++)
            occurs |= report->timings[which].breakdown.spent.on[cause] != 0;
        if (!occurs)
            continue;
        for (uint32_t which = 0; which < report->timing_count; which++)
            add_cycles(writer, table, which, report->timings[which].breakdown.spent.on[cause]);
        table_text(table, cause_name(cause));
        table_text(table, cause_text(cause));
    }
    end_table(writer, table);
}

static const char *short_place(const struct writer *writer, struct place place)
{
    if (!place.file)
        return arena_format(writer->arena, "%%%s", place.block);
    return arena_format(writer->arena, "%s:%" PRIu32, base_name(place.file), place.line);
}

static void add_label(struct writer *writer, struct table *table, enum share_kind kind,
                      struct place place)
{
    if (kind == SHARE_FUNCTION || kind == SHARE_ROUTINE) {
        table_label(table, LABEL({PART_SYMBOL, place.function}));
        return;
    }
    const char *source =
        kind == SHARE_LINE && place.file
            ? shelf_line(&writer->sources, place_file(writer->arena, place), place.line)
            : "";
    source += strspn(source, " ");
    table_label(table, LABEL({PART_PATH, short_place(writer, place)}, {PART_WORDS, " in "},
                             {PART_SYMBOL, place.function}, {PART_WORDS, *source ? ": " : ""},
                             {PART_QUOTE, source}));
}

static const struct {
    const char *cycles, *count, *label;
} titles[] = {[SHARE_FUNCTION] = {"self", "calls", "function"},
              [SHARE_LOOP] = {"cycles", "iterations", "loop"},
              [SHARE_LINE] = {"cycles", NULL, "line"},
              [SHARE_ROUTINE] = {"cycles", "calls", "library routine"}};

static void add_share(struct writer *writer, struct table *table, enum share_kind kind,
                      const struct share *share)
{
    for (uint32_t which = 0; which < writer->report->timing_count; which++) {
        const struct shares *shares = &writer->report->timings[which].breakdown.of[kind];
        add_cycles(writer, table, which, spent_total(&share_with_key(shares, share->key)->spent));
    }
    int64_t cycles = spent_total(&share->spent);
    if (writer->alone && kind == SHARE_FUNCTION)
        table_text(table, whole(writer, share->inclusive));
    if (titles[kind].count)
        table_text(table, grouped(writer, (int64_t)share->count));
    if (writer->alone && kind != SHARE_FUNCTION && titles[kind].count)
        table_text(table, share->count
                              ? rounded_text(writer->arena, cycles / (int64_t)share->count, 1)
                              : "");
    if (writer->alone)
        table_text(table, cycles ? cause_name(chief_cause(&share->spent)) : "");
    add_label(writer, table, kind, share->place);
}

static void write_shares(struct writer *writer, enum share_kind kind)
{
    const struct shares *shares = &writer->report->timings->breakdown.of[kind];
    uint64_t shown = MIN(shares->list.count, writer->report->top);
    if (!shown)
        return;
    struct table *table = begin_table(writer, titles[kind].cycles);
    if (writer->alone && kind == SHARE_FUNCTION)
        table_unit_column(table, "cycles", "inclusive");
    if (titles[kind].count)
        table_number_column(table, titles[kind].count);
    if (writer->alone && kind != SHARE_FUNCTION && titles[kind].count)
        table_unit_column(table, "cycles", "each");
    if (writer->alone) {
        table_text_column(table, "chief cause");
        table_optional(table, 1);
    }
    table_text_column(table, shown == shares->list.count
                                 ? titles[kind].label
                                 : arena_format(writer->arena, "%s (%" PRIu64 " of %" PRIu32 ")",
                                                titles[kind].label, shown, shares->list.count));
    for (uint64_t at = 0; at < shown; at++)
        add_share(writer, table, kind, &shares->list.items[at]);
    end_table(writer, table);
}

static void write_threads(struct writer *writer)
{
    const struct run_report *report = writer->report;
    uint32_t count = report->timings->thread_count;
    uint64_t shown = MIN(count, report->top);
    if (count < 2 || !shown)
        return;
    struct table *table = begin_table(writer, "cycles");
    table_text_column(table, arena_format(writer->arena, "thread (of %" PRIu32 ")", count));
    for (uint32_t thread = 0; thread < shown; thread++) {
        for (uint32_t which = 0; which < report->timing_count; which++)
            add_cycles(writer, table, which, report->timings[which].threads[thread]);
        table_integer(table, thread + 1);
    }
    end_table(writer, table);
}

void write_run_text(struct text *out, const struct run_report *report)
{
    struct arena *arena = arena_new_child(out->arena);
    struct writer writer = {out, arena, report, report->timing_count == 1, {.arena = arena}};
    if (report->verdicts)
        sheet_write_verdicts(out, &(struct sheet){.arena = arena, .verdicts = report->verdicts},
                             report->width);
    write_answer(&writer);
    write_circumstances(&writer);
    write_causes(&writer);
    for (size_t kind = 0; kind < COUNT_OF(titles); kind++)
        write_shares(&writer, (enum share_kind)kind);
    write_threads(&writer);
    word_list caveats = run_caveats(arena, report);
    text_add(out, "\nNot modelled:\n");
    for (uint32_t at = 0; at < caveats.count; at++)
        SAY(&writer, "- %s", caveats.items[at]);
    arena_free(arena);
}
