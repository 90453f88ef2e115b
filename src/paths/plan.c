#include "paths/plan.h"

#include "interpret/machine/environment.h"
#include "support/strings.h"

#include <inttypes.h>
#include <stdio.h>

static uint32_t argument_count(const struct entry_plans *plans)
{
    return takes_command_line(plans->entry) ? 0 : plans->entry->argument_count;
}

struct entry_plans plan_arguments(struct program *program, const struct ir_function *entry,
                                  const char *const *names)
{
    struct entry_plans plans = {.program = program, .entry = entry};
    for (uint32_t index = 0; index < argument_count(&plans); index++) {
        const struct ir_type *type = ir_type_of(entry, index);
        uint64_t size = type->kind == IR_TYPE_POINTER ? DEFAULT_BUFFER_BYTES : type->store_size;
        if (entry->parameters && (entry->parameters[index].flags & (IR_BYVAL | IR_SRET)))
            size = ir_type(entry->module, entry->parameters[index].pointee)->size;
        struct argument_plan plan = {
            .name =
                names[index] ? names[index] : arena_format(program->arena, "arg%" PRIu32, index)};
        plan.size = plan.free_size = (uint32_t)MIN(size, UINT32_MAX);
        VECTOR_PUSH(program->arena, plans.list, plan);
    }
    return plans;
}

bool plans_a_word(const struct argument_plan *plan)
{
    const char *number =
        plan->name + (has_prefix(plan->name, ARGV_PREFIX) ? strlen(ARGV_PREFIX) : 0);
    return number != plan->name && *number > '0' && !number[strspn(number, "0123456789")];
}

static bool plans_a_file(const struct argument_plan *plan)
{
    return !strcmp(plan->name, STANDARD_INPUT) || has_prefix(plan->name, FILE_PREFIX);
}

/* The count of the plans, if none from `first` on has that name. */
static uint32_t find_named(const struct entry_plans *plans, uint32_t first, const char *name)
{
    while (first < plans->list.count && strcmp(plans->list.items[first].name, name) != 0)
        first++;
    return first;
}

static uint32_t find_argument(const struct entry_plans *plans, const char *name)
{
    uint32_t named = find_named(plans, 0, name);
    if (named < argument_count(plans))
        return named;
    for (uint32_t index = 0; index < argument_count(plans); index++)
        if (!strcmp(arena_format(plans->program->arena, "arg%" PRIu32, index), name))
            return index;
    return IR_NONE;
}

const char *input_named(const struct entry_plans *plans, const char *word)
{
    uint32_t index = find_argument(plans, word);
    if (index == IR_NONE)
        index = find_named(plans, argument_count(plans),
                           arena_format(plans->program->arena, GLOBAL_PREFIX "%s", word));
    return index < plans->list.count ? plans->list.items[index].name : word;
}

const char *describe_input_names(const struct entry_plans *plans)
{
    struct text names = {.arena = plans->program->arena};
    for (uint32_t index = 0; index < argument_count(plans); index++)
        text_format(&names, "%s%s", index ? ", " : "", plans->list.items[index].name);
    return arena_format(names.arena,
                        "an argument of the entry (%s), a global variable, %sstdin or file:PATH",
                        names.length ? names.chars : "it has none; see --entry",
                        takes_command_line(plans->entry) ? "argv1 and so on, " : "");
}

/* It gives no type unless the variable can be an input. */
static struct planned_input plan_global(const struct entry_plans *plans, struct argument_plan *plan)
{
    const struct ir_module *module = plans->program->module;
    const char *name =
        plan->name + (has_prefix(plan->name, GLOBAL_PREFIX) ? strlen(GLOBAL_PREFIX) : 0);
    uint32_t number = program_global_named(plans->program, name);
    const struct ir_global *global = number == IR_NONE ? NULL : &module->globals.items[number];
    if (!global || global->kind != IR_VARIABLE || global->supplied)
        return (struct planned_input){.expected = NULL};
    const struct ir_type *type = ir_type(module, global->value_type);
    if (global->read_only && global->defined)
        return (struct planned_input){
            .expected = "a variable that is not constant; the optimizer makes a constant of "
                        "a static one that is never written"};
    if (type->kind != IR_TYPE_POINTER && holds_pointer(module, global->value_type))
        return (struct planned_input){
            .expected = "a variable that holds no pointers; set those in a harness"};
    if (type->size >= MAX_BUFFER_BYTES)
        return (struct planned_input){.expected = "a variable of less than 1048576 bytes"};
    plan->name = arena_format(plans->program->arena, GLOBAL_PREFIX "%s", name);
    plan->size = plan->free_size =
        type->kind == IR_TYPE_POINTER ? DEFAULT_BUFFER_BYTES : (uint32_t)type->size;
    return (struct planned_input){.type = type};
}

