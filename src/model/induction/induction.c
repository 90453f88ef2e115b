/* Puts the back end's solution for each innermost loop into the lowering.
 *
 * The dataflow graph has no nodes but the IR's, so every stepping register is *named* by one of the
 * loop's phis: the one that it equals, or else one that it replaces. That phi's next value pays for
 * the step. Several registers may share a name. A sum that an access or a value still needs is paid
 * for by the instruction that used to compute it. */
#include "model/induction/induction.h"

#include "model/cover/cover.h"
#include "model/induction/outer.h"
#include "model/induction/setup.h"
#include "model/strength/problem.h"

/* What becomes of a register of the problem. */
struct kept {
    bool used;
    uint32_t use_count;
    ir_ref phi, next;   /* its name, if it steps */
    uint32_t added;     /* from add_loop_register(), if no value is its name alone; else 0 */
    uint32_t last_site; /* that reads it before it steps; or IR_NONE */
    bool read_inside;
    bool steps_for_nothing; /* an access does that, or its last value is computed after the loop */
};

/* Work for a stepping instruction: a register's step if `use` is NULL, and else a sum. */
struct job {
    const struct induction_use *use;
    const struct formula *formula;
    uint32_t reg;
    int64_t immediate;
    uint32_t next; /* of the same instruction; 0 ends the list */
};

struct rewriter {
    struct lowering *lowering;
    const struct recurrences *recurrences;
    struct recurrences *around; /* for step_outside() */
    const struct induction_problem *problem;
    const struct flow_loop *loop;
    uint32_t before; /* the block that sets the loop up */
    const struct formula **formulae;
    struct kept *kept;
    uint32_t *first_jobs; /* for each recurrence */
    bool *names;          /* whether each recurrence is a phi that names a register */
    VECTOR(struct job) jobs;
};

static uint32_t place_of(const struct rewriter *rewriter, ir_ref value)
{
    return rewriter->recurrences->places[value] - 1;
}

static const struct affine *register_form(const struct rewriter *rewriter, uint32_t reg)
{
    return &rewriter->problem->registers.items[reg].form;
}

static void add_job(struct rewriter *rewriter, ir_ref owner, struct job job)
{
    uint32_t *first = &rewriter->first_jobs[place_of(rewriter, owner)];
    job.next = *first;
    *first = rewriter->jobs.count;
    VECTOR_PUSH(rewriter->problem->arena, rewriter->jobs, job);
}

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

/* Where the trips are known on entry, so is the last value of a register that only the code after
 * the loop reads. The back end computes that, and drops the steps. */
static void drop_unread_registers(struct rewriter *rewriter)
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

static void count_register_uses(struct rewriter *rewriter)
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

static bool name_registers(struct rewriter *rewriter)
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

/* The value in the formula's fixed register, or IR_NONE if nothing names it. Two fixed registers
 * are added up before the loop. */
static ir_ref keep_fixed(struct rewriter *rewriter, const struct formula *formula)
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

/* Comes after keep_fixed(). */
static void read_formula(struct rewriter *rewriter, ir_ref insn, const struct formula *formula)
{
    uint32_t stepping = rewriter->kept[formula->stepping].added;
    rewriter->lowering->nodes[insn].reads_added |= stepping != 0;
    read_added(rewriter->lowering, insn, stepping);
    if (formula->fixed_count)
        read_added(rewriter->lowering, insn,
                   rewriter->kept[formula->fixed[formula->fixed_count - 1]].added);
}

static const struct row *pair_row(const struct rewriter *rewriter,
                                  const struct induction_site *site, int64_t offset)
{
    bool loads = ir_op(rewriter->lowering->function, site->user) == OP_LOAD;
    return model_immediate_row(rewriter->problem->model,
                               IDIOM_OPERATION(loads ? IDIOM_LOAD_PAIR : IDIOM_STORE_PAIR),
                               site_type(rewriter->problem, site), offset, SIZE_NORMAL);
}

/* The neighbour at a lower address that makes a pair with it; or NULL. */
static const struct induction_site *lower_partner(const struct rewriter *rewriter,
                                                  const struct induction_use *use,
                                                  const struct induction_site *site)
{
    const struct induction_problem *problem = rewriter->problem;
    const struct ir_function *function = rewriter->lowering->function;
    int64_t size = (int64_t)(total_bits(site_type(problem, site)) / 8);
    if (target_tends(problem->model->target, TENDENCY_STEPS_EARLY) ||
        !pair_row(rewriter, site, -size))
        return NULL;
    for (uint32_t at = use->first_site; at != IR_NONE; at = problem->sites.items[at].next)
        if (wrapping_add(problem->sites.items[at].offset, size) == site->offset &&
            ir_op(function, problem->sites.items[at].user) == ir_op(function, site->user) &&
            can_pair(rewriter->lowering, problem->sites.items[at].user, site->user))
            return &problem->sites.items[at];
    return NULL;
}

