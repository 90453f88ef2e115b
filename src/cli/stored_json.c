#include "cli/stored_json.h"

#include "support/strings.h"

#include <string.h>

enum { MAX_JSON_BYTES = 255 << 20 };

bool is_json_path(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".json") == 0;
}

static enum exit_status parse_file(struct cli *cli, const char *path, struct text *text,
                                   json_t **root)
{
    ircost_error error;
    CLI_TRY(cli_check(cli, text_read_file(text, path, MAX_JSON_BYTES, &error), &error));
    if (has_prefix(text->chars, "\xff\xfe") || has_prefix(text->chars, "\xfe\xff"))
        return cli_fail(cli, "%s: the file is UTF-16; save it as UTF-8", path);
    size_t start = byte_order_mark_length(text->chars);
    json_error_t fault;
    *root = json_loadb(text->chars + start, text->length - start, 0, &fault);
    if (!*root)
        return cli_fail(cli, "%s:%d:%d: not JSON: %s", path, fault.line, fault.column, fault.text);
    return EXIT_DONE;
}

enum exit_status cli_read_json(struct cli *cli, const char *path, json_t **root)
{
    struct text text = {.arena = arena_new_child(cli->arena)};
    enum exit_status status = parse_file(cli, path, &text, root);
    arena_free(text.arena);
    return status;
}
