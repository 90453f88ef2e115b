/* What registers and formulae cost under each policy.
 *
 * The back end's policy has its blind spots: it charges a step that an access would do for
 * nothing, counts no add that a test needs, and never multiplies in the loop. The preferred
 * policy counts the instructions that will really run. */
#include "model/strength/problem.h"

#include "model/price/legalize.h"
#include "support/cost.h"

#include <string.h>

/* Bounds on the search. A prediction is made for every loop priced, and a rewrite only on request.
 */
enum { BACK_END_STEPS = 400, PREFERRED_STEPS = 200000 };

/* With more sites than this, the back end no longer weighs each access by itself. */
enum { MOST_SEPARATE_SITES = 5 };

/* Users of an invariant that are searched for one that keeps it in a register anyway. */
enum { MOST_USERS_SEARCHED = 48 };

/* Moves `part` to `place` in the order. */
static void move_criterion(struct induction_policy *policy, enum rated part, size_t place)
{
    size_t at = place;
    while (policy->order[at] != part)
        at++;
    memmove(policy->order + place + 1, policy->order + place, at - place);
    policy->order[place] = (uint8_t)part;
}

struct induction_policy back_end_policy(const struct target *target)
{
    struct induction_policy policy = {
        .back_end = true,
        .order = {RATED_REGISTERS, RATED_RECURRENCES, RATED_MULTIPLIES, RATED_BASE_ADDS,
                  RATED_SCALE, RATED_IMMEDIATES, RATED_SETUP, RATED_INSTRUCTIONS, RATED_CYCLES},
        .most_steps = BACK_END_STEPS};
    if (target_tends(target, TENDENCY_INSTRUCTIONS_FIRST))
        move_criterion(&policy, RATED_INSTRUCTIONS, 0);
    if (target_tends(target, TENDENCY_INSTRUCTIONS_SECOND)) {
        move_criterion(&policy, RATED_INSTRUCTIONS, 1);
        move_criterion(&policy, RATED_BASE_ADDS, 2);
    }
    return policy;
}

struct induction_policy preferred_policy(enum induction_order order)
{
    struct induction_policy policy = {
        .order = {RATED_INSTRUCTIONS, RATED_REGISTERS, RATED_MULTIPLIES, RATED_BASE_ADDS,
                  RATED_RECURRENCES, RATED_SCALE, RATED_SETUP, RATED_IMMEDIATES, RATED_CYCLES},
        .most_steps = PREFERRED_STEPS};
    if (order == ORDER_CYCLES)
        move_criterion(&policy, RATED_CYCLES, 0);
    if (order == ORDER_REGISTERS) { /* the values that set-up reads take registers too, briefly */
        move_criterion(&policy, RATED_REGISTERS, 0);
        move_criterion(&policy, RATED_SETUP, 1);
    }
    return policy;
}

int compare_ratings(const struct induction_policy *policy, const struct rating *a,
                    const struct rating *b)
{
    for (int at = 0; at < RATED_COUNT; at++) {
        uint8_t part = policy->order[at];
        if (a->parts[part] != b->parts[part])
            return a->parts[part] < b->parts[part] ? -1 : 1;
    }
    return 0;
}

static const struct ir_function *function_of(const struct induction_problem *problem)
{
    return problem->recurrences->flow->function;
}

static struct value_type word_type(const struct induction_problem *problem)
{
    return integer_type(problem->model->target->pointer_bits);
}

struct value_type site_type(const struct induction_problem *problem,
                            const struct induction_site *site)
{
    const struct ir_function *function = function_of(problem);
    enum opcode op = ir_op(function, site->user);
    if (op == OP_LOAD || op == OP_MASKED_LOAD)
        return ir_value_type(function, site->user);
    if (op == OP_STORE || op == OP_MASKED_STORE)
        return ir_value_type(function, ir_operands(function, site->user)[0]);
    return word_type(problem);
}

static const struct row *access_row(const struct induction_problem *problem,
                                    const struct induction_site *site, struct address_mode mode,
                                    int64_t offset)
{
    const struct ir_function *function = function_of(problem);
    struct value_type type = site_type(problem, site);
    enum access access = ir_op(function, site->user) == OP_LOAD ? ACCESS_LOAD : ACCESS_STORE;
    if (!site_is_plain(function, site) && mode.update)
        return NULL;
    if (type.lanes)
        type = model_access_rows(problem->model, access, type).moded_type;
    else if (!model_address_row(problem->model, access, (struct address_mode){0}, 0, type))
        type = legalize_type(problem->model, type).part;
    const struct row *row = model_address_row(problem->model, access, mode, offset, type);
    uint8_t assumed = problem->policy.assumed_modes;
    if (!row && (((assumed & ASSUME_INDEX) && mode.index && !mode.offset) ||
                 ((assumed & ASSUME_POST_INCREMENT) && mode.update == UPDATE_POST)))
        return model_address_row(problem->model, access, (struct address_mode){0}, 0, type);
    return row;
}

