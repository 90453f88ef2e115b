#include "llvm/api/program.h"

#include "llvm/mark/klee_runtime.h"

static ircost_status load_function(void *context, uint32_t global,
                                   const struct ir_function **function, const struct model **model,
                                   ircost_error *error)
{
    struct host_program *host = context;
    const struct ir_global *entry = &host->program->module->globals.items[global];
    const ircost_target *target = NULL;
    TRY(host_target_for(&host->targets, entry->cpu, entry->features, &target, error));
    struct ir_function *body = NULL;
    TRY(import_function(host->importer, host->program->arena, global, &body, error));
    *function = body;
    *model = target->model;
    return IRCOST_OK;
}

ircost_status host_program_open(struct host_program *host, struct arena *arena,
                                struct program_request request, ircost_error *error)
{
    uint32_t pointer_bits = 0;
    TRY(host_targets_begin(&host->targets, arena, request.module, request.target, &pointer_bits,
                           error));
    TRY(importer_new(request.module, request.import_options | IMPORT_EXACT_FLAGS, pointer_bits,
                     &host->importer, error));
    /* A branch predictor sees the numbers of functions, so they are given as the program does. */
    struct definitions definitions;
    TRY(import_definitions(host->importer, &definitions, error));
    TRY(import_all_globals(host->importer, error));
    const struct ir_module *module = importer_module(host->importer);
    if (request.from_klee)
        set_klee_runtime_aside(module);
    host->program =
        program_new(arena, (struct program_source){module, request.from_klee, host, load_function});
    return IRCOST_OK;
}
