/* Users' text on a terminal. Controls, marks that reorder text and bytes that are not UTF-8 are
 * shown as the IR spells them, such as \1B, so that no name can send an escape sequence. */
#ifndef IRCOST_FORMAT_TERMINAL_H
#define IRCOST_FORMAT_TERMINAL_H

#include "support/text.h"

#include <stdbool.h>

/* The width of a report that goes to no screen. */
enum { USUAL_WIDTH = 100 };

struct terminal {
    bool is_screen, colour;
    uint32_t width; /* columns */
};

/* Colour only on a terminal, and never under NO_COLOR. COLUMNS overrides the width. */
struct terminal terminal_of(int descriptor);

void terminal_add(struct text *out, const char *string);
void terminal_add_bytes(struct text *out, const char *bytes, size_t length);
/* Keeps line breaks and tabs, for messages of several lines. */
void terminal_add_lines(struct text *out, const char *string);

/* These take text that is safe already. */
uint32_t terminal_width_of(const char *string);
/* The length of its longest start that fits in `width` columns. */
size_t terminal_bytes_within(const char *string, uint32_t width);
/* It reads no further than that. */
static inline bool terminal_fits(const char *string, uint32_t width)
{
    return !string[terminal_bytes_within(string, width)];
}
/* Cuts to `width` columns, with "..." at the end. */
void terminal_add_fitted(struct text *out, const char *string, uint32_t width);

#endif
