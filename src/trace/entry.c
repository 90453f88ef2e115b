#include "trace/entry.h"

#include <string.h>

enum { RICH_WORDS = 3, ALLOCATE_WORDS = 4, RELEASE_WORDS = 2 };

static size_t words_for(size_t bytes)
{
    return bytes / sizeof(union entry_word) + (bytes % sizeof(union entry_word) != 0);
}

/* The members that a need does not ask for may hold anything. */
static size_t length_of(const struct entry *entry, size_t need)
{
    return is_memory(&entry->event->shown.needs[need]) && entry->values[need].memory
               ? entry->values[need].length
               : 0;
}

struct entry_form measure_entry(const struct entry *entry)
{
    if (!entry->event)
        return (struct entry_form){.words = entry->releases ? RELEASE_WORDS : ALLOCATE_WORDS};
    size_t count = entry->event->shown.need_count, memory = 0;
    bool has_symbols = false;
    for (size_t need = 0; need < count; need++) {
        has_symbols |= entry->values[need].symbol != NULL;
        memory += words_for(length_of(entry, need));
    }
    bool is_rich = has_symbols || memory;
    return (struct entry_form){1 + (is_rich ? RICH_WORDS * count + memory : count), is_rich,
                               has_symbols};
}

void write_entry(union entry_word *words, const struct entry *entry, struct entry_form form)
{
    if (!entry->event) {
        const uint64_t object[ALLOCATE_WORDS] = {
            entry->releases ? ENTRY_RELEASE : entry->storage * ENTRY_KINDS + ENTRY_ALLOCATE,
            entry->address, entry->size, entry->align};
        memcpy(words, object, form.words * sizeof *words);
        return;
    }
    words++->bits =
        (uint64_t)entry->event->number * ENTRY_KINDS + (form.is_rich ? ENTRY_RICH : ENTRY_PLAIN);
    for (size_t need = 0; need < entry->event->shown.need_count; need++) {
        words++->bits = entry->values[need].bits;
        if (!form.is_rich)
            continue;
        size_t length = length_of(entry, need);
        words++->symbol = entry->values[need].symbol;
        words++->bits = length;
        if (length)
            memcpy(words, entry->values[need].memory, length);
        words += words_for(length);
    }
}

/* Returns what follows it. An event's values go to `values`. */
static inline const union entry_word *read_entry(const struct script *script,
                                                 const union entry_word *words, struct entry *entry,
                                                 ircost_value *values)
{
    uint64_t kind = words->bits % ENTRY_KINDS, number = words->bits / ENTRY_KINDS;
    if (kind == ENTRY_RELEASE) {
        *entry = (struct entry){.releases = true, .address = words[1].bits};
        return words + RELEASE_WORDS;
    }
    if (kind == ENTRY_ALLOCATE) {
        *entry = (struct entry){.storage = (ircost_storage)number,
                                .address = words[1].bits,
                                .size = words[2].bits,
                                .align = words[3].bits};
        return words + ALLOCATE_WORDS;
    }
    entry->event = script->events.items[number];
    words++;
    for (size_t need = 0; need < entry->event->shown.need_count; need++) {
        if (kind == ENTRY_PLAIN) {
            values[need] = (ircost_value){.bits = words++->bits};
            continue;
        }
        values[need] =
            (ircost_value){words[0].bits, words + RICH_WORDS, words[2].bits, words[1].symbol};
        words += RICH_WORDS + words_for(words[2].bits);
    }
    return words;
}

static bool resolve(struct resolving resolving, ircost_value *value)
{
    ircost_value resolved = {0};
    if (!resolving.resolver || !resolving.resolver(resolving.context, value->symbol, &resolved))
        return false;
    *value = resolved;
    return true;
}

void play_entries(struct player *player, const struct script *script, const union entry_word *words,
                  const union entry_word *end, struct resolving resolving)
{
    ircost_value values[MOST_NEEDS];
    for (struct entry entry; words < end;) {
        bool is_rich = words->bits % ENTRY_KINDS == ENTRY_RICH;
        words = read_entry(script, words, &entry, values);
        for (size_t need = 0; is_rich && need < entry.event->shown.need_count; need++)
            if (values[need].symbol && !resolve(resolving, &values[need]))
                player->progress.guessed++;
        if (entry.event)
            play_event(player, entry.event, values);
        else if (entry.releases)
            objects_remove(&player->objects, entry.address);
        else
            objects_add(player->arena, &player->objects, entry.storage, entry.address, entry.size,
                        entry.align);
    }
}

void forget_symbols(const struct script *script, const union entry_word *words,
                    const union entry_word *end, void (*forget)(void *symbol))
{
    ircost_value values[MOST_NEEDS];
    for (struct entry entry; words < end;) {
        words = read_entry(script, words, &entry, values);
        for (size_t need = 0; entry.event && need < entry.event->shown.need_count; need++)
            if (values[need].symbol)
                forget(values[need].symbol);
    }
}
