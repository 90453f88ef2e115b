/* Splits the catalogue's files into lines, and reads the templates among them. */
#include "calibrate/catalogue/catalogue.h"
#include "support/strings.h"

#define BUILT_IN_FOLDER "catalogue/"

enum { MAX_EXPANSIONS = 4096 };

ircost_status expand_braces(struct arena *arena, const char *text, struct position at,
                            word_list *expansions, ircost_error *error)
{
    word_list pending = {0};
    VECTOR_PUSH(arena, pending, text);
    /* Every text in one generation has as many groups left, so the order is kept. */
    for (uint32_t i = 0; i < pending.count; i++) {
        const char *whole = pending.items[i];
        const char *open = strchr(whole, '{');
        const char *close = open ? strchr(open, '}') : NULL;
        if (!close) {
            VECTOR_PUSH(arena, *expansions, whole);
            continue;
        }
        for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1)
            VECTOR_PUSH(arena, pending,
                        arena_format(arena, "%.*s%.*s%s", (int)(open - whole), whole,
                                     (int)strcspn(choice, ",}"), choice, close + 1));
        if (pending.count > MAX_EXPANSIONS)
            return fail_at(error, at, IRCOST_LIMIT, "braces expand to more than %d lines",
                           MAX_EXPANSIONS);
    }
    return IRCOST_OK;
}

/* A line that ends in a backslash goes on in the next. */
static const char *read_joined_line(struct arena *arena, struct scanner *scanner)
{
    struct text text = {.arena = arena};
    bool goes_on = true;
    while (goes_on && scan_to_content(scanner)) {
        struct word part = scan_rest(scanner);
        goes_on = part.chars[part.length - 1] == '\\';
        text_add_bytes(&text, part.chars, part.length - goes_on);
    }
    return text_string(&text);
}

static ircost_status split_file(struct catalogue *catalogue, const char *path, const char *text,
                                ircost_error *error)
{
    static const char *const keys[] = {"define", "function", "baseline", "scalable",
                                       "types",  "ladder",   "probe",    "intrinsic"};
    struct scanner scanner = scanner_open(text, path, error);
    while (scan_to_content(&scanner)) {
        unsigned key;
        TRY(scan_choice(&scanner, keys, COUNT_OF(keys), &key));
        struct catalogue_line line = {.key = word_of(keys[key]), .at = scanner.start};
        line.at.column += (uint32_t)(scan_blanks(&scanner) - scanner.line_start);
        if (scan_at_line_end(&scanner))
            return scan_unexpected(&scanner, scanner.at, "a name or a shape");
        line.text = read_joined_line(catalogue->arena, &scanner);
        VECTOR_PUSH(catalogue->arena, catalogue->lines, line);
    }
    return IRCOST_OK;
}

static ircost_status split_files(struct catalogue *catalogue, const char *folder,
                                 ircost_error *error)
{
    struct arena *arena = catalogue->arena;
    if (!folder) {
        for (const struct embedded_file *file = calibration_files; file->name; file++)
            if (has_prefix(file->name, BUILT_IN_FOLDER))
                TRY(split_file(catalogue, arena_format(arena, SHIPPED_FOLDER "%s", file->name),
                               file->bytes, error));
        return IRCOST_OK;
    }
    for (const char *const *path = files_in_folder(arena, folder, ".catalogue"); *path; path++) {
        struct source_file file;
        TRY(source_file_read(arena, *path, &file, error));
        TRY(split_file(catalogue, file.path, file.text, error));
    }
    return catalogue->lines.count
               ? IRCOST_OK
               : fail_with(error, IRCOST_IO, "%s: the folder has no .catalogue files", folder);
}

static struct ir_template *find_template(const struct catalogue *catalogue, const char *name)
{
    uint32_t number = map_get(&catalogue->template_numbers, hash_string(name));
    return number == MAP_ABSENT ? NULL : catalogue->templates.items[number];
}

const struct ir_template *catalogue_template(const struct catalogue *catalogue, const char *name)
{
    return find_template(catalogue, name);
}

