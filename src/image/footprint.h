/* The flash and the RAM that an image takes. Flash holds code, constants and the initial values of
 * data; RAM holds data and bss, and the stack is counted apart.
 *
 * Without entries these are the sums of the files given, as `size` has them, with one copy of what
 * several define. With entries they are those of the linked program: what nothing reaches is
 * dropped, and routines from libraries count. */
#ifndef IRCOST_IMAGE_FOOTPRINT_H
#define IRCOST_IMAGE_FOOTPRINT_H

#include "image/depth.h"

/* The model's error that a verdict allows for, in each function. It is wider than
 * the error of nine functions in ten on any target; docs/reference/figures.md has those. */
enum { ERROR_PERCENT = 25, ERROR_BYTES = 4 };

static inline int64_t code_error(int64_t bytes)
{
    return bytes / (100 / ERROR_PERCENT) + ERROR_BYTES;
}

enum region { REGION_FLASH, REGION_RAM, REGIONS };

/* A library routine's part of an image. */
struct library_share {
    uint32_t node;
    int64_t flash;
};

struct footprint {
    int64_t sections[SYMBOL_BSS + 1]; /* of the files */
    int64_t libraries[REGIONS];
    VECTOR(struct library_share) routines; /* whose code is in that */
    int64_t bytes[REGIONS];                /* all of those */
    int64_t dropped[REGIONS];              /* and what the entries do not reach */
    node_numbers unsized;         /* functions that are needed, and have neither code nor a size */
    const struct unit *estimated; /* one with code that has only the model's size; or NULL */
};

struct footprint find_footprint(const struct image *image, enum figures figures);

/* Whether flash and RAM are only lower bounds. */
static inline bool lacks_code(const struct image *image, const struct footprint *footprint)
{
    return footprint->unsized.count && image->has_entries;
}

int64_t symbol_bytes(const struct symbol *symbol, enum figures figures);
bool takes_region(unsigned kind, enum region region);
/* A definition that entries leave unreached, and not one that another replaces. */
bool is_dropped(const struct image *image, uint32_t node);
/* The variables that are kept, or else all definitions that are dropped; the largest first. */
node_numbers largest_symbols(const struct image *image, enum figures figures, bool dropped);

#endif
