#include "calibrate/call/intrinsic_lines.h"

#include "ir/intrinsic.h"
#include "support/cost.h"
#include "target/architecture.h"
#include "target/callee.h"
#include "llvm/read/signatures.h"

#include <inttypes.h>

enum { RVV_BLOCK_BITS = 64 }; /* of one register, for each unit of vscale */

enum option {
    OPTION_T,
    OPTION_U,
    OPTION_NEEDS,
    OPTION_WITH,
    OPTION_IMM,
    OPTION_K,
    OPTION_FIRST,
    OPTION_LATE
};
static const char *const option_names[] = {"T",   "U", "needs", "with",
                                           "imm", "k", "first", "accumulator"};

struct line {
    struct word pattern;
    struct scanner signature; /* `at` is NULL if LLVM is to give it */
    struct scanner first;     /* the type that the name has before T, if that is stated */
    type_list types[2];
    unsigned stated; /* a bit for each option */
    unsigned trials;
    bool available;
    bool is_masked; /* the twin NAME.mask is meant, which has the arguments that "?" marks */
    VECTOR(int64_t) immediates;
    int64_t constant, constant_argument, accumulator;
};

struct lister {
    struct arena *arena;
    struct type_sets *sets;
    const char *features;
    uint32_t pointer_bits;
    const char *prefix; /* of the back end's names, less "llvm." */
    signature_list fixed;
    struct map listed;
    intrinsic_list *entries;
};

static ircost_status read_trials(struct scanner *scanner, unsigned *trials)
{
    const char *names[TRIALS] = {[TRIAL_LOADS] = "loads", "highs", "lanes", "keep"};
    memcpy((void *)names, (const void *)call_user_names, sizeof call_user_names);
    do {
        unsigned trial;
        TRY(scan_choice(scanner, names, TRIALS, &trial));
        *trials |= 1U << trial;
    } while (scan_accept(scanner, ","));
    return IRCOST_OK;
}

static ircost_status read_option(struct lister *lister, struct scanner *scanner, struct line *line)
{
    unsigned option;
    TRY(scan_field(scanner, option_names, COUNT_OF(option_names), &line->stated, &option));
    switch (option) {
    case OPTION_T:
    case OPTION_U:
        return catalogue_read_types(lister->sets, scanner, &line->types[option]);
    case OPTION_NEEDS:
        do {
            struct word feature = scan_name(scanner);
            line->available &=
                list_has(lister->features,
                         word_of(arena_format(lister->arena, "+%.*s", WORD_ARGUMENTS(feature))));
        } while (scan_accept(scanner, ","));
        return IRCOST_OK;
    case OPTION_WITH:
        return read_trials(scanner, &line->trials);
    case OPTION_IMM:
        do {
            int64_t value;
            TRY(scan_integer(scanner, INT64_MIN, INT64_MAX, &value));
            VECTOR_PUSH(lister->arena, line->immediates, value);
        } while (scan_accept(scanner, ","));
        return IRCOST_OK;
    case OPTION_FIRST:
        line->first = *scanner;
        (void)scan_token(scanner);
        return IRCOST_OK;
    case OPTION_K:
        TRY(scan_integer(scanner, INT64_MIN, INT64_MAX, &line->constant));
        return scan_accept(scanner, "@")
                   ? scan_integer(scanner, 0, CALL_MAX_ARGUMENTS - 1, &line->constant_argument)
                   : IRCOST_OK;
    default:
        return scan_integer(scanner, 0, CALL_MAX_ARGUMENTS - 1, &line->accumulator);
    }
}

static ircost_status read_line(struct lister *lister, struct scanner *scanner, struct line *line)
{
    *line = (struct line){.pattern = scan_token(scanner),
                          .constant_argument = NO_ARGUMENT,
                          .accumulator = NO_ARGUMENT};
    line->available = !scan_accept(scanner, "never");
    const char *options = scan_blanks(scanner) + strcspn(scanner->at, "=");
    if (memchr(scanner->at, '(', (size_t)(options - scanner->at))) {
        line->signature = *scanner;
        while (*--options != ')' && options > scanner->at)
            continue;
        scanner->at = options + 1;
    }
    while (!scan_at_line_end(scanner))
        TRY(read_option(lister, scanner, line));
    for (unsigned i = 0; i < 2; i++)
        if (!(line->stated >> i & 1))
            VECTOR_PUSH(lister->arena, line->types[i], NO_TYPE);
    return IRCOST_OK;
}

