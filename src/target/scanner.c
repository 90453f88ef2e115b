#include "target/scanner.h"

#include "support/cost.h"

#include "support/strings.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { QUOTED_WORD_LIMIT = 40, QUOTED_LINE_LIMIT = 160 };

bool list_next(const char **list, struct word *item)
{
    item->chars = *list + strspn(*list, " ,\t");
    item->length = strcspn(item->chars, " ,\t");
    *list = item->chars + item->length;
    return item->length > 0;
}

bool list_has(const char *list, struct word item)
{
    for (struct word listed; list_next(&list, &listed);)
        if (same_word(listed, item))
            return true;
    return false;
}

bool pattern_matches(struct word pattern, struct word word)
{
    size_t at = 0;
    size_t after_star = 0; /* where to try again, with the last star one character longer */
    size_t resume = 0;
    for (size_t i = 0; i < word.length;) {
        if (at < pattern.length && pattern.chars[at] == '*') {
            after_star = ++at;
            resume = i;
        } else if (at < pattern.length && pattern.chars[at] == word.chars[i]) {
            at++;
            i++;
        } else if (after_star) {
            at = after_star;
            i = ++resume;
        } else {
            return false;
        }
    }
    while (at < pattern.length && pattern.chars[at] == '*')
        at++;
    return at == pattern.length;
}

bool list_matches(const char *patterns, struct word word)
{
    for (struct word pattern; list_next(&patterns, &pattern);)
        if (pattern_matches(pattern, word))
            return true;
    return false;
}

struct scanner scanner_within(const char *cursor, struct position at, ircost_error *error)
{
    return (struct scanner){.at = cursor, .line_start = cursor, .start = at, .error = error};
}

struct scanner scanner_open(const char *text, const char *file, ircost_error *error)
{
    text += byte_order_mark_length(text);
    return scanner_within(text, (struct position){file, 1, 1}, error);
}

void scan_skip_line(struct scanner *scanner)
{
    const char *end = strchr(scanner->at, '\n');
    scanner->at = end ? end : scanner->at + strlen(scanner->at);
}

bool scan_to_content(struct scanner *scanner)
{
    while (scan_at_line_end(scanner)) {
        scan_skip_line(scanner);
        if (!*scanner->at)
            return false;
        scanner->line_start = ++scanner->at;
        scanner->start.line++;
    }
    return true;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
    return (c >= 'a' && c <= 'z') || is_digit(c) || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '.' || c == '-';
}

struct word scan_name(struct scanner *scanner)
{
    const char *start = scan_blanks(scanner);
    const char *end = start;
    while (is_name_character(*end))
        end++;
    scanner->at = end;
    return (struct word){start, (size_t)(end - start)};
}

struct word scan_token(struct scanner *scanner)
{
    const char *start = scan_blanks(scanner);
    scanner->at += strcspn(start, " \t\r\n#");
    return (struct word){start, (size_t)(scanner->at - start)};
}

struct word scan_rest(struct scanner *scanner)
{
    const char *start = scan_blanks(scanner);
    size_t length = strcspn(start, "\n#");
    scanner->at += length;
    while (length && strchr(" \t\r", start[length - 1]))
        length--;
    return (struct word){start, length};
}

bool scan_sees_number(struct scanner *scanner)
{
    const char *at = scan_blanks(scanner);
    return is_digit(at[*at == '-']);
}

static struct position position_of(const struct scanner *scanner, const char *where)
{
    struct position at = scanner->start;
    at.column += (uint32_t)(where - scanner->line_start);
    return at;
}

ircost_status scan_fail(const struct scanner *scanner, const char *where, const char *format, ...)
{
    char detail[sizeof scanner->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    (void)fail_at(scanner->error, position_of(scanner, where), IRCOST_BAD_TARGET, "%s", detail);
    return IRCOST_BAD_TARGET;
}

/* Control characters become spaces, so that a binary file cannot disturb a terminal. */
static void copy_printable(char *to, const char *from, size_t length)
{
    for (size_t i = 0; i < length; i++)
        to[i] = (char)((unsigned char)from[i] < ' ' || from[i] == 0x7f ? ' ' : from[i]);
    to[length] = '\0';
}

ircost_status scan_unexpected(const struct scanner *scanner, const char *where,
                              const char *expected)
{
    if (!*where || strchr("\r\n#", *where))
        return scan_fail(scanner, where, "the line ends; expected %s", expected);
    char found[QUOTED_WORD_LIMIT + 1];
    size_t length = 1 + strcspn(where + 1, " \t\r\n#=(),");
    copy_printable(found, where, MIN(length, QUOTED_WORD_LIMIT));
    return scan_fail(scanner, where, "found '%s'; expected %s", found, expected);
}

void scan_add_caret(const struct scanner *scanner)
{
    ircost_error *error = scanner->error;
    if (!error || !error->column)
        return;
    size_t length = strcspn(scanner->line_start, "\r\n");
    size_t caret = MIN(error->column - 1, length);
    size_t skipped = caret > QUOTED_LINE_LIMIT ? caret - QUOTED_LINE_LIMIT / 2 : 0;
    char line[QUOTED_LINE_LIMIT + 1];
    copy_printable(line, scanner->line_start + skipped, MIN(length - skipped, QUOTED_LINE_LIMIT));
    size_t used = strlen(error->message);
    (void)snprintf(error->message + used, sizeof error->message - used, "\n  %s\n  %*s^", line,
                   (int)(caret - skipped), "");
}

ircost_status scan_expect(struct scanner *scanner, const char *text)
{
    if (scan_accept(scanner, text))
        return IRCOST_OK;
    char quoted[QUOTED_WORD_LIMIT];
    (void)snprintf(quoted, sizeof quoted, "'%s'", text);
    return scan_unexpected(scanner, scanner->at, quoted);
}

ircost_status scan_expect_line_end(struct scanner *scanner)
{
    return scan_at_line_end(scanner) ? IRCOST_OK
                                     : scan_unexpected(scanner, scanner->at, "the end of the line");
}

ircost_status scan_choice(struct scanner *scanner, const char *const *names, size_t count,
                          unsigned *chosen)
{
    struct word word = scan_name(scanner);
    for (*chosen = 0; *chosen < count; ++*chosen)
        if (word_is(word, names[*chosen]))
            return IRCOST_OK;
    *chosen = 0;
    char list[512] = "";
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(list);
        const char *joint = i + 1 == count ? " or " : ", ";
        (void)snprintf(list + used, sizeof list - used, "%s%s", i ? joint : "", names[i]);
    }
    return scan_unexpected(scanner, word.chars, list);
}

