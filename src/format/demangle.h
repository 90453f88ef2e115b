/* Symbol names as their authors wrote them, for C++ and Rust. */
#ifndef IRCOST_FORMAT_DEMANGLE_H
#define IRCOST_FORMAT_DEMANGLE_H

#include "support/arena.h"

/* Returns `name` itself if it is not mangled. */
const char *demangle(struct arena *arena, const char *name);
/* The same, less the type that a C++ template returns. */
const char *demangle_without_result(struct arena *arena, const char *name);
/* A copy of the sentence, with each symbol in it demangled. */
const char *demangle_words(struct arena *arena, const char *sentence);

#endif
