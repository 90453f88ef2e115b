/* A host's use of the libraries, from opening a target to an answer, as one call. */
#ifndef IRCOST_TESTS_WORKLOAD_H
#define IRCOST_TESTS_WORKLOAD_H

#include <ircost/llvm.h>

#include <llvm-c/Core.h>

/* In a context of its own, which the caller disposes of. */
LLVMModuleRef workload_module(void);

/* Both add a digest of their answers to *digest, and release all that they take. */
ircost_status workload_queries(const ircost_target *target, int64_t *digest);
ircost_status workload_analyses(const ircost_target *target, LLVMModuleRef module, int64_t *digest);

#endif
