/* Turns the catalogue's `types`, `ladder` and `probe` lines into entries for one target. Where two
 * lines name the same shape and types, the first counts. */
#include "calibrate/catalogue/catalogue.h"
#include "calibrate/catalogue/expression.h"
#include "calibrate/catalogue/probe.h"
#include "support/cost.h"
#include "target/architecture.h"

enum { SMALLEST_VECTOR = 32, FULL_VECTOR = 128, MOST_REGISTERS = 4, MAX_SET_NESTING = 8 };
enum { DEFAULT_CONSTANT = 5, DEFAULT_MOST_INSNS = 1000 };

struct named_set {
    struct word name;
    type_list types;
    rung_list rungs;
    bool is_ladder;
};

struct lister {
    struct arena *arena;
    struct catalogue *catalogue;
    const struct target *target;
    uint32_t vector_bits; /* 0 where there are no vector registers */
    uint32_t vscale;      /* 0 where there are no scalable ones */
    bool configures;
    struct scanner scanner;
    VECTOR(struct named_set) sets;
    struct map listed;
};

static void add_type(const struct lister *lister, type_list *list, struct value_type type)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (same_type(list->items[i], type))
            return;
    VECTOR_PUSH(lister->arena, *list, type);
}

static void add_vectors(const struct lister *lister, type_list *list, struct value_type lane,
                        uint32_t least_bits, uint32_t most_bits)
{
    for (uint32_t bits = least_bits; bits && bits <= most_bits; bits *= 2)
        if (bits / lane.bits >= 2)
            add_type(lister, list, with_lanes(lane, bits / lane.bits));
}

static void add_scalable(const struct lister *lister, type_list *list, struct value_type lane)
{
    for (uint32_t i = 0; i < lister->target->legal_type_count; i++) {
        struct value_type legal = lister->target->legal_types[i];
        if (legal.scalable && same_type(lane_type(legal), lane))
            add_type(lister, list, legal);
    }
}

/* Of two and of four times the longest that is legal. */
static void add_wide_scalable(const struct lister *lister, type_list *list, struct value_type lane)
{
    type_list legal = {0};
    add_scalable(lister, &legal, lane);
    for (uint32_t times = 2; legal.count && times <= MOST_REGISTERS; times *= 2) {
        struct value_type longest = legal.items[legal.count - 1];
        add_type(lister, list, with_lanes(longest, times * longest.lanes));
    }
}

static bool has_legal_vector(const struct target *target, struct value_type lane)
{
    for (uint32_t i = 0; i < target->legal_type_count; i++)
        if (target->legal_types[i].lanes && same_type(lane_type(target->legal_types[i]), lane))
            return true;
    return false;
}

enum set_function {
    SET_VECTORS,
    SET_FULL,
    SET_WIDEST,
    SET_WIDE,
    SET_LEGAL,
    SET_NATIVE,
    SET_MASKS,
    SET_SCALABLE
};
static const char *const set_functions[] = {"vectors", "full",   "widest", "wide",
                                            "legal",   "native", "masks",  "scalable"};

static void apply_set_function(const struct lister *lister, enum set_function function,
                               struct value_type type, type_list *list)
{
    const struct target *target = lister->target;
    uint32_t widest = has_legal_vector(target, type) ? lister->vector_bits : 0;
    const uint32_t least[] = {SMALLEST_VECTOR, MIN(widest, FULL_VECTOR), widest};
    bool fits = is_scalar_integer(type) && type.bits <= target->registers[REGISTER_INTEGER].bits;
    if (function <= SET_WIDEST) {
        add_vectors(lister, list, type, least[function], widest);
        add_scalable(lister, list, type);
    } else if (function == SET_WIDE) {
        add_vectors(lister, list, type, 2 * widest, MOST_REGISTERS * widest);
        add_wide_scalable(lister, list, type);
    } else if (function == SET_SCALABLE) {
        if (type.scalable)
            add_type(lister, list, type);
    } else if (function == SET_MASKS) {
        add_type(lister, list, mask_type(type));
    } else if (target_has_legal_type(target, type) || (function == SET_NATIVE && fits)) {
        add_type(lister, list, type);
    }
}

