#include "paths/naming.h"

#include "format/demangle.h"
#include "target/nearest.h"

bool is_named(struct arena *arena, const char *symbol, const char *name)
{
    const char *plain = strcmp(symbol, name) != 0 ? demangle(arena, symbol) : symbol;
    return has_prefix(plain, name) && strchr("([", plain[strlen(name)]);
}

static bool is_definition(const struct ir_global *global)
{
    return global->kind == IR_FUNCTION && global->defined;
}

uint32_t find_entry(struct arena *arena, const struct ir_module *module, const char *name)
{
    const struct ir_global *globals = module->globals.items;
    for (uint32_t at = 0; at < module->globals.count; at++)
        if (is_definition(&globals[at]) && !strcmp(globals[at].name, name))
            return at;
    uint32_t found = IR_NONE, matches = 0;
    for (uint32_t at = 0; at < module->globals.count; at++) {
        if (is_definition(&globals[at]) && !globals[at].supplied &&
            is_named(arena, globals[at].name, name)) {
            found = at;
            matches++;
        }
    }
    return matches == 1 ? found : IR_NONE;
}

const char *list_entries(struct arena *arena, const struct ir_module *module)
{
    enum { NAMED = 8 };
    struct text names = {.arena = arena};
    uint32_t own = 0;
    for (uint32_t at = 0; at < module->globals.count; at++) {
        const struct ir_global *global = &module->globals.items[at];
        if (is_definition(global) && !global->supplied && own++ < NAMED)
            text_format(&names, "%s%s", names.length ? ", " : "", global->name);
    }
    text_add(&names, !own ? "none" : own > NAMED ? ", ..." : "");
    return names.chars;
}

const char *apply_stub(struct arena *arena, const struct ir_module *module, const struct stub *stub)
{
    const char *name = stub->price.name;
    struct nearest nearest = nearest_to(word_of(name));
    bool found = false;
    for (uint32_t at = 0; at < module->globals.count; at++) {
        struct ir_global *function = &module->globals.items[at];
        if (function->kind != IR_FUNCTION)
            continue;
        nearest_offer(&nearest, word_of(function->name));
        if (!is_named(arena, function->name, name))
            continue;
        if (function->defined && !function->supplied)
            return "defines it, and may have inlined it; leave the definition out";
        function->defined = false;
        function->stub = &stub->price;
        found = true;
    }
    if (found)
        return NULL;
    return nearest.best.length ? arena_format(arena, "calls no such function; did you mean '%.*s'?",
                                              WORD_ARGUMENTS(nearest.best))
                               : "calls no such function";
}
