#include "model/induction/registers.h"

#include "model/induction/outer.h"
#include "model/induction/setup.h"

static ir_ref phi_behind(const struct rewriter *rewriter, const struct induction_use *use)
{
    return recurrence_of(rewriter->recurrences,
                         rewriter->problem->sites.items[use->first_site].value)
        ->phi;
}

/* The back end must see that the address cannot wrap: from its own steps, or from the count's. */
static bool cannot_wrap(const struct rewriter *rewriter, const struct induction_use *address,
                        const struct induction_use *test)
{
    const struct ir_function *function = rewriter->lowering->function;
    ir_ref counter = phi_behind(rewriter, test);
    return ir_type_of(function, phi_behind(rewriter, address))->kind == IR_TYPE_POINTER ||
           test->form.bits < address->form.bits ||
           recurrence_of(rewriter->recurrences, counter)->form.no_wrap;
}

/* A counter that only the exit test reads gives way to a limit for an address's register. */
static void test_another_register(struct rewriter *rewriter, uint32_t number)
{
    const struct induction_problem *problem = rewriter->problem;
    const struct induction_use *test = &problem->uses.items[number];
    struct kept *counter = &rewriter->kept[rewriter->formulae[number]->stepping];
    if (test->kind != USE_ZERO_TEST || !test->after_step || counter->use_count != 1 ||
        test->form.step.value != IR_NONE ||
        !loop_leaves_only_at_latch(rewriter->lowering->flow, rewriter->recurrences->loop))
        return;
    for (uint32_t other = 0; other < problem->uses.count; other++) {
        uint32_t reg = rewriter->formulae[other]->stepping;
        if (problem->uses.items[other].kind != USE_ADDRESS ||
            register_form(rewriter, reg)->step.value != IR_NONE ||
            !cannot_wrap(rewriter, &problem->uses.items[other], test))
            continue;
        struct formula *formula = ARENA_NEW(problem->arena, struct formula);
        *formula = (struct formula){.stepping = reg, .scale = -1};
        rewriter->formulae[number] = formula;
        counter->use_count = 0;
        return;
    }
}

void drop_unread_registers(struct rewriter *rewriter)
{
    const struct induction_problem *problem = rewriter->problem;
    bool counted = false;
    for (uint32_t number = 0; number < problem->uses.count; number++)
        counted |= problem->uses.items[number].kind == USE_ZERO_TEST &&
                   problem->uses.items[number].after_step;
    if (!counted ||
        !loop_leaves_only_at_latch(rewriter->lowering->flow, rewriter->recurrences->loop))
        return;
    for (uint32_t reg = 0; reg < problem->registers.count; reg++) {
        struct kept *kept = &rewriter->kept[reg];
        kept->steps_for_nothing = kept->use_count && !kept->read_inside;
        if (kept->steps_for_nothing)
            charge_setup(rewriter->lowering, rewriter->before, OP_ADD, NULL);
    }
}

void count_register_uses(struct rewriter *rewriter)
{
    const struct induction_problem *problem = rewriter->problem;
    for (uint32_t reg = 0; reg < problem->registers.count; reg++)
        rewriter->kept[reg] = (struct kept){.phi = IR_NONE, .last_site = IR_NONE};
    for (uint32_t number = 0; number < problem->uses.count; number++) {
        const struct induction_use *use = &problem->uses.items[number];
        struct kept *kept = &rewriter->kept[rewriter->formulae[number]->stepping];
        kept->use_count++;
        kept->read_inside |= !use->outside;
        if (!use->after_step && (kept->last_site == IR_NONE || use->last_site > kept->last_site))
            kept->last_site = use->last_site;
    }
    if (target_tends(problem->model->target, TENDENCY_TESTS_POINTER))
        for (uint32_t number = 0; number < problem->uses.count; number++)
            test_another_register(rewriter, number);
}

/* The instruction that steps `phi`, if it has one of its own; else IR_NONE. */
static ir_ref stepper_of(const struct rewriter *rewriter, ir_ref phi)
{
    const struct recurrences *recurrences = rewriter->recurrences;
    ir_ref next = loop_phi_input(recurrences->flow, recurrences->loop, phi, true);
    const struct recurrence *found = recurrence_of(recurrences, next);
    return found && found->phi == phi && next != phi ? next : IR_NONE;
}

static bool take_name(struct rewriter *rewriter, struct kept *kept, ir_ref phi)
{
    ir_ref next = phi == IR_NONE ? IR_NONE : stepper_of(rewriter, phi);
    if (next == IR_NONE || rewriter->names[place_of(rewriter, phi)])
        return false;
    rewriter->names[place_of(rewriter, phi)] = true;
    kept->phi = phi;
    kept->next = next;
    return true;
}

