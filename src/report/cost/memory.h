/* Flash, RAM and stack in a report of `cost`. All are the model's figures; JSON has the back end's
 * too, where there are any, under keys of their own. */
#ifndef IRCOST_REPORT_COST_MEMORY_H
#define IRCOST_REPORT_COST_MEMORY_H

#include "format/json.h"
#include "image/footprint.h"
#include "report/cost/table.h"

/* Which functions' chains to list; without `selects`, those that nothing calls. */
struct chain_filter {
    bool (*selects)(const void *context, const char *name);
    const void *context;
};

void write_memory_tables(struct text *out, const struct image *image,
                         const struct table_style *style, struct chain_filter filter);
/* One page, for an image on each target. `failures` is the JSON report's array of errors. */
void write_memory_html(struct text *out, struct image *const *images, uint32_t count,
                       const struct table_style *style, struct chain_filter filter,
                       const char *failures);

struct root {
    int64_t bytes;
    const char *name;
    uint32_t node;
};

typedef VECTOR(struct root) root_list;

/* Where those chains begin, the deepest first. */
root_list list_roots(const struct depths *depths, struct chain_filter filter);
/* What the totals leave out or take for granted, a sentence each. */
word_list memory_caveats(const struct depths *depths, const struct footprint *footprint);

struct image_report {
    const struct depths *predicted, *exact; /* the second is NULL unless every frame is known */
};

struct image_report image_report_of(const struct image *image);
/* The members of a function's entry that depend on other functions. */
void json_put_chain(struct json *json, struct arena *scratch, const struct image_report *report,
                    uint32_t node);
/* An entry of "images". */
void json_put_image(struct json *json, const struct image_report *report);

/* Such as "printf, puts and 3 more". */
const char *unsized_names(struct arena *arena, const struct image *image,
                          const struct footprint *footprint);

#endif
