/* A replay's events, for the timing engine. They hold the places of timing/places.h. */
#ifndef IRCOST_INTERPRET_MACHINE_RECORD_H
#define IRCOST_INTERPRET_MACHINE_RECORD_H

#include "interpret/machine/machine.h"

/* For an object that has just been made, and for one on the heap that is about to be freed. */
void place_object(struct machine *machine, struct object *object, uint64_t align);
void release_place(struct machine *machine, const struct object *object);

/* The top frame enters a block of its function. */
void begin_records(struct frame *frame, uint32_t block);
/* After that, passes over what comes before the frame's `at`. */
void skip_records(struct frame *frame);
/* Gives the timeline the top frame's segments that are whole with the instruction at `step`; and if
 * the path has ended there, as much as has run of the next. */
void write_records(struct machine *machine, const struct step *step, bool has_ended);

#endif
