/* Reads llc's assembly for a serial core, and times each instruction by the maker's table that the
 * target's rows were made from. It knows Thumb, RISC-V, AVR and MSP430. */
#ifndef IRCOST_CLI_WORK_BOUND_TIMED_ASSEMBLY_H
#define IRCOST_CLI_WORK_BOUND_TIMED_ASSEMBLY_H

#include "bound/time/machine.h"
#include "calibrate/compile/cycle_table.h"

/* Its blocks are named as by write_with_named_blocks(). Start with {.arena}. */
struct assembly {
    struct arena *arena;
    VECTOR(struct assembly_line {
        const char *code; /* without its comment; blanks are spaces, and none is at an end */
        bool begins_block;
        uint32_t source; /* of such a block, in the IR; or IR_NONE */
        uint32_t bytes;  /* 0 unless llc shows encodings */
    })
    lines;
    struct map line_by_ordinal, line_by_outlined; /* where each function begins */
};

/* The text is changed, and must stay. */
void assembly_read(struct assembly *assembly, char *text);
/* It has no blocks if its flow cannot be told. */
struct machine_function time_assembly(const struct assembly *assembly, uint32_t ordinal,
                                      const struct routine *routine,
                                      const struct cycle_table *table);

#endif
