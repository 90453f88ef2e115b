/* Outlining, the converse of inlining a function that only passes its call on. Where many calls
 * give one callee the same constants, as those of assert() and fprintf(stderr, ...) do, a thunk
 * sets them once. Each such call takes one more jump, so this is for minsize alone. */
#include "plugin/outline/site.h"

#include "llvm/import/importer.h"

#include <string.h>

enum {
    MOST_SITES = 1024,       /* in a group, whose time is quadratic; further ones start another */
    MARGIN_BYTES = 4,        /* for alignment, and for calls that the linker drops */
    UNWIND_ENTRY_BYTES = 24, /* in .eh_frame */
};

struct group {
    VECTOR(struct site) sites; /* whose calls are still as they were */
};

struct outliner {
    struct session *session;
    LLVMModuleRef module;
    VECTOR(struct group) groups;
    struct map latest; /* group of each kind */
    bool has_changed;
};

/* The arguments that one site has in `fixed`, and what a thunk for them would save. */
struct proposal {
    const struct site *example;
    unsigned fixed;
    int64_t gain; /* thousandths of a byte */
    uint32_t calls;
};

/* The sites that have one more argument in common, in the group's order. */
struct sharers {
    unsigned fixed;
    VECTOR(const struct site *) sites;
};

static bool matches(const struct site *site, const struct site *example, unsigned fixed)
{
    for (unsigned i = 0; i < site->count; i++)
        if ((fixed >> i & 1) && (site->arguments[i].constant != example->arguments[i].constant ||
                                 site->arguments[i].is_loaded != example->arguments[i].is_loaded))
            return false;
    return true;
}

/* A function that has built a constant once may keep it in a register or a literal pool, and does
 * about half the time. */
static struct proposal weigh(const struct sharers *sharers)
{
    const struct site *example = sharers->sites.items[0];
    unsigned fixed = sharers->fixed;
    const struct model *model = example->model;
    int64_t move = idiom_bytes(model, IDIOM_MOVE), first = 0, again = 0;
    for (unsigned i = 0; i < example->count; i++) {
        const struct argument *argument = &example->arguments[i];
        if (fixed >> i & 1) {
            first += argument->bytes;
            again += argument->is_loaded ? argument->bytes
                                         : (argument->bytes + MIN(argument->bytes, move)) / 2;
        }
    }
    /* Calls that never return have no code after them, so the back end merges their tails. */
    if (has_attribute(LLVMGetCalledValue(example->call), "noreturn"))
        again = 0;
    struct proposal proposal = {
        example, fixed, -first - idiom_bytes(model, IDIOM_CALL_DIRECT) - 1000 * MARGIN_BYTES, 0};
    if (!never_unwinds(example->call))
        proposal.gain -= 1000 * UNWIND_ENTRY_BYTES;
    LLVMValueRef last = NULL;
    for (uint32_t i = 0; i < sharers->sites.count; i++) {
        LLVMValueRef caller = function_of(sharers->sites.items[i]->call);
        /* The linker may take another object's copy of the caller. */
        proposal.gain += (caller == last ? again : first) / (is_shared(caller) ? 2 : 1);
        proposal.calls++;
        last = caller;
    }
    return proposal;
}

/* The best with one more argument, among the sites that have the others. */
static struct proposal extend(struct arena *arena, const struct group *group,
                              const struct proposal *base)
{
    VECTOR(struct sharers) all = {0};
    VECTOR(uint32_t) repeated = {0}; /* places in `all` */
    struct map places = {0};
    for (uint32_t k = 0; k < group->sites.count; k++) {
        const struct site *site = &group->sites.items[k];
        if (base->fixed && !matches(site, base->example, base->fixed))
            continue;
        for (unsigned i = 0; i < site->count; i++) {
            const struct argument *argument = &site->arguments[i];
            if (!argument->constant || (base->fixed >> i & 1))
                continue;
            uint32_t *place =
                map_slot(arena, &places,
                         hash_pair(pointer_key(argument->constant), 2 * i + argument->is_loaded));
            if (*place == MAP_ABSENT) {
                *place = all.count;
                VECTOR_PUSH(arena, all, (struct sharers){.fixed = base->fixed | 1U << i});
            }
            VECTOR_PUSH(arena, all.items[*place].sites, site);
            if (all.items[*place].sites.count == 2)
                VECTOR_PUSH(arena, repeated, *place);
        }
    }
    struct proposal best = {.gain = INT64_MIN};
    for (uint32_t i = 0; i < repeated.count; i++) {
        struct proposal proposal = weigh(&all.items[repeated.items[i]]);
        if (proposal.gain > best.gain)
            best = proposal;
    }
    return best;
}

