// lockstep MODULE CPU FROM_KLEE TEST...: a forking executor on examples/klee/adapter.h.
//
// It needs no solver: a value is a list with one number for each test, and a state forks where its
// tests part. Each test's timing must be that of its replay. A TEST is a .ktest, or the text of the
// one object "text". It prints the tests in the order in which they end.
#include "adapter.h"

#include <ircost/explore.h>

#include <cstring>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <map>

using Term = std::vector<uint64_t>;
using Memory = std::map<uint64_t, std::vector<uint8_t>>;

struct Frame {
    LLVMValueRef at;
    std::map<LLVMValueRef, Term> values;
    std::vector<uint64_t> locals;
};

struct Path {
    std::vector<size_t> tests;
    std::vector<Frame> frames;
    std::vector<Memory> memories; // by test
};

struct State : Path {
    ircost::Trace trace;
};

static ircost_error error;
static LLVMTargetDataRef layout;
static std::vector<ircost_runs *> replays;
static std::map<LLVMValueRef, uint64_t> addresses;
static std::map<LLVMValueRef, size_t> numbers;

static void check(bool failed, const char *what = error.message)
{
    if (failed)
        exit(printf("%s\n", what));
}

static uint8_t *byte_at(const State &state, size_t test, uint64_t address)
{
    auto &[start, bytes] = *--state.memories[test].upper_bound(address);
    return address - start < bytes.size() ? const_cast<uint8_t *>(&bytes[address - start]) : nullptr;
}

static unsigned unused_bits(LLVMValueRef value)
{
    return 64 - LLVMSizeOfTypeInBits(layout, LLVMTypeOf(value));
}

static uint64_t compute(const State &state, LLVMValueRef value, LLVMOpcode op, size_t test);

static uint64_t get(const State &state, LLVMValueRef value, size_t test)
{
    if (LLVMIsAConstantExpr(value))
        return compute(state, value, LLVMGetConstOpcode(value), test);
    if (LLVMIsAConstant(value))
        return LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : addresses[value];
    return state.frames.back().values.at(value)[test];
}

static int64_t get_signed(const State &state, LLVMValueRef value, size_t test)
{
    return int64_t(get(state, value, test) << unused_bits(value)) >> unused_bits(value);
}

static uint64_t element_address(const State &state, LLVMValueRef gep, size_t test)
{
#if LLVM_VERSION_MAJOR >= 15
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
#else
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(gep, 0)));
#endif
    uint64_t address = get(state, LLVMGetOperand(gep, 0), test);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        type = i > 1 ? LLVMGetElementType(type) : type;
        address += get_signed(state, LLVMGetOperand(gep, i), test) * LLVMABISizeOfType(layout, type);
    }
    return address;
}

static uint64_t compute(const State &state, LLVMValueRef value, LLVMOpcode op, size_t test)
{
    uint64_t a = get(state, LLVMGetOperand(value, 0), test), b = 0, loaded = 0;
    int64_t x = get_signed(state, LLVMGetOperand(value, 0), test), y = 0;
    if (LLVMGetNumOperands(value) > 1) {
        b = get(state, LLVMGetOperand(value, 1), test);
        y = get_signed(state, LLVMGetOperand(value, 1), test);
    }
    const bool truths[] = {a == b, a != b, a > b, a >= b, a < b, a <= b, x > y, x >= y, x < y, x <= y};
    switch (op) {
    case LLVMAdd: return a + b;
    case LLVMSub: return a - b;
    case LLVMMul: return a * b;
    case LLVMUDiv: return a / b;
    case LLVMAnd: return a & b;
    case LLVMOr: return a | b;
    case LLVMXor: return a ^ b;
    case LLVMShl: return a << b;
    case LLVMLShr: return a >> b;
    case LLVMSExt: return x;
    case LLVMZExt: case LLVMTrunc: case LLVMBitCast: case LLVMFreeze: return a;
    case LLVMICmp: return truths[LLVMGetICmpPredicate(value) - LLVMIntEQ];
    case LLVMSelect: return get(state, LLVMGetOperand(value, a ? 1 : 2), test);
    case LLVMGetElementPtr: return element_address(state, value, test);
    case LLVMLoad:
        memcpy(&loaded, byte_at(state, test, a), LLVMStoreSizeOfType(layout, LLVMTypeOf(value)));
        return loaded;
    case LLVMStore:
        memcpy(byte_at(state, test, b), &a,
               LLVMStoreSizeOfType(layout, LLVMTypeOf(LLVMGetOperand(value, 0))));
        return 0;
    default: check(true, LLVMPrintValueToString(value)); return 0;
    }
}

struct Host {
    using State = ::State;
    using Term = ::Term;
    using Slot = LLVMValueRef;

