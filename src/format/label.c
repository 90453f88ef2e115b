#include "format/label.h"

#include "format/demangle.h"
#include "format/short_name.h"
#include "format/terminal.h"
#include "support/cost.h"
#include "support/strings.h"

enum { NARROWEST_PART = 12, READABLE_PART = 28 };

static const char *made_safe(struct arena *arena, const char *string)
{
    struct text safe = {.arena = arena};
    terminal_add(&safe, string);
    return text_string(&safe);
}

static const char *whole_text(struct arena *arena, struct label_part part)
{
    if (!part.text)
        return "";
    return made_safe(arena, part.kind == PART_SYMBOL ? demangle(arena, part.text) : part.text);
}

static uint32_t least_width(enum part_kind kind, const char *whole)
{
    if (kind == PART_WORDS)
        return terminal_width_of(whole);
    if (kind == PART_LIST)
        return MIN((uint32_t)strcspn(whole, ","), (uint32_t)READABLE_PART);
    return MIN(terminal_width_of(kind == PART_PATH ? base_name(whole) : whole),
               (uint32_t)READABLE_PART);
}

/* Keeps both ends, since names and paths that are alike mostly differ at one of them. */
static const char *cut_middle(struct arena *arena, const char *text, uint32_t width)
{
    if (terminal_fits(text, width))
        return text;
    const char *end = text + strlen(text) - width / 2;
    while ((*end & 0xc0) == 0x80)
        end++;
    struct text cut = {.arena = arena};
    terminal_add_fitted(&cut, text, width - terminal_width_of(end));
    text_add(&cut, end);
    return cut.chars;
}

static const char *inner_folders(const char *path, uint32_t width)
{
    while (strchr(path, '/') && (!terminal_fits(path, width) || strstr(path, "../")))
        path = strchr(path, '/') + 1;
    return path;
}

static const char *first_items(struct arena *arena, const char *list, uint32_t width)
{
    char *items = arena_copy_string(arena, list);
    while (strrchr(items, ',') && !terminal_fits(items, width))
        *strrchr(items, ',') = '\0';
    return items;
}

static const char *shorten(struct arena *arena, struct label_part part, const char *whole,
                           uint32_t width)
{
    if (terminal_fits(whole, width))
        return whole;
    if (part.kind == PART_PATH)
        return cut_middle(arena, inner_folders(whole, width), width);
    if (part.kind == PART_LIST)
        return cut_middle(arena, first_items(arena, whole, width), width);
    if (part.kind == PART_SYMBOL)
        return cut_middle(arena, made_safe(arena, short_name(arena, part.text, width)), width);
    if (part.kind == PART_PROSE)
        return abridge_names(arena, whole);
    struct text cut = {.arena = arena};
    terminal_add_fitted(&cut, whole, width);
    return cut.chars;
}

/* Each part takes what the later ones leave if they stay whole. Failing that, a path or a list is
 * content with its least width, and any other part takes an even share. */
const char *label_fit(struct arena *arena, const struct label *label, uint32_t width)
{
    const char *texts[LABEL_PARTS];
    int64_t room = width, wanted = 0, waiting = 0;
    for (unsigned at = 0; at < LABEL_PARTS; at++) {
        texts[at] = whole_text(arena, label->parts[at]);
        if (label->parts[at].kind == PART_WORDS) {
            room -= terminal_width_of(texts[at]);
        } else {
            wanted += terminal_width_of(texts[at]);
            waiting += *texts[at] != '\0';
        }
    }
    for (unsigned kind = PART_PATH; kind <= PART_QUOTE; kind++)
        for (unsigned at = 0; at < LABEL_PARTS && wanted > room; at++) {
            if (label->parts[at].kind != kind || !*texts[at])
                continue;
            wanted -= terminal_width_of(texts[at]);
            int64_t share = room / waiting--;
            if (kind < PART_SYMBOL)
                share = MIN(share, (int64_t)least_width(kind, texts[at]));
            share = MAX(MAX(share, room - wanted), (int64_t)NARROWEST_PART);
            texts[at] = shorten(arena, label->parts[at], texts[at], (uint32_t)share);
            room -= terminal_width_of(texts[at]);
        }
    struct text out = {.arena = arena};
    for (unsigned at = 0; at < LABEL_PARTS; at++)
        text_add(&out, texts[at]);
    return text_string(&out);
}

uint32_t label_least_width(struct arena *arena, const struct label *label)
{
    uint32_t width = 0;
    for (const struct label_part *part = label->parts; part < label->parts + LABEL_PARTS; part++)
        width += least_width(part->kind, whole_text(arena, *part));
    return width;
}