static struct proposal best_proposal(struct arena *arena, const struct group *group)
{
    struct proposal best = {0};
    for (struct proposal at = extend(arena, group, &best); at.fixed; at = extend(arena, group, &at))
        if (at.gain > best.gain)
            best = at;
    return best;
}

static void carry_out(struct session *session, struct group *group, const struct proposal *proposal)
{
    struct site example = *proposal->example;
    remark(session, example.call, PLUGIN_OUTLINE, true,
           "%u calls of '%s' share a thunk for their constants, which saves %lld bytes",
           proposal->calls, name_of(LLVMGetCalledValue(example.call)),
           (long long)(proposal->gain / 1000));
    LLVMValueRef thunk = make_thunk(session, &example, proposal->fixed);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < group->sites.count; i++) {
        if (matches(&group->sites.items[i], &example, proposal->fixed))
            call_thunk(session, &group->sites.items[i], proposal->fixed, thunk);
        else
            group->sites.items[kept++] = group->sites.items[i];
    }
    group->sites.count = kept;
}

static void add_site(struct outliner *outliner, const struct site *site)
{
    struct arena *arena = outliner->session->work;
    uint32_t *place = map_slot(arena, &outliner->latest, site->kind);
    const struct group *latest = *place == MAP_ABSENT ? NULL : &outliner->groups.items[*place];
    if (!latest || latest->sites.count == MOST_SITES || !are_one_kind(latest->sites.items, site)) {
        *place = outliner->groups.count;
        VECTOR_PUSH(arena, outliner->groups, (struct group){0});
    }
    VECTOR_PUSH(arena, outliner->groups.items[*place].sites, *site);
}

/* Code in a section of its own may run where the rest cannot, as from RAM while flash is written.
 * A sanitizer or hardening must see every load, and a change of SME's mode is part of a call. */
static bool is_ordinary(LLVMValueRef function)
{
    static const char *const guards[] = {"speculative_load_hardening",
                                         "sanitize_address",
                                         "sanitize_hwaddress",
                                         "sanitize_memory",
                                         "sanitize_thread",
                                         "sanitize_type"};
    for (size_t i = 0; i < COUNT_OF(guards); i++)
        if (has_attribute(function, guards[i]))
            return false;
    const char *section = LLVMGetSection(function);
    return has_attribute(function, "minsize") && !(section && *section) && !LLVMGetGC(function) &&
           !*attribute_text(function, "implicit-section-name") &&
           !strstr(attribute_text(function, "target-features"), "+sme");
}

static bool has_tail_jumps(const struct model *model)
{
    return idiom_cost(model, IDIOM_CALL_TAIL).insns <= idiom_cost(model, IDIOM_CALL_DIRECT).insns;
}

static void survey_function(struct outliner *outliner, LLVMValueRef function)
{
    const struct model *model =
        model_to_decide(outliner->session, function, GOAL_SIZE, PLUGIN_OUTLINE);
    if (!model || !is_ordinary(function) || !has_tail_jumps(model))
        return;
    bool is_position_independent =
        LLVMGetModuleFlag(outliner->module, "PIC Level", sizeof "PIC Level" - 1);
    struct site site;
    for (LLVMValueRef at = first_insn(function); at; at = next_insn(at))
        if (survey_site(model, is_position_independent, at, &site))
            add_site(outliner, &site);
}

static ircost_status outline(void *context)
{
    struct outliner *outliner = context;
    struct session *session = outliner->session;
    /* There a call with arguments in registers is not always a jump. */
    if (strstr(session->triple, "apple") || strstr(session->triple, "windows") ||
        strstr(session->triple, "uefi"))
        return IRCOST_OK;
    for (LLVMValueRef at = LLVMGetFirstFunction(outliner->module); at; at = LLVMGetNextFunction(at))
        survey_function(outliner, at);
    for (uint32_t i = 0; i < outliner->groups.count; i++) {
        struct group *group = &outliner->groups.items[i];
        for (struct proposal best = best_proposal(session->scratch, group); best.fixed;
             best = best_proposal(session->scratch, group)) {
            carry_out(session, group, &best);
            outliner->has_changed = true;
            arena_reset(session->scratch);
        }
    }
    return IRCOST_OK;
}

bool outline_calls(struct session *session, LLVMModuleRef module)
{
    struct outliner outliner = {session, module, .has_changed = false};
    session_run(session, module, outline, &outliner);
    return outliner.has_changed;
}
