#include "cli/input/input.h"

#include "cli/input/choice.h"
#include "cli/input/compile.h"
#include "cli/input/guard.h"
#include "cli/input/stored_json.h"
#include "format/terminal.h"
#include "llvm/mark/parts.h"
#include "llvm/read/body.h"
#include "llvm/read/link.h"

#include <inttypes.h>
#include <sys/stat.h>

static void begin_reading(const char *file, struct arena *arena, uint64_t bytes)
{
    struct text name = {.arena = arena};
    terminal_add(&name, file);
    guard_begin(name.chars, bytes);
}

enum exit_status cli_check_module(const struct open_module *module, ircost_status status,
                                  const ircost_error *error)
{
    return status == IRCOST_OK ? EXIT_DONE
                               : cli_fail(module->cli, "%s: %s", module->name, error->message);
}

/* `bytes` is empty where the file is to be read from its path. */
static enum exit_status load(struct open_module *module, const struct input_file *input,
                             const struct text *bytes, unsigned options)
{
    struct cli *cli = module->cli;
    if (!cli->llvm_prepared)
        read_prepare_process();
    cli->llvm_prepared = true;
    struct stat file;
    uint64_t size = bytes->length;
    if (!bytes->chars && stat(input->path, &file) == 0)
        size = (uint64_t)file.st_size;
    ircost_error error;
    begin_reading(input->name, bytes->arena, size);
    ircost_status status = bytes->chars
                               ? read_module_bytes(input->name, bytes->chars, bytes->length,
                                                   options, &module->loaded, &error)
                               : read_module_file(input->path, options, &module->loaded, &error);
    guard_end();
    module->lazy_bytes = status == IRCOST_OK && loaded_lazily(module->loaded) ? size : 0;
    return cli_check(cli, status, &error);
}

/* Sets module->loaded. `named` is the target that the command line names, or NULL. */
static enum exit_status read_input(struct open_module *module, const struct input_file *input,
                                   const struct target *named, unsigned options)
{
    struct cli *cli = module->cli;
    struct text bytes = input->held;
    bytes.arena = arena_new_child(cli->arena);
    enum exit_status status =
        input->language
            ? compile_source(cli, input, cli->compiles_without_target ? NULL : named, &bytes)
            : EXIT_DONE;
    if (status == EXIT_DONE)
        status = load(module, input, &bytes, options);
    arena_free(bytes.arena);
    return status;
}

static void keep_part(struct open_module *whole, const struct input_file *input,
                      const struct loaded_module *loaded)
{
    struct module_part part = {*input, {.arena = whole->cli->arena}};
    loaded_bytes(loaded, &part.bytes);
    stamp_part(whole->cli->arena, loaded_llvm_module(loaded), whole->parts.count);
    VECTOR_PUSH(whole->cli->arena, whole->parts, part);
}

static enum exit_status link_input(struct open_module *whole, const struct input_file *input,
                                   const struct target *named)
{
    struct open_module part = {.cli = whole->cli, .name = input->name};
    CLI_TRY(read_input(&part, input, named, whole->parts.count ? READ_KEEP_BYTES : 0));
    if (whole->parts.count)
        keep_part(whole, input, part.loaded);
    ircost_error error;
    ircost_status status =
        link_copy(loaded_llvm_module(whole->loaded), loaded_llvm_module(part.loaded), &error);
    cli_close_module(&part);
    if (status == IRCOST_OK)
        return EXIT_DONE;
    return cli_fail(whole->cli,
                    "%s: '%s' takes one program, and %s does not link with the files before it: %s",
                    whole->name, whole->cli->command->name, input->name, error.message);
}

struct opening {
    const char *name;
    const struct input_file *inputs;
    uint32_t input_count;
    uint32_t which;
    unsigned read_options, import_options;
};

static enum exit_status import_module(struct open_module *module, unsigned options,
                                      uint32_t pointer_bits)
{
    ircost_error error;
    ircost_status status = importer_new(loaded_llvm_module(module->loaded), options, pointer_bits,
                                        &module->importer, &error);
    CLI_TRY(cli_check_module(module, status, &error));
    module->ir = importer_module(module->importer);
    return cli_check_module(
        module, import_definitions(module->importer, &module->definitions, &error), &error);
}

