#include "summary/priced.h"

#include "format/number.h"
#include "ir/assembly.h"
#include "support/strings.h"
#include "target/callee.h"

#include <string.h>

const char *value_name(struct arena *arena, struct ir_name name)
{
    if (name.text)
        return name.text;
    return name.number == IR_NONE ? NULL : arena_format(arena, "%u", name.number);
}

const char *block_name(struct arena *arena, const struct ir_function *function, uint32_t block)
{
    return value_name(arena, function->blocks[block].name);
}

const char *loop_name(struct arena *arena, const struct flow *flow, uint32_t loop)
{
    return block_name(arena, flow->function, flow->loops[loop].header);
}

enum { LONGEST_TEMPLATE = 200 }; /* that a name quotes */

static void add_type(struct text *out, struct value_type type)
{
    if (type.kind == SCALAR_NONE)
        return;
    text_add(out, " ");
    value_type_write(out, type);
}

const char *operation_name(struct arena *arena, const struct ir_function *function, ir_ref insn)
{
    enum opcode op = ir_op(function, insn);
    if (ir_has_call(op)) {
        ir_ref callee = ir_call(function, insn)->callee;
        const char *template = inline_assembly_of(function, insn).template;
        if (template)
            return arena_format(arena, "inline assembly %.*s", LONGEST_TEMPLATE,
                                assembly_name(arena, template));
        const struct ir_global *global = ir_global_of(function->module, callee);
        if (global && has_prefix(global->name, "llvm."))
            return global->name;
    }
    struct text name = {.arena = arena};
    text_add(&name, opcode_infos[op].name);
    struct value_type result = ir_value_type(function, insn);
    if (function->insns[insn].operand_count && op != OP_LOAD && !ir_has_call(op)) {
        struct value_type first = ir_value_type(function, ir_operands(function, insn)[0]);
        if (!same_type(first, result))
            add_type(&name, first);
    }
    add_type(&name, result);
    return name.chars;
}

const char *row_name(struct arena *arena, const struct target *target, const struct row *row)
{
    struct text name = {.arena = arena};
    text_add(&name, row_subject(target, row));
    add_type(&name, row->type);
    add_type(&name, row->second);
    return name.chars;
}

void describe_charge(struct text *out, const struct target *target, const struct charge *charge)
{
    const struct row *row = charge->row;
    if (charge->times != 1)
        text_format(out, "%u x ", charge->times);
    text_format(out, "%s [%s:%u, %s]", row_name(out->arena, target, row), row->file, row->line,
                source_name(row->source));
}

const char *bound_name(enum loop_bound bound)
{
    static const char *const names[] = {[BOUND_ISSUE] = "issue",
                                        [BOUND_PORT] = "port",
                                        [BOUND_CHAIN] = "chain",
                                        [BOUND_SCHEDULE] = "schedule"};
    return names[bound];
}

const char *ports_name(struct arena *arena, const struct target *target, uint64_t ports)
{
    struct text name = {.arena = arena};
    for (uint32_t port = 0; port < target->port_count; port++) {
        if (!(ports >> port & 1))
            continue;
        text_add(&name, name.length ? "+" : "");
        text_add(&name, target->port_names[port]);
    }
    return text_string(&name);
}

const char *source_path(struct arena *arena, const char *directory, const char *file)
{
    while (has_prefix(file, "./"))
        file += 2;
    if (file[0] == '/' || !directory[0] || strcmp(directory, ".") == 0)
        return file;
    return arena_format(arena, "%s/%s", directory, file);
}

struct source_place place_of(struct arena *arena, const struct ir_module *module, uint32_t location)
{
    if (!location || !module->locations.items[location].line)
        return (struct source_place){0};
    const struct ir_location *found = &module->locations.items[location];
    return (struct source_place){source_path(arena, found->directory, found->file), found->line};
}

static bool has_line(const struct ir_function *function, ir_ref insn)
{
    uint32_t location = function->insns[insn].location;
    return location && function->module->locations.items[location].line;
}

uint32_t loop_location(const struct flow *flow, uint32_t loop)
{
    const struct ir_function *function = flow->function;
    uint32_t latch = flow->loops[loop].latch;
    if (latch != IR_NONE && has_line(function, function->blocks[latch].end - 1))
        return function->insns[function->blocks[latch].end - 1].location;
    const struct ir_block *header = &function->blocks[flow->loops[loop].header];
    for (ir_ref insn = header->end; function->location && insn-- > header->first;)
        if (has_line(function, insn))
            return function->insns[insn].location;
    return 0;
}

int64_t entered_percent(const struct flow *flow, uint32_t loop, uint32_t outer)
{
    int64_t percent = percent_of(1, 1);
    for (; loop != outer; loop = flow->loops[loop].parent)
        percent = percent * flow->loops[loop].share / FLOW_CERTAIN;
    return percent;
}

ircost_cost overheads_of(const struct analysis *analysis)
{
    ircost_cost sum = {0};
    for (size_t i = 0; i < OVERHEAD_COUNT; i++)
        cost_add(&sum, &analysis->overheads[i]);
    return sum;
}

bool lists_overhead(const struct analysis *analysis, enum overhead overhead,
                    enum cost_detail detail)
{
    for (unsigned habit = 0; habit < HABIT_COUNT && detail == DETAIL_EXPLAINED; habit++)
        if (habit_adds_to(analysis, habit, overhead))
            return true;
    return !cost_is_zero(&analysis->overheads[overhead]);
}