/* A register's last pair steps it too, if that starts at offset 0. It takes as many more
 * micro-ops for that as one access would. */
static void step_with_pair(struct rewriter *rewriter, const struct induction_use *use,
                           const struct induction_site *site, const struct formula *formula)
{
    const struct induction_problem *problem = rewriter->problem;
    const struct affine_term *step = &register_form(rewriter, formula->stepping)->step;
    struct kept *kept = &rewriter->kept[formula->stepping];
    if (site != &problem->sites.items[kept->last_site] || kept->steps_for_nothing ||
        step->value != IR_NONE ||
        rewriter->lowering->nodes[site->user].block != rewriter->loop->latch)
        return;
    const struct induction_site *lower = lower_partner(rewriter, use, site);
    if (!lower || wrapping_add(lower->offset, formula->immediate) ||
        !pair_row(rewriter, site, step->times))
        return;
    struct address_mode mode;
    const struct row *bare = site_address_row(problem, site, 0, 0, &mode);
    const struct row *stepping =
        site_stepping_row(problem, site, UPDATE_POST, site->offset - lower->offset);
    if (!bare || !stepping)
        return;
    rewriter->lowering->nodes[lower->user].update_uops = more_uops(stepping, bare);
    kept->steps_for_nothing = true;
}

static bool try_stepping(struct rewriter *rewriter, const struct induction_use *use,
                         const struct induction_site *site, const struct formula *formula,
                         struct address *address)
{
    const struct induction_problem *problem = rewriter->problem;
    const struct affine_term *step = &register_form(rewriter, formula->stepping)->step;
    struct kept *kept = &rewriter->kept[formula->stepping];
    enum address_update update = address->offset ? UPDATE_PRE : UPDATE_POST;
    bool early = kept->use_count == 1 && target_tends(problem->model->target, TENDENCY_STEPS_EARLY);
    if ((!early && site != &problem->sites.items[kept->last_site]) || kept->steps_for_nothing ||
        step->value != IR_NONE || (address->offset && address->offset != step->times) ||
        rewriter->lowering->nodes[site->user].block != rewriter->loop->latch ||
        !site_stepping_row(problem, site, update, step->times) ||
        lower_partner(rewriter, use, site))
        return false;
    address->mode = (struct address_mode){.update = (uint8_t)update, .offset = true};
    address->offset = step->times;
    kept->steps_for_nothing = true;
    return true;
}

/* Tries the modes that need no instruction before the access. */
static bool fold_whole(struct rewriter *rewriter, const struct induction_use *use,
                       const struct formula *formula, const struct induction_site *site,
                       struct address *address)
{
    uint32_t bases = (uint32_t)(formula->fixed_count != 0) + (use->form.moving_base != IR_NONE);
    ir_ref name = rewriter->kept[formula->stepping].phi;
    if (!bases && formula->scale == 1) {
        address->base = name;
        step_with_pair(rewriter, use, site, formula);
        return try_stepping(rewriter, use, site, formula, address) ||
               site_address_row(rewriter->problem, site, 0, address->offset, &address->mode);
    }
    if (bases != 1 ||
        !site_address_row(rewriter->problem, site, formula->scale, address->offset, &address->mode))
        return false;
    address->base = formula->fixed_count ? keep_fixed(rewriter, formula) : use->form.moving_base;
    address->index = name;
    return true;
}

/* The cover gives an intrinsic its pointer as it stands, which is free if some mode holds it. */
static void pass_address(struct rewriter *rewriter, const struct induction_use *use,
                         const struct formula *formula, const struct induction_site *site,
                         struct address *address)
{
    const struct kept *kept = &rewriter->kept[formula->stepping];
    if (!fold_whole(rewriter, use, formula, site, address))
        add_job(rewriter, site->value, (struct job){.use = use, .formula = formula});
    else if (site->value != kept->phi && site->value != kept->next)
        add_job(rewriter, site->value, (struct job){.formula = formula});
    if (address->index != IR_NONE)
        need_before_loop(rewriter->lowering, rewriter->before, address->base);
}

