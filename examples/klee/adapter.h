// Joins a symbolic executor to <ircost/trace.h>. It knows nothing of KLEE: klee-3.2.patch gives it
// a host, which is a class with these members.
//
//   State, Term, Slot                   a path; a value that may be symbolic; where a frame has one
//   Slot slot(LLVMValueRef)
//   Term read(const State &, Slot, unsigned lane)
//   bool known(const Term &, uint64_t &bits)
//   void scan(const State &, uint64_t address, F take)   take(Term) on each byte from there to the
//                                                        object's end, while that returns true
//   LLVMValueRef function(uint64_t address)              or null
//   void fail(const char *message)                       does not return
#ifndef IRCOST_EXAMPLE_ADAPTER_H
#define IRCOST_EXAMPLE_ADAPTER_H

#include <ircost/trace.h>

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace ircost
{

struct Free {
    void operator()(ircost_target *target) const
    {
        ircost_target_free(target);
    }
    void operator()(ircost_timer *timer) const
    {
        ircost_timer_close(timer);
    }
    void operator()(ircost_trace *trace) const
    {
        ircost_trace_free(trace);
    }
};

// Each state has one. All must go before their adapter does.
using Trace = std::unique_ptr<ircost_trace, Free>;

template <class Host> class Adapter
{
  public:
    using State = typename Host::State;
    using Term = typename Host::Term;

    // `cpu` is a target's name, or a path with a slash in it.
    Adapter(Host &executor, LLVMModuleRef module, const std::string &cpu, bool from_klee)
        : host(executor)
    {
        auto open = cpu.find('/') == std::string::npos ? ircost_target_open : ircost_target_load;
        ircost_target *opened_target = nullptr;
        check(open(cpu.c_str(), &opened_target, &error));
        target.reset(opened_target);
        ircost_timer_options options = {};
        options.size = sizeof options;
        options.from_klee = from_klee;
        options.forget = [](void *symbol) { delete static_cast<Symbol *>(symbol); };
        ircost_timer *opened_timer = nullptr;
        check(ircost_timer_open(module, opened_target, &options, &opened_timer, &error));
        timer.reset(opened_timer);
    }

    Trace start()
    {
        ircost_trace *trace = nullptr;
        check(ircost_trace_new(timer.get(), &trace, &error));
        return Trace(trace);
    }

    Trace fork(const Trace &from)
    {
        ircost_trace *trace = nullptr;
        check(ircost_trace_fork(from.get(), &trace, &error));
        return Trace(trace);
    }

    void allocate(const Trace &trace, ircost_storage storage, uint64_t address, uint64_t bytes,
                  uint64_t align)
    {
        check(ircost_trace_allocate(trace.get(), storage, address, bytes, align, &error));
    }

    void release(const Trace &trace, uint64_t address)
    {
        check(ircost_trace_release(trace.get(), address, &error));
    }

    // Before each instruction runs. `number` is small, and is that instruction's alone.
    void step(const Trace &trace, const State &state, size_t number, LLVMValueRef instruction)
    {
        if (number >= plans.size() || !plans[number].made)
            make_plan(number, instruction);
        const Plan &plan = plans[number];
        if (!plan.event)
            return;
        for (size_t i = 0; i < plan.event->need_count; i++) {
            const ircost_need &need = plan.event->needs[i];
            Term term = host.read(state, plan.slots[i], need.lane);
            values[i] = {};
            if (!host.known(term, values[i].bits))
                values[i].symbol = new Symbol{need.kind, {term}, false, {}};
            else if (need.kind == IRCOST_NEED_CALLEE)
                values[i].bits = callee_at(values[i].bits);
            else if (need.kind != IRCOST_NEED_BITS)
                read_memory(state, need, i);
        }
        check(ircost_trace_add(trace.get(), plan.event, values.data(), &error));
    }

    // Symbolic values are taken to be zeros, so this is for comparing states.
    int64_t cycles_so_far(const Trace &trace)
    {
        const ircost_timing *timing = nullptr;
        check(ircost_trace_read(trace.get(), nullptr, nullptr, &timing, &error));
        return timing->cycles;
    }

    // For one input that takes the path, under which evaluate(Term) gives a term's bits.
    template <class Evaluate> ircost_timing timing_for(const Trace &trace, Evaluate evaluate)
    {
        auto resolve = [&](Symbol &symbol, ircost_value &value) {
            if (symbol.is_memory) {
                symbol.bytes.clear();
                for (const Term &byte : symbol.terms)
                    symbol.bytes.push_back(static_cast<unsigned char>(evaluate(byte)));
                value.memory = symbol.bytes.data();
                value.length = symbol.bytes.size();
                return true;
            }
            value.bits = evaluate(symbol.terms[0]);
            if (symbol.kind == IRCOST_NEED_CALLEE)
                value.bits = callee_at(value.bits);
            // What lay behind a symbolic pointer was not kept.
            return symbol.kind == IRCOST_NEED_BITS || symbol.kind == IRCOST_NEED_CALLEE;
        };
        ircost_resolver *resolver = [](void *context, void *symbol, ircost_value *value) -> int {
            return (*static_cast<decltype(resolve) *>(context))(*static_cast<Symbol *>(symbol),
                                                                *value);
        };
        const ircost_timing *timing = nullptr;
        check(ircost_trace_read(trace.get(), resolver, &resolve, &timing, &error));
        return *timing;
    }

    // A name and a value on each line.
    std::string report(const ircost_timing &timing) const
    {
        std::string fraction = std::to_string(IRCOST_CYCLE + timing.cycles % IRCOST_CYCLE);
        return "cycles " + std::to_string(timing.cycles / IRCOST_CYCLE) + "." + fraction.substr(1) +
               "\nsteps " + std::to_string(timing.steps) + "\ninsns " +
               std::to_string(timing.insns) + "\nunknown " + std::to_string(timing.unknown) +
               "\nguessed " + std::to_string(timing.guessed) + "\ntarget " +
               ircost_target_name(target.get()) + "\n";
    }

  private:
    struct Plan {
        bool made = false;
        const ircost_event *event = nullptr;
        std::vector<typename Host::Slot> slots;
    };

    struct Symbol {
        uint32_t kind;
        std::vector<Term> terms; // the value; or if `is_memory`, each byte
        bool is_memory;
        std::vector<unsigned char> bytes; // as they were last resolved
    };

    void check(ircost_status status)
    {
        if (status != IRCOST_OK)
            host.fail(error.message);
    }

    uint64_t callee_at(uint64_t address)
    {
        return reinterpret_cast<uintptr_t>(host.function(address));
    }

    void make_plan(size_t number, LLVMValueRef instruction)
    {
        plans.resize(std::max(plans.size(), number + 1));
        Plan &plan = plans[number];
        plan.made = true;
        check(ircost_timer_event(timer.get(), instruction, &plan.event, &error));
        for (size_t i = 0; plan.event && i < plan.event->need_count; i++)
            plan.slots.push_back(host.slot(plan.event->needs[i].value));
        values.resize(std::max(values.size(), plan.slots.size()));
        memories.resize(values.size());
    }

    // A symbolic byte may be anything, so the reading goes on past it.
    void read_memory(const State &state, const ircost_need &need, size_t i)
    {
        const ircost_value &count = values[need.count_at];
        bool is_string = need.kind == IRCOST_NEED_STRING, is_known = true;
        uint64_t most = is_string || count.symbol ? UINT64_MAX : count.bits;
        std::vector<Term> terms;
        memories[i].clear();
        host.scan(state, values[i].bits, [&](const Term &term) {
            uint64_t byte = 0;
            bool known = host.known(term, byte);
            is_known &= known;
            terms.push_back(term);
            memories[i].push_back(static_cast<unsigned char>(byte));
            return terms.size() < most && !(is_string && known && !byte);
        });
        values[i].memory = memories[i].data();
        values[i].length = memories[i].size();
        if (!is_known)
            values[i].symbol = new Symbol{need.kind, std::move(terms), true, {}};
    }

    Host &host;
    ircost_error error = {};
    std::unique_ptr<ircost_target, Free> target;
    std::unique_ptr<ircost_timer, Free> timer;
    std::vector<Plan> plans;
    // Of the event at hand.
    std::vector<ircost_value> values;
    std::vector<std::vector<unsigned char>> memories;
};

// The order in which to run states, dearest first.
//
// Cycles only grow, so the state that is running would always be the dearest, and the search would
// be depth-first. Instead every side of a fork runs until it forks again or ends, and only then is
// the dearest of all waiting forks taken.
template <class State> class DearestFirst
{
  public:
    // The sides of one fork, among which may be a state that is here already.
    void forked(const std::vector<State *> &sides, int64_t cycles)
    {
        forks++;
        for (size_t side = 0; side < sides.size(); side++) {
            remove(sides[side]);
            places[sides[side]] = waiting.emplace(-cycles, -forks, side, sides[side]).first;
        }
    }

    void remove(State *state)
    {
        auto place = places.find(state);
        if (place == places.end())
            return;
        waiting.erase(place->second);
        places.erase(place);
        selected = state == selected ? nullptr : selected;
    }

    bool empty() const
    {
        return waiting.empty();
    }

    State &select()
    {
        if (!selected) {
            auto next = waiting.lower_bound(turn);
            if (next == waiting.end() || std::get<1>(*next) != std::get<1>(turn))
                next = waiting.begin();
            turn = *next;
            selected = std::get<3>(turn);
        }
        return *selected;
    }

  private:
    // The cycles and the fork's number, both negated so that the greatest come first; the side.
    using Key = std::tuple<int64_t, int64_t, size_t, State *>;

    std::set<Key> waiting;
    std::unordered_map<State *, typename std::set<Key>::iterator> places;
    int64_t forks = 0;
    Key turn = {};
    State *selected = nullptr;
};

} // namespace ircost

#endif
