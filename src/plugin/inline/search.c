/* The search for the inlining that leaves a module smallest. It works as an autotuner does, with
 * the model in place of the back end: in a copy of a caller a callee is really inlined, LLVM's
 * passes run, and the result is priced. So whatever the inlining sets off counts.
 *
 * All calls to one callee are decided together, since inlining the last deletes it. Callees come
 * before their callers. A change gives other callees new calls, so those are tried again, until the
 * call graph settles or the allowance of work is spent. Sizes are in thousandths of a byte. */
#include "plugin/inline/callee.h"
#include "plugin/inline/group.h"

#include "ir/call_graph.h"

/* These spare trials that are all but sure to lose. */
enum {
    MOST_ROUNDS = 4,
    LEAST_LEFT_PERCENT = 60,     /* of a body, once it is inlined with nothing known */
    LEAST_SAVED_AROUND = 4000,   /* in the caller, beyond the call and its moves */
    LARGEST_SIMPLIFIED = 100000, /* body that a constant argument may shrink to a call's size */
    FRUITLESS_CALLERS = 4,       /* with constant arguments, after which no more are tried */
    SPREAD = 6000,               /* by which one call may do better than the best so far */
    LARGEST_TRIED_CALLER = 600,  /* instructions, once two smaller ones can stand for it */
};

/* These stand for what the model cannot know. They are fitted with bench/plugin_size.py. */
enum {
    MARGIN_PER_CALL = 1000,
    MARGIN_PERCENT = 4, /* of a local function that is deleted; errors grow with what is moved */
    /* The chance that no other object keeps a copy of a shared function. It is better where all its
     * callers are shared too, since other objects then call it from the same places. */
    UNIQUE_PERCENT = 60,
    UNIQUE_AMONG_SHARED_PERCENT = 85,
};

/* Bytes of frame. A larger one would be held through all the caller's other calls. */
enum { LARGEST_INLINED_FRAME = 256 };

/* What the trials of one group have shown. */
struct balance {
    int64_t freed; /* if every call is inlined */
    int64_t least; /* growth that can be hoped for from one call with nothing known */
    bool may_simplify;
    uint32_t callers, calls; /* that were tried */
    int64_t all, gains;      /* their growth; the second of those that shrink */
    int64_t best;            /* for one call */
};

static int64_t freed_by_last_call(const struct group *group, int64_t body, enum link_stage stage)
{
    LLVMValueRef callee = group->callee->function;
    if (group->has_other_uses)
        return 0;
    if (is_local(callee))
        return body / 100 * (100 - MARGIN_PERCENT);
    if (!is_shared(callee) || stage == LINK_IS_TO_COME)
        return 0;
    for (uint32_t i = 0; i < group->trials.count; i++)
        if (!is_shared(group->trials.items[i].caller->function))
            return body / 100 * UNIQUE_PERCENT;
    return body / 100 * UNIQUE_AMONG_SHARED_PERCENT;
}

static bool is_worth_trying(const struct group *group, const struct balance *balance,
                            uint32_t index)
{
    int64_t hope = balance->callers ? MAX(balance->best - SPREAD, balance->least) : balance->least;
    bool all_may_gain = balance->callers == index &&
                        balance->all + hope * (group->calls - balance->calls) < balance->freed;
    return all_may_gain || hope < 0 ||
           (balance->may_simplify && group->trials.items[index].may_simplify &&
            (balance->callers < FRUITLESS_CALLERS || balance->best < 0));
}

/* False if a trial could not be priced. */
static bool try_callers(struct members *members, struct group *group, struct balance *balance)
{
    for (uint32_t i = 0; i < group->trials.count && members->work_left > 0; i++) {
        struct trial *trial = &group->trials.items[i];
        if (balance->callers >= 2 && trial->caller->insns > LARGEST_TRIED_CALLER)
            break;
        if (!is_worth_trying(group, balance, i))
            continue;
        if (!try_inlining(members, trial->caller, group->callee, &trial->growth))
            return false;
        trial->is_tried = true;
        trial->growth += MARGIN_PER_CALL * trial->calls;
        balance->all += trial->growth;
        balance->gains += MIN(trial->growth, 0);
        balance->best = MIN(balance->best, trial->growth / trial->calls);
        balance->callers++;
        balance->calls += trial->calls;
    }
    return balance->callers;
}

