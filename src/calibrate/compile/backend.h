/* Runs llc on batches of probes, and survives those that it refuses or that crash it. */
#ifndef IRCOST_CALIBRATE_COMPILE_BACKEND_H
#define IRCOST_CALIBRATE_COMPILE_BACKEND_H

#include "calibrate/catalogue/catalogue.h"
#include "calibrate/compile/toolchain.h"

#define PROBE_PREFIX "probe_"

enum { PROBE_NAME_LENGTH = sizeof PROBE_PREFIX - 1 + 16 };

struct compilation {
    const char *name; /* PROBE_PREFIX and 16 hexadecimal digits */
    const char *ir;
    /* The function's assembly; in MODE_OBJECT, the decimal count of bytes between its markers.
     * Empty if the back end cannot compile it. */
    const char *output;
};

/* Fills each `output`, from the arena. It fails if llc cannot run, or if some IR is malformed. */
ircost_status backend_compile(struct arena *arena, const struct toolchain *toolchain, uint16_t mode,
                              struct compilation *compilations, uint32_t count,
                              ircost_error *error);

/* The failure for assembly that may have been misread. `reason` is a phrase that says why. */
ircost_status fail_on_misreading(const struct toolchain *toolchain, const char *reason,
                                 ircost_error *error);

/* What, beside a probe's IR, decides its output. */
uint64_t backend_fingerprint(struct arena *arena, const struct toolchain *toolchain, uint16_t mode);

#endif
