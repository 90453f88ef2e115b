/* Paths for a terminal: the answer to whatever was asked, and then the ranking, how paths ended, a
 * histogram and the caveats. */
#include "report/paths/paths.h"

#include "format/number.h"
#include "format/paragraph.h"
#include "format/short_name.h"
#include "format/source_text.h"
#include "format/table.h"
#include "format/terminal.h"
#include "support/strings.h"

#include <inttypes.h>
#include <string.h>

enum { BAR_WIDTH = 40, SHOWN_LINES = 20 };

struct writer {
    struct text *out;
    struct arena *arena;
    const struct paths_view *view;
    const struct path_set *set;
    struct source_shelf sources;
};

#define SAY(writer, ...) paragraph((writer)->out, (writer)->view->width, __VA_ARGS__)

static const char *amount(struct writer *writer, enum metric metric, int64_t thousandths)
{
    return amount_text(writer->arena, metric, thousandths);
}

static void add_metric_column(struct table *table, enum metric metric)
{
    bool is_sum = metric == METRIC_LATENCY || metric == METRIC_THROUGHPUT;
    table_unit_column(table, is_sum ? "cycles" : "", metric_name(metric));
}

/* Those that do not order the rows are optional. */
static void add_cost_columns(struct table *table, enum metric first, enum metric order)
{
    for (unsigned metric = first; metric < METRICS; metric++) {
        add_metric_column(table, (enum metric)metric);
        table_optional(table, metric == order || metric == METRIC_CYCLES ? 0
                              : metric == METRIC_INSNS                   ? 2
                                                                         : 1);
    }
}

static void add_costs(struct writer *writer, struct table *table, enum metric first,
                      const struct path_cost *cost)
{
    for (unsigned metric = first; metric < METRICS; metric++)
        table_text(table, amount(writer, (enum metric)metric, cost->of[metric]));
}

static void write_heading(struct writer *writer)
{
    const struct path_set *set = writer->set;
    uint64_t counts[PATH_STATUSES] = {0};
    struct text line = {.arena = writer->arena};
    for (uint32_t index = 0; index < set->paths.count; index++)
        counts[set->paths.items[index].status]++;
    text_format(&line, " on %s: %" PRIu32 " %s%s", set->target, set->paths.count,
                set->origin == FROM_COUNTS ? "run" : "path", plural(set->paths.count));
    for (unsigned status = 0; set->origin != FROM_COUNTS && status < PATH_STATUSES; status++)
        if (counts[status])
            text_format(&line, ", %" PRIu64 " %s", counts[status],
                        path_status_name((enum path_status)status));
    text_format(&line, "; ranked by %s", metric_name(set->ranked_by));
    paragraph_of_label(writer->out, writer->view->width,
                       LABEL({PART_PATH, set->file}, {PART_WORDS, line.chars}));
}

/* One path or two have their inputs whole. */
static void write_ranking(struct writer *writer, const struct path *paths, uint64_t count)
{
    bool counted = writer->set->origin == FROM_COUNTS, completed = true;
    for (uint64_t index = 0; index < count; index++)
        completed &= paths[index].status == PATH_COMPLETED;
    struct table *table = table_new(writer->arena);
    table_text_column(table, counted ? "run" : "path");
    if (!counted) {
        table_text_column(table, "status");
        table_optional(table, completed ? 2 : 0);
    }
    add_cost_columns(table, METRIC_CYCLES, writer->set->ranked_by);
    if (!counted)
        table_unit_column(table, "bytes", "stack");
    table_text_column(table, "hottest lines");
    table_optional(table, 3);
    if (!counted)
        table_text_column(table, "inputs");
    for (const struct path *path = paths; path < paths + count; path++) {
        struct arena *scratch = arena_new_child(writer->arena);
        table_label(table, LABEL({PART_PATH, path_id(writer->arena, path)}));
        if (!counted)
            table_text(table, path_status_name(path->status));
        add_costs(writer, table, METRIC_CYCLES, &path->cost);
        if (!counted)
            table_format(table, "%s%" PRId64, path->stack.unknown ? ">=" : "",
                         path->stack.bytes[LEAN_NONE]);
        const char *lines = hottest_lines_text(scratch, writer->set, path);
        table_label(table, LABEL({PART_LIST, arena_copy_string(writer->arena, lines)}));
        if (!counted)
            table_label(table, LABEL({count > 2 ? PART_QUOTE : PART_WORDS,
                                      inputs_text(writer->arena, writer->set, path)}));
        arena_free(scratch);
    }
    text_add(writer->out, "\n");
    table_write(table, writer->out, writer->view->width);
}

