/* The dataflow graph has no nodes but the IR's, so every stepping register is *named* by one of the
 * loop's phis: the one that it equals, or else one that it replaces. That phi's next value pays for
 * the step. Several registers may share a name. A sum that an access or a value still needs is paid
 * for by the instruction that used to compute it. */
#ifndef IRCOST_MODEL_INDUCTION_REWRITER_H
#define IRCOST_MODEL_INDUCTION_REWRITER_H

#include "model/lower/lowering.h"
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

static inline uint32_t place_of(const struct rewriter *rewriter, ir_ref value)
{
    return rewriter->recurrences->places[value] - 1;
}

static inline const struct affine *register_form(const struct rewriter *rewriter, uint32_t reg)
{
    return &rewriter->problem->registers.items[reg].form;
}

static inline void add_job(struct rewriter *rewriter, ir_ref owner, struct job job)
{
    uint32_t *first = &rewriter->first_jobs[place_of(rewriter, owner)];
    job.next = *first;
    *first = rewriter->jobs.count;
    VECTOR_PUSH(rewriter->problem->arena, rewriter->jobs, job);
}

#endif