/* A target is checked against the triple when a function asks for it, and here none will. */
static enum exit_status check_target_of_data(const struct open_module *module, uint32_t which)
{
    const char *triple = module->ir->triple;
    if (module->definitions.count || !cli_named_target_count(module->cli) || !triple || !*triple)
        return EXIT_DONE;
    struct choice choice;
    ircost_error error;
    return cli_check_module(module, cli_named_target(module->cli, which, triple, &choice, &error),
                            &error);
}

/* An internal function gets a landing pad only if some body takes its address. */
static bool turns_on_other_bodies(const struct open_module *module)
{
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const struct ir_global *function =
            &module->ir->globals.items[module->definitions.globals[i]];
        if (function->linkage == IR_LINK_INTERNAL && (function->code.flags & IR_LANDING_PADS))
            return true;
    }
    return false;
}

static enum exit_status read_the_rest(struct open_module *module, unsigned import_options)
{
    ircost_error error;
    begin_reading(module->name, module->cli->arena, module->lazy_bytes);
    ircost_status status = read_all_bodies(loaded_llvm_module(module->loaded), &error);
    guard_end();
    module->lazy_bytes = 0;
    CLI_TRY(cli_check_module(module, status, &error));
    return cli_import_again(module, import_options);
}

static enum exit_status read_and_import(struct open_module *module, const struct opening *opening)
{
    struct cli *cli = module->cli;
    struct choice choice = {0};
    ircost_error error;
    if (cli_named_target_count(cli) && !cli_target_needs_triple(cli, opening->which))
        CLI_TRY(
            cli_check(cli, cli_named_target(cli, opening->which, NULL, &choice, &error), &error));
    const struct target *named = choice.model ? choice.model->target : NULL;
    bool keeps_parts = opening->import_options & OPEN_KEEP_PARTS;
    CLI_TRY(read_input(module, opening->inputs, named,
                       opening->read_options | (keeps_parts ? READ_KEEP_BYTES : 0)));
    if (keeps_parts)
        keep_part(module, opening->inputs, module->loaded);
    for (uint32_t i = 1; i < opening->input_count; i++)
        CLI_TRY(link_input(module, &opening->inputs[i], named));

    CLI_TRY(import_module(module, opening->import_options, named ? named->pointer_bits : 0));
    if (module->lazy_bytes && turns_on_other_bodies(module))
        CLI_TRY(read_the_rest(module, opening->import_options));
    return check_target_of_data(module, opening->which);
}

enum exit_status cli_import_again(struct open_module *module, unsigned import_options)
{
    uint32_t pointer_bits = module->ir->pointer_bits;
    importer_free(module->importer);
    module->importer = NULL;
    return import_module(module, import_options, pointer_bits);
}

static enum exit_status open_whole(struct cli *cli, const struct opening *opening,
                                   struct open_module *module)
{
    *module = (struct open_module){.cli = cli, .name = opening->name};
    enum exit_status status = read_and_import(module, opening);
    if (status != EXIT_DONE)
        cli_close_module(module);
    return status;
}

enum exit_status cli_open_module(struct cli *cli, const struct input_file *input, uint32_t which,
                                 unsigned read_options, unsigned import_options,
                                 struct open_module *module)
{
    struct opening opening = {input->name, input, 1, which, read_options, import_options};
    return open_whole(cli, &opening, module);
}

enum exit_status cli_link_inputs(struct cli *cli, const input_list *inputs, uint32_t which,
                                 unsigned import_options, struct open_module *module)
{
    const char *name = inputs->count == 1 ? inputs->items->name : "the program";
    struct opening opening = {name, inputs->items, inputs->count, which, 0, import_options};
    return open_whole(cli, &opening, module);
}

static const char *program_name(struct arena *arena, word_list operands, const input_list *inputs)
{
    if (inputs->count == 1)
        return inputs->items->name;
    if (operands.count == 1)
        return operands.items[0];
    if (operands.count == 2)
        return arena_format(arena, "%s + %s", operands.items[0], operands.items[1]);
    return arena_format(arena, "%s + %" PRIu32 " more", operands.items[0], operands.count - 1);
}