ircost_status scan_field(struct scanner *scanner, const char *const *names, size_t count,
                         unsigned *seen, unsigned *chosen)
{
    const char *start = scan_blanks(scanner);
    TRY(scan_choice(scanner, names, count, chosen));
    if (*seen >> *chosen & 1)
        return scan_fail(scanner, start, "'%s' is repeated", names[*chosen]);
    *seen |= 1U << *chosen;
    return scan_expect(scanner, "=");
}

ircost_status scan_type(struct scanner *scanner, struct value_type *type)
{
    const char *start = scan_blanks(scanner);
    return value_type_parse(&scanner->at, type)
               ? IRCOST_OK
               : scan_unexpected(scanner, start, "a type, such as i32, double or <4 x float>");
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    char lower = (char)(c | 0x20);
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : UINT8_MAX;
}

static bool read_integer(const char **cursor, int64_t *value)
{
    const char *at = *cursor;
    bool negative = *at == '-';
    at += negative;
    unsigned radix = at[0] == '0' && at[1] == 'x' ? 16 : 10;
    at += radix == 16 ? 2 : 0;
    const char *digits = at;
    uint64_t magnitude = 0;
    for (; digit_value(*at) < radix; at++)
        if (__builtin_mul_overflow(magnitude, radix, &magnitude) ||
            __builtin_add_overflow(magnitude, digit_value(*at), &magnitude))
            return false;
    if (at == digits || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    *cursor = at;
    return true;
}

ircost_status scan_integer(struct scanner *scanner, int64_t low, int64_t high, int64_t *value)
{
    const char *start = scan_blanks(scanner);
    *value = 0;
    if (read_integer(&scanner->at, value) && *value >= low && *value <= high &&
        !(scanner->at[0] == '.' && is_digit(scanner->at[1])))
        return IRCOST_OK;
    char expected[80];
    (void)snprintf(expected, sizeof expected, "a whole number from %" PRId64 " to %" PRId64, low,
                   high);
    return scan_unexpected(scanner, start, expected);
}

ircost_status scan_thousandths(struct scanner *scanner, int64_t low, int64_t high, int64_t *value)
{
    const char *start = scan_blanks(scanner);
    const char *digits = start + (*start == '-');
    const char *at = digits;
    int64_t magnitude = 0;
    (void)thousandths_parse(&at, &magnitude);
    *value = digits > start ? -magnitude : magnitude;
    scanner->at = at;
    if (at > digits && !is_name_character(*at) && *value >= low && *value <= high)
        return IRCOST_OK;
    char expected[96];
    (void)snprintf(expected, sizeof expected,
                   "a number from %" PRId64 " to %" PRId64 " with up to three decimals", low / 1000,
                   high / 1000);
    return scan_unexpected(scanner, start, expected);
}

static ircost_status scan_form(struct scanner *scanner, uint8_t *form)
{
    const char *names[FORM_COUNT];
    for (unsigned i = 0; i < FORM_COUNT; i++)
        names[i] = immediate_form_name(i);
    unsigned chosen;
    TRY(scan_choice(scanner, names, FORM_COUNT, &chosen));
    *form = (uint8_t)chosen;
    return IRCOST_OK;
}

ircost_status scan_guard(struct scanner *scanner, struct immediate_guard *guard)
{
    *guard = OPEN_GUARD;
    if (!scan_sees_number(scanner) && *scanner->at != '.') {
        TRY(scan_form(scanner, &guard->form));
        if (*scanner->at != ':')
            return IRCOST_OK;
        scanner->at++;
    }
    if (*scanner->at != '.')
        TRY(scan_integer(scanner, INT64_MIN, INT64_MAX, &guard->low));
    if (*scanner->at != '.') {
        guard->high = guard->low;
        return IRCOST_OK;
    }
    TRY(scan_expect(scanner, ".."));
    if (is_digit(scanner->at[*scanner->at == '-']))
        TRY(scan_integer(scanner, guard->low, INT64_MAX, &guard->high));
    return IRCOST_OK;
}

ircost_status scan_shape(struct scanner *scanner, struct arena *arena, struct shape *shape)
{
    return shape_parse(arena, &scanner->at, position_of(scanner, scanner->at), shape,
                       scanner->error);
}
