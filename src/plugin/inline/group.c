#include "plugin/inline/group.h"

#include "plugin/inline/callee.h"

#include <stdlib.h>

static struct member *user_of(const struct members *members, LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return LLVMIsAInstruction(user) ? &members->all.items[place_of(members, function_of(user))]
                                    : NULL;
}

/* The callee is a call's last operand; the function may be an argument too. */
static bool is_call(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return defined_callee(user) &&
           use == LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1);
}

static int compare_callers(const void *left, const void *right)
{
    const struct member *a = ((const struct trial *)left)->caller,
                        *b = ((const struct trial *)right)->caller;
    return a->insns != b->insns ? (a->insns > b->insns) - (a->insns < b->insns) : (a > b) - (a < b);
}

struct group find_group(struct arena *arena, const struct members *members, struct member *callee)
{
    struct group group = {.callee = callee};
    struct map places = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(callee->function); use; use = LLVMGetNextUse(use)) {
        struct member *caller = user_of(members, use);
        if (caller && caller->is_gone)
            continue;
        if (!caller || caller == callee || !caller->model || !is_call(use)) {
            group.has_other_uses = true;
            continue;
        }
        uint32_t *place = map_slot(arena, &places, (uint64_t)(caller - members->all.items));
        if (*place == MAP_ABSENT) {
            *place = group.trials.count;
            VECTOR_PUSH(arena, group.trials, (struct trial){.caller = caller});
        }
        struct trial *trial = &group.trials.items[*place];
        trial->call = LLVMGetUser(use);
        trial->calls++;
        trial->may_simplify |= passes_constant(trial->call) || passes_local(trial->call);
        group.may_simplify |= trial->may_simplify;
        group.calls++;
    }
    if (group.trials.count)
        qsort(group.trials.items, group.trials.count, sizeof *group.trials.items, compare_callers);
    return group;
}

void drop_refused(const struct members *members, struct group *group)
{
    struct session *session = members->session;
    LLVMValueRef callee = group->callee->function;
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use)) {
        struct trial key = {.caller = user_of(members, use)};
        struct trial *trial = key.caller && is_call(use)
                                  ? bsearch(&key, group->trials.items, group->trials.count,
                                            sizeof key, compare_callers)
                                  : NULL;
        if (trial && !trial->is_refused)
            trial->is_refused =
                !session->compiler.may_inline(session->compiler.context, LLVMGetUser(use));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < group->trials.count; i++) {
        const struct trial *trial = &group->trials.items[i];
        group->has_other_uses |= trial->is_refused;
        if (trial->is_refused)
            group->calls -= trial->calls;
        else
            group->trials.items[kept++] = *trial;
    }
    group->trials.count = kept;
}
