#include "trace/log.h"

#include "api/handle.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_WORDS = 32 };
/* A piece is full at about the size of a player, so that folding it into one costs no memory. */
enum { FULL_WORDS = 1 << 15 };
/* The most that a path keeps so that its symbols can be resolved. */
enum { MOST_KEPT_WORDS = 1 << 24 };
/* Playing so many takes several times as long as making a player. */
enum { WORTH_A_PLAYER = 1 << 11 };

struct piece {
    uint64_t users; /* paths that end here, and pieces that follow */
    struct piece *before;
    struct player *state; /* at its end, with all guesses taken; or NULL */
    union entry_word *words;
    uint32_t count, capacity;
    uint32_t earlier_words; /* that were kept before it when it was begun */
    bool has_symbols;
    bool is_symbolic; /* it had some, or one before it had when it was begun */
};

struct piece *log_share(struct piece *path)
{
    if (path)
        path->users++;
    return path;
}

static void drop_words(struct log *log, struct piece *piece)
{
    if (piece->has_symbols && log->forget)
        forget_symbols(log->script, piece->words, piece->words + piece->count, log->forget);
    if (log->played == piece)
        log->played = NULL;
    free(piece->words);
    piece->words = NULL;
    piece->count = piece->capacity = piece->earlier_words = 0;
    piece->has_symbols = false;
}

void log_release(struct log *log, struct piece *path)
{
    while (path && !--path->users) {
        struct piece *before = path->before;
        drop_words(log, path);
        if (path->state)
            arena_free(path->state->arena);
        free(path);
        path = before;
    }
}

/* Its state must be kept already. */
static void let_go(struct log *log, struct piece *piece)
{
    bool is_played = log->played == piece && log->played_words == piece->count;
    drop_words(log, piece);
    log_release(log, piece->before);
    piece->before = NULL;
    piece->is_symbolic = false;
    if (is_played) {
        log->played = piece;
        log->played_words = 0;
    }
}

static void keep_state(struct log *log, struct piece *piece)
{
    log->unborn = arena_new_child(log->arena);
    struct player *state = player_new(log->unborn, log->script->timed, &log->callees);
    player_copy(state, log->player);
    piece->state = state;
    log->unborn = NULL;
}

struct reading {
    struct log *log;
    struct piece *path;
    struct resolving resolving;
    ircost_timing *timing;
};

/* Whether playing up to the piece's end gives what it would with all guesses taken. */
static bool takes_guesses(const struct reading *reading, const struct piece *piece)
{
    return !reading->resolving.resolver || !piece->is_symbolic;
}

/* Lists the pieces to play, and readies the player. Returns the words of the first to pass over. */
static uint32_t find_route(const struct reading *reading)
{
    struct log *log = reading->log;
    struct piece *piece = reading->path;
    log->route.count = 0;
    for (; piece; piece = piece->before) {
        bool serves = takes_guesses(reading, piece);
        if (serves && piece->state && (piece != log->played || log->played_words < piece->count))
            break;
        VECTOR_PUSH(log->arena, log->route, piece);
        if (serves && piece == log->played)
            return log->played_words;
    }
    player_copy(log->player, piece ? piece->state : NULL);
    return 0;
}

/* The piece that is to keep its state, or NULL. It is the middle of what other paths may play too:
 * further on, fewer would, and yet one more reading halves what is left. */
static const struct piece *worth_keeping(const struct reading *reading, uint32_t played)
{
    struct piece *const *route = reading->log->route.items;
    uint32_t count = reading->log->route.count, last = count;
    int64_t words = -(int64_t)played;
    while (last > 1 && takes_guesses(reading, route[last - 1]))
        words += route[--last]->count;
    if (words < WORTH_A_PLAYER)
        return NULL;
    for (words /= 2; words > route[last]->count; last++)
        words -= route[last]->count;
    return route[last];
}

static void play_path(const struct reading *reading)
{
    struct log *log = reading->log;
    if (!log->player) {
        log->unborn = arena_new_child(log->arena);
        log->player = player_new(log->unborn, log->script->timed, &log->callees);
        log->unborn = NULL;
    }
    uint32_t played = find_route(reading);
    const struct piece *kept = worth_keeping(reading, played);
    for (uint32_t at = log->route.count; at-- > 0; played = 0) {
        struct piece *piece = log->route.items[at];
        if (played < piece->count)
            play_entries(log->player, log->script, piece->words + played,
                         piece->words + piece->count, reading->resolving);
        if (piece != kept || piece->state)
            continue;
        keep_state(log, piece);
        if (!piece->is_symbolic)
            let_go(log, piece);
    }
    log->played = takes_guesses(reading, reading->path) ? reading->path : NULL;
    log->played_words = reading->path->count;
}

