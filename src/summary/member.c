#include "summary/member.h"

#include "format/json.h"
#include "format/number.h"
#include "support/cost.h"

#include <stdlib.h>
#include <string.h>

void require_member(struct member_reader *reader, const char *key, bool condition)
{
    if (!condition && !reader->bad_key)
        reader->bad_key = key;
}

const char *optional_string(struct member_reader *reader, const json_t *object, const char *key,
                            const char *otherwise)
{
    const char *value = json_string_value(json_object_get(object, key));
    if (!value)
        return otherwise;
    const char replacement[] = "\xef\xbf\xbd";
    const char *hex = NULL;
    if (strstr(value, replacement))
        hex = json_string_value(
            json_object_get(object, arena_format(reader->arena, "%s" JSON_HEX_SUFFIX, key)));
    if (!hex)
        return arena_copy_string(reader->arena, value);
    size_t length = strlen(hex) / 2;
    char *bytes = ARENA_ARRAY(reader->arena, char, length + 1);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return bytes;
}

const char *string_at(struct member_reader *reader, const json_t *object, const char *key)
{
    require_member(reader, key, json_is_string(json_object_get(object, key)));
    return optional_string(reader, object, key, "");
}

int64_t number_at(struct member_reader *reader, const json_t *object, const char *key,
                  int64_t scale)
{
    const json_t *value = json_object_get(object, key);
    require_member(reader, key, json_is_number(value));
    if (json_is_integer(value))
        return saturating_multiply(json_integer_value(value), scale);
    return round_to_integer(json_number_value(value) * (double)scale);
}

uint32_t optional_count(const json_t *object, const char *key)
{
    json_int_t value = json_integer_value(json_object_get(object, key));
    return (uint32_t)MIN(MAX(value, 0), UINT32_MAX);
}

const json_t *array_at(struct member_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    require_member(reader, key, json_is_array(value));
    return value;
}

int64_t optional_number(struct member_reader *reader, const json_t *object, const char *key,
                        int64_t scale, int64_t otherwise)
{
    return json_object_get(object, key) ? number_at(reader, object, key, scale) : otherwise;
}

word_list optional_words(struct member_reader *reader, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    word_list words = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        VECTOR_PUSH(reader->arena, words, arena_copy_string(reader->arena, text ? text : ""));
    }
    return words;
}

uint64_t optional_digest(const json_t *object, const char *key)
{
    const char *digits = json_string_value(json_object_get(object, key));
    return digits ? strtoull(digits, NULL, 16) : 0;
}

ircost_status members_check(const struct member_reader *reader, const char *command,
                            ircost_error *error)
{
    if (!reader->bad_key)
        return IRCOST_OK;
    return fail_with(error, IRCOST_BAD_INPUT,
                     "not a report of 'ircost %s': \"%s\" is missing or of the wrong kind", command,
                     reader->bad_key);
}