static void rewrite_addresses(struct rewriter *rewriter, const struct induction_use *use,
                              const struct formula *formula)
{
    struct lowering *lowering = rewriter->lowering;
    ir_ref sum = IR_NONE;
    bool regular = use->form.step.value == IR_NONE && use->form.moving_base == IR_NONE;
    for (uint32_t at = use->first_site; at != IR_NONE;) {
        const struct induction_site *site = &rewriter->problem->sites.items[at];
        at = site->next;
        struct address *address = ARENA_NEW(lowering->arena, struct address);
        *address = (struct address){.index = IR_NONE,
                                    .offset = wrapping_add(site->offset, formula->immediate),
                                    .stream = affine_hash(&use->form) | UINT64_C(1) << 63,
                                    .place = site->offset,
                                    .step = regular ? use->form.step.times : 0};
        if (!site_is_plain(lowering->function, site)) {
            pass_address(rewriter, use, formula, site, address);
            continue;
        }
        lowering->nodes[site->user].address = address;
        if (fold_whole(rewriter, use, formula, site, address)) {
            read_formula(rewriter, site->user, formula);
            continue;
        }
        if (!site_address_row(rewriter->problem, site, 0, address->offset, &address->mode)) {
            add_job(rewriter, site->value, (struct job){use, formula, 0, address->offset, 0});
            address->mode = (struct address_mode){0};
            address->base = site->value;
            address->offset = 0;
            continue;
        }
        if (sum == IR_NONE || !flow_dominates(lowering->flow, lowering->nodes[sum].block,
                                              lowering->nodes[site->user].block)) {
            sum = site->value;
            add_job(rewriter, sum, (struct job){.use = use, .formula = formula});
        }
        address->base = sum;
    }
}

static void rewrite_test(struct rewriter *rewriter, const struct induction_use *use,
                         const struct formula *formula)
{
    struct lowering *lowering = rewriter->lowering;
    const struct induction_site *site = &rewriter->problem->sites.items[use->first_site];
    const struct kept *kept = &rewriter->kept[formula->stepping];
    ir_ref branch = flow_users(lowering->flow, site->user)[0];
    struct exit_test *test = ARENA_NEW(lowering->arena, struct exit_test);
    lowering->blocks[lowering->nodes[branch].block].exit_test = test;
    test->tested = use->after_step ? kept->next : kept->phi;
    test->limit = wrapping_multiply(formula->immediate, -1);
    test->kind = formula->immediate ? EXIT_AT_IMMEDIATE : EXIT_COUNTS_TO_ZERO;
    if (formula->scale == 1 && formula->fixed_count) {
        test->tested = site->value;
        add_job(rewriter, site->value, (struct job){.use = use, .formula = formula});
        return;
    }
    test->limit_in = formula->fixed_count ? keep_fixed(rewriter, formula) : IR_NONE;
    read_formula(rewriter, branch, formula);
    if (formula->scale == 1)
        return;
    test->kind = EXIT_AT_REGISTER;
    if (!formula->fixed_count) {
        struct affine limit = use->form;
        set_up_register(rewriter->lowering, rewriter->before, &limit, false);
        charge_setup(rewriter->lowering, rewriter->before, OP_ADD, NULL);
        read_added(lowering, branch,
                   add_loop_register(lowering, rewriter->recurrences->loop, NULL));
    }
}

static void rewrite_values(struct rewriter *rewriter, const struct induction_use *use,
                           const struct formula *formula)
{
    const struct induction_site *sites = rewriter->problem->sites.items;
    const struct kept *kept = &rewriter->kept[formula->stepping];
    const struct affine_term *step = &register_form(rewriter, formula->stepping)->step;
    ir_ref value = sites[use->first_site].value;
    bool bare = !formula->fixed_count && formula->scale == 1 && use->form.moving_base == IR_NONE;
    bool is_next = bare && step->value == IR_NONE && formula->immediate == step->times;
    /* A test of the old value goes before the step, unless it must stay beside its branch. */
    bool is_old = bare && value == kept->phi && use->after_step && step->value == IR_NONE &&
                  formula->immediate == wrapping_multiply(step->times, -1) &&
                  target_tends(rewriter->problem->model->target, TENDENCY_INTEGER_SELECT) &&
                  !target_tends(rewriter->problem->model->target, TENDENCY_FREE_COMPARE);
    if (use->outside) {
        uint32_t block = rewriter->lowering->nodes[sites[use->first_site].user].block;
        if (formula->fixed_count)
            need_before_loop(rewriter->lowering, rewriter->before, keep_fixed(rewriter, formula));
        if (!bare || formula->immediate)
            charge_setup(rewriter->lowering, block, OP_ADD, bare ? &formula->immediate : NULL);
    } else if (!bare || (formula->immediate && !is_old && (use->after_step || !is_next))) {
        add_job(rewriter, value, (struct job){use, formula, 0, formula->immediate, 0});
        return;
    }
    if (value != kept->phi && value != kept->next)
        add_job(rewriter, value, (struct job){.formula = formula});
}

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

static void settle_recurrence(struct rewriter *rewriter, uint32_t place)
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

