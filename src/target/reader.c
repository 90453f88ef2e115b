/* Reads a target file, with those that it inherits from and includes, in one pass. A later file
 * overrides an earlier one; within a file, saying anything twice is an error. */
#include "target/reader.h"

#include "support/cost.h"
#include "target/fact_line.h"
#include "target/nearest.h"

enum { MAX_FILES = 64, MAX_SHAPES = 1 << 13, USUAL_SHAPES = 640 };

static ircost_status read_file(struct reader *reader);

static ircost_status read_citation(struct reader *reader, struct word key)
{
    (void)key;
    if (scan_at_line_end(&reader->scanner))
        return scan_unexpected(&reader->scanner, reader->scanner.at, "the document's title");
    scan_skip_line(&reader->scanner);
    reader->file->cited = true;
    return IRCOST_OK;
}

static ircost_status read_other_file(struct reader *reader, const char *where, const char *name,
                                     bool optional)
{
    struct scanner *scanner = &reader->scanner;
    struct arena *arena = reader->draft->arena;
    struct reader inner = {
        .draft = reader->draft, .file = ARENA_NEW(arena, struct reader_file), .includer = reader};
    struct source_file *source = &inner.file->source;
    inner.file->optional = optional || reader->file->optional;
    TRY(source_file_find(arena, &reader->file->source, name, source, scanner->error));
    if (!source->text)
        return optional ? IRCOST_OK
                        : scan_fail(scanner, where,
                                    "there is no '%s' beside this file, in the search path or "
                                    "among the shipped files",
                                    name);
    for (const struct reader *outer = reader; outer; outer = outer->includer)
        if (same_source_file(&outer->file->source, source))
            return scan_fail(scanner, where, "this makes a cycle: %s inherits or includes itself",
                             source->path);
    if (reader->draft->file_count == MAX_FILES)
        return scan_fail(scanner, where, "a target is made of at most %d files", MAX_FILES);
    if (!source->shipped)
        VECTOR_PUSH(arena, reader->draft->included, source->path);
    inner.scanner = scanner_open(source->text, source->path, scanner->error);
    ircost_status status = read_file(&inner);
    reader->blamed = status != IRCOST_OK;
    return status;
}

static ircost_status read_include(struct reader *reader, struct word key)
{
    struct word name = scan_rest(&reader->scanner);
    if (!name.length)
        return scan_unexpected(&reader->scanner, name.chars, "a file's name");
    /* What an included file says about the identity would be hidden from the registry. */
    struct target_identity identity = reader->draft->target->identity;
    TRY(read_other_file(reader, name.chars, copy_word(reader, name), !word_is(key, "include")));
    reader->draft->target->identity = identity;
    return IRCOST_OK;
}

static const char *stated_or(const char *stated, const char *otherwise)
{
    return *stated ? stated : otherwise;
}

/* A child runs its parent's code, but is chosen for a function only if it says so itself. */
static ircost_status read_inherit(struct reader *reader, struct word key)
{
    TRY(note_key(reader, key, 0));
    if (reader->past_identity)
        return scan_fail(&reader->scanner, key.chars,
                         "'inherit' belongs at the top of the file, with 'name'");
    struct word name = scan_rest(&reader->scanner);
    if (!name.length)
        return scan_unexpected(&reader->scanner, name.chars, "a target's name or file");
    const char *file = copy_word(reader, name);
    if (!has_suffix(file, TARGET_SUFFIX))
        file = arena_format(reader->draft->arena, "%s" TARGET_SUFFIX, file);
    struct target_identity *identity = &reader->draft->target->identity;
    struct target_identity own = *identity;
    TRY(read_other_file(reader, name.chars, file, false));
    if (*identity->cpu)
        reader->draft->target->inherited_cpu = identity->cpu;
    own.triple = stated_or(own.triple, identity->triple);
    own.enabled = stated_or(own.enabled, identity->enabled);
    own.accepts = stated_or(own.accepts, identity->accepts);
    *identity = own;
    return IRCOST_OK;
}

