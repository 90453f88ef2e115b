#include "calibrate/survey/facts.h"

#include "support/cost.h"
#include "target/architecture.h"

#include <stdlib.h>

enum {
    MOST_REGISTERS = 256, /* a machine of virtual registers is taken to have this many */
    MOST_ARGUMENTS = 64,
    WIDEST_VECTOR = 512,
    FEWEST_CASES = 2,
    SOME_CASES = 32,
    MOST_CASES = 64,
    TAG_BYTES = 32,
    NEAREST_LOG2 = 6,
    FARTHEST_LOG2 = 21,
    UNLIMITED_REACH = 1 << 30,
};

struct inquiry {
    struct probe_batch *batch;
    struct target *target;
    VECTOR(struct value_type) legal;
    finding_list far_rows;
    bool incomplete;
    const char *absent; /* a template that the catalogue lacks */
    struct outcome missing;
};

/* As in a result, a missing answer reads as unsupported, and the work is done again later. */
static const struct outcome *ask(struct inquiry *inquiry, struct probe probe)
{
    const struct outcome *outcome = probe_batch_ask(inquiry->batch, &probe);
    inquiry->incomplete |= !outcome;
    return outcome ? outcome : &inquiry->missing;
}

static const struct outcome *ask_in_mode(struct inquiry *inquiry, const char *name,
                                         struct value_type type, int64_t imm, uint16_t mode)
{
    const struct ir_template *function =
        catalogue_template(inquiry->batch->context.catalogue, name);
    if (!function || !function->whole) {
        inquiry->absent = name;
        return &inquiry->missing;
    }
    struct probe probe = probe_of_function(function, type, imm);
    probe.mode = mode;
    return ask(inquiry, probe);
}

static const struct outcome *ask_fact(struct inquiry *inquiry, const char *name,
                                      struct value_type type, int64_t imm)
{
    return ask_in_mode(inquiry, name, type, imm, 0);
}

static const struct outcome *ask_operation(struct inquiry *inquiry, enum opcode op,
                                           struct value_type type)
{
    struct shape_node root = {.kind = SHAPE_OPERATION, .code = (int32_t)op};
    return ask(inquiry, probe_of_operation(root, type, inquiry->target->pointer_bits));
}

/* The data layout lists them, as in "-n8:16:32:64". */
static void find_legal_integers(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->batch->arena;
    const char *at = inquiry->batch->toolchain->layout;
    while ((at = strstr(at, "-n")) != NULL && (at[2] < '0' || at[2] > '9'))
        at++;
    uint32_t bits = inquiry->target->pointer_bits;
    if (!at)
        VECTOR_PUSH(arena, inquiry->legal, integer_type(bits));
    for (char *end; at; at = *end == ':' ? end - 1 : NULL) {
        bits = (uint32_t)strtoul(at + 2, &end, 10);
        VECTOR_PUSH(arena, inquiry->legal, integer_type(bits));
    }
    inquiry->target->registers[REGISTER_INTEGER].bits = bits;
}

static bool is_short(const struct outcome *outcome, unsigned most)
{
    /* A configuration may take its length from a register. */
    return outcome->supported && !outcome->calls && outcome->size.insns &&
           (outcome->configuration ? outcome->size.insns : total_insns(outcome)) <= most;
}

/* A register holds a type as it is if one instruction adds it and one loads it. A stack of
 * registers needs an exchange or two besides. */
static void try_type(struct inquiry *inquiry, struct value_type type)
{
    unsigned most = type.bits == 80 ? 3 : 1;
    bool adds = is_short(ask_operation(inquiry, is_floating(type) ? OP_FADD : OP_ADD, type), most);
    if (!adds || !is_short(ask_operation(inquiry, OP_LOAD, type), type.lanes ? 1 : 3))
        return;
    VECTOR_PUSH(inquiry->batch->arena, inquiry->legal, type);
    struct register_file *file =
        &inquiry->target->registers[type.lanes ? REGISTER_VECTOR : REGISTER_FLOAT];
    if (type.lanes || type.bits <= 64)
        file->bits = MAX(file->bits, (uint32_t)total_bits(type));
}

/* Clang bounds vscale exactly where scalable vectors exist, and from below by the processor's. */
static void find_vector_length(struct inquiry *inquiry)
{
    static const char attribute[] = "vscale_range(";
    const struct toolchain *toolchain = inquiry->batch->toolchain;
    struct target *target = inquiry->target;
    const char *range = strstr(toolchain->attributes, attribute);
    if (!range)
        return;
    target->vscale_bits = (uint32_t)strtoul(
        architecture_fact(inquiry->batch->arena, toolchain->triple, "vscale-bits", "128"), NULL,
        10);
    target->vector_length =
        target->vscale_bits * (uint32_t)strtoul(range + strlen(attribute), NULL, 10);
}

