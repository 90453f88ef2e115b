/* Writes a probe as one function of IR, so that its assembly shows the operation and nothing else.
 *
 * The function is an endless loop. Each value is loaded in a block of its own, the operation has
 * the next, and its result is stored in a later one; comments in the assembly part them. No calling
 * convention is involved, and what the back end hoists out of the loop is exactly the setup. */
#ifndef IRCOST_CALIBRATE_COMPILE_PROBE_IR_H
#define IRCOST_CALIBRATE_COMPILE_PROBE_IR_H

#include "calibrate/catalogue/probe.h"
#include "calibrate/catalogue/template.h"

struct probe_context {
    const struct catalogue *catalogue;
    uint32_t pointer_bits, vector_bits;
    bool has_floats;        /* in registers of their own */
    const char *constraint; /* by which inline assembly takes a pointer */
    const char *clobbers;   /* what does not carry over from the values to the operation */
    const char *configures; /* patterns for instructions such as vsetvli; or "" */
    bool rounds_bfloats;    /* whenever one leaves its block; so they cross as integers */
    bool sinks;             /* the back end moves an instruction down to its nearest user */
};

/* Whether it is a mask that has a register of its own, and so can cross blocks as it is. */
static inline bool is_predicate(const struct probe_context *context, struct value_type type)
{
    return is_vector_mask(type) && (type.scalable || *context->configures);
}

/* What every module of probes declares. */
extern const char probe_declarations[];

/* The template of the probe's root if that is a whole function, else NULL. */
const struct ir_template *probe_whole_function(const struct probe_context *context,
                                               const struct probe *probe);
/* The probe's own mode, with what its templates and addresses ask for. */
uint16_t probe_mode(const struct probe_context *context, const struct probe *probe);

/* Attribute groups are numbered by size level. */
ircost_status probe_write_ir(struct text *out, const struct probe_context *context,
                             const struct probe *probe, const char *name, ircost_error *error);

unsigned probe_value_count(const struct probe *probe);
/* Only its machine type, and whether it is a pointer. */
struct operand probe_value(const struct probe *probe, unsigned value);
/* The operation alone, on values that the caller has made. */
ircost_status probe_write_operation(struct ir_writer *writer, const struct probe_context *context,
                                    const struct probe *probe, const struct operand *values,
                                    struct operand *result);

#endif
