#include "support/strings.h"

#include "support/cost.h"

bool has_suffix(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

size_t byte_order_mark_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return has_prefix(text, mark) ? strlen(mark) : 0;
}

int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool thousandths_parse(const char **cursor, int64_t *thousandths)
{
    const char *at = *cursor;
    if (!is_digit(*at))
        return false;
    int64_t value = 0;
    for (; is_digit(*at); at++)
        value = saturating_add(saturating_multiply(value, 10), (*at - '0') * 1000);
    if (*at == '.' && is_digit(at[1])) {
        at++;
        for (int unit = 100; unit && is_digit(*at); unit /= 10)
            value = saturating_add(value, (*at++ - '0') * unit);
    }
    *thousandths = value;
    *cursor = at;
    return true;
}
