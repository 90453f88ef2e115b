/* Puts the back end's solution for each innermost loop into the lowering. */
#include "model/induction/induction.h"

#include "model/cover/cover.h"
#include "model/induction/jobs.h"
#include "model/induction/registers.h"
#include "model/induction/setup.h"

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
