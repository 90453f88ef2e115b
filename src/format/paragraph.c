#include "format/paragraph.h"

#include "format/terminal.h"
#include "support/cost.h"
#include "support/strings.h"

enum { HANGING_INDENT = 2, NARROWEST_LINE = 16 };

/* An option stays with the word after it, which may be its value. */
static bool is_option(const char *word, size_t length)
{
    return has_prefix(word, "--") && !strchr(",.;:", word[length - 1]);
}

/* The bytes of the whole words that fit; 0 if the first does not. */
static size_t words_within(const char *words, uint32_t room)
{
    size_t most = terminal_bytes_within(words, room), length = 0;
    if (!words[most])
        return most;
    for (size_t start = 0, at = 0; at <= most; at++) {
        if (words[at] != ' ')
            continue;
        if (at > start && !is_option(words + start, at - start))
            length = at;
        start = at + 1;
    }
    return length;
}

void add_wrapped(struct text *out, const char *words, uint32_t column, uint32_t indent,
                 uint32_t width)
{
    for (;; column = indent) {
        uint32_t room = MAX(width, column + NARROWEST_LINE) - column;
        size_t length = words_within(words, room);
        if (!length)
            length = terminal_bytes_within(words, room);
        text_add_bytes(out, words, length);
        words += length + strspn(words + length, " ");
        if (!*words)
            return;
        text_format(out, "\n%*s", (int)indent, "");
    }
}

void paragraph_of_label(struct text *out, uint32_t width, const struct label *label)
{
    struct arena *scratch = arena_new_child(out->arena);
    const char *words = label_fit(scratch, label, width);
    add_wrapped(out, words, 0, (uint32_t)strspn(words, " ") + HANGING_INDENT, width);
    text_add(out, "\n");
    arena_free(scratch);
}

void paragraph(struct text *out, uint32_t width, const char *format, ...)
{
    struct text words = {.arena = arena_new_child(out->arena)};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&words, format, arguments);
    va_end(arguments);
    paragraph_of_label(out, width, LABEL({PART_PROSE, text_string(&words)}));
    arena_free(words.arena);
}
