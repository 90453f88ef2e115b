/* The page of `run`. Each processor has a block, and then one for each of its functions, which the
 * page parses only when it shows that function. The types of all are in page/report.js. */
#include "report/run/run.h"

#include "format/html.h"
#include "report/diff/sheet.h"
#include "report/paths/paths.h"
#include "report/words/excerpt.h"

enum { LABEL_COLUMNS = 32 };
/* A stack with less than one part in so many of the cycles is left out of the flame graph. */
enum { FLAME_PARTS = 50000 };

struct writer {
    struct text *out;
    struct arena *arena, *scratch;
    const struct breakdown *breakdown;
    struct source_shelf *sources;
};

typedef VECTOR(const struct share *) share_list;

/* Its place among the breakdown's functions; -1 if it ran only outside the region. */
static int64_t function_number(const struct writer *writer, const char *name)
{
    uint32_t number =
        name ? map_get(&writer->breakdown->of[SHARE_FUNCTION].numbers, hash_string(name))
             : MAP_ABSENT;
    return number == MAP_ABSENT ? -1 : (int64_t)number;
}

/* Functions, loops or library routines. */
static void put_shares(const struct writer *writer, struct json *json, const char *key,
                       enum share_kind kind)
{
    const struct shares *shares = &writer->breakdown->of[kind];
    json_begin_array(json, key);
    for (uint32_t at = 0; at < shares->list.count; at++) {
        const struct share *share = &shares->list.items[at];
        json_begin_object(json, NULL);
        if (kind == SHARE_LOOP)
            json_put_integer(json, "function", function_number(writer, share->place.function));
        else
            html_put_name(json, share->place.function, LABEL_COLUMNS);
        if (share->place.file) {
            html_put_text(json, "file", place_file(writer->scratch, share->place));
            json_put_integer(json, "line", share->place.line);
        }
        if (kind == SHARE_LOOP)
            html_put_text(json, "header", share->place.block);
        if (kind == SHARE_FUNCTION)
            json_put_thousandths(json, "inclusive", share->inclusive);
        if (kind == SHARE_ROUTINE)
            json_put_boolean(json, "priced", share->routine != NULL);
        json_put_integer(json, "count", (int64_t)share->count);
        html_put_spent(json, &share->spent);
        json_end_object(json);
        arena_reset(writer->scratch);
    }
    json_end_array(json);
}

static void put_stacks(const struct writer *writer, struct json *json)
{
    const struct breakdown *breakdown = writer->breakdown;
    int64_t least = MAX(spent_total(&breakdown->spent) / FLAME_PARTS, 1), count = 0;
    int64_t *numbers = ARENA_ARRAY(writer->arena, int64_t, breakdown->stacks.count);
    json_begin_array(json, "stacks");
    for (uint32_t at = 0; at < breakdown->stacks.count; at++) {
        const struct stack_share *stack = &breakdown->stacks.items[at];
        if (stack->inclusive < least)
            continue;
        numbers[at] = count++;
        int64_t function = function_number(writer, stack->function);
        json_begin_array(json, NULL);
        json_put_integer(json, NULL, stack->parent == IR_NONE ? -1 : numbers[stack->parent]);
        if (function < 0)
            html_put_text(json, NULL, stack_name(writer->arena, stack));
        else
            json_put_integer(json, NULL, function);
        json_put_thousandths(json, NULL, stack->inclusive);
        json_put_thousandths(json, NULL, stack->self);
        json_put_integer(json, NULL, (int64_t)stack->calls);
        json_end_array(json);
    }
    json_end_array(json);
}

/* Without debug information a block stands for a line, in a file of its name. */
static int64_t excerpt_line(struct line_table *table, struct place place)
{
    const char *label = place.file ? NULL : arena_format(table->arena, "%%%s", place.block);
    struct line *line = line_at(table, label ? label : place_file(table->arena, place), place.line);
    line->text = label;
    return line - table->lines.items;
}