static ircost_status read_template_options(struct scanner *scanner, struct ir_template *template)
{
    static const char *const options[] = {"marked", "before",   "after",    "ends",      "last",
                                          "code",   "pic",      "static",   "straight",  "placed",
                                          "large",  "hardened", "outlined", "branchless"};
    static const uint16_t modes[] = {MODE_PIC,   MODE_STATIC,   MODE_STRAIGHT, MODE_PLACED,
                                     MODE_LARGE, MODE_HARDENED, MODE_OUTLINED, MODE_BRANCHLESS};
    while (!scan_accept(scanner, "=")) {
        unsigned option;
        TRY(scan_choice(scanner, options, COUNT_OF(options), &option));
        if (option <= TAKE_CODE)
            template->take = (uint8_t)option;
        else
            template->mode |= modes[option - TAKE_CODE - 1];
    }
    template->text = scan_blanks(scanner);
    template->at.column += (uint32_t)(scanner->at - scanner->line_start);
    return IRCOST_OK;
}

static ircost_status add_template(struct catalogue *catalogue, const struct catalogue_line *line,
                                  struct ir_template *template, ircost_error *error)
{
    struct ir_template *earlier = find_template(catalogue, template->name);
    if (word_is(line->key, "baseline")) {
        if (!earlier || !earlier->whole || earlier->baseline)
            return fail_at(error, line->at, IRCOST_BAD_TARGET,
                           "a baseline follows the 'function' line for %s, once", template->name);
        template->mode = earlier->mode;
        template->take = earlier->take;
        earlier->baseline = template;
        return IRCOST_OK;
    }
    if (word_is(line->key, "scalable")) {
        if (!earlier || earlier->whole || earlier->scalable)
            return fail_at(error, line->at, IRCOST_BAD_TARGET,
                           "a 'scalable' line needs a 'define' line for %s, and comes once",
                           template->name);
        earlier->scalable = template;
        return IRCOST_OK;
    }
    if (earlier)
        return fail_at(error, line->at, IRCOST_BAD_TARGET, "%s is already defined, at %s:%u",
                       template->name, earlier->at.file, earlier->at.line);
    *map_slot(catalogue->arena, &catalogue->template_numbers, hash_string(template->name)) =
        catalogue->templates.count;
    VECTOR_PUSH(catalogue->arena, catalogue->templates, template);
    return IRCOST_OK;
}

static ircost_status read_templates(struct catalogue *catalogue, const struct catalogue_line *line,
                                    ircost_error *error)
{
    struct arena *arena = catalogue->arena;
    struct scanner scanner = scanner_within(line->text, line->at, error);
    struct word pattern = scan_token(&scanner);
    struct ir_template common = {
        .at = line->at, .whole = word_is(line->key, "function") || word_is(line->key, "baseline")};
    TRY(read_template_options(&scanner, &common));
    word_list names = {0};
    TRY(expand_braces(arena, arena_copy_text(arena, pattern.chars, pattern.length), line->at,
                      &names, error));
    for (uint32_t i = 0; i < names.count; i++) {
        struct ir_template *template = ARENA_NEW(arena, struct ir_template);
        *template = common;
        template->name = names.items[i];
        TRY(add_template(catalogue, line, template, error));
    }
    return IRCOST_OK;
}

ircost_status catalogue_open(struct arena *arena, const char *folder, struct catalogue *catalogue,
                             ircost_error *error)
{
    *catalogue = (struct catalogue){.arena = arena};
    TRY(split_files(catalogue, folder, error));
    for (uint32_t i = 0; i < catalogue->lines.count; i++) {
        const struct catalogue_line *line = &catalogue->lines.items[i];
        if (word_is(line->key, "define") || word_is(line->key, "function") ||
            word_is(line->key, "baseline"))
            TRY(read_templates(catalogue, line, error));
    }
    for (uint32_t i = 0; i < catalogue->lines.count; i++)
        if (word_is(catalogue->lines.items[i].key, "scalable"))
            TRY(read_templates(catalogue, &catalogue->lines.items[i], error));
    return IRCOST_OK;
}
