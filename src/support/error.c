#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

ircost_status fail_with(ircost_error *error, ircost_status status, const char *format, ...)
{
    if (!error)
        return status;
    error->status = status;
    error->line = error->column = 0;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

ircost_status fail_at(ircost_error *error, struct position at, ircost_status status,
                      const char *format, ...)
{
    if (!error)
        return status;
    char detail[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    fail_with(error, status, "%s:%u:%u: %s", at.file, at.line, at.column, detail);
    error->line = at.line;
    error->column = at.column;
    return status;
}

ircost_status fail_for_system(ircost_error *error, const char *subject, int number)
{
    char reason[128] = "unknown error";
    (void)strerror_r(number, reason, sizeof reason);
    return fail_with(error, IRCOST_IO, "%s: %s", subject, reason);
}
