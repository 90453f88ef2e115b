#include "interpret/machine/processor/processor.h"

#include "interpret/value/float.h"
#include "support/strings.h"
#include "target/scanner.h"

struct value lane_in(struct machine *machine, uint32_t operand, uint32_t lane)
{
    struct value_type type = operand_type(machine, operand);
    if (type.lanes && lane >= type.lanes)
        return number_value(&machine->terms, 0, type.bits);
    return read_cells(&machine->terms,
                      operand_cells(machine, operand) +
                          (type.lanes ? lane * word_count(type.bits) : 0),
                      type.bits);
}

struct value wide_lane_in(struct machine *machine, uint32_t operand, uint32_t lane, unsigned detail)
{
    struct value value = lane_in(machine, operand, lane);
    return resize(&machine->terms, value, (2 * value.width) + 8, detail & SIGNED);
}

struct value whole_operand(struct machine *machine, uint32_t operand)
{
    return join_lanes(&machine->terms, operand_cells(machine, operand),
                      operand_type(machine, operand), false);
}

struct value lane_at(struct machine *machine, uint32_t operand, uint32_t first, uint32_t count,
                     struct value index, struct value otherwise)
{
    uint32_t lanes = lanes_of(machine, operand);
    for (uint32_t at = 0; at < count; at++)
        if (index.term || index.bits == at)
            otherwise =
                choose(&machine->terms, binary_with(&machine->terms, PRIM_EQ, index, at),
                       lane_in(machine, operand + ((first + at) / lanes), (first + at) % lanes),
                       otherwise);
    return otherwise;
}

struct value sign_of(struct machine *machine, struct value value)
{
    return extract(&machine->terms, value, value.width - 1, 1);
}

struct value narrowed(struct machine *machine, struct value wide, unsigned detail)
{
    struct terms *terms = &machine->terms;
    uint32_t width = result_type(machine).bits;
    if (!(detail & SATURATES))
        return resize(terms, wide, width, true);
    bool is_signed = (detail & SIGNED) && !(detail & TO_UNSIGNED);
    wide = resize(terms, wide, MAX(wide.width, width + 1), true);
    struct value highest =
        resize(terms, known(width_mask(width - is_signed), width), wide.width, false);
    struct value lowest = is_signed ? invert(terms, highest) : number_value(terms, 0, wide.width);
    return extract(
        terms, on_integers(machine, OP_SMAX, on_integers(machine, OP_SMIN, wide, highest), lowest),
        0, width);
}

struct value float_constant(struct machine *machine, double number, uint32_t width)
{
    return float_from_double(machine->terms.scratch, float_format_of(float_type(width)), number);
}

struct value on_integers(struct machine *machine, unsigned op, struct value a, struct value b)
{
    struct value_type type = integer_type(a.width);
    return operate(&machine->terms, lane_operation(op, 0, type, type), (struct value[3]){a, b});
}

struct value on_floats(struct machine *machine, unsigned op, struct value a, struct value b)
{
    struct value_type type = float_type(a.width);
    return operate_or_call(machine, lane_operation(op, 0, type, type), (struct value[3]){a, b});
}

struct value compare_floats(struct machine *machine, enum variant predicate, struct value a,
                            struct value b)
{
    return operate(&machine->terms,
                   lane_operation(OP_FCMP, predicate, float_type(a.width), integer_type(1)),
                   (struct value[3]){a, b});
}

struct value converted(struct machine *machine, unsigned op, struct value value, uint32_t width)
{
    bool from_integer = op == OP_SITOFP || op == OP_UITOFP;
    bool to_float = from_integer || op == OP_FPTRUNC || op == OP_FPEXT;
    return operate(
        &machine->terms,
        lane_operation(op, 0, from_integer ? integer_type(value.width) : float_type(value.width),
                       to_float ? float_type(width) : integer_type(width)),
        (struct value[3]){value});
}

struct value carryless_product(struct machine *machine, struct value a, struct value b)
{
    struct terms *terms = &machine->terms;
    struct value wide = resize(terms, a, 2 * a.width, false),
                 product = number_value(terms, 0, wide.width);
    for (uint32_t bit = 0; bit < b.width; bit++)
        product = binary(terms, PRIM_XOR, product,
                         binary(terms, PRIM_AND, binary_with(terms, PRIM_SHL, wide, bit),
                                resize(terms, extract(terms, b, bit, 1), wide.width, true)));
    return product;
}