static const struct named_set *find_set(const struct lister *lister, struct word name,
                                        bool is_ladder)
{
    for (uint32_t i = 0; i < lister->sets.count; i++) {
        const struct named_set *set = &lister->sets.items[i];
        if (set->is_ladder == is_ladder && same_word(set->name, name))
            return set;
    }
    return NULL;
}

static ircost_status read_types(struct lister *lister, unsigned nesting, type_list *list);

static ircost_status read_set_call(struct lister *lister, struct word name, unsigned nesting,
                                   type_list *list)
{
    struct scanner *scanner = &lister->scanner;
    scanner->at = name.chars;
    unsigned function;
    TRY(scan_choice(scanner, set_functions, COUNT_OF(set_functions), &function));
    if (nesting == MAX_SET_NESTING)
        return scan_fail(scanner, name.chars, "sets nest at most %d deep", MAX_SET_NESTING);
    TRY(scan_expect(scanner, "("));
    type_list inner = {0};
    TRY(read_types(lister, nesting + 1, &inner));
    for (uint32_t i = 0; i < inner.count; i++)
        apply_set_function(lister, function, inner.items[i], list);
    return scan_expect(scanner, ")");
}

static ircost_status read_types(struct lister *lister, unsigned nesting, type_list *list)
{
    struct scanner *scanner = &lister->scanner;
    do {
        struct value_type type;
        const char *end = scanner->at;
        if (value_type_parse(&end, &type) && *end != '-') {
            scanner->at = end;
            add_type(lister, list, type);
            continue;
        }
        struct word name = scan_name(scanner);
        const struct named_set *set = find_set(lister, name, false);
        if (*scanner->at == '(')
            TRY(read_set_call(lister, name, nesting, list));
        else if (word_is(name, "word"))
            add_type(lister, list, integer_type(lister->target->pointer_bits));
        else if (!set)
            return scan_unexpected(scanner, name.chars, "a type, or a name from a 'types' line");
        else
            for (uint32_t i = 0; i < set->types.count; i++)
                add_type(lister, list, set->types.items[i]);
    } while (scan_accept(scanner, ","));
    return IRCOST_OK;
}

static ircost_status read_rung(struct scanner *scanner, struct rung *rung)
{
    TRY(scan_guard(scanner, &rung->guard));
    rung->pinned = rung->guard.low == rung->guard.high;
    rung->value = rung->guard.low;
    if (!scan_accept(scanner, "@"))
        return IRCOST_OK;
    rung->pinned = true;
    return scan_integer(scanner, rung->guard.low, rung->guard.high, &rung->value);
}

static ircost_status read_rungs(struct lister *lister, rung_list *list)
{
    do {
        struct scanner ahead = lister->scanner;
        const struct named_set *set = find_set(lister, scan_name(&ahead), true);
        if (set) {
            lister->scanner = ahead;
            for (uint32_t i = 0; i < set->rungs.count; i++)
                VECTOR_PUSH(lister->arena, *list, set->rungs.items[i]);
        } else {
            struct rung rung;
            TRY(read_rung(&lister->scanner, &rung));
            VECTOR_PUSH(lister->arena, *list, rung);
        }
    } while (scan_accept(&lister->scanner, ","));
    return IRCOST_OK;
}

static ircost_status read_named_set(struct lister *lister, bool is_ladder)
{
    struct scanner *scanner = &lister->scanner;
    struct named_set set = {.name = scan_name(scanner), .is_ladder = is_ladder};
    if (find_set(lister, set.name, is_ladder))
        return scan_fail(scanner, set.name.chars, "'%.*s' is already defined",
                         WORD_ARGUMENTS(set.name));
    TRY(scan_expect(scanner, "="));
    TRY(is_ladder ? read_rungs(lister, &set.rungs) : read_types(lister, 0, &set.types));
    VECTOR_PUSH(lister->arena, lister->sets, set);
    return scan_expect_line_end(scanner);
}

