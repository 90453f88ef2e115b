#include "cli/work/pricing.h"

#include "cli/input/assembler.h"
#include "cli/input/choice.h"
#include "ir/assembly.h"
#include "model/outline.h"
#include "support/strings.h"

#include <string.h>

enum { MOST_NAMED_IN_WARNING = 6 };

struct walk {
    struct arena *arena, *scratch;
    const struct open_module *module;
    const struct pricing *pricing;
    struct priced_module *priced;
    struct map unpriced_by_name, warned;
    struct forecasts forecasts;
    struct outliner *outliner; /* NULL if nothing can be outlined */
    bool looked_ahead;         /* for assembly */
};

static void count_by_name(struct walk *walk, const char *name)
{
    struct priced_module *priced = walk->priced;
    uint32_t *place = map_slot(walk->arena, &walk->unpriced_by_name, hash_string(name));
    if (*place == MAP_ABSENT) {
        *place = priced->unpriced.count;
        struct unpriced entry = {arena_copy_string(walk->arena, name), 0};
        VECTOR_PUSH(walk->arena, priced->unpriced, entry);
    }
    priced->unpriced.items[*place].count++;
}

static void count_unpriced(struct walk *walk, const struct analysis *analysis)
{
    const struct ir_function *function = analysis->function;
    walk->priced->unknown += analysis->unknown;
    for (ir_ref insn = function->argument_count; insn < function->insn_count; insn++) {
        ircost_source source = analysis->insns[insn].cost.source;
        if (source_has_price(source))
            continue;
        const char *name =
            arena_format(walk->scratch, "%s%s", operation_name(walk->scratch, function, insn),
                         source == IRCOST_NO_LOWERING ? " (unsupported)" : "");
        count_by_name(walk, name);
    }
    if (analysis->left_out)
        count_by_name(walk, arena_format(walk->scratch, "the code for %s", analysis->left_out));
}

static void warn_once(struct walk *walk, const char *warning)
{
    uint32_t *warned = map_slot(walk->arena, &walk->warned, hash_string(warning));
    if (*warned == MAP_ABSENT) {
        VECTOR_PUSH(walk->arena, walk->priced->warnings, warning);
        cli_warn(walk->module->cli, "%s", warning);
    }
    *warned = 0;
}

static void note_choice(struct walk *walk, const struct choice *choice)
{
    struct priced_module *priced = walk->priced;
    if (!priced->target) {
        priced->target = choice->model->target->name;
        priced->reason = choice->reason;
        priced->first_target = choice->model->target;
        priced->target_file = choice->file;
    }
    if (choice->warning)
        warn_once(walk, choice->warning);
}

/* Headers declare symbols in assembly, as <iostream> does, and that emits nothing. */
static bool emits_code(const char *assembly)
{
    static const char *const declarations[] = {".globl", ".global", ".weak",  ".hidden", ".symver",
                                               ".set",   ".equ",    ".ident", ".type"};
    while (*(assembly += strspn(assembly, " \t\r\n;"))) {
        struct word directive = {assembly, strcspn(assembly, " \t\r\n;")};
        bool declares = false;
        for (size_t i = 0; i < COUNT_OF(declarations); i++)
            declares |= word_is(directive, declarations[i]);
        if (!declares)
            return true;
        assembly += strcspn(assembly, "\n;");
    }
    return false;
}

static void note_module(struct walk *walk)
{
    const struct ir_module *module = walk->module->ir;
    struct priced_module *priced = walk->priced;
    priced->awaits_lto = module->awaits_lto;
    if (module->awaits_lto)
        warn_once(walk, "bitcode from -flto is not fully optimized, so its costs are not those of "
                        "the linked program; compile without -flto, or link with "
                        "-Wl,--save-temps and cost the files *.precodegen.bc");
    if (walk->pricing->filter->pattern || !emits_code(module->assembly) ||
        template_is_blank(module->assembly, module->triple))
        return;
    ircost_cost cost = {.source = IRCOST_UNKNOWN};
    if (priced->first_target)
        cost = cli_price_module_assembly(walk->module->cli, priced->first_target, module);
    priced->assembly = hash_string(module->assembly);
    priced->assembled = cost;
    cost_add(&priced->total, &cost);
    if (!source_has_price(cost.source)) {
        priced->unknown++;
        VECTOR_PUSH(walk->arena, priced->unpriced, (struct unpriced){"module-level assembly", 1});
    }
}

