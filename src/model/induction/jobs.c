#include "model/induction/jobs.h"

#include "model/cover/cover.h"
#include "model/induction/registers.h"
#include "model/induction/setup.h"

/* A phi may have no inputs, so what it reads goes unnamed. */
static ir_ref operand_for(struct rewriter *rewriter, ir_ref owner, ir_ref value,
                          struct value_type type)
{
    struct lowering *lowering = rewriter->lowering;
    if (value != IR_NONE && ir_op(lowering->function, owner) != OP_PHI)
        return value;
    need_before_loop(rewriter->lowering, rewriter->before, value);
    return new_term(lowering, owner, OP_ARGUMENT, type, IR_NONE, IR_NONE);
}

static void charge_step(struct rewriter *rewriter, ir_ref owner, uint32_t reg)
{
    struct lowering *lowering = rewriter->lowering;
    const struct affine *form = register_form(rewriter, reg);
    const struct kept *kept = &rewriter->kept[reg];
    struct value_type type = integer_type(form->bits);
    if (kept->steps_for_nothing) {
        add_input(lowering, owner, kept->phi, 0);
        return;
    }
    if (kept->last_site != IR_NONE)
        lowering->nodes[rewriter->problem->sites.items[kept->last_site].user].steps_after++;
    ir_ref step = form->step.value;
    if (step == IR_NONE) {
        step = new_constant_term(lowering, type, form->step.times);
    } else if (form->step.times != 1 || form->step.by != IR_NONE) {
        set_up_term(rewriter->lowering, rewriter->before, &form->step, true);
        add_loop_register(lowering, rewriter->recurrences->loop, NULL);
        step = operand_for(rewriter, owner, IR_NONE, type);
    }
    cover_operation(lowering, owner, new_term(lowering, owner, OP_ADD, type, kept->phi, step), 0);
    lowering->nodes[owner].keeps = NULL;
    if (kept->added)
        lowering->added.items[kept->added - 1].has_step = true;
}

static void charge_sum(struct rewriter *rewriter, ir_ref owner, const struct job *job)
{
    struct lowering *lowering = rewriter->lowering;
    const struct formula *formula = job->formula;
    struct value_type type = integer_type(job->use->form.bits);
    ir_ref sum = operand_for(rewriter, owner, rewriter->kept[formula->stepping].phi, type);
    if (formula->scale > 1) {
        int64_t shift = __builtin_ctzll((uint64_t)formula->scale);
        sum =
            new_term(lowering, owner, OP_SHL, type, sum, new_constant_term(lowering, type, shift));
    }
    if (formula->fixed_count)
        sum = new_term(lowering, owner, OP_ADD, type,
                       operand_for(rewriter, owner, keep_fixed(rewriter, formula), type), sum);
    if (job->use->form.moving_base != IR_NONE)
        sum = new_term(lowering, owner, OP_ADD, type,
                       operand_for(rewriter, owner, job->use->form.moving_base, type), sum);
    if (job->immediate)
        sum = new_term(lowering, owner, OP_ADD, type, sum,
                       new_constant_term(lowering, type, job->immediate));
    use_operand(lowering, owner, sum, 0);
    read_formula(rewriter, owner, formula);
}

void settle_recurrence(struct rewriter *rewriter, uint32_t place)
{
    struct lowering *lowering = rewriter->lowering;
    ir_ref owner = rewriter->recurrences->found.items[place].value;
    enum cost_rule rule = rewriter->names[place] ? RULE_INDUCTION : RULE_REWRITTEN;
    for (uint32_t at = rewriter->first_jobs[place]; at; at = rewriter->jobs.items[at].next) {
        const struct job *job = &rewriter->jobs.items[at];
        reset_terms(lowering);
        if (job->use) {
            charge_sum(rewriter, owner, job);
            if (rule == RULE_REWRITTEN && ir_op(lowering->function, owner) != OP_PHI)
                rule = job->use->kind == USE_ADDRESS ? RULE_ADDRESS : RULE_OPERATION;
        } else if (!job->formula) {
            charge_step(rewriter, owner, job->reg);
            rule = RULE_INDUCTION;
        } else if (ir_op(lowering->function, owner) != OP_PHI) {
            add_input(lowering, owner, rewriter->kept[job->formula->stepping].phi, 0);
        }
    }
    settle(lowering, owner, rule, IR_NONE);
}