struct planned_input plan_input(struct entry_plans *plans, const char *name)
{
    uint32_t index = find_argument(plans, name);
    if (index != IR_NONE)
        return (struct planned_input){&plans->list.items[index], ir_type_of(plans->entry, index),
                                      NULL};
    struct planned_input found = {.type = NULL};
    struct argument_plan plan = {
        .name = name, .size = DEFAULT_BUFFER_BYTES, .free_size = DEFAULT_BUFFER_BYTES};
    if (takes_command_line(plans->entry) && plans_a_word(&plan)) {
        plan.size++;
    } else if (!plans_a_file(&plan)) {
        found = plan_global(plans, &plan);
        if (!found.type)
            return found;
    }
    index = find_named(plans, argument_count(plans), plan.name);
    if (index == plans->list.count)
        VECTOR_PUSH(plans->program->arena, plans->list, plan);
    found.plan = &plans->list.items[index];
    return found;
}

uint32_t count_words(const struct entry_plans *plans)
{
    uint32_t count = 0;
    for (uint32_t at = argument_count(plans); at < plans->list.count; at++)
        count += plans_a_word(&plans->list.items[at]);
    return count;
}

const char *missing_word(const struct entry_plans *plans, uint32_t count)
{
    for (uint32_t place = 1; place <= count; place++) {
        char name[sizeof ARGV_PREFIX + 10];
        (void)snprintf(name, sizeof name, ARGV_PREFIX "%" PRIu32, place);
        if (find_named(plans, 0, name) == plans->list.count)
            return arena_copy_string(plans->program->arena, name);
    }
    return NULL;
}

static bool is_buffer(const struct entry_plans *plans, uint32_t index)
{
    const struct argument_plan *plan = &plans->list.items[index];
    return index < argument_count(plans) &&
           ir_type_of(plans->entry, index)->kind == IR_TYPE_POINTER && plan->size &&
           plan->free_size == plan->size;
}

/* Buffers of one size are named together. */
static void note_buffers(const struct entry_plans *plans, uint32_t size, note_list *assumptions)
{
    struct text names = {.arena = plans->program->arena};
    uint32_t count = 0;
    for (uint32_t index = 0; index < argument_count(plans); index++)
        if (is_buffer(plans, index) && plans->list.items[index].size == size)
            text_format(&names, "%s%s", count++ ? ", " : "", plans->list.items[index].name);
    count_note(names.arena, assumptions, "%s %s to %" PRIu32 " byte%s of %s own", names.chars,
               count > 1 ? "each point" : "points", size, plural(size),
               count > 1 ? "their" : "its");
}

void note_plans(const struct entry_plans *plans, note_list *assumptions)
{
    struct arena *arena = plans->program->arena;
    for (uint32_t index = 0; index < plans->list.count; index++) {
        const struct argument_plan *plan = &plans->list.items[index];
        if (has_prefix(plan->name, GLOBAL_PREFIX))
            count_note(arena, assumptions,
                       "%s starts as it was given, and only the program writes it",
                       plan->name + strlen(GLOBAL_PREFIX));
        else if (is_buffer(plans, index))
            note_buffers(plans, plan->size, assumptions);
        else if (!plan->free_size)
            count_note(arena, assumptions, "%s is fixed", plan->name);
        else if (plan->free_size < plan->size)
            count_note(arena, assumptions, "%s is a string of at most %" PRIu32 " byte%s",
                       plan->name, plan->free_size, plural(plan->free_size));
    }
}
