/* Small questions about strings. None depends on the locale. */
#ifndef IRCOST_SUPPORT_STRINGS_H
#define IRCOST_SUPPORT_STRINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Part of a longer text, so without a zero at its end. */
struct word {
    const char *chars;
    size_t length;
};

#define WORD_ARGUMENTS(word) (int)(word).length, (word).chars /* for "%.*s" */

static inline bool word_is(struct word word, const char *text)
{
    return word.length && word.chars[0] == text[0] && strlen(text) == word.length &&
           memcmp(word.chars, text, word.length) == 0;
}

static inline bool same_word(struct word a, struct word b)
{
    return a.length == b.length && memcmp(a.chars, b.chars, a.length) == 0;
}

static inline struct word word_of(const char *text)
{
    return (struct word){text, strlen(text)};
}

static inline bool has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool has_suffix(const char *string, const char *suffix);

/* What follows a path's last slash. */
static inline const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of the mark that some editors put before UTF-8; 0 if the text has none. */
size_t byte_order_mark_length(const char *text);

/* For qsort(), on an array of strings. */
int compare_strings(const void *left, const void *right);

/* Reads a number without a sign and with at most three decimals, such as "6" or "0.25", and moves
 * the cursor past it. The value saturates. Fails, leaving the cursor, where no digit stands. */
bool thousandths_parse(const char **cursor, int64_t *thousandths);

/* The ending of a regular noun. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
