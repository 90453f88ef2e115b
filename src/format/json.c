#include "format/json.h"

#include "format/unicode.h"
#include "support/cost.h"

#include <inttypes.h>
#include <string.h>

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

/* Returns how many bytes it consumed. */
static size_t add_special(struct text *out, const char *bytes, size_t length)
{
    uint32_t code = 0;
    size_t size = utf8_decode(bytes, length, &code);
    if (!size)
        text_add(out, "\\ufffd");
    else if (code == '"' || code == '\\')
        text_add(out, code == '"' ? "\\\"" : "\\\\");
    else if (code == '\n')
        text_add(out, "\\n");
    else if (code == '<')
        /* Only "</" and "<!" mean anything inside a script element. */
        text_add(out, length > 1 && (bytes[1] == '/' || bytes[1] == '!') ? "\\u003c" : "<");
    else if (code < 0xa0 || code == 0x2028 || code == 0x2029)
        text_format(out, "\\u%04x", code);
    else
        text_add_bytes(out, bytes, size);
    return size ? size : 1;
}

static void add_quoted(struct text *out, const char *bytes, size_t length)
{
    text_add_bytes(out, "\"", 1);
    for (const char *end = bytes + length; bytes < end;) {
        const char *run = bytes;
        while (bytes < end && is_plain(*bytes))
            bytes++;
        text_add_bytes(out, run, (size_t)(bytes - run));
        if (bytes < end)
            bytes += add_special(out, bytes, (size_t)(end - bytes));
    }
    text_add_bytes(out, "\"", 1);
}

static void begin_value(struct json *json, const char *key)
{
    if (json->after_value)
        text_add_bytes(json->out, ", ", 2);
    json->after_value = true;
    if (key) {
        add_quoted(json->out, key, strlen(key));
        text_add_bytes(json->out, ": ", 2);
    }
}

static void begin_container(struct json *json, const char *key, const char *bracket)
{
    begin_value(json, key);
    text_add_bytes(json->out, bracket, 1);
    json->depth++;
    json->after_value = false;
}

static void end_container(struct json *json, const char *bracket)
{
    text_add_bytes(json->out, bracket, 1);
    json->after_value = true;
    if (--json->depth == 0)
        text_add_bytes(json->out, "\n", 1);
}

void json_begin_report(struct json *json)
{
    json_begin_object(json, NULL);
    json_put_integer(json, "schema", JSON_SCHEMA);
}

void json_begin_object(struct json *json, const char *key)
{
    static const char line_break[] = ",\n            ";
    if (!key && json->depth) {
        size_t skipped = !json->after_value;
        size_t length = MIN(2 + (size_t)json->depth, sizeof line_break - 1);
        text_add_bytes(json->out, line_break + skipped, length - skipped);
        json->after_value = false;
    }
    begin_container(json, key, "{");
}

void json_end_object(struct json *json)
{
    end_container(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, "[");
}

void json_end_array(struct json *json)
{
    end_container(json, "]");
}

void json_put_words(struct json *json, const char *key, word_list words)
{
    json_begin_array(json, key);
    for (uint32_t at = 0; at < words.count; at++)
        json_put_string(json, NULL, words.items[at]);
    json_end_array(json);
}

void json_put_raw(struct json *json, const char *key, const char *value, size_t length)
{
    begin_value(json, key);
    text_add_bytes(json->out, value, length);
}

static bool is_utf8(const char *bytes, size_t length)
{
    uint32_t code = 0;
    for (size_t at = 0, size = 1; at < length; at += size) {
        size = (unsigned char)bytes[at] < 0x80 ? 1 : utf8_decode(bytes + at, length - at, &code);
        if (!size)
            return false;
    }
    return true;
}

void json_put_bytes(struct json *json, const char *key, const char *bytes, size_t length)
{
    begin_value(json, key);
    add_quoted(json->out, bytes, length);
    if (!key || is_utf8(bytes, length))
        return;
    text_format(json->out, ", \"%s" JSON_HEX_SUFFIX "\": \"", key);
    for (size_t i = 0; i < length; i++)
        text_format(json->out, "%02x", (unsigned char)bytes[i]);
    text_add(json->out, "\"");
}

void json_put_string(struct json *json, const char *key, const char *value)
{
    if (value)
        json_put_bytes(json, key, value, strlen(value));
    else
        json_put_raw(json, key, "null", 4);
}

void json_put_integer(struct json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    text_add_integer(json->out, value);
}

void json_put_thousandths(struct json *json, const char *key, int64_t thousandths)
{
    begin_value(json, key);
    text_add_thousandths(json->out, thousandths);
}

void json_put_digest(struct json *json, const char *key, uint64_t digest)
{
    begin_value(json, key);
    text_format(json->out, "\"%016" PRIx64 "\"", digest);
}

void json_put_boolean(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    text_add(json->out, value ? "true" : "false");
}

void json_put_cost(struct json *json, const ircost_cost *cost)
{
    json_put_integer(json, "insns", cost->insns);
    json_put_integer(json, "bytes", cost->bytes);
    json_put_thousandths(json, "latency", cost->latency);
    json_put_thousandths(json, "throughput", cost->throughput);
    json_put_string(json, "source", source_name(cost->source));
}
