#include "timing/core/cache.h"

#include <string.h>

enum { TLB_WAYS = 8, LINES_PER_MASK = 32, NEAR_LINES = 2 };

static struct sets shape_of_sets(uint32_t entries, uint32_t ways)
{
    ways = MIN(MAX(ways, 1U), MAX(entries, 1U));
    return (struct sets){.count = entries / ways, .ways = ways};
}

/* An outer level's tags take megabytes, and a short run needs none. */
static void make_tags(struct arena *arena, struct sets *sets)
{
    if (!sets->tags)
        sets->tags = ARENA_ARRAY(arena, uint32_t, (size_t)sets->count * sets->ways);
}

static struct sets new_sets(struct arena *arena, uint32_t entries, uint32_t ways)
{
    struct sets sets = shape_of_sets(entries, ways);
    make_tags(arena, &sets);
    return sets;
}

/* The first level is indexed by bits of the address, so its sets are a power of two. */
static struct sets first_level(struct arena *arena, uint32_t lines, uint32_t ways)
{
    uint32_t count = lines / MAX(ways, 1U);
    count = count ? UINT32_C(1) << (31 - __builtin_clz(count)) : 1;
    return new_sets(arena, lines / count * count, lines / count);
}

void caches_init(struct caches *caches, struct arena *arena, const struct target *target,
                 int64_t hit_latency)
{
    static const enum core_fact levels[OUTER_LEVELS][4] = {
        {CORE_L2_LATENCY, CORE_L2_LINE_TIME, CORE_L2_SIZE, CORE_L2_WAYS},
        {CORE_L3_LATENCY, CORE_L3_LINE_TIME, CORE_L3_SIZE, CORE_L3_WAYS},
        {CORE_MEMORY_LATENCY, CORE_MEMORY_LINE_TIME}};
    uint32_t line = MAX(core_fact(target, CORE_LINE_SIZE), 8U);
    *caches = (struct caches){
        .arena = arena,
        .data = first_level(arena, core_fact(target, CORE_L1D_SIZE) / line,
                            core_fact(target, CORE_L1D_WAYS)),
        .code = first_level(arena, core_fact(target, CORE_L1I_SIZE) / line,
                            core_fact(target, CORE_L1I_WAYS)),
        .tlb = new_sets(arena, core_fact(target, CORE_TLB_ENTRIES), TLB_WAYS),
        .second_tlb = new_sets(arena, core_fact(target, CORE_TLB_SECOND_ENTRIES), TLB_WAYS),
        .line_bits = (unsigned)__builtin_ctz(line),
        .page_bits = (unsigned)__builtin_ctz(MAX(core_fact(target, CORE_PAGE_SIZE), line)),
        .spread = core_fact(target, CORE_L2_SPREAD),
        .most_misses = core_fact(target, CORE_MISSES),
        .longest_stride = core_fact(target, CORE_PREFETCH_STRIDE),
        .tlb_latency = core_fact(target, CORE_TLB_LATENCY),
        .tlb_walk = core_fact(target, CORE_TLB_WALK),
        .code_epoch = 1};
    for (unsigned level = 0; level < OUTER_LEVELS; level++) {
        caches->further[level] = MAX(core_fact(target, levels[level][0]) - hit_latency, 0);
        caches->line_time[level] = core_fact(target, levels[level][1]);
        if (level + 1 == OUTER_LEVELS)
            break;
        struct sets *sets = &caches->outer[level];
        *sets = shape_of_sets(core_fact(target, levels[level][2]) / line,
                              core_fact(target, levels[level][3]));
        sets->filled = ARENA_ARRAY(arena, uint8_t, sets->count);
    }
    caches->set_time = core_fact(target, CORE_L3_SET_TIME);
    caches->set_time = caches->set_time ? caches->set_time : caches->further[0];
}

