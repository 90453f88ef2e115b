/* Running LLVM's own passes over a whole module. */
#ifndef IRCOST_LLVM_READ_PIPELINE_H
#define IRCOST_LLVM_READ_PIPELINE_H

#include <ircost/base.h>

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm/Config/llvm-config.h>

/* Without the option, a pipeline that is given as text aborts where one more round would do more.
 */
#if LLVM_VERSION_MAJOR >= 18
#define COMBINE_PASS "instcombine<no-verify-fixpoint>"
#else
#define COMBINE_PASS "instcombine"
#endif

/* `pipeline` is as for `opt -passes`. */
ircost_status run_passes(LLVMModuleRef module, const char *pipeline, ircost_error *error);

/* Consumes `failure`, which is null on success. */
ircost_status status_of_passes(LLVMErrorRef failure, ircost_error *error);

#endif