static ircost_status read_shape(struct reader *reader, struct word key)
{
    struct draft *draft = reader->draft;
    struct shape shape;
    TRY(scan_shape(&reader->scanner, draft->arena, &shape));
    uint32_t passage = draft->passages.count;
    VECTOR_PUSH(
        draft->arena, draft->passages,
        (struct passage){reader->file, reader->scanner.at, reader->scanner.start.line, MAP_ABSENT});
    reader->has_shape = true;
    uint32_t *number = map_slot(draft->arena, &draft->shape_numbers, hash_string(shape.text));
    if (*number != MAP_ABSENT) {
        struct passage_list *list = &draft->passage_lists.items[*number];
        list->last = draft->passages.items[list->last].next = passage;
        return IRCOST_OK;
    }
    if (draft->shapes.count == MAX_SHAPES)
        return scan_fail(&reader->scanner, key.chars, "a target has at most %d shapes", MAX_SHAPES);
    *number = draft->shapes.count;
    VECTOR_PUSH(draft->arena, draft->shapes, shape);
    VECTOR_PUSH(draft->arena, draft->passage_lists, (struct passage_list){passage, passage});
    return IRCOST_OK;
}

/* It changes the rows and the routines as they are read, and leaves nothing else in the target. */
static ircost_status read_slow_multiplier(struct reader *reader, struct word key)
{
    int64_t time;
    TRY(note_key(reader, key, 0));
    TRY(scan_thousandths(&reader->scanner, IRCOST_CYCLE, 1000 * IRCOST_CYCLE, &time));
    reader->draft->multiply_stall = (uint32_t)(time - IRCOST_CYCLE);
    return IRCOST_OK;
}

static const struct {
    const char *key;
    ircost_status (*read)(struct reader *reader, struct word key);
} directives[] = {
    {"shape", read_shape},
    {"port-set", read_named_port_set},
    {"habit", read_habit},
    {"registers", read_registers},
    {"legal", read_legal_types},
    {"ports", read_ports},
    {"tendencies", read_tendencies},
    {"threshold", read_threshold},
    {"plugin", read_plugin_decisions},
    {"space", read_space},
    {"cite", read_citation},
    {"include", read_include},
    {"optional-include", read_include},
    {"core", read_core_facts},
    {"routine", read_routine_time},
    {"slow-multiplier", read_slow_multiplier},
    {"intrinsic", read_callee_line},
    {"assembly", read_callee_line},
};

static ircost_status fail_on_key(struct reader *reader, struct word key)
{
    struct nearest nearest = nearest_to(key);
    nearest_offer(&nearest, word_of("inherit"));
    nearest_offer(&nearest, word_of("correct"));
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        nearest_offer(&nearest, word_of(directives[i].key));
    for (size_t i = 0; i < setting_count; i++)
        nearest_offer(&nearest, word_of(settings[i].key));
    if (!nearest.best.length)
        return scan_unexpected(&reader->scanner, key.chars,
                               "a key such as 'shape', or a type that begins a row");
    return scan_fail(&reader->scanner, key.chars, "unknown key '%.*s'; did you mean '%.*s'?",
                     WORD_ARGUMENTS(key), WORD_ARGUMENTS(nearest.best));
}

static const struct setting *setting_named(struct word key)
{
    for (size_t i = 0; i < setting_count; i++)
        if (word_is(key, settings[i].key))
            return &settings[i];
    return NULL;
}

static ircost_status read_body_line(struct reader *reader, struct word key)
{
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (word_is(key, directives[i].key))
            return directives[i].read(reader, key);
    const struct setting *setting = setting_named(key);
    if (setting)
        return read_setting(reader, key, setting);
    return word_is(key, "inherit") ? read_inherit(reader, key) : fail_on_key(reader, key);
}

static bool is_identity_key(struct word key)
{
    const struct setting *setting = setting_named(key);
    return word_is(key, "inherit") || (setting && setting_is_identity(setting));
}

/* Only a file that is included may leave the version out. */
static ircost_status read_version(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    bool has_content = scan_to_content(scanner);
    if (!has_content && !reader->includer)
        return scan_fail(scanner, scanner->at, "the file is empty; expected '" TARGET_MAGIC " 1'");
    if (!scan_accept(scanner, TARGET_MAGIC))
        return reader->includer ? IRCOST_OK
                                : scan_unexpected(scanner, scanner->at, "'" TARGET_MAGIC " 1'");
    const char *where = scan_blanks(scanner);
    int64_t version;
    TRY(scan_integer(scanner, 1, INT32_MAX, &version));
    if (version > TARGET_FORMAT_VERSION)
        return scan_fail(scanner, where,
                         "the file has format %d, and this ircost reads format %d; upgrade ircost",
                         (int)version, TARGET_FORMAT_VERSION);
    return scan_expect_line_end(scanner);
}