/* For the figures that take in callees. */
static const struct forecast *note_function(struct walk *walk, const struct analysis *analysis)
{
    if (walk->pricing->symbols)
        collect_function(walk->pricing->symbols, analysis);
    if (!walk->pricing->assumed_elements)
        return NULL;
    const struct forecast *forecast =
        forecast_function(walk->scratch, analysis, walk->pricing->assumed_elements);
    forecasts_add(&walk->forecasts, analysis->function->global, forecast);
    return forecast;
}

static const struct analysis *analyze(const struct walk *walk, const struct model *model,
                                      const struct ir_function *function)
{
    const struct analysis *analysis = analyze_function(walk->scratch, model, function);
    return walk->outliner ? with_outlining(walk->scratch, walk->outliner, analysis) : analysis;
}

/* What a function saves depends on all the others, shown or not. */
static enum exit_status predict_outlining(struct walk *walk)
{
    const struct open_module *module = walk->module;
    for (uint32_t i = 0; i < module->definitions.count; i++, arena_reset(walk->scratch)) {
        uint32_t global = module->definitions.globals[i];
        const struct ir_global *definition = &module->ir->globals.items[global];
        struct choice choice;
        struct ir_function *function = NULL;
        if (!asks_for_outlining(definition) ||
            cli_choose_target(module->cli, walk->pricing->target, module->ir, definition, &choice,
                              NULL) != IRCOST_OK ||
            !has_outliner(choice.model))
            continue;
        if (!walk->outliner)
            walk->outliner = outliner_new(walk->arena);
        CLI_TRY(cli_import_function(module, walk->scratch, global, &function));
        outliner_add(walk->outliner, choice.model, function);
    }
    ircost_cost routines = walk->outliner ? outliner_choose(walk->outliner) : (ircost_cost){0};
    if (!walk->pricing->filter->pattern) {
        walk->priced->outlined = routines;
        cost_add(&walk->priced->total, &routines);
    }
    return EXIT_DONE;
}

/* A function's time and stack must not depend on which of its callees the report shows. */
static enum exit_status forecast_callees(struct walk *walk)
{
    const struct open_module *module = walk->module;
    for (uint32_t global; (global = forecasts_next_missing(&walk->forecasts)) != IR_NONE;) {
        struct choice choice;
        struct ir_function *function = NULL;
        if (cli_choose_target(module->cli, walk->pricing->target, module->ir,
                              &module->ir->globals.items[global], &choice, NULL) != IRCOST_OK)
            continue;
        CLI_TRY(cli_import_function(module, walk->scratch, global, &function));
        note_function(walk, analyze(walk, choice.model, function));
        arena_reset(walk->scratch);
    }
    walk->priced->assumed_elements = walk->pricing->assumed_elements;
    walk->priced->calls = forecasts_total(&walk->forecasts);
    return EXIT_DONE;
}

static bool is_priced(const struct walk *walk, const struct ir_global *definition)
{
    return definition->linkage != IR_LINK_AVAILABLE &&
           filter_selects(walk->pricing->filter, walk->scratch, definition->name);
}

/* Starting the assembler takes longer than reading the remaining functions twice. */
static enum exit_status expect_later_assembly(struct walk *walk, uint32_t first)
{
    const struct open_module *module = walk->module;
    struct arena *scratch = arena_new_child(walk->scratch);
    walk->looked_ahead = true;
    for (uint32_t i = first; i < module->definitions.count; i++, arena_reset(scratch)) {
        uint32_t global = module->definitions.globals[i];
        const struct ir_global *definition = &module->ir->globals.items[global];
        struct choice choice;
        struct ir_function *function = NULL;
        if (!is_priced(walk, definition) ||
            cli_choose_target(module->cli, walk->pricing->target, module->ir, definition, &choice,
                              NULL) != IRCOST_OK)
            continue;
        CLI_TRY(cli_import_function(module, scratch, global, &function));
        (void)cli_expect_assembly(module->cli, choice.model->target, function);
    }
    return EXIT_DONE;
}

