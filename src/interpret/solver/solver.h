/* Finds an input for which a path's facts and one more truth hold.
 *
 * Z3 is the last resort. Before it: only the facts that share inputs with the truth are looked at;
 * sets of facts that refuted it before are recognized; inputs that satisfied it before are tried;
 * and so are small changes to the path's example, which also settle questions about one byte. */
#ifndef IRCOST_INTERPRET_SOLVER_SOLVER_H
#define IRCOST_INTERPRET_SOLVER_SOLVER_H

#include "interpret/value/term.h"

/* A truth that a path's inputs satisfy. Paths share the facts that they have in common. */
struct fact {
    const struct fact *earlier;
    uint32_t term, depth;
};

struct solver;

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN };

struct solver_limits {
    uint64_t milliseconds; /* for one question */
    uint64_t memory;       /* bytes */
    bool leaves_signals;   /* to the host; else Z3 takes Ctrl-C while it is at work */
};

/* The caller may change *limits between questions, and must close the solver. */
struct solver *solver_new(struct terms *terms, const struct solver_limits *limits);
void solver_close(struct solver *solver);

/* `example` satisfies the facts and not the truth. What is found is as long as the example, and is
 * valid until the next question. */
enum answer solver_find(struct solver *solver, const struct fact *facts, struct value truth,
                        const struct assignment *example, struct assignment *found);

/* Whether Ctrl-C came while Z3 was at work, where Z3 takes the signal. */
bool solver_was_interrupted(const struct solver *solver);
/* Whether any answer so far was unknown. */
bool solver_has_given_up(const struct solver *solver);
uint64_t solver_memory(const struct solver *solver);

/* What the parts of the solver share: truths that must all hold, the new one first. */
struct question {
    struct terms *terms;
    VECTOR(uint32_t) roots;
    VECTOR(uint32_t) tape;      /* the terms under them, operands first */
    VECTOR(uint32_t) tape_ends; /* where each root's part of it ends */
    VECTOR(bool) blamed;        /* for each root: whether it is part of a refutation */
    struct assignment trial;    /* starts as the example and ends as the answer */
    uint64_t work;              /* terms evaluated */
};

/* The first root that the trial fails; their count if there is none. */
uint32_t first_failure(struct question *question);
/* Leaves the trial as it was, unless the answer is yes. */
enum answer guess(struct question *question);

#endif
