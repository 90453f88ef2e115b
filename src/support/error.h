/* Failures are a status and a sentence. Every function here accepts a NULL error. */
#ifndef IRCOST_SUPPORT_ERROR_H
#define IRCOST_SUPPORT_ERROR_H

#include <ircost/base.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the enclosing function unless the call succeeds. */
#define TRY(call)                      \
    do {                               \
        ircost_status tried_ = (call); \
        if (tried_ != IRCOST_OK)       \
            return tried_;             \
    } while (0)

struct position {
    const char *file;
    uint32_t line, column;
};

/* Both return `status`, so that a caller can write `return fail_with(...)`. */
PRINTF_LIKE(3, 4)
ircost_status fail_with(ircost_error *error, ircost_status status, const char *format, ...);
/* The message begins "file:line:column: ". */
PRINTF_LIKE(4, 5)
ircost_status fail_at(ircost_error *error, struct position at, ircost_status status,
                      const char *format, ...);
/* IRCOST_IO, with "subject: " and what the errno value `number` means. */
ircost_status fail_for_system(ircost_error *error, const char *subject, int number);

#endif