/* A group of registers counts as one. A predicate of all lanes is set up once, so it is free. */
static void try_scalable_type(struct inquiry *inquiry, struct value_type type)
{
    type.scalable = true;
    const struct outcome *add = ask_operation(inquiry, is_floating(type) ? OP_FADD : OP_ADD, type);
    const struct outcome *load = ask_operation(inquiry, OP_LOAD, type);
    if (add->supported && add->size.insns == 1 && load->supported && load->size.insns == 1 &&
        load->setup.insns <= 1)
        VECTOR_PUSH(inquiry->batch->arena, inquiry->legal, type);
}

static void add_predicate_types(struct inquiry *inquiry)
{
    for (uint32_t i = 0, count = inquiry->legal.count; i < count; i++) {
        struct value_type mask = mask_type(inquiry->legal.items[i]);
        bool wanted = is_predicate(&inquiry->batch->context, mask);
        for (uint32_t k = count; k < inquiry->legal.count; k++)
            wanted &= !same_type(inquiry->legal.items[k], mask);
        if (wanted)
            VECTOR_PUSH(inquiry->batch->arena, inquiry->legal, mask);
    }
}

/* Vectors of 16-bit floats may be held as those of integers are, with no arithmetic on them. */
static void try_short_floats(struct inquiry *inquiry)
{
    const struct value_type bfloat = {.bits = 16, .kind = SCALAR_BFLOAT};
    const struct outcome *crossing = ask_operation(inquiry, OP_FREEZE, bfloat);
    inquiry->batch->context.rounds_bfloats = crossing->calls || crossing->size.insns > 1;
    for (uint32_t lanes = 2; lanes <= WIDEST_VECTOR / 16; lanes *= 2) {
        struct value_type type = with_lanes(integer_type(16), lanes);
        bool held = is_short(ask_operation(inquiry, OP_ADD, type), 1);
        for (type.kind = SCALAR_FLOAT; held && type.kind <= SCALAR_BFLOAT; type.kind++)
            if (!is_short(ask_operation(inquiry, OP_FADD, type), 1) || type.kind == SCALAR_BFLOAT)
                if (is_short(ask_operation(inquiry, OP_LOAD, type), 1))
                    VECTOR_PUSH(inquiry->batch->arena, inquiry->legal, type);
    }
}

static void find_legal_types(struct inquiry *inquiry)
{
    static const uint32_t float_widths[] = {16, 32, 64, 80, 128};
    const struct value_type lanes[] = {integer_type(8),  integer_type(16), integer_type(32),
                                       integer_type(64), float_type(16),   float_type(32),
                                       float_type(64)};
    find_legal_integers(inquiry);
    for (size_t i = 0; i < COUNT_OF(float_widths); i++)
        try_type(inquiry, float_type(float_widths[i]));
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        for (uint32_t bits = MAX(32, 2 * lanes[i].bits); bits <= WIDEST_VECTOR; bits *= 2)
            try_type(inquiry, with_lanes(lanes[i], bits / lanes[i].bits));
    try_short_floats(inquiry);
    find_vector_length(inquiry);
    for (size_t i = 0; inquiry->target->vector_length && i < COUNT_OF(lanes); i++)
        for (uint32_t count = 1; count * lanes[i].bits <= WIDEST_VECTOR; count *= 2)
            try_scalable_type(inquiry, with_lanes(lanes[i], count));
    add_predicate_types(inquiry);
    inquiry->target->legal_types = inquiry->legal.items;
    inquiry->target->legal_type_count = inquiry->legal.count;
}

typedef bool count_test(struct inquiry *inquiry, const char *fact, struct value_type type,
                        uint32_t count);

/* The highest count up to `most` that passes, where all below it do too. Each round asks about
 * several counts at once, since a round costs far more than a probe. */
static uint32_t highest_passing(struct inquiry *inquiry, count_test *passes, const char *fact,
                                struct value_type type, uint32_t most)
{
    bool was_incomplete = inquiry->incomplete;
    uint32_t low = 0;
    inquiry->incomplete = false;
    for (uint32_t stride = most / 4; stride && low < most && !inquiry->incomplete; stride /= 4) {
        bool passing = true;
        for (uint32_t count = low + stride, end = MIN(low + 4 * stride, most); count <= end;
             count += stride) {
            passing &= passes(inquiry, fact, type, count);
            low = passing ? count : low;
        }
    }
    inquiry->incomplete |= was_incomplete;
    return low;
}

