#include "format/paragraph.h"

#include "format/terminal.h"
#include "support/cost.h"
#include "support/strings.h"

enum { HANGING_INDENT = 2, NARROWEST_LINE = 16 };

/* An option stays with the word after it, which may be its value. */
static size_t unbroken_length(const char *word)
{
    size_t length = strcspn(word, " ");
    bool is_option = has_prefix(word, "--") && word[length] && !strchr(",.;:", word[length - 1]);
    return is_option ? length + 1 + strcspn(word + length + 1, " ") : length;
}

/* The bytes of the whole words that fit; 0 if the first does not. */
static size_t words_within(const char *words, uint32_t room)
{
    size_t most = terminal_bytes_within(words, room), length = 0;
    while (words[length]) {
        size_t start = length + strspn(words + length, " ");
        size_t end = start + unbroken_length(words + start);
        if (end > most)
            break;
        length = end;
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