static ircost_status read_lines(struct reader *reader)
{
    TRY(read_version(reader));
    while (scan_to_content(&reader->scanner)) {
        if (reader->has_shape && sees_row(&reader->scanner)) {
            scan_skip_line(&reader->scanner);
            continue;
        }
        if (sees_row(&reader->scanner) && !reader->draft->identity_only)
            return scan_fail(&reader->scanner, reader->scanner.at,
                             "a row needs a 'shape' line before it");
        struct word key = scan_name(&reader->scanner);
        reader->past_identity = reader->past_identity || !is_identity_key(key);
        if (reader->past_identity && reader->draft->identity_only)
            break;
        TRY(read_body_line(reader, key));
        TRY(scan_expect_line_end(&reader->scanner));
    }
    return IRCOST_OK;
}

static ircost_status read_file(struct reader *reader)
{
    struct draft *draft = reader->draft;
    draft->file_count++;
    draft->has_own_files |= !reader->file->source.shipped;
    ircost_status status = read_lines(reader);
    draft->text_length += (size_t)(reader->scanner.at - reader->file->source.text);
    if (status != IRCOST_OK && !reader->blamed)
        scan_add_caret(&reader->scanner);
    return status;
}

static ircost_status fail_on_missing(const struct source_file *file, const char *what,
                                     ircost_error *error)
{
    return fail_at(error, (struct position){file->path, 1, 1}, IRCOST_BAD_TARGET,
                   "the target has no %s", what);
}

static ircost_status read_draft(struct draft *draft, const struct source_file *file,
                                ircost_error *error)
{
    *draft->target = (struct target){.identity = {"", "", "", "", "", "", "", "", false},
                                     .issue_width = 1,
                                     .in_order = true,
                                     .store_forward = IRCOST_CYCLE,
                                     .shortest_insn = 1,
                                     .divergent_intrinsics = "",
                                     .uniform_intrinsics = "",
                                     .induction_order = ORDER_INSTRUCTIONS,
                                     .branch_reach = MAX_SETTING,
                                     .jump_reach = MAX_SETTING};
    struct reader reader = {.scanner = scanner_open(file->text, file->path, error),
                            .draft = draft,
                            .file = ARENA_NEW(draft->arena, struct reader_file)};
    reader.file->source = *file;
    TRY(read_file(&reader));
    struct target_identity *identity = &draft->target->identity;
    identity->accepts = stated_or(identity->accepts, identity->triple);
    if (!*identity->name)
        return fail_on_missing(file, "'name' line at its top", error);
    if (!*identity->accepts)
        return fail_on_missing(file, "'accepts' line at its top, to list the triples of its IR",
                               error);
    draft->target->name = identity->name;
    return IRCOST_OK;
}

ircost_status target_read_identity(struct arena *arena, const struct source_file *file,
                                   struct target_identity *identity, ircost_error *error)
{
    struct target target;
    struct draft draft = {.arena = arena, .target = &target, .identity_only = true};
    TRY(read_draft(&draft, file, error));
    *identity = target.identity;
    return IRCOST_OK;
}

static ircost_status check_essentials(const struct target *target, const struct source_file *file,
                                      ircost_error *error)
{
    const struct register_file *integers = &target->registers[REGISTER_INTEGER];
    if (!target->pointer_bits)
        return fail_on_missing(file, "'pointer-bits' line", error);
    if (!integers->count || !integers->bits)
        return fail_on_missing(file, "'registers integer' line with a count and bits", error);
    for (uint32_t i = 0; i < target->legal_type_count; i++)
        if (is_scalar_integer(target->legal_types[i]))
            return IRCOST_OK;
    return fail_on_missing(file, "'legal' line with an integer type", error);
}

ircost_status target_read(struct arena *arena, const struct source_file *file,
                          const struct target **target, ircost_error *error)
{
    struct draft *draft = ARENA_NEW(arena, struct draft);
    draft->arena = arena;
    draft->target = ARENA_NEW(arena, struct target);
    VECTOR_RESERVE(arena, draft->shapes, USUAL_SHAPES);
    VECTOR_RESERVE(arena, draft->passages, USUAL_SHAPES);
    map_reserve(arena, &draft->shape_numbers, USUAL_SHAPES);
    *target = NULL;
    TRY(read_draft(draft, file, error));
    for (uint32_t i = 0; draft->multiply_stall && i < draft->target->routines.count; i++)
        slow_routine_down(&draft->target->routines.items[i], draft->multiply_stall);
    TRY(finish_rows(draft, error));
    TRY(check_essentials(draft->target, file, error));
    draft->target->longest_insn = MAX(draft->target->longest_insn, draft->target->shortest_insn);
    *target = draft->target;
    return IRCOST_OK;
}

word_list target_included_files(const struct target *target)
{
    return target->draft->included;
}
