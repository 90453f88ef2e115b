/* Has the back end skip, in each function, the passes that its attribute names. It uses the gate
 * that every optional pass asks first, which belongs to one context and so to one thread. */
#include "plugin/session/plugin.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopPass.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/InitializePasses.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

using namespace llvm;

namespace
{

/* A pass only so that it is told when a module begins and ends. */
class Gate : public ImmutablePass, public OptPassGate
{
  public:
    Gate() : ImmutablePass(ID)
    {
    }

    const Function *holder_of_loop = nullptr;

  private:
    bool doInitialization(Module &begun) override
    {
        if (any_of(begun, [](Function &f) { return f.hasFnAttribute(SKIPPED_PASSES_ATTRIBUTE); })) {
            module = &begun;
            next = &begun.getContext().getOptPassGate();
            begun.getContext().setOptPassGate(*this);
        }
        return false;
    }

    bool doFinalization(Module &ended) override
    {
        if (next)
            ended.getContext().setOptPassGate(*std::exchange(next, nullptr));
        return false;
    }

    bool isEnabled() const override
    {
        return true;
    }

    bool shouldRunPass(StringRef pass, StringRef unit) const override
    {
        StringRef name = unit;
        const Function *function = unit == "loop" ? holder_of_loop : nullptr;
        if (name.consume_front("function (") && name.consume_back(")"))
            function = module->getFunction(name);
        StringRef skipped =
            function ? function->getFnAttribute(SKIPPED_PASSES_ATTRIBUTE).getValueAsString() : "";
        return !is_contained(split(skipped, ','), pass) &&
               (!next->isEnabled() || next->shouldRunPass(pass, unit));
    }

    const Module *module = nullptr;
    OptPassGate *next = nullptr; /* such as that of -opt-bisect-limit */
    static inline char ID;
};

/* A loop pass does not tell the gate which function it is in, so this one runs just before. */
class TellFunction : public LoopPass
{
  public:
    explicit TellFunction(Gate &told) : LoopPass(ID), gate(told)
    {
    }

  private:
    StringRef getPassName() const override
    {
        return "ircost-gate";
    }
    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        usage.setPreservesAll();
    }

    bool runOnLoop(Loop *loop, LPPassManager &) override
    {
        gate.holder_of_loop = loop->getHeader()->getParent();
        return false;
    }

    Gate &gate;
    static inline char ID;
};

void install(TargetMachine &machine, PassManagerBase &passes, TargetPassConfig *config)
{
    if (machine.getOptLevel() == CodeGenOptLevel::None)
        return;
    auto *gate = new Gate;
    passes.add(gate);
    PassRegistry &registry = *PassRegistry::getPassRegistry();
    initializeCanonicalizeFreezeInLoopsPass(registry);
    const PassInfo *before_lsr = registry.getPassInfo(StringRef("canon-freeze"));
    config->insertPass(before_lsr->getTypeInfo(), new TellFunction(*gate));
}

const RegisterTargetPassConfigCallback registration(install);

} // namespace
