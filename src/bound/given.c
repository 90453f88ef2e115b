/* The rounds that the user states for loops, with --given or in the source.
 *
 * A loop is known by where its statement begins, which the compiler records on each branch that
 * goes back. The line of such a branch will not do, as it may be that of a loop inside. */
#include "bound/frame.h"

#include "support/cost.h"
#include "support/strings.h"
#include "target/scanner.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define ANNOTATION "loopbound"

enum { MOST_STARTS = 4 };

/* More than one where the compiler has given nested loops one header. */
struct starts {
    uint32_t count;
    bool is_mixed; /* it has none, since some of its ways back may be those of any loop */
    struct ir_location of[MOST_STARTS];
};

static const char *full_path(struct arena *arena, const struct ir_location *at)
{
    return *at->file == '/' || !*at->directory
               ? at->file
               : arena_format(arena, "%s/%s", at->directory, at->file);
}

static struct starts starts_of(const struct frame *frame, uint32_t loop)
{
    const struct bound_source *source = &frame->bounder->source;
    const struct flow_block *header = &frame->flow->blocks[frame->flow->loops[loop].header];
    uint32_t seen[MOST_STARTS] = {0}, unknown = 0;
    struct starts starts = {0};
    for (uint32_t at = 0; at < header->predecessor_count; at++) {
        uint32_t from = header->predecessors[at], known = 0;
        if (!flow_in_loop(frame->flow, loop, from))
            continue;
        uint32_t start = source->loop_start(source->context, frame->function, from);
        while (known < starts.count && seen[known] != start)
            known++;
        if (known < starts.count)
            continue;
        if (!start || starts.count == MOST_STARTS) {
            unknown++;
            continue;
        }
        seen[starts.count] = start;
        starts.of[starts.count++] = frame->function->module->locations.items[start];
    }
    return unknown && starts.count ? (struct starts){.is_mixed = true} : starts;
}

static bool names_file(const char *given, const char *path)
{
    while (has_prefix(given, "./"))
        given += 2;
    size_t before = strlen(path) - strlen(given);
    return has_suffix(path, given) && (!before || path[before - 1] == '/');
}

static const char *header_name(const struct frame *frame, uint32_t loop)
{
    struct ir_name name = frame->function->blocks[frame->flow->loops[loop].header].name;
    return name.text ? name.text : arena_format(frame->bounder->scratch, "%" PRIu32, name.number);
}

/* `start` may be NULL. A loop that was inlined belongs to the function that it was written in. */
static bool names_loop(const struct frame *frame, const struct given_time *given, uint32_t loop,
                       const struct ir_location *start)
{
    struct arena *arena = frame->bounder->scratch;
    const char *symbol = ir_function_global(frame->function)->name;
    if (given->line)
        return start && start->line == given->line &&
               names_file(given->name, full_path(arena, start));
    if (given->header)
        return name_matches(arena, given->name, symbol) &&
               !strcmp(given->header, header_name(frame, loop));
    return name_matches(arena, given->name, start && start->inlined_at ? start->function : symbol);
}