static bool spills_nothing(struct inquiry *inquiry, const char *fact, struct value_type type,
                           uint32_t count)
{
    const struct outcome *outcome = ask_fact(inquiry, fact, type, count);
    for (uint32_t i = 0; i < outcome->work.count; i++)
        if (outcome->work.items[i].spills)
            return false;
    /* Not every back end marks its spills; integers are made and used by no code at all. */
    bool grows = is_scalar_integer(type) &&
                 outcome->size.insns > ask_fact(inquiry, fact, type, 0)->size.insns;
    return outcome->supported && !grows;
}

static bool arrives_in_register(struct inquiry *inquiry, const char *fact, struct value_type type,
                                uint32_t count)
{
    const struct outcome *last = ask_fact(inquiry, fact, type, count);
    return last->supported && !last->size.insns;
}

static void count_registers(struct inquiry *inquiry, struct register_file *file,
                            struct value_type type)
{
    bool integers = is_scalar_integer(type);
    file->count = highest_passing(inquiry, spills_nothing,
                                  integers ? "fact.integers" : "fact.floats", type, MOST_REGISTERS);
    file->count = MAX(file->count, 1);
    file->saved = highest_passing(inquiry, spills_nothing,
                                  integers ? "fact.saved_integers" : "fact.saved_floats", type,
                                  MOST_ARGUMENTS);
    file->arguments =
        highest_passing(inquiry, arrives_in_register, "fact.arguments", type, MOST_ARGUMENTS);
}

static void find_registers(struct inquiry *inquiry)
{
    struct target *target = inquiry->target;
    struct value_type word = integer_type(target->registers[REGISTER_INTEGER].bits);
    count_registers(inquiry, &target->registers[REGISTER_INTEGER], word);
    if (target->registers[REGISTER_FLOAT].bits)
        count_registers(inquiry, &target->registers[REGISTER_FLOAT],
                        float_type(target->registers[REGISTER_FLOAT].bits));
    for (uint32_t i = 0; i < target->legal_type_count; i++) {
        struct value_type type = target->legal_types[i];
        if (type.lanes && total_bits(type) == target->registers[REGISTER_VECTOR].bits) {
            count_registers(inquiry, &target->registers[REGISTER_VECTOR], type);
            break;
        }
    }
    const struct outcome *result = ask_fact(inquiry, "fact.result", word, 0);
    target->result_in_first_argument = result->supported && !result->size.insns;
}

static bool has_no_table(struct inquiry *inquiry, const char *fact, struct value_type type,
                         uint32_t count)
{
    return count < FEWEST_CASES || !ask_fact(inquiry, fact, type, count)->listing.has_table;
}

static void find_layout(struct inquiry *inquiry)
{
    struct target *target = inquiry->target;
    uint32_t cases = highest_passing(inquiry, has_no_table, "fact.switch", NO_TYPE, MOST_CASES);
    target->jump_table_cases = cases < MOST_CASES ? cases + 1 : 0;
    target->jump_table_entry =
        ask_fact(inquiry, "fact.switch", NO_TYPE, SOME_CASES)->listing.data_bytes / SOME_CASES;
    const struct listing *loop = &ask_fact(inquiry, "fact.loop", NO_TYPE, 0)->listing;
    target->loop_align = loop->align;
    target->loop_align_limit =
        loop->align_limit || !loop->align ? loop->align_limit : loop->align - 1;
}

/* The distances lie between powers of two, clear of any limit. A marker's tag is part of them. */
static int64_t distance_below(unsigned log2)
{
    return (INT64_C(3) << (log2 - 2)) - TAG_BYTES;
}

static void add_far_row(struct inquiry *inquiry, const char *fact, const char *idiom, unsigned log2,
                        int more_bytes)
{
    struct arena *arena = inquiry->batch->arena;
    const struct outcome *near = ask_fact(inquiry, fact, NO_TYPE, distance_below(NEAREST_LOG2));
    const struct outcome *far = ask_fact(inquiry, fact, NO_TYPE, distance_below(log2));
    const char *alone = arena_copy_text(arena, idiom, strcspn(idiom, "."));
    struct finding finding = {.outcome = ask_fact(inquiry, alone, NO_TYPE, 0)};
    struct shape *shape = ARENA_NEW(arena, struct shape);
    if (shape_parse(arena, &idiom, (struct position){fact, 1, 1}, shape, NULL) != IRCOST_OK)
        return;
    finding.shape = shape;
    finding.row = (struct row){.guard = OPEN_GUARD, .size = finding.outcome->size};
    if (far->size.insns > near->size.insns)
        finding.row.size.insns += (uint16_t)(far->size.insns - near->size.insns);
    finding.row.size.bytes += (uint16_t)more_bytes;
    VECTOR_PUSH(arena, inquiry->far_rows, finding);
}

