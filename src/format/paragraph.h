/* Sentences for a terminal, broken into lines. */
#ifndef IRCOST_FORMAT_PARAGRAPH_H
#define IRCOST_FORMAT_PARAGRAPH_H

#include "format/label.h"
#include "support/text.h"

/* Writes whole lines, made safe. Those after the first are indented by two columns more. If there
 * are several, C++ and Rust names lose their arguments. */
PRINTF_LIKE(3, 4) void paragraph(struct text *out, uint32_t width, const char *format, ...);
/* The same, with the parts shortened to fit one line if they can be. */
void paragraph_of_label(struct text *out, uint32_t width, const struct label *label);

/* Adds safe text to a line that is filled up to `column`, and goes on at `indent` of the next where
 * it would pass `width`. Only a word that is wider than a line is split. */
void add_wrapped(struct text *out, const char *words, uint32_t column, uint32_t indent,
                 uint32_t width);

#endif