struct value absolute_difference(struct machine *machine, uint32_t lane, unsigned detail)
{
    if (is_floating(operand_type(machine, 0)))
        return on_floats(
            machine, OP_FABS,
            on_floats(machine, OP_FSUB, lane_in(machine, 0, lane), lane_in(machine, 1, lane)),
            NO_VALUE);
    return on_integers(machine, OP_ABS,
                       binary(&machine->terms, PRIM_SUB, wide_lane_in(machine, 0, lane, detail),
                              wide_lane_in(machine, 1, lane, detail)),
                       NO_VALUE);
}

struct value halved(struct machine *machine, uint32_t lane, unsigned detail)
{
    struct terms *terms = &machine->terms;
    struct value sum =
        on_integers(machine, detail & LOW_BYTE, wide_lane_in(machine, 0, lane, detail),
                    wide_lane_in(machine, 1, lane, detail));
    return binary_with(terms, PRIM_ASHR, binary_with(terms, PRIM_ADD, sum, (detail & ROUNDS) != 0),
                       1);
}

static const char *callee_of(const struct machine *machine)
{
    struct site site = current_site(machine);
    return ir_global_of(machine->module, ir_call(site.routine->function, site.insn)->callee)->name;
}

/* Arm passes a byte or a half in a whole register, and says which by the name's last letter. */
struct value checksum(struct machine *machine, uint32_t lane, unsigned polynomial)
{
    struct terms *terms = &machine->terms;
    const char *name = callee_of(machine);
    struct value sum = resize(terms, lane_in(machine, 0, lane), 32, false),
                 data = operand(machine, 1);
    if (has_suffix(name, "b") || has_suffix(name, "h"))
        data = resize(terms, data, has_suffix(name, "b") ? 8 : 16, false);
    for (uint32_t bit = 0; bit < data.width; bit++) {
        struct value carry =
            binary(terms, PRIM_XOR, extract(terms, sum, 0, 1), extract(terms, data, bit, 1));
        sum = binary(terms, PRIM_XOR, binary_with(terms, PRIM_LSHR, sum, 1),
                     choose(terms, carry, known(polynomial, 32), known(0, 32)));
    }
    return sum;
}

static const struct meaning *find_in(const struct meaning *table, struct word name)
{
    while (table->names && !list_matches(table->names, name))
        table++;
    return table->names ? table : NULL;
}

/* x86's names begin with a feature and may end in a width; Arm's end in types. */
static const struct meaning *meaning_named(const struct machine *machine, const char *name)
{
    static const char *const arm_prefixes[] = {"llvm.aarch64.neon.", "llvm.arm.neon.",
                                               "llvm.aarch64.", "llvm.arm."};
    for (size_t at = 0; at < COUNT_OF(arm_prefixes); at++) {
        if (has_prefix(name, arm_prefixes[at])) {
            name += strlen(arm_prefixes[at]);
            return find_in(neon_meanings, (struct word){name, strcspn(name, ".")});
        }
    }
    bool is_mmx = current_insn(machine)->operand_count && operand_type(machine, 0).lanes == 1;
    if (!has_prefix(name, "llvm.x86.") || is_mmx || strstr(name, ".mmx.") || strstr(name, ".mask."))
        return NULL;
    name += strlen("llvm.x86.");
    if (list_matches("sse*.* ssse3.* avx*.* bmi.* fma.*", word_of(name)))
        name = strchr(name, '.') + 1;
    struct word stem = word_of(name);
    if (list_matches("*.128 *.256 *.512", stem))
        stem.length -= strlen(".128");
    const struct meaning *meaning = find_in(x86_meanings, stem);
    return meaning ? meaning : find_in(x86_float_meanings, stem);
}

bool execute_processor_intrinsic(struct machine *machine)
{
    struct site site = current_site(machine);
    const struct ir_global *callee =
        ir_global_of(machine->module, ir_call(site.routine->function, site.insn)->callee);
    const struct meaning **meaning = &machine->meanings[callee - machine->module->globals.items];
    if (!*meaning)
        *meaning = meaning_named(machine, callee->name);
    if (!*meaning)
        return false;
    if ((*meaning)->whole)
        (*meaning)->whole(machine, (*meaning)->detail);
    struct value_type type = result_type(machine);
    for (uint32_t lane = 0; (*meaning)->lane && lane < MAX(type.lanes, 1U); lane++) {
        struct value value = (*meaning)->lane(machine, lane, (*meaning)->detail);
        write_cells(result_cells(machine) + (lane * word_count(type.bits)),
                    resize(&machine->terms, value, type.bits, false));
    }
    return true;
}