struct ending_group {
    const struct path *first;
    const char *words;
    uint64_t others;
};

/* Paths that end alike are told once. */
static void write_endings(struct writer *writer, const struct path *paths, uint64_t count)
{
    VECTOR(struct ending_group) groups = {0};
    struct map places = {0};
    for (const struct path *path = paths; path < paths + count; path++) {
        if (!path->reason)
            continue;
        const char *words =
            arena_format(writer->arena, "%s at %s: %s", path_status_name(path->status),
                         readable_place(writer->arena, path->end), path->reason);
        uint32_t *place = map_slot(writer->arena, &places, hash_string(words));
        if (*place < groups.count) {
            groups.items[*place].others++;
            continue;
        }
        *place = groups.count;
        VECTOR_PUSH(writer->arena, groups, (struct ending_group){path, words, 0});
    }
    text_add(writer->out, groups.count ? "\n" : "");
    for (uint32_t index = 0; index < MIN(groups.count, MAX(writer->view->top, SHOWN_LINES));
         index++) {
        const struct ending_group *group = &groups.items[index];
        SAY(writer, "%s%s: %s", path_id(writer->arena, group->first),
            group->others ? arena_format(writer->arena, " and %" PRIu64 " more", group->others)
                          : "",
            group->words);
    }
}

static void write_histogram(struct writer *writer)
{
    struct histogram histogram = path_histogram(writer->set);
    uint64_t bar = MIN(writer->view->width * 2 / 5, (uint32_t)BAR_WIDTH);
    struct table *table = table_new(writer->arena);
    add_metric_column(table, writer->set->ranked_by);
    table_number_column(table, writer->set->origin == FROM_COUNTS ? "runs" : "paths");
    table_text_column(table, "histogram");
    for (uint32_t bin = 0; bin < histogram.bin_count; bin++) {
        int64_t from = (histogram.start / 1000) + (bin * (histogram.step / 1000));
        uint64_t length =
            ((histogram.counts[bin] * bar) + histogram.largest - 1) / histogram.largest;
        table_format(table, "%" PRId64 " to %" PRId64, from, from + (histogram.step / 1000));
        table_integer(table, histogram.counts[bin]);
        table_text(table, memset(ARENA_ARRAY(writer->arena, char, length + 1), '#', length));
    }
    text_add(writer->out, "\n");
    table_write(table, writer->out, writer->view->width);
}

static const char *source_at(struct writer *writer, struct place place)
{
    if (!place.file)
        return "";
    const char *line = shelf_line(&writer->sources, place_file(writer->arena, place), place.line);
    return line + strspn(line, " ");
}

/* Two cells. */
static void add_place(struct writer *writer, struct table *table, struct place place)
{
    table_label(table, LABEL({PART_PATH, readable_place(writer->arena, place)}));
    table_label(table, LABEL({PART_QUOTE, source_at(writer, place)}));
}

/* A sentence that names a place, and under it the source that stands there. */
static void write_at(struct writer *writer, const char *before, struct place place,
                     const char *after)
{
    paragraph_of_label(writer->out, writer->view->width,
                       LABEL({PART_WORDS, before},
                             {PART_PATH, readable_place(writer->arena, place)},
                             {PART_WORDS, after}));
    if (*source_at(writer, place))
        paragraph_of_label(writer->out, writer->view->width,
                           LABEL({PART_WORDS, "    "}, {PART_QUOTE, source_at(writer, place)}));
}