/* What a letter of a signature stands for; no type if it is none. */
static struct value_type derived_type(const struct lister *lister, char letter,
                                      const struct value_type types[2])
{
    struct value_type type = types[0];
    switch (letter) {
    case 'T':
    case 'U':
        return types[letter - 'T'];
    case 'E':
        return lane_type(type);
    case 'M':
        return mask_type(type);
    case 'W':
        return integer_type(lister->pointer_bits);
    case 'I':
    case 'F':
        type.kind = letter == 'I' ? SCALAR_INTEGER : SCALAR_FLOAT;
        return type;
    case 'D':
        return with_lane_bits(type, 2 * type.bits);
    case 'N':
        return with_lane_bits(type, type.bits / 2);
    case 'R':
        return with_lanes(type, RVV_BLOCK_BITS / MAX(type.bits, 1U));
    case 'H':
        return with_lanes(with_lane_bits(type, type.bits / 2), 2U * type.lanes);
    case 'Q':
        return with_lanes(with_lane_bits(type, type.bits / 4), 4U * type.lanes);
    default:
        return NO_TYPE;
    }
}

/* Letters apply from right to left, so that "IN" is the integer of T's narrower form. */
static ircost_status read_value(const struct lister *lister, struct scanner *scanner,
                                const struct value_type types[2], struct call_value *value)
{
    *value = (struct call_value){.type = "ptr"};
    if (scan_accept(scanner, "ptr")) {
        int64_t space = 0;
        struct value_type element;
        if (scan_accept(scanner, "to ")) {
            TRY(scan_type(scanner, &element));
            value->attributes =
                arena_format(lister->arena, "elementtype(%s)", type_text(lister->arena, element));
        }
        if (!scan_accept(scanner, "addrspace("))
            return IRCOST_OK;
        TRY(scan_integer(scanner, 0, INT32_MAX, &space));
        value->type = arena_format(lister->arena, "ptr addrspace(%d)", (int)space);
        return scan_expect(scanner, ")");
    }
    size_t letters = strspn(scan_blanks(scanner), "TUEMWIFDNRHQ");
    struct value_type derived[2] = {types[0], types[1]};
    for (size_t i = letters; i-- > 0;)
        derived[0] = derived_type(lister, scanner->at[i], derived);
    if (letters && !derived[0].bits)
        return scan_fail(scanner, scanner->at, "this stands for no type; state T= or U=");
    scanner->at += letters;
    if (!letters)
        TRY(scan_type(scanner, &derived[0]));
    *value = (struct call_value){.type = type_text(lister->arena, derived[0]),
                                 .machine_type = derived[0]};
    return IRCOST_OK;
}

static const char *constant_of(struct arena *arena, struct value_type type, int64_t value)
{
    if (type.kind != SCALAR_INTEGER)
        return "zeroinitializer";
    const char *lane =
        type.bits == 1 ? (value & 1 ? "true" : "false") : arena_format(arena, "%" PRId64, value);
    return type.lanes ? arena_format(arena, "splat (i%u %s)", type.bits, lane) : lane;
}

static ircost_status read_arguments(const struct lister *lister, const struct line *line,
                                    struct scanner *scanner, struct intrinsic_entry *entry)
{
    for (uint32_t next = 0; !scan_accept(scanner, ")"); (void)scan_accept(scanner, ",")) {
        struct call_value argument;
        bool is_absent = scan_accept(scanner, "?") && !line->is_masked;
        TRY(read_value(lister, scanner, entry->types, &argument));
        bool is_number = scan_sees_number(scanner), is_listed = scan_accept(scanner, "imm");
        int64_t value = 1;
        if (is_number)
            TRY(scan_integer(scanner, INT64_MIN, INT64_MAX, &value));
        if (is_listed && line->immediates.count)
            value = line->immediates.items[MIN(next, line->immediates.count - 1)];
        next += is_listed;
        if (is_absent)
            continue;
        if (is_number || is_listed)
            argument.constant = constant_of(lister->arena, argument.machine_type, value);
        else if (argument.machine_type.kind == SCALAR_INTEGER &&
                 line->constant_argument == NO_ARGUMENT)
            entry->constant = (uint8_t)entry->call.arguments.count;
        VECTOR_PUSH(lister->arena, entry->call.arguments, argument);
    }
    return IRCOST_OK;
}

static ircost_status read_signature(const struct lister *lister, const struct line *line,
                                    struct scanner scanner, struct intrinsic_entry *entry)
{
    for (bool more = !scan_accept(&scanner, "void"); more; more = scan_accept(&scanner, ",")) {
        struct call_value result;
        TRY(read_value(lister, &scanner, entry->types, &result));
        VECTOR_PUSH(lister->arena, entry->call.results, result);
    }
    TRY(scan_expect(&scanner, "("));
    TRY(read_arguments(lister, line, &scanner, entry));
    if (!(line->stated >> OPTION_K & 1) || entry->constant >= entry->call.arguments.count)
        entry->constant = NO_ARGUMENT;
    else
        entry->value =
            constant_of(lister->arena, entry->call.arguments.items[entry->constant].machine_type,
                        line->constant);
    return IRCOST_OK;
}