/* Whether it takes several accesses, of which all but the first need an offset. */
static bool has_parts(const struct induction_problem *problem, const struct induction_site *site)
{
    enum opcode op = ir_op(function_of(problem), site->user);
    return ir_is_memory_intrinsic(op) ||
           legalize_type(problem->model, site_type(problem, site)).parts > 1;
}

const struct row *site_address_row(const struct induction_problem *problem,
                                   const struct induction_site *site, int64_t scale, int64_t offset,
                                   struct address_mode *mode)
{
    if (scale && (!is_power_of_two(scale) || scale > 1 << LARGEST_SCALE_LOG2))
        return NULL;
    *mode =
        (struct address_mode){.index = scale ? INDEX_PLAIN : INDEX_NONE,
                              .scale_log2 = (uint8_t)(scale ? __builtin_ctzll((uint64_t)scale) : 0),
                              .offset = offset != 0};
    struct address_mode onward = *mode;
    onward.offset = true;
    if (scale && !problem->policy.back_end && has_parts(problem, site) &&
        !access_row(problem, site, onward, 1))
        return NULL;
    return access_row(problem, site, *mode, offset);
}

const struct row *site_stepping_row(const struct induction_problem *problem,
                                    const struct induction_site *site, enum address_update update,
                                    int64_t step)
{
    struct address_mode mode = {.update = (uint8_t)update, .offset = true};
    return access_row(problem, site, mode, step);
}

static uint32_t throughput_of(const struct induction_problem *problem, enum opcode op)
{
    const struct row *row = model_row(problem->model, (operation)op, word_type(problem), NO_TYPE);
    return row ? row->throughput : IRCOST_CYCLE;
}

static void count_instructions(const struct induction_problem *problem, struct rating *rating,
                               enum opcode op, uint32_t count)
{
    rating->parts[RATED_INSTRUCTIONS] += count;
    if (count && !problem->policy.back_end)
        rating->parts[RATED_CYCLES] += count * throughput_of(problem, op);
}

/* Such a user may be rewritten in terms of other values too. */
static bool is_arithmetic(const struct ir_insn *insn)
{
    return insn->op == OP_GEP || insn->op == OP_ADD || insn->op == OP_SUB || insn->op == OP_MUL ||
           insn->op == OP_SHL || opcode_has(insn->op, TRAIT_CAST);
}

static bool reads_in_or_after(const struct recurrences *recurrences, ir_ref user, ir_ref value)
{
    const struct flow *flow = recurrences->flow;
    const struct ir_insn *insn = &flow->function->insns[user];
    const ir_ref *operands = ir_operands(flow->function, user);
    uint32_t block = insn->block;
    if (is_arithmetic(insn) ||
        (insn->op == OP_ICMP && recurrence_of(recurrences, operands[operands[0] == value])))
        return false;
    for (uint32_t at = 0; insn->op == OP_PHI && at < MIN(insn->operand_count, MOST_USERS_SEARCHED);
         at++)
        if (operands[at] == value)
            block = ir_phi_blocks(flow->function, user)[at];
    return flow_dominates(flow, flow->loops[recurrences->loop].header, block);
}

/* The back end takes another loop's variable to have its register already. */
static bool steps_elsewhere(const struct flow *flow, ir_ref value)
{
    const struct ir_function *function = flow->function;
    if (ir_op(function, value) != OP_PHI)
        return false;
    uint32_t block = function->insns[value].block, loop = flow->blocks[block].loop;
    if (!flow_is_header(flow, block))
        return false;
    ir_ref next = loop_phi_input(flow, loop, value, true);
    return next != IR_NONE &&
           (ir_op(function, next) == OP_ADD || ir_op(function, next) == OP_GEP) &&
           ir_operands(function, next)[0] == value;
}

/* Whether something in or after the loop reads the value as it is. */
static bool is_live_regardless(const struct induction_problem *problem, ir_ref value)
{
    const struct flow *flow = problem->recurrences->flow;
    if (steps_elsewhere(flow, value))
        return true;
    uint32_t count = ir_is_constant(value) ? 0 : flow_user_count(flow, value);
    for (uint32_t at = count; at-- > count - MIN(count, MOST_USERS_SEARCHED);)
        if (reads_in_or_after(problem->recurrences, flow_users(flow, value)[at], value))
            return true;
    return false;
}

static uint32_t term_setup(const struct affine_term *term)
{
    return 1U + (term->times != 1) + (term->by != IR_NONE);
}

