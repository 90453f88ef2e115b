/* One web takes a register: that of a hint, or the first that is free, or else, where the back end
 * favours short registers, one that it puts a less busy web out of. */
#ifndef IRCOST_MODEL_OVERHEAD_ALLOCATION_CHOICE_H
#define IRCOST_MODEL_OVERHEAD_ALLOCATION_CHOICE_H

#include "model/overhead/allocation/webs.h"

/* A wish that comes again goes first. */
void add_hint(struct web *web, register_set wanted);
bool take_hint(struct allocator *allocator, struct web *web);
void choose_registers(struct allocator *allocator, struct web *web, unsigned depth);

#endif