static ircost_status add_entry(struct lister *lister, const struct line *line, const char *name,
                               const struct value_type types[2], struct scanner signature)
{
    struct callee_name split = split_intrinsic_name(word_of(name));
    struct intrinsic_entry entry = {.stem = arena_copy_text(lister->arena, name, split.stem.length),
                                    .types = {types[0], types[1]},
                                    .call.callee = arena_format(lister->arena, "@%s", name),
                                    .trials = line->trials,
                                    .accumulator = (uint8_t)line->accumulator,
                                    .constant = (uint8_t)line->constant_argument};
    uint32_t *listed = map_slot(lister->arena, &lister->listed,
                                hash_mix(hash_string(name), row_key(types[0], types[1])));
    bool is_first = *listed == MAP_ABSENT;
    *listed = 0;
    if (!is_first || !line->available)
        return IRCOST_OK;
    TRY(read_signature(lister, line, signature, &entry));
    if (line->first.at) {
        struct scanner scanner = line->first;
        struct call_value first;
        TRY(read_value(lister, &scanner, types, &first));
        entry.types[0] = first.machine_type;
        entry.types[1] = types[0];
    }
    if (split.types[0].kind) { /* the name itself ends like a type, as amdgcn.mul.i24 does */
        entry.types[1] = split.types[1].kind ? split.types[1] : entry.types[0];
        entry.types[0] = split.types[0];
    }
    if (entry.call.arguments.count <= CALL_MAX_ARGUMENTS)
        VECTOR_PUSH(lister->arena, *lister->entries, entry);
    return IRCOST_OK;
}

static ircost_status add_overloads(struct lister *lister, const struct line *line, const char *name)
{
    for (uint32_t t = 0; t < line->types[0].count; t++)
        for (uint32_t u = 0; u < line->types[1].count; u++)
            TRY(add_entry(lister, line, name,
                          (struct value_type[2]){line->types[0].items[t], line->types[1].items[u]},
                          line->signature));
    return IRCOST_OK;
}

static ircost_status add_entries(struct lister *lister, struct scanner scanner)
{
    struct line line;
    TRY(read_line(lister, &scanner, &line));
    const char *name = arena_format(lister->arena, "llvm.%.*s", WORD_ARGUMENTS(line.pattern));
    if (line.signature.at) {
        TRY(add_overloads(lister, &line, name));
        line.is_masked = strchr(line.signature.at, '?') != NULL;
        return line.is_masked
                   ? add_overloads(lister, &line, arena_format(lister->arena, "%s.mask", name))
                   : IRCOST_OK;
    }
    for (uint32_t i = 0; i < lister->fixed.count; i++) {
        const struct signature *fixed = &lister->fixed.items[i];
        if (pattern_matches(word_of(name), word_of(fixed->name)))
            TRY(add_entry(
                lister, &line, fixed->name, (struct value_type[2]){NO_TYPE, NO_TYPE},
                scanner_within(fixed->types, (struct position){fixed->name, 1, 1}, scanner.error)));
    }
    return IRCOST_OK;
}

ircost_status list_intrinsics(struct catalogue *catalogue, const struct target *target,
                              const char *features, intrinsic_list *entries, ircost_error *error)
{
    struct arena *arena = catalogue->arena;
    struct lister lister = {
        .arena = arena,
        .features = features,
        .pointer_bits = target->pointer_bits,
        .prefix = arena_format(arena, "%s.",
                               architecture_fact(arena, target->identity.triple, "intrinsics", "")),
        .entries = entries};
    for (uint32_t i = 0; i < catalogue->lines.count; i++) {
        const struct catalogue_line *line = &catalogue->lines.items[i];
        if (!word_is(line->key, "intrinsic") ||
            (!has_prefix(line->text, lister.prefix) &&
             is_processor_intrinsic(arena_format(arena, "llvm.%s", line->text))))
            continue;
        if (!lister.sets) {
            TRY(catalogue_open_sets(catalogue, target, &lister.sets, error));
            lister.fixed = list_signatures(arena, arena_format(arena, "llvm.%s", lister.prefix));
        }
        word_list texts = {0};
        TRY(expand_braces(arena, line->text, line->at, &texts, error));
        for (uint32_t k = 0; k < texts.count; k++)
            TRY(add_entries(&lister, scanner_within(texts.items[k], line->at, error)));
    }
    return IRCOST_OK;
}
