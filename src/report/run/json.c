/* docs/guides/run.md describes the keys. */
#include "report/run/run.h"

#include "report/diff/sheet.h"
#include "report/paths/paths.h"

static void put_causes(struct json *json, const struct spent *spent)
{
    json_begin_object(json, "causes");
    for (unsigned cause = 0; cause < CAUSES; cause++)
        json_put_thousandths(json, cause_name((enum cause)cause), spent->on[cause]);
    json_end_object(json);
}

static void put_spent(struct json *json, const struct spent *spent)
{
    json_put_thousandths(json, "cycles", spent_total(spent));
    put_causes(json, spent);
}

static void put_source(struct json *json, struct place place)
{
    if (!place.file)
        return;
    json_put_string(json, "file", place.file);
    json_put_integer(json, "line", place.line);
}

static void put_place(struct json *json, struct place place)
{
    json_put_string(json, "function", place.function);
    put_source(json, place);
    if (!place.file)
        json_put_string(json, "block", place.block);
}

static void put_counts(struct json *json, const struct path_cost *cost)
{
    json_put_integer(json, "steps", whole_count(cost->of[METRIC_STEPS]));
    json_put_integer(json, "insns", whole_count(cost->of[METRIC_INSNS]));
}

static void put_function(struct json *json, const struct share *share)
{
    json_put_string(json, "name", share->place.function);
    put_source(json, share->place);
    json_put_thousandths(json, "self", spent_total(&share->spent));
    json_put_thousandths(json, "inclusive", share->inclusive);
    json_put_integer(json, "calls", (int64_t)share->count);
    put_counts(json, &share->cost);
    put_causes(json, &share->spent);
}

static void put_loop(struct json *json, const struct share *share)
{
    json_put_string(json, "function", share->place.function);
    json_put_string(json, "header", share->place.block);
    put_source(json, share->place);
    json_put_integer(json, "iterations", (int64_t)share->count);
    put_spent(json, &share->spent);
}

static void put_line(struct json *json, const struct share *share)
{
    put_place(json, share->place);
    put_spent(json, &share->spent);
}

static void put_routine(struct json *json, const struct share *share)
{
    json_put_string(json, "name", share->place.function);
    json_put_integer(json, "calls", (int64_t)share->count);
    json_put_boolean(json, "priced", share->routine != NULL);
    json_put_boolean(json, "system", routine_has(share, ROUTINE_SYSTEM));
    json_put_boolean(json, "varies", routine_has(share, ROUTINE_VARIES));
    put_spent(json, &share->spent);
}

static void put_call(struct json *json, const struct share *share)
{
    put_place(json, share->place);
    json_put_string(json, "callee", share->home.function);
    json_put_integer(json, "calls", (int64_t)share->count);
    json_put_thousandths(json, "inclusive", share->inclusive);
}

static void put_shares(struct json *json, const struct breakdown *breakdown)
{
    static const struct {
        const char *key;
        void (*put)(struct json *json, const struct share *share);
    } lists[SHARE_KINDS] = {[SHARE_FUNCTION] = {"functions", put_function},
                            [SHARE_LOOP] = {"loops", put_loop},
                            [SHARE_LINE] = {"lines", put_line},
                            [SHARE_ROUTINE] = {"library_calls", put_routine},
                            [SHARE_CALL] = {"calls", put_call}};
    for (unsigned kind = 0; kind < SHARE_KINDS; kind++) {
        json_begin_array(json, lists[kind].key);
        for (uint32_t at = 0; at < breakdown->of[kind].list.count; at++) {
            json_begin_object(json, NULL);
            lists[kind].put(json, &breakdown->of[kind].list.items[at]);
            json_end_object(json);
        }
        json_end_array(json);
    }
}

static void put_ending(struct json *json, const struct run_ending *ending)
{
    json_put_string(json, "status", path_status_name(ending->status));
    if (ending->has_result)
        json_put_integer(json, "result", ending->result);
    if (ending->signal)
        json_put_integer(json, "signal", ending->signal);
    if (ending->reason)
        json_put_string(json, "reason", ending->reason);
    if (ending->reason && ending->place.function) {
        json_begin_object(json, "at");
        put_place(json, ending->place);
        json_end_object(json);
    }
}

static void put_path(struct json *json, const struct run_report *report, uint32_t which)
{
    const struct run_timing *timing = &report->timings[which];
    const struct breakdown *breakdown = &timing->breakdown;
    json_begin_object(json, NULL);
    json_put_integer(json, "id", which + 1);
    json_put_string(json, "target", timing->target);
    put_ending(json, &report->ending);
    put_counts(json, &breakdown->cost);
    json_put_thousandths(json, "latency", breakdown->cost.of[METRIC_LATENCY]);
    json_put_thousandths(json, "throughput", breakdown->cost.of[METRIC_THROUGHPUT]);
    json_put_integer(json, "unknown", breakdown->cost.unknown);
    json_put_stack(json, json->out->arena, &breakdown->stack);
    json_put_boolean(json, "stack_is_exact", breakdown->has_exact_frames);
    json_put_integer(json, "least_stack", breakdown->stack.bytes[LEAN_LOW]);
    json_put_integer(json, "most_stack", breakdown->stack.bytes[LEAN_HIGH]);
    put_spent(json, &breakdown->spent);
    json_put_boolean(json, "sampled", breakdown->skipped_steps != 0);
    json_put_thousandths(json, "timed_percent", timed_percent(breakdown));
    json_put_thousandths(json, "error", breakdown->error);
    json_put_words(json, "inputs", (word_list){0});
    json_begin_array(json, "threads");
    for (uint32_t thread = 0; thread < timing->thread_count; thread++) {
        json_begin_object(json, NULL);
        json_put_thousandths(json, "cycles", timing->threads[thread]);
        json_end_object(json);
    }
    json_end_array(json);
    put_shares(json, breakdown);
    json_end_object(json);
}

void write_run_json(struct text *out, const struct run_report *report)
{
    struct json json = {.out = out};
    json_begin_report(&json);
    json_put_string(&json, "command", "run");
    json_put_string(&json, "version", IRCOST_VERSION_STRING);
    json_put_string(&json, "file", report->file);
    json_put_words(&json, "files", report->operands);
    json_put_string(&json, "route", report->interpreted ? "interpreter" : "native");
    if (report->interpreted)
        json_put_string(&json, "route_reason", report->interpreted);
    json_put_words(&json, "arguments", report->arguments);
    json_put_words(&json, "flags", report->flags);
    json_begin_object(&json, "region");
    json_put_words(&json, "functions", report->functions);
    json_put_boolean(&json, "markers", report->has_markers);
    json_end_object(&json);
    json_put_boolean(&json, "exhaustive",
                     report->ending.status != PATH_TRUNCATED && !report->gaps.count);
    json_put_words(&json, "caveats", run_caveats(out->arena, report));
    if (report->verdicts)
        json_put_verdicts(&json, report->verdicts);
    json_begin_array(&json, "paths");
    for (uint32_t which = 0; which < report->timing_count; which++)
        put_path(&json, report, which);
    json_end_array(&json);
    json_end_object(&json);
}