static ircost_status read_path(void *context)
{
    const struct reading *reading = context;
    struct log *log = reading->log;
    play_path(reading);
    if (log->player->progress.open)
        log->played = NULL;
    *reading->timing = player_timing(log->player);
    return IRCOST_OK;
}

static ircost_status fold_path(void *context)
{
    const struct reading *reading = context;
    if (!reading->path->state) {
        play_path(reading);
        keep_state(reading->log, reading->path);
    }
    let_go(reading->log, reading->path);
    return IRCOST_OK;
}

/* A player that was stopped halfway is good for nothing. */
static ircost_status guard_player(guarded_work *work, struct reading reading, ircost_error *error)
{
    struct log *log = reading.log;
    ircost_status status = arena_guard(log->arena, work, &reading, error);
    if (status == IRCOST_OK)
        return status;
    arena_free(log->unborn);
    arena_free(log->player ? log->player->arena : NULL);
    log->unborn = NULL;
    log->player = NULL;
    log->played = NULL;
    return status;
}

ircost_status log_read(struct log *log, struct piece *path, struct resolving resolving,
                       ircost_timing *timing, ircost_error *error)
{
    if (path && log->script->timed)
        return guard_player(read_path, (struct reading){log, path, resolving, timing}, error);
    *timing = (ircost_timing){0};
    return IRCOST_OK;
}

static ircost_status begin_piece(struct log *log, struct piece **path, ircost_error *error)
{
    struct piece *last = *path;
    bool folds = last && log->script->timed &&
                 (last->earlier_words + last->count >= MOST_KEPT_WORDS ||
                  (last->count >= FULL_WORDS && !last->is_symbolic));
    if (folds)
        TRY(guard_player(fold_path, (struct reading){.log = log, .path = last}, error));
    struct piece *piece = calloc(1, sizeof *piece);
    if (!piece)
        return fail_for_memory(error);
    *piece = (struct piece){.users = 1,
                            .before = last,
                            .earlier_words = last ? last->earlier_words + last->count : 0,
                            .is_symbolic = last && last->is_symbolic};
    *path = piece;
    return IRCOST_OK;
}

static ircost_status grow_piece(struct piece *piece, size_t words, ircost_error *error)
{
    if (words > MOST_KEPT_WORDS)
        return fail_with(error, IRCOST_LIMIT, "an event's memory is past the limit of %zu bytes",
                         MOST_KEPT_WORDS * sizeof *piece->words);
    uint32_t capacity =
        MAX(MAX(2 * piece->capacity, (uint32_t)FIRST_WORDS), piece->count + (uint32_t)words);
    union entry_word *grown = malloc(capacity * sizeof *grown);
    if (!grown)
        return fail_for_memory(error);
    if (piece->count)
        memcpy(grown, piece->words, piece->count * sizeof *grown);
    free(piece->words);
    piece->words = grown;
    piece->capacity = capacity;
    return IRCOST_OK;
}

static bool is_open(const struct piece *piece)
{
    return piece && piece->users == 1 && !piece->state && piece->count < FULL_WORDS;
}

ircost_status log_add(struct log *log, struct piece **path, const struct entry *entry,
                      ircost_error *error)
{
    struct entry_form form = measure_entry(entry);
    /* What comes before the first symbol gets a piece of its own, which can then keep its state. */
    if (!is_open(*path) || (form.has_symbols && !(*path)->is_symbolic))
        TRY(begin_piece(log, path, error));
    struct piece *piece = *path;
    if (form.words > piece->capacity - piece->count)
        TRY(grow_piece(piece, form.words, error));
    write_entry(piece->words + piece->count, entry, form);
    piece->count += (uint32_t)form.words;
    piece->has_symbols |= form.has_symbols;
    piece->is_symbolic |= form.has_symbols;
    return IRCOST_OK;
}

ircost_status log_event(struct log *log, struct piece **path, const struct trace_event *event,
                        const ircost_value *values, ircost_error *error)
{
    struct piece *piece = *path;
    uint32_t words = 1 + (uint32_t)event->shown.need_count;
    if (!is_open(piece) || words > piece->capacity - piece->count ||
        !write_plain_event(piece->words + piece->count, event, values))
        return log_add(log, path, &(struct entry){.event = event, .values = values}, error);
    piece->count += words;
    return IRCOST_OK;
}
