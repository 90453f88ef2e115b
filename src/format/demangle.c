/* libiberty's demanglers, through the entry points that allocate nothing. */
#include "format/demangle.h"

#include "support/cost.h"
#include "support/text.h"

#include <libiberty/demangle.h>

#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 16 << 10 };

struct sink {
    char chars[LONGEST_NAME];
    size_t length;
    jmp_buf full;
};

/* Back references let a short name stand for an exponentially long one, so give up on those. */
static void collect(const char *part, size_t length, void *context)
{
    struct sink *sink = context;
    if (length > sizeof sink->chars - sink->length)
        longjmp(sink->full, 1);
    memcpy(sink->chars + sink->length, part, length);
    sink->length += length;
}

static bool demangle_into(struct sink *sink, const char *name, int options)
{
    if (setjmp(sink->full))
        return false;
    /* Rust's older names are valid C++ names too, so Rust goes first. */
    sink->length = 0;
    if (rust_demangle_callback(name, 0, collect, sink))
        return true;
    sink->length = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | options, collect, sink) != 0;
}

static const char *demangle_with(struct arena *arena, const char *name, int options)
{
    struct sink sink;
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R') ||
        !demangle_into(&sink, name, options))
        return name;
    return arena_copy_text(arena, sink.chars, sink.length);
}

const char *demangle(struct arena *arena, const char *name)
{
    return demangle_with(arena, name, 0);
}

const char *demangle_without_result(struct arena *arena, const char *name)
{
    return demangle_with(arena, name, DMGL_RET_DROP);
}

const char *demangle_words(struct arena *arena, const char *sentence)
{
    struct text out = {.arena = arena};
    while (*sentence) {
        size_t length = MAX(strcspn(sentence, " @,:;()'"), (size_t)1);
        text_add(&out, demangle(arena, arena_copy_text(arena, sentence, length)));
        sentence += length;
    }
    return text_string(&out);
}
