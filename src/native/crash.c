/* A record starts as zeros, and each word is written just before its instruction runs. So the crash
 * is at the last word that is not zero, or at the next access if that went through null. */
#include "native/crash.h"

#include "support/cost.h"

static const uint64_t *last_record(const uint64_t *words, size_t count)
{
    const uint64_t *last = NULL;
    for (size_t at = 0; at < count && words[at]; at += words_of_id(words[at]))
        last = &words[at];
    return last && (size_t)(words + count - last) >= words_of_id(*last) ? last : NULL;
}

/* Linux maps nothing in the first 64 KiB, and by default nothing past 48 bits. */
static bool cannot_be_mapped(uint64_t address)
{
    return address < 1 << 16 || address >> 48;
}

struct site crash_site(const struct timed_program *timed, const uint64_t *words, size_t count)
{
    const uint64_t *record = last_record(words, count);
    if (!record || global_of_id(*record) >= timed->program->module->globals.count)
        return (struct site){0};
    const struct timed_function *function = timed->functions[global_of_id(*record)];
    uint32_t number = segment_of_id(*record);
    if (!function || number >= function->segment_count ||
        *record != segment_id(function->events, function->global, number))
        return (struct site){0};
    const struct event_segment *segment = &function->events->segments.items[number];
    uint32_t first = function->events->first_word[segment->first], place = segment->word_count - 1;
    while (place > 1 && !record[place])
        place--;
    ir_ref insn = IR_NONE;
    for (place = MAX(place, 1U); place < segment->word_count; place++) {
        const struct event_word *word = &function->events->words.items[first + place - 1];
        if (word->kind != WORD_ADDRESS)
            continue;
        if (cannot_be_mapped(record[place]))
            return (struct site){function->routine, word->insn};
        insn = word->insn;
    }
    bool calls = segment->ending == ENDS_IN_CALL || segment->ending == ENDS_IN_TAIL_CALL;
    return (struct site){function->routine, calls || insn == IR_NONE ? segment->last : insn};
}
