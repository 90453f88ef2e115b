/* The page of `klee`, `paths` and `counts`. The type of its block is in page/report.js. */
#include "format/html.h"
#include "format/short_name.h"
#include "format/source_text.h"
#include "report/paths/paths.h"
#include "report/words/cause.h"

#include <string.h>

/* Only this many of the costliest paths, and of the cheapest, come with their lines. */
enum { DETAILED_PATHS = 500 };

struct writer {
    struct json json;
    struct arena *arena, *scratch;
    const struct path_set *set;
    VECTOR(struct place) places;
    struct map place_by_text;
};

/* The pair that the page opens with; either may be NULL. */
static void find_first_pair(const struct paths_view *view, const struct path *pair[2])
{
    const struct path_set *set = view->set;
    const struct comparison *compared = set->comparison ? set->comparison : set->contrast;
    pair[0] = compared ? compared->paths[0] : view->closely;
    pair[1] = compared ? compared->paths[1] : NULL;
}

path_list paths_to_detail(struct arena *arena, const struct paths_view *view)
{
    const struct path *pair[2], *all = view->set->paths.items;
    uint32_t count = view->set->paths.count;
    path_list paths = {0};
    find_first_pair(view, pair);
    for (unsigned side = 0; side < 2; side++)
        if (pair[side] && (!side || pair[1] != pair[0]))
            VECTOR_PUSH(arena, paths, pair[side]);
    for (uint32_t at = 0; at < MIN(count, 2 * DETAILED_PATHS); at++) {
        const struct path *path = &all[at % 2 ? count - 1 - at / 2 : at / 2];
        if (path != pair[0] && path != pair[1])
            VECTOR_PUSH(arena, paths, path);
    }
    return paths;
}

static uint32_t place_number(struct writer *writer, struct place place)
{
    const char *text =
        arena_format(writer->scratch, "%s %s", place.function, place_text(writer->scratch, place));
    uint32_t *number = map_slot(writer->arena, &writer->place_by_text, hash_string(text));
    if (*number == MAP_ABSENT) {
        *number = writer->places.count;
        place.block = arena_copy_string(writer->arena, place.block); /* a number is in scratch */
        VECTOR_PUSH(writer->arena, writer->places, place);
    }
    return *number;
}

static void put_path(struct writer *writer, const struct path *path)
{
    struct json *json = &writer->json;
    json_begin_object(json, NULL);
    html_put_text(json, "id", path_id(writer->scratch, path));
    json_put_string(json, "status", path_status_name(path->status));
    html_put_text(json, "reason", path->reason);
    html_put_text(json, "inputs", inputs_text(writer->scratch, writer->set, path));
    json_put_string(json, "source", source_name(path->cost.source));
    json_begin_array(json, "costs");
    for (unsigned metric = 0; metric < METRICS; metric++)
        json_put_thousandths(json, NULL, path->cost.of[metric]);
    json_end_array(json);
    json_end_object(json);
    arena_reset(writer->scratch);
}

static void put_line(struct writer *writer, struct place place, int64_t amount)
{
    json_begin_array(&writer->json, NULL);
    json_put_integer(&writer->json, NULL, place_number(writer, place));
    json_put_thousandths(&writer->json, NULL, amount);
    json_end_array(&writer->json);
}

/* Only a trace has the cycles of lines. */
static enum metric metric_of_lines(const struct paths_view *view)
{
    return view->traces.count ? view->set->ranked_by : line_metric(view->set->ranked_by);
}

static void put_parting(struct writer *writer, const struct comparison *parting)
{
    struct json *json = &writer->json;
    json_put_integer(json, "shared_blocks", (int64_t)parting->shared_blocks);
    if (!parting->parted)
        return;
    json_begin_array(json, "parting");
    json_put_integer(json, NULL, place_number(writer, parting->branch));
    for (unsigned side = 0; side < 2; side++)
        json_put_integer(json, NULL, place_number(writer, parting->next[side]));
    json_end_array(json);
}

/* `trace` may be NULL. */
static void put_detail(struct writer *writer, const struct path *path, const struct trace *trace,
                       enum metric metric)
{
    struct json *json = &writer->json;
    json_begin_object(json, NULL);
    json_put_integer(json, "path", path - writer->set->paths.items);
    json_begin_array(json, "lines");
    if (trace && metric == METRIC_CYCLES) {
        for (uint32_t i = 0; i < trace->lines.count; i++)
            put_line(writer, trace->lines.items[i].place, trace->lines.items[i].cycles);
    } else {
        struct lines lines = ranked_lines(writer->scratch, writer->set, path);
        for (uint32_t i = 0; i < lines.count; i++)
            put_line(writer, lines.items[i].place, lines.items[i].cost.of[metric]);
    }
    json_end_array(json);
    if (trace) {
        html_put_spent(json, &trace->spent);
        put_parting(writer, &trace->from_last);
    }
    json_end_object(json);
    arena_reset(writer->scratch);
}

