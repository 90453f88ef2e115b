/* C++ and Rust names cut down to fit a table or a sentence. */
#ifndef IRCOST_FORMAT_SHORT_NAME_H
#define IRCOST_FORMAT_SHORT_NAME_H

#include "support/arena.h"

/* The demangled symbol, less as much as it takes to fit in `width` columns: first what does not
 * tell it from its kin, be that its parameters or their template arguments; then both; then the
 * outer scopes. What is left may still be too wide. */
const char *short_name(struct arena *arena, const char *symbol, uint32_t width);

/* A name that all instances of one template or generic function share, and that needs no more than
 * its outer scopes cut; NULL for a symbol that can be no instance. */
const char *template_name(struct arena *arena, const char *symbol);

/* A sentence in which demangled names have lost their long lists of arguments and parameters. */
const char *abridge_names(struct arena *arena, const char *sentence);

#endif
