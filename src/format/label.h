/* What names a row or a thing in a report: a few parts, each of which gives way in its own manner
 * where there is not room for all. */
#ifndef IRCOST_FORMAT_LABEL_H
#define IRCOST_FORMAT_LABEL_H

#include "support/arena.h"

/* In the order in which they give way. */
enum part_kind {
    PART_WORDS,  /* never shortened */
    PART_PATH,   /* loses its outer folders */
    PART_LIST,   /* loses its last items, which commas separate */
    PART_SYMBOL, /* is demangled, and loses what short_name() takes */
    PART_PROSE,  /* the demangled names in it lose their arguments */
    PART_QUOTE,  /* such as a line of source; loses its end */
};

enum { LABEL_PARTS = 6 };

/* Parts without text are left out. */
struct label {
    struct label_part {
        enum part_kind kind;
        const char *text;
    } parts[LABEL_PARTS];
};

#define LABEL(...) (&(const struct label){{__VA_ARGS__}})
/* Three parts: the path in parentheses, unless it is empty. */
#define IN_FILE(path) \
    {PART_WORDS, *(path) ? "  (" : ""}, {PART_PATH, (path)}, {PART_WORDS, *(path) ? ")" : ""}

/* Safe for a terminal. It is wider than `width` only if its words and prose are. */
const char *label_fit(struct arena *arena, const struct label *label, uint32_t width);
/* The columns that it needs to stay readable. */
uint32_t label_least_width(struct arena *arena, const struct label *label);

#endif
