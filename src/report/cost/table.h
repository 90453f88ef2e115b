/* `cost` for a terminal: tables of functions, lines and files, costliest first, and the annotated
 * source. With several targets, each has its own columns and the first decides the order. */
#ifndef IRCOST_REPORT_COST_TABLE_H
#define IRCOST_REPORT_COST_TABLE_H

#include "format/terminal.h"
#include "summary/summary.h"

/* A table of functions that is ranked by a measure has the columns of the measures. */
enum ranking { RANK_BY_CALL, RANK_BY_ELEMENT, RANK_BY_MEASURE };
#define RANKING_CHOICES "call|element"

struct table_style {
    enum ranking ranking;
    enum measure order;
    uint64_t top; /* rows to show; 0 for all */
    struct terminal terminal;
    const char *const *titles; /* of the targets' columns */
    const char *here;          /* a folder to leave off the front of paths; may be NULL */
    bool groups;               /* the instances of a template share a row */
    uint64_t assumed_elements;
};

/* Above a target's own tables, if there are several. */
void write_target_title(struct text *out, const struct table_style *style, uint32_t column);
/* Which targets were used, and why; nothing if they stand side by side. */
void write_targets_used(struct text *out, const struct summary *summary, uint32_t width);
void write_function_table(struct text *out, const struct summary *summary,
                          const struct table_style *style);
void write_worst_table(struct text *out, const struct summary *summary,
                       const struct table_style *style);
/* These three need the lines sorted. */
void write_line_table(struct text *out, const struct summary *summary,
                      const struct table_style *style);
void write_file_table(struct text *out, const struct summary *summary,
                      const struct table_style *style);
void write_annotated_source(struct text *out, const struct summary *summary,
                            const struct table_style *style);

const char *short_path(const struct table_style *style, const char *path);

#endif