void rate_register(const struct induction_problem *problem, struct induction_register *reg)
{
    const struct affine *form = &reg->form;
    uint32_t *parts = reg->rating.parts;
    if (!form->step.times && reg->value != IR_NONE && is_live_regardless(problem, reg->value))
        return;
    parts[RATED_REGISTERS] = 1U + (form->step.value != IR_NONE);
    parts[RATED_SETUP] = form->constant || !form->term_count;
    for (uint32_t at = 0; at < form->term_count; at++)
        parts[RATED_SETUP] += term_setup(&form->terms[at]);
    if (form->step.times) {
        parts[RATED_RECURRENCES] = 1;
        count_instructions(problem, &reg->rating, OP_ADD, 1);
    }
}

static uint32_t significant_bits(int64_t value)
{
    return value ? 64U - (uint32_t)__builtin_clrsbll(value) : 0;
}

static bool adds_immediate(const struct induction_problem *problem, int64_t value)
{
    const struct row *row =
        model_immediate_row(problem->model, OP_ADD, word_type(problem), value, SIZE_NORMAL);
    return row && row->size.insns == 1 && !row->setup.insns;
}

static void count_base_adds(const struct induction_problem *problem, struct rating *rating,
                            uint32_t count)
{
    rating->parts[RATED_BASE_ADDS] += count;
    count_instructions(problem, rating, OP_ADD, count);
}

static void count_scaling(const struct induction_problem *problem, struct rating *rating,
                          int64_t scale)
{
    bool shifts = is_power_of_two(scale);
    if (scale == 1)
        return;
    rating->parts[shifts || scale == -1 ? RATED_SCALE : RATED_MULTIPLIES]++;
    count_instructions(problem, rating, shifts || scale == -1 ? OP_SHL : OP_MUL, 1);
}

static uint32_t base_count(const struct induction_use *use, const struct formula *formula)
{
    return formula->fixed_count + (use->form.moving_base != IR_NONE);
}

/* Whether every access of the use has a mode with this scale. */
static bool sites_fold(const struct induction_problem *problem, const struct induction_use *use,
                       int64_t scale, int64_t immediate)
{
    const struct induction_site *lowest = &problem->sites.items[use->lowest_site];
    const struct induction_site *highest = &problem->sites.items[use->highest_site];
    struct address_mode mode;
    return site_address_row(problem, lowest, scale, wrapping_add(lowest->offset, immediate),
                            &mode) &&
           (lowest == highest || site_address_row(problem, highest, scale,
                                                  wrapping_add(highest->offset, immediate), &mode));
}

/* Counts the bits of the offsets, and returns how many are not 0. */
static uint32_t count_offsets(const struct induction_problem *problem,
                              const struct induction_use *use, struct formula *formula)
{
    uint32_t count = 0;
    for (uint32_t at = use->first_site; at != IR_NONE; at = problem->sites.items[at].next) {
        int64_t offset = wrapping_add(problem->sites.items[at].offset, formula->immediate);
        formula->rating.parts[RATED_IMMEDIATES] += significant_bits(offset);
        if (offset < 0 && !problem->policy.back_end) /* fewer encodings reach backwards */
            formula->rating.parts[RATED_IMMEDIATES] += 2;
        count += offset != 0;
    }
    return count;
}

/* An access among several steps their pointer only if it can go first. */
static bool steps_for_free(const struct induction_problem *problem, const struct induction_use *use,
                           const struct formula *formula)
{
    const struct flow *flow = problem->recurrences->flow;
    const struct affine_term *step = &problem->registers.items[formula->stepping].form.step;
    const struct induction_site *first = &problem->sites.items[use->first_site];
    return step->value == IR_NONE && !wrapping_add(first->offset, formula->immediate) &&
           (use->lowest_site == use->highest_site ||
            target_tends(problem->model->target, TENDENCY_STEPS_EARLY)) &&
           flow->function->insns[first->user].block ==
               flow->loops[problem->recurrences->loop].latch &&
           site_stepping_row(problem, first, UPDATE_POST, step->times);
}

/* The registers are added up once, and each access has at most its offset left to fold. */
static bool rate_summed_address(const struct induction_problem *problem,
                                const struct induction_use *use, struct formula *formula,
                                uint32_t offsets)
{
    uint32_t adds = base_count(use, formula);
    bool folds = sites_fold(problem, use, 0, formula->immediate);
    if (!problem->policy.back_end) {
        count_scaling(problem, &formula->rating, formula->scale);
        formula->takes_step = !adds && formula->scale == 1 && steps_for_free(problem, use, formula);
        count_base_adds(problem, &formula->rating, adds + (folds ? 0 : offsets));
        return true;
    }
    bool separate = problem->sites.count <= MOST_SEPARATE_SITES;
    struct address_mode mode;
    bool indexes = adds && site_address_row(problem, &problem->sites.items[use->first_site],
                                            formula->scale, 0, &mode);
    int64_t offset =
        wrapping_add(problem->sites.items[use->highest_site].offset, formula->immediate);
    if ((formula->scale != 1 && !(indexes && separate)) ||
        (!folds && adds && !adds_immediate(problem, offset)))
        return false;
    /* The sum counts as a register, but a plain one only where instructions count early too. */
    formula->rating.parts[RATED_REGISTERS] =
        adds && (formula->scale != 1 || problem->policy.order[0] == RATED_INSTRUCTIONS ||
                 problem->policy.order[1] == RATED_INSTRUCTIONS);
    if (separate)
        adds = adds * use->site_count - (indexes ? use->site_count - offsets : 0);
    count_base_adds(problem, &formula->rating, adds + (folds ? 0 : offsets));
    return true;
}