static void write_lines(struct writer *writer, const struct path *path, bool by_function)
{
    struct lines lines =
        (by_function ? ranked_functions : ranked_lines)(writer->arena, writer->set, path);
    struct table *table = table_new(writer->arena);
    table_number_column(table, "share");
    add_cost_columns(table, METRIC_LATENCY, line_metric(writer->set->ranked_by));
    table_text_column(table, by_function ? "function" : "line");
    if (!by_function)
        table_text_column(table, "");
    for (uint32_t index = 0; index < MIN(lines.count, SHOWN_LINES); index++) {
        const struct line_cost *line = &lines.items[index];
        table_percent(table,
                      percent_of(line->key, path->cost.of[line_metric(writer->set->ranked_by)]));
        add_costs(writer, table, METRIC_LATENCY, &line->cost);
        if (by_function)
            table_label(table, LABEL({PART_SYMBOL, line->place.function}));
        else
            add_place(writer, table, line->place);
    }
    text_add(writer->out, "\n");
    table_write(table, writer->out, writer->view->width);
}

static void write_closely(struct writer *writer, const struct path *path)
{
    write_lines(writer, path, true);
    write_lines(writer, path, false);
    if (path->has_result)
        text_format(writer->out, "\nIts result is %" PRId64 ".\n", path->result);
    if (!path->output)
        return;
    text_add(writer->out, "\nIt prints:\n");
    terminal_add_lines(writer->out, path->output);
    text_add(writer->out, path->output[path->output_length - 1] == '\n' ? "" : "\n");
}

static void write_parting(struct writer *writer, const struct comparison *comparison,
                          const char *const ids[2])
{
    if (comparison->parted) {
        write_at(writer, "They part at ", comparison->branch,
                 arena_format(writer->arena, ", after %" PRIu64 " block%s in common:",
                              comparison->shared_blocks, plural(comparison->shared_blocks)));
        const char *next[2] = {readable_place(writer->arena, comparison->next[0]),
                               readable_place(writer->arena, comparison->next[1])};
        for (unsigned side = 0; side < 2 && strcmp(next[0], next[1]) != 0; side++)
            paragraph_of_label(
                writer->out, writer->view->width,
                LABEL({PART_WORDS, arena_format(writer->arena, "  %s goes on at ", ids[side])},
                      {PART_PATH, next[side]}));
    } else if (comparison->shared_blocks) {
        SAY(writer, "They take the same branches, in the %" PRIu64 " block%s compared.",
            comparison->shared_blocks, plural(comparison->shared_blocks));
    }
}

/* Where the first path's extra cycles go. */
static void write_gaps(struct writer *writer, const struct comparison *comparison)
{
    enum { SHOWN_CAUSES = 3, SHOWN_GAPS = 5 };
    struct text causes = {.arena = writer->arena};
    for (uint32_t at = 0; at < MIN(comparison->by_cause.count, SHOWN_CAUSES); at++) {
        const struct cycle_gap *gap = &comparison->by_cause.items[at];
        text_format(&causes, "%s%s %+.0f", at ? ", " : "", gap->cause,
                    (double)(gap->cycles[0] - gap->cycles[1]) / IRCOST_CYCLE);
    }
    if (!causes.length || !comparison->by_line.count)
        return;
    SAY(writer, "The extra cycles go to %s; by line:", text_string(&causes));
    struct table *table = table_new(writer->arena);
    table_number_column(table, "extra cycles");
    table_text_column(table, "line");
    table_text_column(table, "");
    for (uint32_t at = 0; at < MIN(comparison->by_line.count, SHOWN_GAPS); at++) {
        const struct cycle_gap *gap = &comparison->by_line.items[at];
        table_cycles(table, gap->cycles[0] - gap->cycles[1]);
        add_place(writer, table, gap->place);
    }
    text_add(writer->out, "\n");
    table_write(table, writer->out, writer->view->width);
}

static void write_contrast(struct writer *writer, const struct comparison *contrast)
{
    enum metric metric = writer->set->ranked_by;
    const char *ids[] = {path_id(writer->arena, contrast->paths[0]),
                         path_id(writer->arena, contrast->paths[1])};
    text_add(writer->out, "\n");
    SAY(writer, "Of these paths, %s costs most and %s least: %s against %s.", ids[0], ids[1],
        quantity_text(writer->arena, metric, contrast->paths[0]->cost.of[metric]),
        amount(writer, metric, contrast->paths[1]->cost.of[metric]));
    write_parting(writer, contrast, ids);
    write_gaps(writer, contrast);
}

