/* Folded stacks, for flame-graph viewers: on each line the functions of a stack from the outermost,
 * between semicolons, and then its own cycles. */
#include "report/run/run.h"

#include "format/terminal.h"

#include <inttypes.h>
#include <string.h>

/* A semicolon would end the frame, and a last word of digits would be read as a second count. */
static const char *frame_text(struct arena *arena, const struct stack_share *stack)
{
    const char *name = stack_name(arena, stack), *space = strrchr(name, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")])
        space = NULL;
    struct text text = {.arena = arena};
    const char *rest = name;
    for (const char *at = name; *at; at++) {
        if (*at != ';' && at != space)
            continue;
        terminal_add_bytes(&text, rest, (size_t)(at - rest));
        text_format(&text, "\\%02X", (unsigned)*at);
        rest = at + 1;
    }
    terminal_add(&text, rest);
    return text_string(&text);
}

static void add_stack(struct text *out, const struct stack_share *stacks, const char *const *frames,
                      uint32_t at)
{
    if (stacks[at].parent != IR_NONE) {
        add_stack(out, stacks, frames, stacks[at].parent);
        text_add(out, ";");
    }
    text_add(out, frames[at]);
}

void write_run_folded(struct text *out, const struct run_report *report)
{
    const struct breakdown *breakdown = &report->timings->breakdown;
    struct arena *arena = arena_new_child(out->arena);
    const char **frames = ARENA_ARRAY(arena, const char *, breakdown->stacks.count);
    int64_t carried = IRCOST_CYCLE / 2; /* counts are whole, and must still add up */
    for (uint32_t at = 0; at < breakdown->stacks.count; at++) {
        frames[at] = frame_text(arena, &breakdown->stacks.items[at]);
        carried += breakdown->stacks.items[at].self;
        if (carried < IRCOST_CYCLE)
            continue;
        add_stack(out, breakdown->stacks.items, frames, at);
        text_format(out, " %" PRId64 "\n", carried / IRCOST_CYCLE);
        carried %= IRCOST_CYCLE;
    }
    arena_free(arena);
}