    template <class F> static Term gather(const State &state, F of_test)
    {
        Term term(replays.size(), of_test(state.tests[0]));
        for (size_t test : state.tests)
            term[test] = of_test(test);
        return term;
    }
    static Slot slot(LLVMValueRef value) { return value; }
    static Term read(const State &state, Slot value, unsigned)
    {
        return gather(state, [&](size_t test) { return get(state, value, test); });
    }
    static bool known(const Term &term, uint64_t &bits)
    {
        bool agree = term == Term(term.size(), term[0]);
        bits = agree ? term[0] : bits;
        return agree;
    }
    template <class F> static void scan(const State &state, uint64_t address, F take)
    {
        while (byte_at(state, state.tests[0], address) &&
               take(gather(state, [&](size_t test) { return *byte_at(state, test, address); })))
            address++;
    }
    static LLVMValueRef function(uint64_t address)
    {
        for (auto [value, at] : addresses)
            if (at == address)
                return value;
        return nullptr;
    }
    static void fail(const char *message) { check(true, message); }
};

static Host host;
static ircost::Adapter<Host> *adapter;
static ircost::DearestFirst<State> waiting;

// As far apart as KLEE's are, so that they would all fall into one set of a cache.
static uint64_t allocate(State &state, ircost_storage storage, uint64_t size, uint64_t align)
{
    static uint64_t address;
    address += 1 << 20;
    for (Memory &memory : state.memories)
        memory[address].resize(size);
    adapter->allocate(state.trace, storage, address, size, align);
    return address;
}

static uint64_t call_library(State &state, const std::string &name, LLVMValueRef call, size_t test)
{
    auto argument = [&](int i) { return get(state, LLVMGetOperand(call, i), test); };
    auto text = [&](int i) { return reinterpret_cast<char *>(byte_at(state, test, argument(i))); };
    if (name == "klee_make_symbolic")
        memcpy(text(0), replays[test]->runs[0]->inputs[0].bytes, argument(1));
    if (name == "memcpy" || !name.find("llvm.memcpy"))
        memcpy(text(0), text(1), argument(2));
    if (!name.find("llvm.umin"))
        return std::min(argument(0), argument(1));
    return name == "strlen" ? strlen(text(0)) : name == "memcmp" ? memcmp(text(0), text(1), argument(2)) : 0;
}

template <class F> static void finish_instruction(State &state, F of_test)
{
    Frame &frame = state.frames.back();
    bool has_value = LLVMGetTypeKind(LLVMTypeOf(frame.at)) != LLVMVoidTypeKind;
    uint64_t mask = has_value ? UINT64_MAX >> unused_bits(frame.at) : 0;
    Term term(replays.size());
    for (size_t test : state.tests)
        term[test] = of_test(test) & mask;
    frame.values[frame.at] = term;
    frame.at = LLVMGetNextInstruction(frame.at);
}

static void call(State &state, LLVMValueRef callee)
{
    LLVMValueRef insn = state.frames.back().at;
    size_t length = 0;
    std::string name = LLVMGetValueName2(callee, &length);
    if (!LLVMIsDeclaration(callee)) {
        Frame frame = {LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(callee)), {}, {}};
        for (unsigned i = 0; i < LLVMCountParams(callee); i++)
            frame.values[LLVMGetParam(callee, i)] = Host::read(state, LLVMGetOperand(insn, i), 0);
        return state.frames.push_back(frame);
    }
    uint64_t first = name == "malloc" || name == "free" ? get(state, LLVMGetOperand(insn, 0), state.tests[0]) : 0;
    uint64_t made = name == "malloc" ? allocate(state, IRCOST_HEAP, first, 16) : 0;
    if (name == "free")
        adapter->release(state.trace, first);
    finish_instruction(state, [&](size_t test) { return made + call_library(state, name, insn, test); });
}

static void jump(State &state, LLVMBasicBlockRef to)
{
    Frame &frame = state.frames.back();
    LLVMBasicBlockRef from = LLVMGetInstructionParent(frame.at);
    std::map<LLVMValueRef, Term> phis;
    for (frame.at = LLVMGetFirstInstruction(to); LLVMIsAPHINode(frame.at); frame.at = LLVMGetNextInstruction(frame.at))
        for (unsigned i = 0; i < LLVMCountIncoming(frame.at); i++)
            if (LLVMGetIncomingBlock(frame.at, i) == from)
                phis[frame.at] = Host::read(state, LLVMGetIncomingValue(frame.at, i), 0);
    for (auto &[phi, term] : phis)
        frame.values[phi] = term;
}

