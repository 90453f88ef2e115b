#include "format/html.h"

#include "format/demangle.h"
#include "format/short_name.h"
#include "format/terminal.h"
#include "support/embedded.h"
#include "support/strings.h"

#include <string.h>

#define SHARED_FOLDER "format/page/"

extern const struct embedded_file page_files[];

static bool is_in(const struct embedded_file *file, const char *folder, const char *ending)
{
    return has_prefix(file->name, folder) && has_suffix(file->name, ending);
}

static void add_files(struct text *out, const char *folder, const char *ending)
{
    for (const struct embedded_file *file = page_files; file->name; file++)
        if (is_in(file, folder, ending))
            text_add_bytes(out, file->bytes, file->size);
}

/* Its last line gives it a name in the browser's messages. */
static void put_module_url(struct json *json, const struct embedded_file *file)
{
    struct text url = {.arena = json->out->arena};
    text_add(&url, "data:text/javascript,");
    for (const char *at = file->bytes; *at; at++)
        if (strchr("%#\n", *at))
            text_format(&url, "%%%02X", (unsigned)*at);
        else
            text_add_bytes(&url, at, 1);
    text_format(&url, "//%%23 sourceURL=%s", file->name);
    json_put_string(json, file->name, url.chars);
}

/* Modules name each other by their paths under src/, as C's includes do. */
static void add_import_map(struct text *out, const char *folder)
{
    struct json json = {.out = out};
    text_add(out, "<script type=\"importmap\">");
    json_begin_object(&json, NULL);
    json_begin_object(&json, "imports");
    for (const struct embedded_file *file = page_files; file->name; file++)
        if (is_in(file, SHARED_FOLDER, ".js") || is_in(file, folder, ".js"))
            put_module_url(&json, file);
    json_end_object(&json);
    html_end_data(&json);
}

void html_begin_page(struct text *out)
{
    add_files(out, SHARED_FOLDER, "head.html");
}

struct json html_begin_data(struct text *out, const char *kind)
{
    struct json json = {.out = out};
    text_format(out, "<script type=\"application/json\" class=\"%s\">", kind);
    json_begin_object(&json, NULL);
    return json;
}

void html_end_data(struct json *json)
{
    json_end_object(json);
    text_add(json->out, "</script>\n");
}

void html_end_page(struct text *out, const char *folder)
{
    text_add(out, "<style>\n");
    add_files(out, SHARED_FOLDER, ".css");
    add_files(out, folder, ".css");
    text_add(out, "</style>\n");
    add_import_map(out, folder);
    text_format(out, "<script type=\"module\">import \"%smain.js\";</script>\n</html>\n", folder);
}

void html_put_text(struct json *json, const char *key, const char *text)
{
    struct arena *scratch = arena_new_child(json->out->arena);
    struct text safe = {.arena = scratch};
    terminal_add(&safe, text ? text : "");
    json_put_string(json, key, text_string(&safe));
    arena_free(scratch);
}

void html_put_texts(struct json *json, const char *key, word_list texts)
{
    json_begin_array(json, key);
    for (uint32_t at = 0; at < texts.count; at++)
        html_put_text(json, NULL, texts.items[at]);
    json_end_array(json);
}

void html_put_name(struct json *json, const char *symbol, uint32_t width)
{
    struct arena *scratch = arena_new_child(json->out->arena);
    const char *name = demangle(scratch, symbol), *label = short_name(scratch, symbol, width);
    html_put_text(json, "name", name);
    if (strcmp(label, name) != 0)
        html_put_text(json, "label", label);
    arena_free(scratch);
}
