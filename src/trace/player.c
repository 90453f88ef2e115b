#include "trace/player.h"

struct player *player_new(struct arena *arena, struct timed_program *timed,
                          const struct map *callees)
{
    struct player *player = ARENA_NEW(arena, struct player);
    player->arena = arena;
    player->timeline = timeline_new(arena, timed, (struct timeline_options){.callees = callees});
    return player;
}

void player_copy(struct player *to, const struct player *from)
{
    books_grow(&to->timeline->books); /* for the functions of the frames that it takes on */
    timeline_copy(to->timeline, from ? from->timeline : NULL);
    objects_copy(to->arena, &to->objects, from ? &from->objects : NULL);
    to->progress = from ? from->progress : (struct progress){.open = NULL};
}

static uint64_t bits_of(const ircost_value *values, uint8_t need)
{
    return need == NO_NEED ? 0 : values[need].bits;
}

static uint64_t extent_of(const struct scripted_word *word, const ircost_value *values)
{
    struct extent_operand operands[2] = {{0}};
    for (unsigned at = 0; at < COUNT_OF(operands); at++) {
        const ircost_value *value = word->needs[at] == NO_NEED ? NULL : &values[word->needs[at]];
        if (value)
            operands[at] = (struct extent_operand){value->memory, value->memory ? value->length : 0,
                                                   value->bits};
    }
    uint64_t count = word->needs[2] == NO_NEED
                         ? UINT64_MAX
                         : zero_extend((int64_t)values[word->needs[2]].bits, word->bits);
    return measure_extent((enum extent)word->how, operands[0], operands[1], count);
}

static bool chooses_first(const struct scripted_word *word, uint64_t first, uint64_t second)
{
    /* Extending their signs keeps the order of unsigned numbers too. */
    int64_t a = sign_extend(first, word->bits), b = sign_extend(second, word->bits);
    bool is_less = word->how == OP_SMIN || word->how == OP_SMAX ? a < b : (uint64_t)a < (uint64_t)b;
    return a != b && is_less == (word->how == OP_SMIN || word->how == OP_UMIN);
}

static uint64_t word_value(struct player *player, const struct scripted_word *word,
                           const ircost_value *values)
{
    uint64_t first = bits_of(values, word->needs[0]);
    switch (word->kind) {
    case WORD_ADDRESS:
        return objects_place(&player->objects, first);
    case WORD_INDEXED:
        first += (uint64_t)wrapping_multiply(
            sign_extend(bits_of(values, word->needs[1]), word->bits), word->scale);
        return objects_place(&player->objects, first);
    case WORD_NUMBER:
        return (uint64_t)sign_extend(first, word->bits);
    case WORD_OPERAND:
        return zero_extend((int64_t)first, word->bits);
    case WORD_CHOICE:
        return chooses_first(word, first, bits_of(values, word->needs[1]));
    case WORD_EXTENT:
        return extent_of(word, values);
    default:
        return first;
    }
}

void play_event(struct player *player, const struct trace_event *event, const ircost_value *values)
{
    struct progress *progress = &player->progress;
    for (uint32_t at = 0; at < event->word_count; at++)
        progress->record[event->first_word + at] = word_value(player, &event->words[at], values);
    progress->open = event->settles ? NULL : event;
    if (!event->settles)
        return;
    path_cost_add(&progress->cost, &event->cost, 1);
    progress->record[0] = event->segment;
    if (event->ends_segment && !progress->has_left) /* the function is priced, so it cannot fail */
        (void)timeline_run(player->timeline, progress->record, words_of_id(event->segment), NULL);
    progress->has_left = event->leaves;
}

ircost_timing player_timing(struct player *player)
{
    struct progress *progress = &player->progress;
    struct timeline *timeline = player->timeline;
    const struct trace_event *open = progress->open;
    struct path_cost cost = progress->cost;
    if (open) {
        path_cost_add(&cost, &open->cost, 1);
        progress->record[0] = open->segment;
        for (uint32_t at = open->first_word + open->word_count; at < words_of_id(open->segment);
             at++)
            progress->record[at] = 0;
        if (open->segment)
            timeline_run_last(timeline, progress->record, open->insn);
    }
    add_timed(&cost, timeline);
    ircost_timing timing = public_timing(&cost, &timeline->books.stack);
    timing.guessed = progress->guessed;
    return timing;
}

ircost_timing public_timing(const struct path_cost *cost, const struct stack_peak *stack)
{
    return (ircost_timing){.cycles = cost->of[METRIC_CYCLES],
                           .steps = (uint64_t)cost->of[METRIC_STEPS] / 1000,
                           .insns = saturating_add(cost->of[METRIC_INSNS], 500) / 1000,
                           .latency = cost->of[METRIC_LATENCY],
                           .throughput = cost->of[METRIC_THROUGHPUT],
                           .stack = stack->bytes[LEAN_NONE],
                           .stack_unknown = stack->unknown,
                           .unknown = (uint64_t)cost->unknown,
                           .source = cost->source};
}
