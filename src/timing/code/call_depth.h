/* The stack that a run takes in frames, and in code that it calls and does not enter: a library's,
 * or what the back end calls by itself. Sizes are in bytes. */
#ifndef IRCOST_TIMING_CODE_CALL_DEPTH_H
#define IRCOST_TIMING_CODE_CALL_DEPTH_H

#include "run/program.h"

void lean_frame(const struct program *program, const struct analysis *analysis,
                int64_t frame[LEANS]);
/* Of a function that the module does not define, with its callees. */
struct stack_peak outside_depth(struct program *program, const struct model *model,
                                const char *name);
/* Of all such code that the instruction runs. */
struct stack_peak unentered_depth(struct program *program, const struct analysis *analysis,
                                  ir_ref insn);

#endif