static uint32_t find_reach(struct inquiry *inquiry, const char *fact, const char *idiom)
{
    const struct outcome *spans[FARTHEST_LOG2 + 1];
    bool assembles =
        ask_fact(inquiry, fact, NO_TYPE, distance_below(NEAREST_LOG2))->listing.encoded;
    for (unsigned log2 = NEAREST_LOG2; log2 <= FARTHEST_LOG2; log2++)
        spans[log2] = assembles
                          ? ask_in_mode(inquiry, fact, NO_TYPE, distance_below(log2), MODE_OBJECT)
                          : &inquiry->missing;
    for (unsigned log2 = NEAREST_LOG2 + 1; log2 <= FARTHEST_LOG2; log2++) {
        int more_bytes = spans[log2]->size.bytes - spans[NEAREST_LOG2]->size.bytes;
        if (spans[NEAREST_LOG2]->supported && more_bytes > 0) {
            add_far_row(inquiry, fact, idiom, log2, more_bytes);
            return 1U << (log2 - 1);
        }
    }
    add_far_row(inquiry, fact, idiom, NEAREST_LOG2, 0);
    return UNLIMITED_REACH;
}

/* An integer is made by a load and an add, which must stay in the value's own part of a probe. */
static void check_parts(struct inquiry *inquiry, struct value_type word)
{
    word.bits = MIN(word.bits, inquiry->target->pointer_bits);
    const struct outcome *add = ask_operation(inquiry, OP_ADD, word);
    unsigned makers = 0;
    for (uint32_t i = 0; i < add->listing.insns.count; i++) {
        const struct machine_insn *insn = &add->listing.insns.items[i];
        makers += insn->section == SECTION_VALUE && insn->value == 0;
    }
    if (add->supported && makers < 2)
        inquiry->batch->misreading = "code moves from one part of a probe to another";
}

/* An object file is a witness to what the listing says of the same code. */
static void check_listing(struct inquiry *inquiry)
{
    int64_t distance = distance_below(NEAREST_LOG2);
    const struct outcome *listed = ask_fact(inquiry, "fact.branch", NO_TYPE, distance);
    if (!listed->listing.encoded)
        return;
    const struct outcome *assembled =
        ask_in_mode(inquiry, "fact.branch", NO_TYPE, distance, MODE_OBJECT);
    if (assembled->supported && assembled->size.bytes != listed->size.bytes)
        inquiry->batch->misreading = arena_format(
            inquiry->batch->arena, "a branch seems to have %u bytes, and has %u in an object file",
            listed->size.bytes, assembled->size.bytes);
}

static ircost_status inquire(void *context, ircost_error *error)
{
    struct inquiry *inquiry = context;
    struct target *target = inquiry->target;
    inquiry->incomplete = false;
    inquiry->legal.count = inquiry->far_rows.count = 0;
    memset(target->registers, 0, sizeof target->registers);
    find_legal_types(inquiry);
    struct value_type word = integer_type(target->registers[REGISTER_INTEGER].bits);
    if (!ask_operation(inquiry, OP_ADD, word)->size.insns && !inquiry->incomplete)
        return fail_with(
            error, IRCOST_UNSUPPORTED,
            "the back end for %s cannot compile the simplest probe, an add, or moves its "
            "code away; write this target by hand",
            inquiry->batch->toolchain->triple);
    if (!inquiry->incomplete)
        find_registers(inquiry);
    find_layout(inquiry);
    target->branch_reach = find_reach(inquiry, "fact.branch", "branch.far");
    target->jump_reach = find_reach(inquiry, "fact.jump", "jump.far");
    check_parts(inquiry, word);
    check_listing(inquiry);
    if (inquiry->absent)
        return fail_with(error, IRCOST_BAD_TARGET, "the catalogue has no 'function' line for %s",
                         inquiry->absent);
    return IRCOST_OK;
}

ircost_status find_facts(struct probe_batch *batch, struct target *target, finding_list *findings,
                         ircost_error *error)
{
    struct inquiry inquiry = {.batch = batch, .target = target};
    TRY(probe_batch_settle(batch, inquire, &inquiry, error));
    for (uint32_t i = 0; i < inquiry.far_rows.count; i++)
        VECTOR_PUSH(batch->arena, *findings, inquiry.far_rows.items[i]);
    return IRCOST_OK;
}