/* One that names the loop itself wins over one for its whole function, and else the last. */
static const struct given_time *option_for(const struct frame *frame, uint32_t loop,
                                           const struct ir_location *start)
{
    const struct image_facts *facts = frame->bounder->facts;
    const struct given_time *found = NULL;
    for (uint32_t at = 0; at < facts->times.count; at++) {
        const struct given_time *next = &facts->times.items[at];
        arena_reset(frame->bounder->scratch);
        if (!next->is_loop || !names_loop(frame, next, loop, start))
            continue;
        frame->bounder->is_matched[at] = true;
        if (!found || !(found->line || found->header) || next->line || next->header)
            found = next;
    }
    return found;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool has_loop_keyword(const char *line, size_t length)
{
    for (size_t at = 0, end = 0; at < length; at = MAX(end, at + 1)) {
        for (end = at; end < length && is_word_character(line[end]);)
            end++;
        if (list_has("for while do loop", (struct word){line + at, end - at}))
            return true;
    }
    return false;
}

/* The N of "loopbound max N" or "loopbound min M max N"; -1 if the line has neither. */
static int64_t annotated_rounds(const char *line)
{
    const char *at = strstr(line, ANNOTATION);
    if (!at)
        return -1;
    at += strlen(ANNOTATION);
    at += strspn(at, " \t:");
    if (has_prefix(at, "min"))
        at += strlen("min") + strspn(at + strlen("min"), " \t0123456789");
    if (!has_prefix(at, "max"))
        return -1;
    at += strlen("max") + strspn(at + strlen("max"), " \t");
    char *end = NULL;
    unsigned long long rounds = strtoull(at, &end, 10);
    /* Anything else after it, as in 1,000 or 4 * 8, may change its meaning. */
    const char *rest = end + strspn(end, " \t");
    bool is_whole = !*rest || *rest == '"' || has_prefix(rest, "*/") || has_prefix(rest, "//") ||
                    (strchr(",;:.", *end) && !isdigit((unsigned char)*(end + 1)));
    return isdigit((unsigned char)*at) && is_whole && rounds <= UINT32_MAX ? (int64_t)rounds : -1;
}

/* Text that is copied from a web page has no-break spaces. */
static const char *with_plain_spaces(struct arena *arena, const char *line)
{
    char *copy = arena_copy_string(arena, line);
    for (char *at = copy; (at = strstr(at, "\xc2\xa0")) != NULL;)
        memset(at, ' ', 2);
    return copy;
}

/* It is for the first loop on its own line, or on the next if it stands alone. */
static struct given_rounds annotation_for(struct bounder *bounder, const struct ir_location *start)
{
    const source_text *text = shelf_text(&bounder->shelf, full_path(bounder->scratch, start));
    const char *line = with_plain_spaces(bounder->scratch, source_line(text, start->line));
    const char *above = with_plain_spaces(bounder->scratch, source_line(text, start->line - 1));
    above += strspn(above, " \t");
    bool stands_alone = has_prefix(above, "//") || has_prefix(above, "#") ||
                        (has_prefix(above, "/*") && !has_loop_keyword(above, strlen(above))) ||
                        (has_prefix(above, "_Pragma") && !has_loop_keyword(above, strlen(above)));
    int64_t rounds = annotated_rounds(line);
    rounds = rounds < 0 && stands_alone ? annotated_rounds(above) : rounds;
    size_t before = start->column ? MIN(start->column - 1, strlen(line)) : strlen(line);
    if (rounds < 0 || has_loop_keyword(line, before))
        return (struct given_rounds){NO_COUNT, NULL};
    return (struct given_rounds){(uint64_t)rounds + 1,
                                 arena_format(bounder->arena, "%s:%" PRIu32 ":loop=%" PRId64,
                                              base_name(start->file), start->line, rounds)};
}

static struct given_rounds rounds_by(const struct given_time *option)
{
    return option ? (struct given_rounds){(uint64_t)option->amount / 1000 + 1, option->text}
                  : (struct given_rounds){NO_COUNT, NULL};
}

struct given_rounds given_rounds_of(const struct frame *frame, uint32_t loop)
{
    struct bounder *bounder = frame->bounder;
    struct starts starts = starts_of(frame, loop);
    const struct given_time *option = option_for(frame, loop, starts.count ? starts.of : NULL);
    if (option && option->header)
        return rounds_by(option);
    if (!starts.count)
        return rounds_by(starts.is_mixed ? NULL : option);
    struct given_rounds all = {1, NULL};
    for (const struct ir_location *start = starts.of; start < starts.of + starts.count; start++) {
        option = option_for(frame, loop, start);
        struct given_rounds one =
            option && option->line ? rounds_by(option) : annotation_for(bounder, start);
        one = one.text ? one : rounds_by(option);
        if (!one.text || __builtin_mul_overflow(all.runs, one.runs, &all.runs) ||
            all.runs > INT64_MAX)
            return rounds_by(NULL);
        all.text = all.text ? arena_format(bounder->arena, "%s, %s", all.text, one.text) : one.text;
    }
    return all;
}

void refuse_loop(struct frame *frame, uint32_t loop)
{
    struct bounder *bounder = frame->bounder;
    struct starts starts = starts_of(frame, loop);
    const char *fault = frame->loops[loop].has_exit ? "has no bound" : "never ends";
    struct site header = {frame->routine,
                          frame->function->blocks[frame->flow->loops[loop].header].first};
    struct place place = site_place(bounder->arena, header);
    if (starts.count != 1) {
        obstruct_at(bounder, place, "the loop %s; state its rounds with --given %s:loop%%%s=N",
                    fault, place.function, place.block);
        return;
    }
    place.file = starts.of->file;
    place.line = starts.of->line;
    obstruct_at(bounder, place,
                "the loop %s; state its rounds with --given %s:%" PRIu32
                ":loop=N, or there with /* " ANNOTATION " max N */",
                fault, base_name(place.file), place.line);
}

void refute_rounds(struct frame *frame, uint32_t loop)
{
    uint32_t header = frame->flow->loops[loop].header;
    obstruct(frame->bounder, (struct site){frame->routine, frame->function->blocks[header].first},
             "the loop makes more rounds than %s states", frame->loops[loop].given.text);
}