/* Calls that were not tried are taken to be a little worse than those that were. */
static void rule_on(struct members *members, const struct group *group,
                    const struct balance *balance)
{
    struct session *session = members->session;
    const char *name = name_of(group->callee->function);
    int64_t usual = MAX(balance->all / balance->calls, balance->least) + MARGIN_PER_CALL;
    int64_t all = balance->all + usual * (group->calls - balance->calls) - balance->freed;
    bool takes_all = balance->freed && all < balance->gains;
    for (uint32_t i = 0; i < group->trials.count; i++) {
        const struct trial *trial = &group->trials.items[i];
        int64_t growth = trial->is_tried ? trial->growth : usual * trial->calls;
        bool gains = growth < 0 && (trial->is_tried || !balance->may_simplify);
        if (takes_all)
            remark(session, trial->call, PLUGIN_INLINE, true,
                   "'%s' is inlined at its %u call%s and deleted, which saves about %lld bytes",
                   name, group->calls, group->calls == 1 ? "" : "s", (long long)(-all / 1000));
        else if (gains)
            remark(session, trial->call, PLUGIN_INLINE, true,
                   "'%s' is inlined here, which saves about %lld bytes", name,
                   (long long)(-growth / 1000));
        else if (growth >= 0)
            remark(session, trial->call, PLUGIN_INLINE, false,
                   "'%s' stays a call: inlining it here would add about %lld bytes", name,
                   (long long)(growth / 1000));
        if (takes_all || gains)
            inline_for_good(members, trial->caller, group->callee);
    }
    group->callee->is_gone = takes_all;
}

static void decide_callee(struct members *members, struct arena *arena, struct member *callee,
                          enum link_stage stage)
{
    callee->is_due = false;
    struct group group = find_group(arena, members, callee);
    if (!group.calls || has_attribute(callee->function, "noinline") || is_placed(callee->function))
        return;
    const struct model *model = group.trials.items->caller->model;
    struct size body = size_of(members->session, model, callee->function);
    struct balance balance = {freed_by_last_call(&group, body.bytes, stage),
                              body.bytes / 100 * LEAST_LEFT_PERCENT -
                                  call_bytes(model, callee->function) - LEAST_SAVED_AROUND,
                              group.may_simplify && body.bytes <= LARGEST_SIMPLIFIED,
                              .best = INT64_MAX};
    if (!body.is_whole || body.frame > LARGEST_INLINED_FRAME ||
        (balance.least * group.calls >= balance.freed && !balance.may_simplify))
        return;
    drop_refused(members, &group);
    balance.freed = freed_by_last_call(&group, body.bytes, stage);
    if (try_callers(members, &group, &balance))
        rule_on(members, &group, &balance);
}

static const uint32_t *bottom_up(const struct members *members)
{
    struct arena *arena = members->session->work;
    struct call_graph graph = {.nodes = ARENA_ARRAY(arena, struct call_node, members->all.count)};
    for (uint32_t i = 0; i < members->all.count; i++)
        for (LLVMValueRef at = first_insn(members->all.items[i].function); at; at = next_insn(at))
            if (defined_callee(at))
                call_graph_add(
                    arena, &graph,
                    (struct call_site){i, place_of(members, defined_callee(at)), IR_NONE});
    call_graph_order(arena, &graph, members->all.count);
    return graph.order;
}

struct search {
    struct session *session;
    LLVMModuleRef module;
    enum link_stage stage;
    struct members members;
};

static ircost_status run_search(void *context)
{
    struct search *search = context;
    struct members *members = &search->members;
    *members = list_members(search->session, search->module);
    if (!members->work_left)
        return IRCOST_OK;
    const uint32_t *order = bottom_up(members);
    struct arena *arena = arena_new_child(search->session->work);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (uint32_t i = 0; i < members->all.count && members->work_left > 0; i++) {
            struct member *callee = &members->all.items[order[i]];
            arena_reset(arena);
            if (callee->is_due && !callee->is_gone)
                decide_callee(members, arena, callee, search->stage);
        }
    }
    finish_members(members, search->module);
    return IRCOST_OK;
}

bool search_inlining(struct session *session, LLVMModuleRef module, enum link_stage stage)
{
    struct search search = {.session = session, .module = module, .stage = stage};
    session_run(session, module, run_search, &search);
    return search.members.has_changed;
}