static void put_details(struct writer *writer, const struct paths_view *view)
{
    enum metric metric = metric_of_lines(view);
    path_list untraced = view->traces.count ? (path_list){0} : paths_to_detail(writer->arena, view);
    json_put_string(&writer->json, "line_metric", metric_name(metric));
    json_begin_array(&writer->json, "details");
    for (uint32_t at = 0; at < view->traces.count; at++)
        put_detail(writer, view->traces.items[at].path, &view->traces.items[at], metric);
    for (uint32_t at = 0; at < untraced.count; at++)
        put_detail(writer, untraced.items[at], NULL, metric);
    json_end_array(&writer->json);
}

static void put_places(struct writer *writer)
{
    struct json *json = &writer->json;
    struct source_shelf shelf = {.arena = writer->arena};
    json_begin_array(json, "places");
    for (uint32_t i = 0; i < writer->places.count; i++) {
        struct place place = writer->places.items[i];
        const char *source =
            place.file ? shelf_line(&shelf, place_file(writer->arena, place), place.line) : "";
        const char *slash = place.file ? strrchr(place.file, '/') : NULL;
        place.file = slash ? slash + 1 : place.file;
        json_begin_array(json, NULL);
        html_put_text(json, NULL, readable_place(writer->arena, place));
        html_put_text(json, NULL, short_name(writer->arena, place.function, NAME_COLUMNS));
        html_put_text(json, NULL, source);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_notes(struct writer *writer)
{
    const struct path_set *set = writer->set;
    struct arena *arena = writer->arena;
    html_put_texts(&writer->json, "answer", answer_sentences(arena, set));
    json_begin_array(&writer->json, "warnings");
    for (uint32_t i = 0; !set->leaks.count && i < set->doubts.count; i++)
        html_put_text(&writer->json, NULL,
                      arena_format(arena, "Not proved: %s", set->doubts.items[i].what));
    for (uint32_t i = 0; i < set->cuts.count; i++)
        html_put_text(&writer->json, NULL,
                      arena_format(arena, "Not exhaustive: %s", set->cuts.items[i].what));
    for (uint32_t i = 0; i < set->leaks.count; i++)
        html_put_text(&writer->json, NULL,
                      arena_format(arena, "A secret leaks (%s) at %s",
                                   leak_kind_name(set->leaks.items[i].kind),
                                   place_text(arena, set->leaks.items[i].place)));
    json_end_array(&writer->json);
}

static void put_histogram(struct json *json, const struct path_set *set)
{
    struct histogram histogram = path_histogram(set);
    json_begin_object(json, "histogram");
    json_put_thousandths(json, "start", histogram.start);
    json_put_thousandths(json, "step", histogram.step);
    json_begin_array(json, "counts");
    for (uint32_t bin = 0; bin < histogram.bin_count; bin++)
        json_put_integer(json, NULL, histogram.counts[bin]);
    json_end_array(json);
    json_end_object(json);
}

void write_paths_html(struct text *out, const struct paths_view *view)
{
    const struct path_set *set = view->set;
    html_begin_page(out);
    struct writer writer = {.json = html_begin_data(out, "paths"),
                            .arena = out->arena,
                            .scratch = arena_new_child(out->arena),
                            .set = set};
    struct json *json = &writer.json;
    html_put_text(json, "file", set->file);
    html_put_text(json, "target", set->target);
    json_put_boolean(json, "has_all",
                     set->origin != FROM_COUNTS && set->goal == GOAL_ALL && is_exhaustive(set) &&
                         !set->pruned);
    json_put_string(json, "ranked_by", metric_name(set->ranked_by));
    json_begin_array(json, "metrics");
    for (unsigned metric = 0; metric < METRICS; metric++)
        json_put_string(json, NULL, metric_name(metric));
    json_end_array(json);
    html_put_causes(json);
    put_notes(&writer);
    const struct path *pair[2];
    find_first_pair(view, pair);
    json_begin_array(json, "pair");
    for (unsigned side = 0; side < 2 && pair[side]; side++)
        json_put_integer(json, NULL, pair[side] - set->paths.items);
    json_end_array(json);
    put_histogram(json, set);
    json_begin_array(json, "paths");
    for (uint32_t i = 0; i < set->paths.count; i++)
        put_path(&writer, &set->paths.items[i]);
    json_end_array(json);
    put_details(&writer, view);
    put_places(&writer);
    html_end_data(json);
    html_end_page(out, "report/paths/page/");
}