static void write_comparison(struct writer *writer, const struct comparison *comparison)
{
    const char *ids[] = {path_id(writer->arena, comparison->paths[0]),
                         path_id(writer->arena, comparison->paths[1])};
    write_ranking(writer, (struct path[]){*comparison->paths[0], *comparison->paths[1]}, 2);
    text_add(writer->out, "\n");
    write_parting(writer, comparison, ids);
    write_gaps(writer, comparison);
    if (!comparison->line_count)
        return;
    struct table *table = table_new(writer->arena);
    table_group(table, "cycles of latency");
    table_number_column(table, ids[0]);
    table_number_column(table, ids[1]);
    table_group(table, "first less second");
    add_cost_columns(table, METRIC_LATENCY, METRIC_LATENCY);
    table_group(table, "");
    table_text_column(table, "line");
    table_text_column(table, "");
    for (uint32_t index = 0; index < MIN(comparison->line_count, writer->view->top); index++) {
        const struct line_difference *line = &comparison->lines[index];
        struct path_cost difference = line->costs[0];
        path_cost_add(&difference, &line->costs[1], -1);
        table_cycles(table, line->costs[0].of[METRIC_LATENCY]);
        table_cycles(table, line->costs[1].of[METRIC_LATENCY]);
        add_costs(writer, table, METRIC_LATENCY, &difference);
        add_place(writer, table, line->place);
    }
    text_add(writer->out, "\n");
    table_write(table, writer->out, writer->view->width);
}

static void write_leak(struct writer *writer, const struct leak *leak)
{
    static const char *const words[] = {
        [LEAK_BRANCH] = "The cost depends on the secret, through the branch at ",
        [LEAK_LIBRARY] = "The work of a library call depends on the secret at ",
        [LEAK_ADDRESS] = "An address depends on the secret at ",
        [LEAK_DIVISION] = "The operands of a division depend on the secret at ",
        [LEAK_MULTIPLICATION] =
            "The operands of a multiplication that can finish early depend on the secret at "};
    write_at(writer, words[leak->kind], leak->place, ":");
    if (leak->kind == LEAK_BRANCH && leak->paths[0]->route == leak->paths[1]->route)
        SAY(writer, "  The IR has no branch there; the back end makes one.");
    for (unsigned side = 0; side < 2; side++) {
        const struct path *path = leak->paths[side];
        const char *cost = "";
        if (leak->kind == LEAK_BRANCH && leak->paths[0]->route != leak->paths[1]->route)
            cost = arena_format(writer->arena, ": %s cycles, latency %s, %s insns",
                                amount(writer, METRIC_CYCLES, path->cost.of[METRIC_CYCLES]),
                                amount(writer, METRIC_LATENCY, path->cost.of[METRIC_LATENCY]),
                                amount(writer, METRIC_INSNS, path->cost.of[METRIC_INSNS]));
        else if (leak->paths[0]->library_bytes != leak->paths[1]->library_bytes)
            cost = arena_format(writer->arena, ": library calls go through %" PRIu64 " bytes",
                                path->library_bytes);
        paragraph_of_label(writer->out, writer->view->width,
                           LABEL({PART_WORDS, "  "},
                                 {PART_WORDS, inputs_text(writer->arena, writer->set, path)},
                                 {PART_WORDS, cost}));
    }
    text_add(writer->out, "\n");
}

static void write_answer(struct writer *writer)
{
    const struct path_set *set = writer->set;
    for (uint32_t index = 0; index < set->leaks.count; index++)
        write_leak(writer, &set->leaks.items[index]);
    word_list sentences = answer_sentences(writer->arena, set);
    for (uint32_t index = 0; index < sentences.count; index++)
        paragraph_of_label(writer->out, writer->view->width,
                           LABEL({PART_WORDS, sentences.items[index]}));
    text_add(writer->out, sentences.count ? "\n" : "");
    if (set->goal != GOAL_ALL || set->paths.count < 2 || set->comparison || writer->view->closely)
        return;
    SAY(writer, "%s %s costs most: %s.", set->origin == FROM_COUNTS ? "Run" : "Path",
        path_id(writer->arena, set->paths.items),
        quantity_text(writer->arena, set->ranked_by, set->paths.items->cost.of[set->ranked_by]));
}