static void copy_or_clear(void *to, const void *from, size_t size)
{
    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

static void copy_sets(struct arena *arena, struct sets *to, const struct sets *from)
{
    bool used = from && from->used;
    if (used)
        make_tags(arena, to);
    if (used || to->used) {
        copy_or_clear(to->tags, used ? from->tags : NULL,
                      (size_t)to->count * to->ways * sizeof *to->tags);
        if (to->filled)
            copy_or_clear(to->filled, used ? from->filled : NULL, to->count);
    }
    to->used = used;
}

static void copy_map(struct arena *arena, struct map *to, const struct map *from)
{
    if (to->count)
        memset(to->entries, 0, to->capacity * sizeof *to->entries);
    to->count = 0;
    for (uint32_t at = 0; from && from->count && at < from->capacity; at++)
        if (from->entries[at].taken)
            *map_slot(arena, to, from->entries[at].key) = from->entries[at].value;
}

#define PART(from, field) ((from) ? &(from)->field : NULL)

void caches_copy(struct caches *to, const struct caches *from)
{
    copy_sets(to->arena, &to->data, PART(from, data));
    copy_sets(to->arena, &to->code, PART(from, code));
    copy_sets(to->arena, &to->tlb, PART(from, tlb));
    copy_sets(to->arena, &to->second_tlb, PART(from, second_tlb));
    for (unsigned level = 0; level + 1 < OUTER_LEVELS; level++)
        copy_sets(to->arena, &to->outer[level], PART(from, outer[level]));
    copy_map(to->arena, &to->written_back, PART(from, written_back));
    copy_map(to->arena, &to->stable_pages, PART(from, stable_pages));
    to->state = from ? from->state : (struct cache_state){.next_miss = 0};
    to->code_epoch++;
}

/* Returns the tag that has to leave, or 0. */
static uint32_t sets_insert(struct sets *sets, uint32_t set, uint32_t tag)
{
    uint32_t *tags = sets->tags + (size_t)set * sets->ways;
    sets->used = true;
    for (uint32_t way = 0; way < sets->ways && tag; way++) {
        uint32_t older = tags[way];
        tags[way] = tag;
        tag = older;
    }
    return tag;
}

/* As sets_insert(), for an outer level. */
static uint32_t outer_insert(struct sets *sets, uint32_t set, uint32_t tag, uint32_t *chance)
{
    uint32_t *tags = sets->tags + (size_t)set * sets->ways;
    sets->used = true;
    if (sets->filled[set] < sets->ways) {
        tags[sets->filled[set]++] = tag;
        return 0;
    }
    *chance = *chance * 1664525 + 1013904223;
    uint32_t *way = tags + ((uint64_t)*chance * sets->ways >> 32), victim = *way;
    *way = tag;
    return victim;
}

/* Looks at every way, since the host could not predict where to stop. */
static bool outer_remove(struct sets *sets, uint32_t set, uint32_t tag)
{
    uint32_t *tags = sets->tags + (size_t)set * sets->ways, place = 0;
    for (uint32_t way = 0; way < sets->filled[set]; way++)
        place |= tags[way] == tag ? way + 1 : 0;
    if (place)
        tags[place - 1] = tags[--sets->filled[set]];
    return place != 0;
}

uint64_t stable_address(struct caches *caches, uint64_t address)
{
    enum { LEAST_PAGE_BITS = 12 }; /* by which any system moves a mapping */
    uint64_t page = address >> LEAST_PAGE_BITS;
    struct renamed_page *recent = &caches->state.renamed[page % RENAMED_PAGES];
    if (recent->page != page) {
        uint32_t *number = map_slot(caches->arena, &caches->stable_pages, page);
        if (*number == MAP_ABSENT)
            *number = caches->stable_pages.count;
        *recent = (struct renamed_page){page, STABLE_ADDRESS_END +
                                                  ((uint64_t)*number << LEAST_PAGE_BITS)};
    }
    return recent->stable + (address & ((1U << LEAST_PAGE_BITS) - 1));
}

struct delay translate_page(struct caches *caches, uint32_t page)
{
    struct sets *first = &caches->tlb, *second = &caches->second_tlb;
    struct delay delay = {0, CAUSE_TLB};
    caches->state.last_page = page;
    if (sets_touch(first, hash_slot(page, first->count), page))
        return delay;
    bool full = sets_insert(first, hash_slot(page, first->count), page) != 0;
    if (!second->count)
        delay.time = full ? caches->tlb_walk : 0;
    else if (sets_touch(second, hash_slot(page, second->count), page))
        delay.time = caches->tlb_latency;
    else if (sets_insert(second, hash_slot(page, second->count), page))
        delay.time = caches->tlb_walk; /* where its set had room, the page is new */
    return delay;
}

static uint32_t physical_line(const struct caches *caches, uint32_t line)
{
    unsigned inner = caches->page_bits - caches->line_bits;
    uint32_t frame = (uint32_t)hash_pair(line >> inner, 0);
    uint32_t offset = line + (uint32_t)((uint64_t)frame * caches->spread >> 32);
    return frame << inner | (offset & ((UINT32_C(1) << inner) - 1));
}

static uint32_t set_of(const struct sets *sets, uint32_t physical)
{
    return sets->count & (sets->count - 1) ? physical % sets->count : physical & (sets->count - 1);
}

static enum cause take_from_outside(struct caches *caches, uint32_t line)
{
    uint32_t physical = physical_line(caches, line);
    for (unsigned level = 0; level + 1 < OUTER_LEVELS; level++) {
        struct sets *sets = &caches->outer[level];
        if (sets->used && outer_remove(sets, set_of(sets, physical), line))
            return (enum cause)(CAUSE_L2 + level);
    }
    caches->state.new_lines++;
    /* Masks are kept inverted, since a map's new value has every bit set. */
    uint32_t fresh = map_get(&caches->written_back, line / LINES_PER_MASK);
    return fresh >> line % LINES_PER_MASK & 1 ? CAUSE_DEPENDENCY : CAUSE_MEMORY;
}

static void evict(struct caches *caches, uint32_t line)
{
    for (unsigned level = 0; line && level + 1 < OUTER_LEVELS; level++) {
        struct sets *sets = &caches->outer[level];
        if (!sets->count)
            continue;
        make_tags(caches->arena, sets);
        line = outer_insert(sets, set_of(sets, physical_line(caches, line)), line,
                            &caches->state.chance);
    }
    if (line)
        *map_slot(caches->arena, &caches->written_back, line / LINES_PER_MASK) &=
            ~(UINT32_C(1) << line % LINES_PER_MASK);
}

enum cause fetch_line(struct caches *caches, uint32_t line)
{
    enum cause cause = take_from_outside(caches, line);
    caches->state.far_lines += cause != CAUSE_L2;
    evict(caches, sets_insert(&caches->data, line & (caches->data.count - 1), line));
    return cause;
}

/* A miss is foreseen if its instruction has missed by the same step before, or if it goes on from
 * two misses in a row of neighbouring lines. */
static bool was_prefetched(struct caches *caches, uint32_t line, uint32_t insn)
{
    struct stream *own = &caches->state.by_insn[hash_slot(insn, STREAMS)];
    int32_t step = (int32_t)(line - own->line);
    uint64_t distance = (uint64_t)(step < 0 ? -(int64_t)step : step);
    bool foreseen = step && distance << caches->line_bits <= caches->longest_stride &&
                    (step == own->step || (distance <= NEAR_LINES && own->step / step > 0 &&
                                           own->step / step <= NEAR_LINES));
    *own = (struct stream){line, step};
    struct stream *by_line = caches->state.by_line;
    int32_t direction = by_line[(line - 1) % STREAMS].line == line - 1   ? 1
                        : by_line[(line + 1) % STREAMS].line == line + 1 ? -1
                                                                         : 0;
    foreseen |= direction && caches->longest_stride &&
                by_line[(line - (uint32_t)direction) % STREAMS].step == direction;
    by_line[line % STREAMS] = (struct stream){line, direction};
    return foreseen;
}

struct delay miss_line(struct caches *caches, uint32_t line, uint32_t insn, int64_t entered,
                       int64_t now)
{
    struct cache_state *state = &caches->state;
    enum cause cause = fetch_line(caches, line);
    bool prefetched = was_prefetched(caches, line, insn);
    if (cause == CAUSE_DEPENDENCY)
        return (struct delay){0, cause};
    unsigned level = cause - CAUSE_L2;
    /* Accesses are met in the program's order, not in that of time, so the bandwidth is counted
     * from when they entered. */
    state->busy_until[level] = MAX(state->busy_until[level], entered) + caches->line_time[level];
    /* A set takes one line at a time, which slows a stride of its size whatever the level. */
    int64_t *set = &state->set_filled[(line & (caches->data.count - 1)) % FILLS];
    *set = MAX(*set, entered) + MIN(level ? caches->set_time : INT64_MAX, caches->further[level]);
    int64_t ready = MAX(now, MAX(state->busy_until[level], *set));
    if (!prefetched) {
        int64_t *miss = &state->misses[state->next_miss];
        ready = MAX(ready, MAX(now, caches->most_misses ? *miss : 0) + caches->further[level]);
        *miss = ready;
        state->next_miss = state->next_miss + 1 < caches->most_misses ? state->next_miss + 1 : 0;
    }
    state->fills[line % FILLS] = (struct fill){line, cause, ready};
    return (struct delay){ready - now, cause};
}

/* Hits leave the order of a set alone, so that a caller may skip them while the epoch lasts. The
 * lines after the first are fetched beside it. */
int64_t fetch_code(struct caches *caches, uint64_t address, uint32_t bytes)
{
    struct sets *sets = &caches->code;
    int64_t time = 0;
    for (uint32_t line = line_of(caches, address), last = line_of(caches, address + bytes - 1);
         sets->count && bytes && line <= last; line++) {
        const uint32_t *tags = sets->tags + (size_t)(line & (sets->count - 1)) * sets->ways;
        uint32_t way = 0;
        while (way < sets->ways && tags[way] != line)
            way++;
        if (way < sets->ways)
            continue;
        enum cause cause = take_from_outside(caches, line);
        if (cause != CAUSE_DEPENDENCY)
            time += (time ? caches->line_time : caches->further)[cause - CAUSE_L2];
        uint32_t victim = sets_insert(sets, line & (sets->count - 1), line);
        caches->code_epoch += victim != 0;
        evict(caches, victim);
    }
    return time;
}