/* A phi that is still free if there is one, and else the name of another register. */
static bool borrow_name(struct rewriter *rewriter, struct kept *kept, ir_ref nearest)
{
    const struct recurrence *found = rewriter->recurrences->found.items;
    const struct recurrence *end = found + rewriter->recurrences->found.count;
    if (take_name(rewriter, kept, nearest))
        return true;
    for (; found < end && found->value == found->phi; found++) {
        if (take_name(rewriter, kept, found->phi))
            return true;
        if (rewriter->names[place_of(rewriter, found->phi)] && kept->phi != nearest)
            kept->phi = found->phi;
    }
    if (kept->phi != IR_NONE)
        kept->next = stepper_of(rewriter, kept->phi);
    return false;
}

static void restart_phi(struct rewriter *rewriter, ir_ref phi, ir_ref start)
{
    struct lowering *lowering = rewriter->lowering;
    struct node *node = &lowering->nodes[phi];
    if (start == IR_NONE || start == phi)
        return;
    ir_ref *operands = ARENA_ARRAY(lowering->arena, ir_ref, node->operand_count);
    for (uint32_t at = 0; at < node->operand_count; at++) {
        uint32_t from = ir_phi_blocks(lowering->function, phi)[at];
        bool inside = flow_in_loop(lowering->flow, rewriter->recurrences->loop, from);
        operands[at] = inside ? node->operands[at] : start;
    }
    node->operands = operands;
}

/* A phi that names it `alone` starts from its first term, or as a copy from the loop around. */
static void start_register(struct rewriter *rewriter, uint32_t reg, bool alone)
{
    struct lowering *lowering = rewriter->lowering;
    struct kept *kept = &rewriter->kept[reg];
    const struct affine *form = register_form(rewriter, reg);
    uint32_t loop = rewriter->recurrences->loop;
    struct outer_register outer = step_outside(lowering, rewriter->around, loop, form);
    if (alone)
        restart_phi(rewriter, kept->phi,
                    outer.added        ? outer.phi
                    : form->term_count ? form->terms[0].value
                                       : IR_NONE);
    else
        kept->added = add_loop_register(lowering, loop, outer.added ? NULL : form);
    if (!outer.added)
        set_up_register(lowering, rewriter->before, form, alone);
    else if (!alone)
        count_habit(lowering, HABIT_PHI_CONFLICT, rewriter->before, 1);
}

bool name_registers(struct rewriter *rewriter)
{
    const struct induction_problem *problem = rewriter->problem;
    for (uint32_t reg = 0; reg < problem->registers.count; reg++)
        if (rewriter->kept[reg].use_count)
            rewriter->kept[reg].used =
                take_name(rewriter, &rewriter->kept[reg], problem->registers.items[reg].value);
    for (uint32_t number = 0; number < problem->uses.count; number++) {
        uint32_t reg = rewriter->formulae[number]->stepping;
        struct kept *kept = &rewriter->kept[reg];
        if (kept->used)
            continue;
        bool alone =
            borrow_name(rewriter, kept, phi_behind(rewriter, &problem->uses.items[number]));
        if (kept->phi == IR_NONE)
            return false;
        kept->used = true;
        start_register(rewriter, reg, alone);
    }
    return true;
}

ir_ref keep_fixed(struct rewriter *rewriter, const struct formula *formula)
{
    const struct induction_register *reg = &rewriter->problem->registers.items[formula->fixed[0]];
    if (formula->fixed_count == 1 && reg->value != IR_NONE)
        return reg->value;
    struct kept *kept = &rewriter->kept[formula->fixed[formula->fixed_count - 1]];
    if (!kept->used) {
        struct affine sum = reg->form;
        if (formula->fixed_count > 1)
            affine_add(&sum, 1, register_form(rewriter, formula->fixed[1]));
        uint32_t loop = rewriter->recurrences->loop;
        kept->added = step_outside(rewriter->lowering, rewriter->around, loop, &sum).added;
        if (kept->added) {
            rewriter->lowering->loop_registers[loop]++;
        } else {
            set_up_register(rewriter->lowering, rewriter->before, &sum, false);
            kept->added = add_loop_register(rewriter->lowering, loop, NULL);
        }
        kept->used = true;
    }
    return IR_NONE;
}

void read_formula(struct rewriter *rewriter, ir_ref insn, const struct formula *formula)
{
    uint32_t stepping = rewriter->kept[formula->stepping].added;
    rewriter->lowering->nodes[insn].reads_added |= stepping != 0;
    read_added(rewriter->lowering, insn, stepping);
    if (formula->fixed_count)
        read_added(rewriter->lowering, insn,
                   rewriter->kept[formula->fixed[formula->fixed_count - 1]].added);
}
