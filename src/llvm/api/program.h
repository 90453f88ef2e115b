/* A host's module as a program, for a timer or an interpreter. */
#ifndef IRCOST_LLVM_API_PROGRAM_H
#define IRCOST_LLVM_API_PROGRAM_H

#include "run/program.h"
#include "llvm/api/target.h"
#include "llvm/import/import.h"

struct host_program {
    struct host_targets targets;
    struct importer *importer;
    struct program *program;
};

struct program_request {
    LLVMModuleRef module;
    const ircost_target *target; /* or NULL */
    bool from_klee;
    unsigned import_options;
};

/* It allocates under the caller's guard. *host must be zeroed, and must not move. Whatever comes of
 * it, end it with importer_free(host->importer) before the arena. */
ircost_status host_program_open(struct host_program *host, struct arena *arena,
                                struct program_request request, ircost_error *error);

#endif
