/* The plugin's hooks into LLVM's pipelines. */
#include "plugin/shell/host.h"

#include <llvm/Analysis/InlineAdvisor.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;
using ircost::Host;

namespace
{

using SharedHost = std::shared_ptr<Host>;

/* An advisor is made by a plain function, so it finds the host through an analysis. */
struct HostAnalysis : AnalysisInfoMixin<HostAnalysis> {
    struct Result {
        Host *host;
    };
    explicit HostAnalysis(SharedHost shared) : host(std::move(shared))
    {
    }
    Result run(Function &, FunctionAnalysisManager &) const
    {
        return {host.get()};
    }

    SharedHost host;
    static inline AnalysisKey Key;
};

/* LLVM's own advice, less the calls that are to wait for the search. */
class Advisor : public InlineAdvisor
{
  public:
    Advisor(Module &module, FunctionAnalysisManager &analyses, InlineParams params,
            InlineContext stage)
        : InlineAdvisor(module, analyses, stage), standard(module, analyses, params, stage),
          is_early(stage.Pass == InlinePass::EarlyInliner)
    {
    }

    static InlineAdvisor *make(Module &module, FunctionAnalysisManager &analyses,
                               InlineParams params, InlineContext stage)
    {
        return new Advisor(module, analyses, params, stage);
    }

  private:
    std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase &call) override
    {
        std::unique_ptr<InlineAdvice> advice = standard.getAdvice(call);
        Function &caller = *call.getCaller();
        if (!advice->isInliningRecommended() || !caller.hasOptSize() ||
            call.hasFnAttr(Attribute::AlwaysInline) || is_early)
            return advice;
        Host &host = *FAM.getResult<HostAnalysis>(caller).host;
        /* -Os, unlike -Oz, keeps the speed of loops. */
        if (!host.search_is_to_come ||
            (!caller.hasMinSize() &&
             FAM.getResult<LoopAnalysis>(caller).getLoopFor(call.getParent())) ||
            !defer_inlining(host.session.get(), wrap(&call)))
            return advice;
        advice->recordUnattemptedInlining();
        return std::make_unique<InlineAdvice>(this, call, getCallerORE(call), false);
    }

    DefaultInlineAdvisor standard;
    bool is_early; /* a profile fits only the code that this inliner made when it was taken */
};

PreservedAnalyses preserved_unless(bool has_changed)
{
    return has_changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

struct AnnounceSearch : PassInfoMixin<AnnounceSearch> {
    SharedHost host;

    static StringRef name()
    {
        return "ircost-announce";
    }
    PreservedAnalyses run(Module &, ModuleAnalysisManager &) const
    {
        host->search_is_to_come = true;
        return PreservedAnalyses::all();
    }
};

struct SearchInlining : PassInfoMixin<SearchInlining> {
    SharedHost host;
    link_stage stage;

    static StringRef name()
    {
        return "ircost-inline";
    }
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const
    {
        host->search_is_to_come = false;
        host->use(module, analyses);
        return preserved_unless(search_inlining(host->session.get(), wrap(&module), stage));
    }
};

struct TuneLoops : PassInfoMixin<TuneLoops> {
    SharedHost host;

    static StringRef name()
    {
        return "ircost-loops";
    }
    PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) const
    {
        host->analyses = &analyses;
        return preserved_unless(!analyses.getResult<LoopAnalysis>(function).empty() &&
                                tune_loops(host->session.get(), wrap(&function), host->vectorizes));
    }
};

struct SteerBackEnd : PassInfoMixin<SteerBackEnd> {
    SharedHost host;

    static StringRef name()
    {
        return "ircost-back-end";
    }
    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const
    {
        bool has_changed = outline_calls(host->session.get(), wrap(&module));
        has_changed |= rewrite_functions(host->session.get(), wrap(&module));
        steer_back_end(host->session.get(), wrap(&module));
        return preserved_unless(has_changed);
    }
};

bool is_before_link(ThinOrFullLTOPhase phase)
{
    return phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
           phase == ThinOrFullLTOPhase::FullLTOPreLink;
}

/* A PassBuilder does not tell of -fno-vectorize, but the passes that it has added do. */
bool vectorizes_unasked(FunctionPassManager &passes)
{
    std::string text;
    raw_string_ostream stream(text);
    passes.printPipeline(stream, [](StringRef name) { return name; });
    return StringRef(text).contains("no-interleave-forced-only;no-vectorize-forced-only");
}

void hook_inlining(PassBuilder &builder, const SharedHost &host)
{
    builder.registerAnalysisRegistrationCallback([host](FunctionAnalysisManager &analyses) {
        analyses.registerPass([&] { return HostAnalysis(host); });
    });
    builder.registerAnalysisRegistrationCallback([](ModuleAnalysisManager &analyses) {
        analyses.registerPass([] { return PluginInlineAdvisorAnalysis(Advisor::make); });
    });
    builder.registerPipelineEarlySimplificationEPCallback(
        [host](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
            passes.addPass(AnnounceSearch{{}, host});
        });
    builder.registerOptimizerEarlyEPCallback(
        [host](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
            if (level != OptimizationLevel::O0)
                passes.addPass(SearchInlining{
                    {}, host, is_before_link(phase) ? LINK_IS_TO_COME : LINK_OF_OBJECTS});
        });
    builder.registerFullLinkTimeOptimizationEarlyEPCallback(
        [host](ModulePassManager &passes, OptimizationLevel) {
            passes.addPass(AnnounceSearch{{}, host});
        });
    builder.registerFullLinkTimeOptimizationLastEPCallback(
        [host](ModulePassManager &passes, OptimizationLevel level) {
            if (level != OptimizationLevel::O0)
                passes.addPass(SearchInlining{{}, host, LINK_OF_OBJECTS});
        });
}

void hook_loops(PassBuilder &builder, const SharedHost &host)
{
    builder.registerVectorizerStartEPCallback(
        [host](FunctionPassManager &passes, OptimizationLevel level) {
            if (level.getSpeedupLevel() >= 2)
                passes.addPass(TuneLoops{{}, host});
        });
    builder.registerVectorizerEndEPCallback([host](FunctionPassManager &passes, OptimizationLevel) {
        host->vectorizes = vectorizes_unasked(passes);
    });
}

void hook_back_end(PassBuilder &builder, const SharedHost &host)
{
    builder.registerOptimizerLastEPCallback(
        [host](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
            if (level != OptimizationLevel::O0 && !is_before_link(phase))
                passes.addPass(SteerBackEnd{{}, host});
        });
    builder.registerFullLinkTimeOptimizationLastEPCallback(
        [host](ModulePassManager &passes, OptimizationLevel level) {
            if (level != OptimizationLevel::O0)
                passes.addPass(SteerBackEnd{{}, host});
        });
}

/* A build may well give the flag twice. A builder that is hooked knows one more name of a pass. */
bool is_first_to_hook(PassBuilder &builder)
{
    static constexpr StringLiteral mark = "ircost-is-loaded";
    ModulePassManager unused;
    if (!errorToBool(builder.parsePassPipeline(unused, mark)))
        return false;
    builder.registerPipelineParsingCallback(
        [](StringRef name, ModulePassManager &, ArrayRef<PassBuilder::PipelineElement>) {
            return name == mark;
        });
    return true;
}

void hook(PassBuilder &builder)
{
    if (!is_first_to_hook(builder))
        return;
    SharedHost host = std::make_shared<Host>(builder);
    hook_inlining(builder, host);
    hook_loops(builder, host);
    hook_back_end(builder, host);
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "ircost", IRCOST_VERSION_STRING, hook};
}
