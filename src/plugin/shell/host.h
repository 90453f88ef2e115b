/* The services that session/plugin.h asks of the shell. C++, and only for plugin.cpp: a file of its
 * own to compile would read LLVM's headers once more. */
#ifndef IRCOST_PLUGIN_SHELL_HOST_H
#define IRCOST_PLUGIN_SHELL_HOST_H

#include "plugin/session/plugin.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>

namespace ircost
{

using namespace llvm;

/* Analyses for copies, apart from the host's: no pass on a copy is timed, printed or counted, and
 * its remarks go to a context that nobody hears. */
class Backstage
{
  public:
    explicit Backstage(PassBuilder &builder) : nowhere("", silent)
    {
        Function *listener = Function::Create(FunctionType::get(Type::getVoidTy(silent), false),
                                              Function::ExternalLinkage, "", nowhere);
        silent.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
        functions.registerPass([&] { return SilentRemarks(listener); });
        functions.registerPass([] { return PassInstrumentationAnalysis(); });
        loops.registerPass([] { return PassInstrumentationAnalysis(); });
        builder.registerModuleAnalyses(modules); /* passes ask whether these are cached */
        builder.registerFunctionAnalyses(functions);
        builder.registerLoopAnalyses(loops);
        builder.crossRegisterProxies(loops, functions, components, modules);
    }

    void run(FunctionPassManager &passes, Function &copy)
    {
        stripDebugInfo(copy);
        passes.run(copy, functions);
        functions.clear();
    }

  private:
    struct SilentRemarks : OptimizationRemarkEmitterAnalysis {
        explicit SilentRemarks(const Function *function) : listener(function)
        {
        }
        Result run(Function &, FunctionAnalysisManager &) const
        {
            return Result(listener, nullptr);
        }
        const Function *listener;
    };

    LLVMContext silent;
    Module nowhere;
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
};

/* One for each PassBuilder, and so for one thread. */
class Host
{
  public:
    explicit Host(const PassBuilder &original) : builder(original)
    {
        const compiler services = {this,   may_inline, inline_call, run_passes, run_module_passes,
                                   remark, complain};
        session.reset(session_new(&services));
    }

    void use(Module &module, ModuleAnalysisManager &manager)
    {
        module_analyses = &manager;
        analyses = &manager.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    }

    std::unique_ptr<struct session, void (*)(struct session *)> session{nullptr, session_free};
    FunctionAnalysisManager *analyses = nullptr; /* the host's, while a hook runs */
    bool search_is_to_come = false;
    bool vectorizes = false;

  private:
    static bool may_inline(void *context, LLVMValueRef value)
    {
        FunctionAnalysisManager &analyses = *static_cast<Host *>(context)->analyses;
        auto &call = *unwrap<CallBase>(value);
        InlineParams any_price = getInlineParams(0);
        any_price.ComputeFullInlineCost = true;
        InlineCost cost = getInlineCost(
            call, any_price, analyses.getResult<TargetIRAnalysis>(*call.getCalledFunction()),
            [&](Function &of) -> auto & { return analyses.getResult<AssumptionAnalysis>(of); },
            [&](Function &of) -> auto & { return analyses.getResult<TargetLibraryAnalysis>(of); });
        return !cost.isNever() && isInlineViable(*call.getCalledFunction()).isSuccess();
    }

    static void inline_call(void *context, LLVMValueRef value, bool in_copy)
    {
        auto &call = *unwrap<CallBase>(value);
        Function &caller = *call.getCaller();
        InlineFunctionInfo info;
        info.UpdateProfile = !in_copy;
        if (!in_copy)
            static_cast<Host *>(context)->analyses->invalidate(caller, PreservedAnalyses::none());
        InlineFunction(call, info, true); /* which leaves a call that it cannot take as it is */
    }

    static void run_passes(void *context, LLVMValueRef value, const char *pipeline, bool is_copy)
    {
        Host &host = *static_cast<Host *>(context);
        Function &function = *unwrap<Function>(value);
        auto [entry, is_new] = host.pipelines.try_emplace(pipeline);
        if (is_new)
            cantFail(host.builder.parsePassPipeline(entry->second, pipeline));
        if (!is_copy) {
            host.analyses->invalidate(function, PreservedAnalyses::none());
            entry->second.run(function, *host.analyses);
            return;
        }
        if (!host.backstage)
            host.backstage.emplace(host.builder);
        host.backstage->run(entry->second, function);
    }

    static void run_module_passes(void *context, LLVMModuleRef module, const char *pipeline)
    {
        Host &host = *static_cast<Host *>(context);
        ModulePassManager passes;
        cantFail(host.builder.parsePassPipeline(passes, pipeline));
        host.module_analyses->invalidate(*unwrap(module), PreservedAnalyses::none());
        passes.run(*unwrap(module), *host.module_analyses);
        host.use(*unwrap(module), *host.module_analyses);
    }

    template <typename Remark>
    static void emit(Value *at, const char *decision, const char *message)
    {
        auto *insn = dyn_cast<Instruction>(at);
        Function &function = insn ? *insn->getFunction() : *cast<Function>(at);
        OptimizationRemarkEmitter(&function, nullptr).emit([&] {
            return (insn ? Remark("ircost", decision, insn) : Remark("ircost", decision, &function))
                   << message;
        });
    }

    static void remark(void *, LLVMValueRef at, const char *decision, bool is_change,
                       const char *message)
    {
        (is_change ? emit<OptimizationRemark> : emit<OptimizationRemarkMissed>)(unwrap(at),
                                                                                decision, message);
    }

    /* A warning is not the compiler's own, or -Werror would make it fail a build that is sound. */
    static void complain(void *, LLVMModuleRef module, bool is_error, const char *message)
    {
        static std::once_flag warned;
        if (is_error)
            unwrap(module)->getContext().emitError(Twine("ircost: ") + message);
        else
            std::call_once(warned,
                           [&] { WithColor::warning(errs(), "ircost") << message << '\n'; });
    }

    ModuleAnalysisManager *module_analyses = nullptr;
    PassBuilder builder; /* a copy without this plugin's hooks */
    StringMap<FunctionPassManager> pipelines;
    std::optional<Backstage> backstage;
};

} // namespace ircost

#endif
