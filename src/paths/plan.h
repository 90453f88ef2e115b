/* A plan for each input that the program does not make itself: the arguments of the entry, and the
 * files, globals and words of the command line that a user names. */
#ifndef IRCOST_PATHS_PLAN_H
#define IRCOST_PATHS_PLAN_H

#include "interpret/machine/machine.h"

enum { DEFAULT_BUFFER_BYTES = 64, MAX_BUFFER_BYTES = 1 << 20 };

struct entry_plans {
    struct program *program;
    const struct ir_function *entry;
    plan_list list;
};

/* Each argument is wholly symbolic. `names` has one for each, or NULL where it has none. */
struct entry_plans plan_arguments(struct program *program, const struct ir_function *entry,
                                  const char *const *names);

struct planned_input {
    struct argument_plan *plan; /* until the next is made */
    const struct ir_type *type; /* NULL for a word of the command line, or a file */
    const char *expected;       /* if there is no plan: the variable that would do, or else NULL */
};

/* The plan is made if this is the first to name it. The name is kept. */
struct planned_input plan_input(struct entry_plans *plans, const char *name);
/* The kinds of names that would be found, for a message. */
const char *describe_input_names(const struct entry_plans *plans);
/* The name of the input that `word` stands for: an argument's, where the word is argN, or a
 * global's that has a plan. */
const char *input_named(const struct entry_plans *plans, const char *word);
/* Whether it is of the command line. */
bool plans_a_word(const struct argument_plan *plan);
/* The first word of the command line, up to the `count`th, that has no plan; else NULL. */
const char *missing_word(const struct entry_plans *plans, uint32_t count);
uint32_t count_words(const struct entry_plans *plans);

/* The sizes that every answer rests on. */
void note_plans(const struct entry_plans *plans, note_list *assumptions);

#endif