static void write_notes(struct writer *writer, const char *heading, const note_list *notes)
{
    if (notes->count)
        SAY(writer, "%s", heading);
    for (uint32_t index = 0; index < notes->count; index++) {
        const struct note *note = &notes->items[index];
        SAY(writer, "  %s%s", note->what,
            note->count > 1 ? arena_format(writer->arena, " (%" PRIu64 " times)", note->count)
                            : "");
    }
}

static void write_caveats(struct writer *writer)
{
    const struct path_set *set = writer->set;
    struct text names = {.arena = writer->arena};
    uint64_t unpriced = 0;
    for (uint32_t index = 0; index < set->paths.count; index++)
        unpriced += set->paths.items[index].cost.unknown > 0;
    for (uint32_t index = 0; index < set->libraries.count; index++)
        text_format(&names, "%s%s", index ? ", " : "",
                    short_name(writer->arena, set->libraries.items[index], NAME_COLUMNS));
    if (unpriced || names.length || set->excluded || set->pruned || !is_proved(set) ||
        (set->origin == FROM_EXPLORING && set->goal == GOAL_ALL))
        text_add(writer->out, "\n");
    if (unpriced)
        SAY(writer,
            "On %" PRIu64
            " path%s some instructions have no price, and are left out; see ircost cost.",
            unpriced, plural(unpriced));
    if (names.length)
        SAY(writer, "Only cycles include the bodies of library calls: %s.", text_string(&names));
    if (set->excluded)
        SAY(writer, "Assumptions ruled out %" PRIu64 " path%s.", set->excluded,
            plural(set->excluded));
    if (set->pruned)
        SAY(writer, "A bound on the cost ruled out %" PRIu64 " branch%s.", set->pruned,
            set->pruned == 1 ? "" : "es");
    if (set->fuzzed && !is_exhaustive(set))
        SAY(writer, "Beside the search, %" PRIu64 " input%s tried.", set->fuzzed,
            set->fuzzed == 1 ? " was" : "s were");
    write_notes(writer, "Not exhaustive:", &set->cuts);
    if (!set->leaks.count)
        write_notes(writer, "Not proved:", &set->doubts);
    /* Any other goal's answer has said it. */
    if (set->origin == FROM_EXPLORING && set->goal == GOAL_ALL && is_exhaustive(set))
        SAY(writer, "Exhaustive: nothing was cut off or concretized%s.",
            assuming_text(writer->arena, set));
}

void write_paths_text(struct text *out, const struct paths_view *view)
{
    const struct path_set *set = view->set;
    struct writer writer = {
        .out = out, .arena = arena_new_child(out->arena), .view = view, .set = set};
    writer.sources.arena = writer.arena;
    const struct path *closely = set->paths.count == 1 ? set->paths.items : view->closely;
    write_answer(&writer);
    write_heading(&writer);
    if (set->comparison) {
        write_comparison(&writer, set->comparison);
    } else if (closely) {
        write_ranking(&writer, closely, 1);
        write_endings(&writer, closely, 1);
        write_closely(&writer, closely);
    } else if (set->paths.count) {
        if (view->top)
            write_ranking(&writer, set->paths.items, MIN(set->paths.count, view->top));
        if (view->top && set->paths.count > view->top)
            SAY(&writer, "and %" PRIu64 " more (--top)", set->paths.count - view->top);
        write_endings(&writer, set->paths.items, set->paths.count);
        write_histogram(&writer);
        if (set->contrast)
            write_contrast(&writer, set->contrast);
    }
    write_caveats(&writer);
    if (set->origin == FROM_COUNTS)
        SAY(&writer, "These cycles leave out cache misses, mispredicts and library routines; "
                     "'ircost run' has those.");
    arena_free(writer.arena);
}