static bool rate_address(const struct induction_problem *problem, const struct induction_use *use,
                         struct formula *formula)
{
    const struct target *target = problem->model->target;
    uint32_t bases = base_count(use, formula);
    uint32_t offsets = count_offsets(problem, use, formula);
    if (!bases || !sites_fold(problem, use, formula->scale, formula->immediate))
        return rate_summed_address(problem, use, formula, offsets);
    count_base_adds(problem, &formula->rating, bases - 1);
    formula->rating.parts[RATED_SCALE] =
        target_tends(target, TENDENCY_AVOIDS_INDEX) ||
        (formula->scale != 1 &&
         (target_tends(target, TENDENCY_AVOIDS_SCALE) || !problem->policy.back_end));
    return true;
}

/* Whether a comparison is an instruction of its own, apart from the branch. */
static bool compares_apart(const struct induction_problem *problem)
{
    const struct model *model = problem->model;
    const struct row *row = model_shape_row(model, model->named_shapes[NAMED_COMPARE_BRANCH],
                                            word_type(problem), NO_TYPE, NULL, SIZE_NORMAL);
    return !row || row->size.insns > 1;
}

static bool rate_zero_test(const struct induction_problem *problem, const struct induction_use *use,
                           struct formula *formula)
{
    enum { WIDENED_LIMIT_SETUP = 3 }; /* instructions: extend the count, scale it, add the start */
    uint32_t *parts = formula->rating.parts;
    bool sums = formula->fixed_count && formula->scale == 1;
    bool zero = formula->scale == 1 && !formula->fixed_count && !formula->immediate;
    if (formula->immediate && !adds_immediate(problem, formula->immediate))
        return false;
    parts[RATED_IMMEDIATES] = significant_bits(formula->immediate);
    if (problem->policy.back_end) {
        bool free = zero || target_tends(problem->model->target, TENDENCY_FREE_COMPARE);
        parts[RATED_BASE_ADDS] = sums;
        count_instructions(problem, &formula->rating, OP_SUB, !free);
        return true;
    }
    if (formula->scale == -1 && !formula->fixed_count) {
        parts[RATED_REGISTERS] = 1;
        parts[RATED_SETUP] = WIDENED_LIMIT_SETUP;
    }
    if (compares_apart(problem))
        count_instructions(problem, &formula->rating, OP_SUB, !(zero && use->after_step));
    else
        parts[RATED_REGISTERS] += formula->immediate != 0;
    bool narrows = problem->registers.items[formula->stepping].form.bits > use->form.bits &&
                   (formula->scale == 1 || formula->fixed_count);
    count_base_adds(problem, &formula->rating,
                    sums || (narrows && problem->model->half_word_extension == EXTEND_SIGN));
    return !sums;
}

static bool rate_value(const struct induction_problem *problem, const struct induction_use *use,
                       struct formula *formula)
{
    const struct affine_term *step = &problem->registers.items[formula->stepping].form.step;
    uint32_t adds = base_count(use, formula) + (formula->immediate != 0);
    if (problem->policy.back_end) {
        count_base_adds(problem, &formula->rating,
                        adds - (formula->scale == -1 && base_count(use, formula)));
        return (formula->scale == 1 || (formula->scale == -1 && use->outside)) &&
               (!formula->immediate || adds_immediate(problem, formula->immediate));
    }
    if (use->outside) {
        formula->rating.parts[RATED_SETUP] = adds + (formula->scale != 1);
        return true;
    }
    bool is_next = adds == 1 && formula->scale == 1 && !use->after_step && step->value == IR_NONE &&
                   formula->immediate == step->times;
    count_base_adds(problem, &formula->rating, is_next ? 0 : adds);
    count_scaling(problem, &formula->rating, formula->scale);
    return true;
}

bool rate_formula(const struct induction_problem *problem, const struct induction_use *use,
                  struct formula *formula)
{
    if (use->kind == USE_ADDRESS)
        return rate_address(problem, use, formula);
    if (use->kind == USE_ZERO_TEST)
        return rate_zero_test(problem, use, formula);
    return rate_value(problem, use, formula);
}