enum formula { FORMULA_WHERE, FORMULA_LANES, FORMULA_LIMIT, FORMULA_COUNT };

struct probe_line {
    struct shape *shape;
    struct probe_options *options;
    type_list types[2];
    bool has_types[2];
    bool scalable;                       /* the shape has a meaning on scalable vectors too */
    const char *formulas[FORMULA_COUNT]; /* where each begins, or NULL */
};

static ircost_status read_valued_option(struct lister *lister, struct probe_line *line,
                                        unsigned *seen)
{
    enum { OPTION_T = FORMULA_COUNT, OPTION_U, OPTION_IMM, OPTION_K, OPTION_MOST };
    static const char *const names[] = {"where", "lanes", "limit", "T",     "U",
                                        "imm",   "k",     "most",  "versus"};
    struct scanner *scanner = &lister->scanner;
    unsigned option;
    int64_t number;
    TRY(scan_field(scanner, names, COUNT_OF(names), seen, &option));
    if (option < FORMULA_COUNT) {
        line->formulas[option] = scanner->at;
        return evaluate_operand(scanner, &(struct bindings){0}, &number);
    }
    switch (option) {
    case OPTION_T:
    case OPTION_U:
        line->has_types[option - OPTION_T] = true;
        return read_types(lister, 0, &line->types[option - OPTION_T]);
    case OPTION_IMM:
        return read_rungs(lister, &line->options->rungs);
    case OPTION_K:
        return scan_integer(scanner, INT64_MIN, INT64_MAX, &line->options->constant);
    case OPTION_MOST:
        TRY(scan_integer(scanner, 0, DEFAULT_MOST_INSNS, &number));
        line->options->most_insns = (uint32_t)number;
        return IRCOST_OK;
    default: {
        struct shape *versus = ARENA_NEW(lister->arena, struct shape);
        line->options->versus = versus;
        return scan_shape(scanner, lister->arena, versus);
    }
    }
}

static ircost_status read_options(struct lister *lister, struct probe_line *line)
{
    struct scanner *scanner = &lister->scanner;
    for (unsigned seen = 0; !scan_at_line_end(scanner);)
        if (scan_accept(scanner, "always"))
            line->options->always = true;
        else if (scan_accept(scanner, "keeps"))
            line->options->keeps = true;
        else if (scan_accept(scanner, "sizes"))
            line->options->sizes = true;
        else if (scan_accept(scanner, "scalable"))
            line->scalable = true;
        else if (scan_accept(scanner, "parallel"))
            line->options->parallel = true;
        else if (scan_accept(scanner, "share"))
            line->options->share = true;
        else
            TRY(read_valued_option(lister, line, &seen));
    if (shape_has_second_type(line->shape) != line->has_types[1])
        return scan_fail(scanner, scanner->line_start, "a line has U= if its shape has :U");
    if (shape_has_immediate(line->shape) != (line->options->rungs.count > 0))
        return scan_fail(scanner, scanner->line_start, "a line has imm= if its shape has imm");
    return IRCOST_OK;
}

/* It has been read once already, so it cannot fail. */
static int64_t formula_value(const struct lister *lister, const char *formula,
                             const struct catalogue_entry *entry, int64_t otherwise)
{
    struct bindings bindings = {.type = entry->type,
                                .second = entry->second,
                                .word = lister->target->pointer_bits,
                                .vector = lister->vector_bits,
                                .vscale = lister->vscale,
                                .configures = lister->configures};
    struct scanner scanner = scanner_within(formula, entry->at, NULL);
    int64_t value;
    return formula && evaluate_operand(&scanner, &bindings, &value) == IRCOST_OK ? value
                                                                                 : otherwise;
}

