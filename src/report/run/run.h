/* One run of a program, timed for one processor or several, in each format. */
#ifndef IRCOST_REPORT_RUN_RUN_H
#define IRCOST_REPORT_RUN_RUN_H

#include "compare/verdict.h"
#include "report/words/cause.h"

struct run_ending {
    enum path_status status;
    const char *reason; /* why it did not complete; else NULL */
    struct place place; /* where, if that is known */
    struct place near;  /* failing that, about where */
    bool has_result;
    int64_t result;
    int signal; /* that ended it, or 0 */
};

struct run_timing {
    const char *target, *reason; /* for that choice */
    struct breakdown breakdown;  /* of all threads together */
    uint32_t thread_count;
    const int64_t *threads; /* the cycles of each, in thousandths */
};

struct run_report {
    const char *file;
    word_list operands, arguments, flags;
    const char *interpreted; /* why it did not run natively; NULL if it did */
    word_list functions;     /* whose calls are the region */
    bool has_markers;        /* which bound the region */
    struct run_ending ending;
    word_list gaps;        /* a sentence for each part of the run that was not timed */
    word_list assumptions; /* each follows "assuming that" */
    uint32_t timing_count;
    struct run_timing *timings;
    const struct verdicts *verdicts; /* on --limit; or NULL */
    uint64_t top;                    /* rows in each table of the text */
    uint32_t width;                  /* of the text, in columns */
};

void write_run_text(struct text *out, const struct run_report *report);
void write_run_json(struct text *out, const struct run_report *report);
void write_run_csv(struct text *out, const struct run_report *report);
/* These two need the breakdowns' stacks. */
void write_run_html(struct text *out, const struct run_report *report);
void write_run_folded(struct text *out, const struct run_report *report);
/* Of the first processor, as folded stacks are. */
void write_run_callgrind(struct text *out, const struct run_report *report);

/* Such as "exited with status 3", to follow "the program". */
const char *ending_text(struct arena *arena, const struct run_ending *ending);
/* Of its last function. */
const char *stack_name(struct arena *arena, const struct stack_share *stack);
/* What the cycles leave out or only estimate, a sentence each. */
word_list run_caveats(struct arena *arena, const struct run_report *report);
/* The share of the steps that were timed one by one, in thousandths of a percent. */
int64_t timed_percent(const struct breakdown *breakdown);

#endif
