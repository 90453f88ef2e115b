#include "format/terminal.h"

#include "format/unicode.h"
#include "support/cost.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { NARROWEST = 20, WIDEST = 1000000 };

struct terminal terminal_of(int descriptor)
{
    struct terminal terminal = {.is_screen = isatty(descriptor), .width = USUAL_WIDTH};
    if (terminal.is_screen) {
        const char *no_colour = getenv("NO_COLOR");
        const char *kind = getenv("TERM");
        terminal.colour = !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0);
        struct winsize size;
        if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST)
            terminal.width = size.ws_col;
    }
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    if (width >= NARROWEST)
        terminal.width = (uint32_t)MIN(width, (long)WIDEST);
    return terminal;
}

static bool is_inert(uint32_t code)
{
    static const uint32_t active[][2] = {
        {0, 0x1f},        {0x7f, 0x9f},     /* controls */
        {0x2028, 0x202e}, {0x2066, 0x2069}, /* line breaks, and marks that reorder text */
        {0xfeff, 0xfeff}, {0xfffe, 0xffff}, /* what YAML allows in no string */
    };
    for (size_t i = 0; i < COUNT_OF(active) && code >= active[i][0]; i++)
        if (code <= active[i][1])
            return false;
    return true;
}

static void add_escaped(struct text *out, const char *bytes, size_t length, bool keep_lines)
{
    const char *run = bytes;
    for (const char *end = bytes + length; bytes < end;) {
        uint32_t code = (unsigned char)*bytes;
        size_t size = code < 0x80 ? 1 : utf8_decode(bytes, (size_t)(end - bytes), &code);
        if (size && (is_inert(code) || (keep_lines && (code == '\n' || code == '\t')))) {
            bytes += size;
            continue;
        }
        text_add_bytes(out, run, (size_t)(bytes - run));
        text_format(out, "\\%02X", (unsigned char)*bytes);
        run = ++bytes;
    }
    text_add_bytes(out, run, (size_t)(bytes - run));
}

void terminal_add_bytes(struct text *out, const char *bytes, size_t length)
{
    add_escaped(out, bytes, length, false);
}

void terminal_add(struct text *out, const char *string)
{
    add_escaped(out, string, strlen(string), false);
}

void terminal_add_lines(struct text *out, const char *string)
{
    add_escaped(out, string, strlen(string), true);
}

/* wcwidth() would make the output depend on the locale, so the main ranges are listed here. */
static uint32_t columns_of(uint32_t code)
{
    static const uint32_t ranges[][3] = {
        {0x300, 0x36f, 0},     {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0}, {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0}, {0xff01, 0xff60, 2},
        {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i][0]; i++)
        if (code <= ranges[i][1])
            return ranges[i][2];
    return 1;
}

/* The bytes of the longest start of the string that fits in `limit`; *width gets its columns. */
static size_t measure(const char *string, uint32_t limit, uint32_t *width)
{
    size_t at = 0;
    for (*width = 0; string[at];) {
        uint32_t code = (unsigned char)string[at];
        size_t size = code < 0x80 ? 1 : utf8_decode(string + at, strnlen(string + at, 4), &code);
        if (*width + columns_of(code) > limit)
            break;
        *width += columns_of(code);
        at += size ? size : 1;
    }
    return at;
}

uint32_t terminal_width_of(const char *string)
{
    uint32_t width = 0;
    measure(string, UINT32_MAX, &width);
    return width;
}

size_t terminal_bytes_within(const char *string, uint32_t width)
{
    return measure(string, width, &(uint32_t){0});
}

void terminal_add_fitted(struct text *out, const char *string, uint32_t width)
{
    if (terminal_fits(string, width)) {
        text_add(out, string);
        return;
    }
    text_add_bytes(out, string, terminal_bytes_within(string, width > 3 ? width - 3 : 0));
    text_add(out, "...");
}
