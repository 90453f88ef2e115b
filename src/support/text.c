#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 16 << 10 };

static void make_room(struct text *text, size_t extra)
{
    size_t needed = text->length + extra + 1;
    if (needed <= text->capacity)
        return;
    text->chars = arena_raw_grow(text->arena, text->chars, &text->capacity, needed, 1);
    text->chars[text->length] = '\0';
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    make_room(text, length);
    if (length)
        memcpy(text->chars + text->length, bytes, length);
    text->length += (uint32_t)length;
    text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_format_list(struct text *text, const char *format, va_list arguments)
{
    make_room(text, 0);
    for (;;) {
        size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(text->chars + text->length, room, format, copy);
        va_end(copy);
        if (length < 0)
            return;
        if ((size_t)length < room) {
            text->length += (uint32_t)length;
            return;
        }
        make_room(text, (size_t)length);
    }
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

static uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* The last `decimals` digits stand after the point. Not by printf, which would dominate the time of
 * a long report. */
static void add_digits(struct text *text, bool negative, uint64_t digits, int decimals)
{
    char buffer[24];
    char *start = buffer + sizeof buffer;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (negative)
        *--start = '-';
    text_add_bytes(text, start, (size_t)(buffer + sizeof buffer - start));
}

void text_add_integer(struct text *text, int64_t value)
{
    add_digits(text, value < 0, magnitude_of(value), 0);
}

void text_add_thousandths(struct text *text, int64_t thousandths)
{
    uint64_t digits = magnitude_of(thousandths);
    int decimals = 3;
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    add_digits(text, thousandths < 0, digits, decimals);
}

void text_add_rounded(struct text *text, int64_t thousandths, int decimals)
{
    uint64_t unit = decimals == 1 ? 100 : 10;
    uint64_t digits = (magnitude_of(thousandths) + unit / 2) / unit;
    add_digits(text, thousandths < 0 && digits, digits, decimals);
}

struct reading {
    struct text *text;
    const char *name;
    int descriptor;
    size_t limit;
    ircost_error *error;
};

static ircost_status fail_for_size(const struct reading *reading)
{
    return fail_with(reading->error, IRCOST_LIMIT,
                     "%s: the file is past the size limit of %zu bytes", reading->name,
                     reading->limit);
}

static ircost_status read_all(void *context)
{
    const struct reading *reading = context;
    char buffer[CHUNK_BYTES];
    text_add(reading->text, "");
    for (size_t total = 0;;) {
        ssize_t got = read(reading->descriptor, buffer, sizeof buffer);
        if (got == 0)
            return IRCOST_OK;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return fail_for_system(reading->error, reading->name, errno);
        total += (size_t)got;
        if (total > reading->limit)
            return fail_for_size(reading);
        text_add_bytes(reading->text, buffer, (size_t)got);
    }
}

ircost_status text_read_stream(struct text *text, int descriptor, const char *name, size_t limit,
                               ircost_error *error)
{
    struct reading reading = {text, name, descriptor, limit, error};
    struct stat file;
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && (uint64_t)file.st_size > limit)
        return fail_for_size(&reading);
    return arena_guard(text->arena, read_all, &reading, error);
}

ircost_status text_read_file(struct text *text, const char *path, size_t limit, ircost_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_for_system(error, path, errno);
    ircost_status status = text_read_stream(text, descriptor, path, limit, error);
    close(descriptor);
    return status;
}