enum exit_status cli_read_module(struct cli *cli, word_list operands, unsigned import_options,
                                 struct open_module *module)
{
    *module = (struct open_module){0};
    if (cli_named_target_count(cli))
        CLI_TRY(cli_prepare_targets(cli, operands.items[0]));
    input_list inputs = {0};
    for (uint32_t i = 0; i < operands.count; i++)
        CLI_TRY(cli_list_inputs(cli, operands.items[i], &inputs));
    struct opening opening = {.name = program_name(cli->arena, operands, &inputs),
                              .inputs = inputs.items,
                              .input_count = inputs.count,
                              .import_options = import_options};
    return open_whole(cli, &opening, module);
}

/* Calibrating a CPU is no way out where the IR is for another architecture. */
static void blame_architecture(struct cli *cli, uint32_t which, const char *operand,
                               ircost_error *error)
{
    input_list inputs = {0};
    if (cli_list_inputs(cli, operand, &inputs) != EXIT_DONE || inputs.items->language ||
        is_saved_report(inputs.items))
        return;
    struct open_module module = {.cli = cli, .name = inputs.items->name};
    struct choice choice;
    if (read_input(&module, inputs.items, NULL, READ_LAZILY) == EXIT_DONE)
        (void)cli_named_target(cli, which, loaded_triple(module.loaded), &choice, error);
    cli_close_module(&module);
}

enum exit_status cli_prepare_targets(struct cli *cli, const char *operand)
{
    if (!cli->target_files.count)
        cli_registry(cli);
    for (uint32_t which = 0; which < cli_named_target_count(cli); which++) {
        if (cli_target_needs_triple(cli, which))
            continue;
        struct choice choice;
        ircost_error error;
        ircost_status status = cli_named_target(cli, which, NULL, &choice, &error);
        if (status == IRCOST_NO_TARGET)
            blame_architecture(cli, which, operand, &error);
        CLI_TRY(cli_check(cli, status, &error));
    }
    return EXIT_DONE;
}

void warn_of_other_build(struct cli *cli, const input_list *inputs)
{
    for (uint32_t at = 0; at < inputs->count; at++) {
        if (inputs->items[at].other_build) {
            cli_warn(cli, "the figures hold for clang's code of each file, and the build %s",
                     inputs->items[at].other_build);
            return;
        }
    }
}

void cli_close_module(struct open_module *module)
{
    importer_free(module->importer);
    loaded_module_free(module->loaded);
    *module = (struct open_module){0};
}

enum exit_status cli_read_bodies(const struct open_module *module, struct arena *arena,
                                 const uint32_t *globals, uint32_t count)
{
    /* Enough to share the guard's system calls, and few enough to stay in the cache. */
    enum { BATCH_BLOCKS = 400 };
    const struct ir_global *all = module->ir->globals.items;
    if (!module->lazy_bytes || !count || !is_unread(all[globals[0]].origin))
        return EXIT_DONE;
    ircost_error error;
    ircost_status status = IRCOST_OK;
    begin_reading(module->name, arena, module->lazy_bytes);
    for (uint32_t i = 0, blocks = 0; i < count && blocks < BATCH_BLOCKS && status == IRCOST_OK;
         i++) {
        void *function = all[globals[i]].origin;
        status = is_unread(function) ? read_body_of(function, &error) : IRCOST_OK;
        blocks += count_blocks(function);
    }
    guard_end();
    return cli_check_module(module, status, &error);
}

enum exit_status cli_import_function(const struct open_module *module, struct arena *arena,
                                     uint32_t global, struct ir_function **function)
{
    ircost_error error;
    CLI_TRY(cli_read_bodies(module, arena, &global, 1));
    return cli_check_module(
        module, import_function(module->importer, arena, global, function, &error), &error);
}

void cli_drop_function(const struct open_module *module, uint32_t global)
{
    if (module->lazy_bytes)
        drop_body(module->ir->globals.items[global].origin);
}
