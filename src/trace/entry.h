/* How a log spells what an executor reports. Each entry is a word with its kind, and then:
 *
 *   plain     each value's bits
 *   rich      for each value its bits, its symbol, the length of its memory, and that memory
 *   allocate  the address, the size and the alignment
 *   release   the address
 *
 * Above the kind is the event's number, or the storage. */
#ifndef IRCOST_TRACE_ENTRY_H
#define IRCOST_TRACE_ENTRY_H

#include "trace/player.h"

enum entry_kind { ENTRY_PLAIN, ENTRY_RICH, ENTRY_ALLOCATE, ENTRY_RELEASE, ENTRY_KINDS };

union entry_word {
    uint64_t bits;
    void *symbol;
};

/* An event with its values; or if that is NULL, an object that comes or goes. */
struct entry {
    const struct trace_event *event;
    const ircost_value *values;
    bool releases;
    ircost_storage storage;
    uint64_t address, size, align;
};

struct entry_form {
    size_t words;
    bool is_rich, has_symbols;
};

struct entry_form measure_entry(const struct entry *entry);
void write_entry(union entry_word *words, const struct entry *entry, struct entry_form form);

/* The same for the usual event, which is plain. It returns false for any other, and may then have
 * written a part of it. */
static inline bool write_plain_event(union entry_word *words, const struct trace_event *event,
                                     const ircost_value *values)
{
    bool is_plain = !event->needs_memory;
    words[0].bits = (uint64_t)event->number * ENTRY_KINDS + ENTRY_PLAIN;
    for (size_t need = 0; need < event->shown.need_count; need++) {
        words[1 + need].bits = values[need].bits;
        is_plain &= !values[need].symbol;
    }
    return is_plain;
}

struct resolving {
    ircost_resolver *resolver; /* or NULL */
    void *context;
};

void play_entries(struct player *player, const struct script *script, const union entry_word *words,
                  const union entry_word *end, struct resolving resolving);
void forget_symbols(const struct script *script, const union entry_word *words,
                    const union entry_word *end, void (*forget)(void *symbol));

#endif
