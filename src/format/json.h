/* A streaming JSON writer. It places the commas; the caller balances the brackets.
 *
 * Each call takes the member's key, or NULL inside an array and at the top. Strings are any bytes:
 * those that are not UTF-8 become U+FFFD, and such a member KEY is followed by KEY_hex, which has
 * them all. Controls and '<' are escaped, so the output is safe on a
 * terminal and inside an HTML script element. An object inside an array starts a new line. */
#ifndef IRCOST_FORMAT_JSON_H
#define IRCOST_FORMAT_JSON_H

#include "support/text.h"

#include <stdbool.h>

enum { JSON_SCHEMA = 1 };
#define JSON_HEX_SUFFIX "_hex"

/* Start with {.out = &text}. */
struct json {
    struct text *out;
    uint32_t depth;
    bool after_value;
};

/* Opens the top object with its "schema". Closing that object ends the line. */
void json_begin_report(struct json *json);
void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* NULL is written as null. */
void json_put_string(struct json *json, const char *key, const char *value);
void json_put_bytes(struct json *json, const char *key, const char *bytes, size_t length);
void json_put_integer(struct json *json, const char *key, int64_t value);
void json_put_thousandths(struct json *json, const char *key, int64_t thousandths);
/* As 16 hexadecimal digits, since readers round large numbers. */
void json_put_digest(struct json *json, const char *key, uint64_t digest);
void json_put_boolean(struct json *json, const char *key, bool value);
/* An array of strings. */
void json_put_words(struct json *json, const char *key, word_list words);
/* A value that is JSON already. */
void json_put_raw(struct json *json, const char *key, const char *value, size_t length);
/* The members insns, bytes, latency, throughput and source. */
void json_put_cost(struct json *json, const ircost_cost *cost);

#endif