static void add_entry(struct lister *lister, const struct probe_line *line,
                      struct catalogue_entry entry)
{
    if (entry.second.kind != SCALAR_NONE && !entry.second.lanes) {
        int64_t lanes =
            formula_value(lister, line->formulas[FORMULA_LANES], &entry, entry.type.lanes);
        if (lanes < 0 || lanes > MAX_VECTOR_LANES)
            return;
        entry.second.lanes = (uint16_t)lanes;
        entry.second.scalable = lanes && entry.type.scalable;
        if (lanes && total_bits(entry.second) > (uint64_t)MOST_REGISTERS * lister->vector_bits)
            return;
    }
    if (((entry.type.scalable || entry.second.scalable) && !line->scalable) ||
        !formula_value(lister, line->formulas[FORMULA_WHERE], &entry, true))
        return;
    entry.limit = formula_value(lister, line->formulas[FORMULA_LIMIT], &entry, INT64_MAX);
    uint64_t key = hash_mix(hash_string(entry.shape->text), row_key(entry.type, entry.second));
    uint32_t *listed = map_slot(lister->arena, &lister->listed, key);
    if (*listed == MAP_ABSENT)
        VECTOR_PUSH(lister->arena, lister->catalogue->entries, entry);
    *listed = 0;
}

static ircost_status read_probe_line(struct lister *lister)
{
    struct probe_line line = {.shape = ARENA_NEW(lister->arena, struct shape),
                              .options = ARENA_NEW(lister->arena, struct probe_options)};
    line.options->constant = DEFAULT_CONSTANT;
    line.options->most_insns = DEFAULT_MOST_INSNS;
    TRY(scan_shape(&lister->scanner, lister->arena, line.shape));
    TRY(read_options(lister, &line));
    for (unsigned i = 0; i < 2; i++)
        if (!line.has_types[i])
            add_type(lister, &line.types[i], NO_TYPE);
    for (uint32_t t = 0; t < line.types[0].count; t++)
        for (uint32_t u = 0; u < line.types[1].count; u++)
            add_entry(lister, &line,
                      (struct catalogue_entry){.shape = line.shape,
                                               .type = line.types[0].items[t],
                                               .second = line.types[1].items[u],
                                               .options = line.options,
                                               .at = lister->scanner.start});
    return IRCOST_OK;
}

static ircost_status read_lines(struct lister *lister, const char *key, ircost_error *error)
{
    for (uint32_t i = 0; i < lister->catalogue->lines.count; i++) {
        const struct catalogue_line *line = &lister->catalogue->lines.items[i];
        word_list texts = {0};
        if (word_is(line->key, key))
            TRY(expand_braces(lister->arena, line->text, line->at, &texts, error));
        for (uint32_t k = 0; k < texts.count; k++) {
            lister->scanner = scanner_within(texts.items[k], line->at, error);
            TRY(word_is(line->key, "probe") ? read_probe_line(lister)
                                            : read_named_set(lister, word_is(line->key, "ladder")));
        }
    }
    return IRCOST_OK;
}

struct type_sets {
    struct lister lister;
};

ircost_status catalogue_open_sets(struct catalogue *catalogue, const struct target *target,
                                  struct type_sets **sets, ircost_error *error)
{
    *sets = ARENA_NEW(catalogue->arena, struct type_sets);
    (*sets)->lister = (struct lister){.arena = catalogue->arena,
                                      .catalogue = catalogue,
                                      .target = target,
                                      .vector_bits = target->registers[REGISTER_VECTOR].bits};
    return read_lines(&(*sets)->lister, "types", error);
}

ircost_status catalogue_read_types(struct type_sets *sets, struct scanner *scanner, type_list *list)
{
    sets->lister.scanner = *scanner;
    TRY(read_types(&sets->lister, 0, list));
    *scanner = sets->lister.scanner;
    return IRCOST_OK;
}

ircost_status catalogue_list_entries(struct catalogue *catalogue, const struct target *target,
                                     ircost_error *error)
{
    struct type_sets *sets;
    TRY(catalogue_open_sets(catalogue, target, &sets, error));
    struct lister lister = sets->lister;
    if (target->vector_length) {
        lister.vscale = target_vscale(target);
        lister.configures =
            *architecture_fact(lister.arena, target->identity.triple, "configures", "");
    }
    TRY(read_lines(&lister, "ladder", error));
    return read_lines(&lister, "probe", error);
}