// `choice` tells each test's way, and `go` takes it.
template <class Choice, class Go> static void part(State &state, Choice choice, Go go)
{
    std::map<uint64_t, std::vector<size_t>> ways;
    for (size_t test : state.tests)
        ways[choice(test)].push_back(test);
    std::vector<State *> sides;
    for (auto &[way, tests] : ways) {
        bool is_last = sides.size() + 1 == ways.size();
        sides.push_back(is_last ? &state : new State{state, adapter->fork(state.trace)});
        sides.back()->tests = tests;
        go(*sides.back(), way);
    }
    if (sides.size() > 1)
        waiting.forked(sides, adapter->cycles_so_far(state.trace));
}

static void end(State &state, char **names)
{
    for (size_t test : state.tests) {
        ircost_timing got = adapter->timing_for(state.trace, [&](const Term &term) { return term[test]; });
        const ircost_timing &expected = *replays[test]->runs[0]->timing;
        check(replays[test]->runs[0]->ending != IRCOST_COMPLETED, replays[test]->runs[0]->reason);
        check(adapter->report(got) != adapter->report(expected) || got.stack != expected.stack ||
                  got.latency != expected.latency,
              (adapter->report(got) + "and not\n" + adapter->report(expected)).c_str());
        printf("%s %s", names[test], adapter->report(got).c_str());
    }
    waiting.remove(&state);
    delete &state;
}

static void step(State &state, char **names)
{
    LLVMValueRef insn = state.frames.back().at;
    LLVMOpcode op = LLVMGetInstructionOpcode(insn);
    adapter->step(state.trace, state, numbers.emplace(insn, numbers.size()).first->second, insn);
    if (op == LLVMBr) {
        part(state, [&](size_t test) { return LLVMIsConditional(insn) && !get(state, LLVMGetCondition(insn), test); },
             [&](State &side, uint64_t way) { jump(side, LLVMGetSuccessor(insn, way)); });
    } else if (op == LLVMCall) {
        part(state, [&](size_t test) { return get(state, LLVMGetCalledValue(insn), test); },
             [&](State &side, uint64_t way) { call(side, Host::function(way)); });
    } else if (op == LLVMAlloca) {
        uint64_t address = allocate(state, IRCOST_STACK, LLVMABISizeOfType(layout, LLVMGetAllocatedType(insn)),
                                    LLVMGetAlignment(insn));
        state.frames.back().locals.push_back(address);
        finish_instruction(state, [&](size_t) { return address; });
    } else if (op != LLVMRet) {
        finish_instruction(state, [&](size_t test) { return compute(state, insn, op, test); });
    } else if (state.frames.size() == 1) {
        end(state, names);
    } else {
        Term result = LLVMGetNumOperands(insn) ? Host::read(state, LLVMGetOperand(insn, 0), 0) : Term(replays.size());
        for (uint64_t local : state.frames.back().locals)
            adapter->release(state.trace, local);
        state.frames.pop_back();
        finish_instruction(state, [&](size_t test) { return result[test]; });
    }
}

int main(int count, char **words)
{
    ircost_target *target = nullptr;
    ircost_module *loaded = nullptr;
    ircost_interpreter *interpreter = nullptr;
    ircost_interpreter_options options = {};
    options.size = sizeof options;
    options.from_klee = atoi(words[3]);
    check(ircost_target_open(words[2], &target, &error) || ircost_module_load(words[1], target, &loaded, &error));
    LLVMModuleRef module = ircost_module_llvm(loaded);
    check(ircost_interpreter_open(module, target, &options, &interpreter, &error));
    State *first = new State;
    for (char **test = words + 4; test < words + count; test++) {
        ircost_input input = {"text", *test, strlen(*test)};
        first->tests.push_back(replays.size());
        replays.push_back(nullptr);
        check(strstr(*test, ".ktest") ? ircost_replay_ktest(interpreter, *test, &replays.back(), &error)
                                      : ircost_replay(interpreter, &input, 1, &replays.back(), &error));
    }
    layout = LLVMGetModuleDataLayout(module);
    adapter = new ircost::Adapter<Host>(host, module, words[2], options.from_klee);
    first->trace = adapter->start();
    first->memories.resize(replays.size());
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        addresses.emplace(at, addresses.size() + 1);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at)) {
        size_t length = 0;
        LLVMValueRef value = LLVMGetInitializer(at);
        const char *text = LLVMIsAConstantDataArray(value) ? LLVMGetAsString(value, &length) : "";
        addresses[at] = allocate(*first, IRCOST_STATIC, LLVMABISizeOfType(layout, LLVMTypeOf(value)), LLVMGetAlignment(at));
        for (size_t test : first->tests)
            memcpy(byte_at(*first, test, addresses[at]), text, length);
    }
    first->frames.push_back({LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetNamedFunction(module, "main"))), {}, {}});
    for (waiting.forked({first}, 0); !waiting.empty();)
        step(waiting.select(), words + 4);
}