static void apply_solution(struct rewriter *rewriter)
{
    const struct induction_problem *problem = rewriter->problem;
    count_register_uses(rewriter);
    if (!name_registers(rewriter))
        return;
    drop_unread_registers(rewriter);
    for (uint32_t number = 0; number < problem->uses.count; number++) {
        const struct induction_use *use = &problem->uses.items[number];
        if (use->kind == USE_ADDRESS)
            rewrite_addresses(rewriter, use, rewriter->formulae[number]);
        else if (use->kind == USE_ZERO_TEST)
            rewrite_test(rewriter, use, rewriter->formulae[number]);
        else
            rewrite_values(rewriter, use, rewriter->formulae[number]);
    }
    for (uint32_t reg = 0; reg < problem->registers.count; reg++)
        if (rewriter->kept[reg].phi != IR_NONE)
            add_job(rewriter, rewriter->kept[reg].next, (struct job){.reg = reg});
    for (uint32_t place = 0; place < rewriter->recurrences->found.count; place++)
        settle_recurrence(rewriter, place);
}

static void rewrite_loop(struct lowering *lowering, struct arena *arena,
                         const struct recurrences *recurrences, struct recurrences *around)
{
    struct induction_policy policy = back_end_policy(lowering->model->target);
    for (uint32_t place = 0; place < recurrences->found.count; place++)
        if (lowering->nodes[recurrences->found.items[place].value].settled)
            return;
    const struct induction_problem *problem =
        induction_problem_new(arena, lowering->model, recurrences, &policy);
    if (!problem)
        return;
    struct rewriter rewriter = {
        .lowering = lowering,
        .recurrences = recurrences,
        .around = around,
        .problem = problem,
        .loop = &lowering->flow->loops[recurrences->loop],
        .before = lowering->flow->blocks[lowering->flow->loops[recurrences->loop].header].dominator,
        .formulae = induction_solve(problem).formulae,
        .kept = ARENA_ARRAY(arena, struct kept, problem->registers.count),
        .first_jobs = ARENA_ARRAY(arena, uint32_t, recurrences->found.count),
        .names = ARENA_ARRAY(arena, bool, recurrences->found.count)};
    VECTOR_PUSH(arena, rewriter.jobs, (struct job){0});
    apply_solution(&rewriter);
}

static uint32_t variable_sums(const struct flow *flow, ir_ref pointer)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < flow_user_count(flow, pointer); at++) {
        ir_ref user = flow_users(flow, pointer)[at];
        count += ir_op(flow->function, user) == OP_GEP &&
                 flow->function->insns[user].operand_count > 1 &&
                 !ir_is_constant(ir_operands(flow->function, user)[1]);
    }
    return count;
}

/* Whether an unrolled loop adds a stride that is not constant to a pointer several times over, and
 * reaches memory from there by constants alone. */
static bool is_stride_chain(const struct recurrences *recurrences, const struct recurrence *phi)
{
    enum { SHORTEST_CHAIN = 3 };
    const struct ir_function *function = recurrences->flow->function;
    if (phi->form.step.value == IR_NONE || variable_sums(recurrences->flow, phi->value) != 1)
        return false;
    ir_ref link = loop_phi_input(recurrences->flow, recurrences->loop, phi->value, true);
    uint32_t length = 0;
    for (; length < SHORTEST_CHAIN && recurrence_of(recurrences, link) &&
           ir_op(function, link) == OP_GEP;
         length++)
        link = ir_operands(function, link)[0];
    return length == SHORTEST_CHAIN;
}

/* The back end keeps such a chain as it is written, which spares a register for each multiple. */
static void leave_stride_chains(struct recurrences *recurrences)
{
    for (uint32_t at = 0; at < recurrences->found.count;) {
        const struct recurrence *found = &recurrences->found.items[at];
        if (found->value != found->phi)
            break;
        if (is_stride_chain(recurrences, found))
            recurrences_forget(recurrences, found->phi);
        else
            at++;
    }
}

void rewrite_induction(struct lowering *lowering)
{
    const struct flow *flow = lowering->flow;
    if (!flow->loop_count || (lowering->function->attributes & (IR_OPTNONE | IR_NO_LSR)))
        return;
    struct recurrences recurrences =
        recurrences_new(lowering->arena, flow, induction_widths(lowering->model));
    struct recurrences around = {.loop = IR_NONE};
    struct arena *scratch = arena_new_child(lowering->arena);
    /* Loops with one parent go together, so that it is looked at once. The first have none. */
    for (uint32_t first = 0; first <= flow->loop_count; first++) {
        uint32_t end = first ? flow->loops[first - 1].end : flow->loop_count;
        for (uint32_t loop = first; loop < end; loop = flow->loops[loop].end) {
            if (!flow_is_innermost(flow, loop))
                continue;
            if (first && !around.flow) {
                around = recurrences_new(lowering->arena, flow, recurrences.widths);
                around.loop = IR_NONE;
            }
            recurrences_find(&recurrences, loop);
            leave_stride_chains(&recurrences);
            rewrite_loop(lowering, scratch, &recurrences, &around);
            arena_reset(scratch);
        }
    }
    arena_free(scratch);
}
