/* Paths and their costs, in each format. Inputs and lines are worded alike in all. */
#ifndef IRCOST_REPORT_PATHS_PATHS_H
#define IRCOST_REPORT_PATHS_PATHS_H

#include "format/json.h"
#include "run/profile.h"
#include "support/text.h"
#include "timing/trace.h"

struct paths_view {
    const struct path_set *set;
    uint64_t top;               /* how many paths text lists, and other formats give lines for */
    const struct path *closely; /* a path to show in full; or NULL */
    uint32_t width;             /* of the text, in columns */
    trace_list traces;          /* for a page, if the paths can be replayed */
};

void write_paths_text(struct text *out, const struct paths_view *view);
void write_paths_json(struct text *out, const struct paths_view *view);
void write_paths_csv(struct text *out, const struct paths_view *view);
void write_paths_html(struct text *out, const struct paths_view *view);
/* Those whose lines a page should have, the most wanted first. */
path_list paths_to_detail(struct arena *arena, const struct paths_view *view);
/* The sum of all paths, or the one that is shown closely. */
void write_paths_callgrind(struct text *out, const struct paths_view *view);

enum { HOTTEST_LINES = 3 };

/* All of the path's lines or functions, the costliest first. */
struct lines ranked_lines(struct arena *arena, const struct path_set *set, const struct path *path);
struct lines ranked_functions(struct arena *arena, const struct path_set *set,
                              const struct path *path);
/* Such as "a.c:12 61%, a.c:11 30%". */
const char *hottest_lines_text(struct arena *arena, const struct path_set *set,
                               const struct path *path);
/* Such as: n=-3, text="a\x00". A number, a string or hexadecimal, as the bytes suggest. */
const char *inputs_text(struct arena *arena, const struct path_set *set, const struct path *path);
const char *hex_text(struct arena *arena, const struct path_input *input);
/* A place's file, with its directory if the file is relative. */
const char *place_file(struct arena *arena, struct place place);

/* What a search for a worst case, a best case or a leak comes to, with what it assumed. */
word_list answer_sentences(struct arena *arena, const struct path_set *set);
/* Such as ", assuming that n is fixed"; "" if nothing was assumed. */
const char *assuming_text(struct arena *arena, const struct path_set *set);
const char *amount_text(struct arena *arena, enum metric metric, int64_t thousandths);
/* With its unit, such as "12.50 cycles of latency". */
const char *quantity_text(struct arena *arena, enum metric metric, int64_t thousandths);

/* Steps and instructions are shown whole. */
static inline bool is_counted(enum metric metric)
{
    return metric >= METRIC_INSNS;
}

static inline int64_t whole_count(int64_t thousandths)
{
    return (thousandths / 1000) + (thousandths % 1000 / 500);
}

/* The members "stack", and where that is a lower bound, those that say so. */
void json_put_stack(struct json *json, struct arena *arena, const struct stack_peak *peak);
/* Why it is one, and the option that would settle it. */
const char *unknown_stack_text(struct arena *arena, const struct stack_peak *peak);
/* Such as "120 bytes" or "at least 120 bytes". */
const char *stack_text(struct arena *arena, const struct stack_peak *peak);

enum { NAME_COLUMNS = 40 };

/* As place_text(), with the function's name as people write it. */
const char *readable_place(struct arena *arena, struct place place);

#endif