static void add_function(const struct writer *writer, const struct share *function,
                         share_list lines, share_list calls)
{
    struct json json = html_begin_data(writer->out, "code");
    struct line_table table = {.arena = writer->scratch};
    if (function->home.file)
        excerpt_line(&table, function->home);
    json_begin_array(&json, "own");
    for (uint32_t at = 0; at < lines.count; at++) {
        json_begin_object(&json, NULL);
        json_put_integer(&json, "line", excerpt_line(&table, lines.items[at]->place));
        html_put_spent(&json, &lines.items[at]->spent);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_begin_array(&json, "calls");
    for (uint32_t at = 0; at < calls.count; at++) {
        const struct share *call = calls.items[at];
        json_begin_object(&json, NULL);
        json_put_integer(&json, "line", excerpt_line(&table, call->place));
        json_put_integer(&json, "callee", function_number(writer, call->home.function));
        json_put_integer(&json, "count", (int64_t)call->count);
        json_put_thousandths(&json, "inclusive", call->inclusive);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_put_excerpt(&json, &table, writer->sources);
    html_end_data(&json);
    arena_reset(writer->scratch);
}

/* One list for each function. */
static share_list *by_function(const struct writer *writer, enum share_kind kind)
{
    const struct shares *of = writer->breakdown->of;
    share_list *lists = ARENA_ARRAY(writer->arena, share_list, of[SHARE_FUNCTION].list.count);
    for (uint32_t at = 0; at < of[kind].list.count; at++) {
        const struct share *share = &of[kind].list.items[at];
        int64_t function = function_number(writer, share->place.function);
        if (function >= 0)
            VECTOR_PUSH(writer->arena, lists[function], share);
    }
    return lists;
}

static void add_timing(const struct writer *writer, const struct run_timing *timing)
{
    const struct breakdown *breakdown = writer->breakdown;
    struct json json = html_begin_data(writer->out, "timing");
    html_put_text(&json, "target", timing->target);
    html_put_spent(&json, &breakdown->spent);
    json_put_integer(&json, "insns", whole_count(breakdown->cost.of[METRIC_INSNS]));
    json_put_integer(&json, "stack", breakdown->stack.bytes[LEAN_NONE]);
    json_put_boolean(&json, "stack_is_lower_bound", breakdown->stack.unknown != NULL);
    json_put_thousandths(&json, "timed_percent", timed_percent(breakdown));
    json_put_thousandths(&json, "error", breakdown->error);
    json_put_integer(&json, "threads", timing->thread_count);
    put_shares(writer, &json, "functions", SHARE_FUNCTION);
    put_shares(writer, &json, "loops", SHARE_LOOP);
    put_shares(writer, &json, "routines", SHARE_ROUTINE);
    put_stacks(writer, &json);
    html_end_data(&json);
    const share_list *lines = by_function(writer, SHARE_LINE);
    const share_list *calls = by_function(writer, SHARE_CALL);
    for (uint32_t at = 0; at < breakdown->of[SHARE_FUNCTION].list.count; at++)
        add_function(writer, &breakdown->of[SHARE_FUNCTION].list.items[at], lines[at], calls[at]);
}

static void add_run(struct text *out, struct arena *arena, const struct run_report *report)
{
    struct json json = html_begin_data(out, "run");
    html_put_text(&json, "file", report->file);
    html_put_texts(&json, "arguments", report->arguments);
    html_put_texts(&json, "region", report->functions);
    json_put_boolean(&json, "has_markers", report->has_markers);
    html_put_text(&json, "interpreted", report->interpreted);
    json_put_boolean(&json, "completed", report->ending.status == PATH_COMPLETED);
    html_put_text(&json, "ending", ending_text(arena, &report->ending));
    html_put_texts(&json, "caveats", run_caveats(arena, report));
    json_put_verdicts(&json, report->verdicts ? report->verdicts : &(struct verdicts){0});
    html_put_causes(&json);
    html_end_data(&json);
}

void write_run_html(struct text *out, const struct run_report *report)
{
    struct arena *arena = arena_new_child(out->arena);
    struct source_shelf sources = {.arena = arena};
    html_begin_page(out);
    add_run(out, arena, report);
    for (uint32_t which = 0; which < report->timing_count; which++) {
        const struct run_timing *timing = &report->timings[which];
        add_timing(
            &(struct writer){out, arena, arena_new_child(arena), &timing->breakdown, &sources},
            timing);
    }
    html_end_page(out, "report/run/page/");
    arena_free(arena);
}