static enum exit_status price_function(struct walk *walk, uint32_t place)
{
    uint32_t global = walk->module->definitions.globals[place];
    const struct open_module *module = walk->module;
    const struct pricing *pricing = walk->pricing;
    const struct ir_global *definition = &module->ir->globals.items[global];
    if (!is_priced(walk, definition))
        return EXIT_DONE;
    struct choice choice;
    ircost_error error;
    CLI_TRY(cli_check_module(
        module,
        cli_choose_target(module->cli, pricing->target, module->ir, definition, &choice, &error),
        &error));
    note_choice(walk, &choice);

    struct priced_function priced = {walk->scratch, definition->name, choice.reason,
                                     .misfit = choice.warning != NULL};
    struct ir_function *function = NULL;
    if (!pricing->filter->pattern)
        CLI_TRY(cli_read_bodies(module, walk->scratch, &module->definitions.globals[place],
                                module->definitions.count - place));
    CLI_TRY(cli_import_function(module, walk->scratch, global, &function));
    if (pricing->with_text)
        CLI_TRY(cli_check_module(
            module,
            import_function_text(module->importer, walk->scratch, function, &priced.text, &error),
            &error));
    if (!walk->looked_ahead && cli_expect_assembly(module->cli, choice.model->target, function))
        CLI_TRY(expect_later_assembly(walk, place + 1));
    priced.analysis = analyze(walk, choice.model, function);
    priced.forecast = note_function(walk, priced.analysis);
    cost_add(&walk->priced->total, &priced.analysis->total);
    walk->priced->function_count++;
    if (priced.analysis->unknown)
        count_unpriced(walk, priced.analysis);
    pricing->visit(pricing->context, &priced);
    if (!pricing->with_text)
        cli_drop_function(module, global);
    return EXIT_DONE;
}

static void warn_of_unpriced(const struct walk *walk)
{
    const struct priced_module *priced = walk->priced;
    struct text names = {.arena = walk->scratch};
    for (uint32_t i = 0; i < MIN(priced->unpriced.count, MOST_NAMED_IN_WARNING); i++)
        text_format(&names, "%s%s (%u)", i ? ", " : "", priced->unpriced.items[i].operation,
                    priced->unpriced.items[i].count);
    if (priced->unpriced.count > MOST_NAMED_IN_WARNING)
        text_format(&names, " and %u more kinds", priced->unpriced.count - MOST_NAMED_IN_WARNING);
    cli_warn(walk->module->cli,
             "%s: the totals leave out %u instruction%s of unknown price on %s: %s", priced->file,
             priced->unknown, plural(priced->unknown), priced->target, text_string(&names));
}

enum exit_status price_module(struct arena *arena, const struct open_module *module,
                              const struct pricing *pricing, struct priced_module *priced)
{
    *priced = (struct priced_module){.file = module->name};
    struct walk walk = {.arena = arena,
                        .scratch = arena_new_child(arena),
                        .module = module,
                        .pricing = pricing,
                        .priced = priced,
                        .forecasts.arena = arena};
    CLI_TRY(predict_outlining(&walk));
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        CLI_TRY(price_function(&walk, i));
        arena_reset(walk.scratch);
    }
    if (pricing->assumed_elements)
        CLI_TRY(forecast_callees(&walk));
    struct choice choice;
    if (!priced->target && cli_choose_target(module->cli, pricing->target, module->ir, NULL,
                                             &choice, NULL) == IRCOST_OK)
        note_choice(&walk, &choice);
    note_module(&walk);
    if (priced->unknown)
        warn_of_unpriced(&walk);
    return EXIT_DONE;
}
