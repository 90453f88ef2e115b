/* What every part of the interface shares: statuses, errors and the one answer type. */
#ifndef IRCOST_BASE_H
#define IRCOST_BASE_H

#include <stdint.h>

#if defined(__GNUC__)
#define IRCOST_API __attribute__((visibility("default")))
#else
#define IRCOST_API
#endif

/* Later releases may add statuses; treat any other than IRCOST_OK as a failure. */
typedef enum ircost_status {
    IRCOST_OK = 0,
    IRCOST_NO_MEMORY = 1,
    IRCOST_BAD_ARGUMENT = 2,
    IRCOST_BAD_TARGET = 3, /* a target file is malformed */
    IRCOST_NO_TARGET = 4,  /* no target has that name, or none fits the IR */
    IRCOST_BAD_INPUT = 5,  /* IR, a query or a stored file is malformed */
    IRCOST_LIMIT = 6,      /* the input is past a documented limit */
    IRCOST_IO = 7,
    IRCOST_UNSUPPORTED = 8,
} ircost_status;

/* Filled in on failure, wherever the caller passes one. It owns no memory. */
typedef struct ircost_error {
    ircost_status status;
    uint32_t line, column; /* from 1; 0 where there is no position */
    char message[1012];
} ircost_error;

/* Where a number came from, best first. A sum has the worst source of its parts. */
typedef enum ircost_source {
    IRCOST_MEASURED = 0,    /* timed on the processor */
    IRCOST_SCHEDULED = 1,   /* from the back end and its scheduling model */
    IRCOST_DOCUMENTED = 2,  /* from a cited manual */
    IRCOST_COMPOSED = 3,    /* split, promoted, expanded or scalarized from other rows */
    IRCOST_ESTIMATED = 4,   /* a stated default or a fitted rate */
    IRCOST_UNKNOWN = 5,     /* some part has no price; the numbers leave that part out */
    IRCOST_NO_LOWERING = 6, /* the back end refuses some part; shown as "unsupported" */
} ircost_source;

#define IRCOST_CYCLE 1000 /* latency and throughput count thousandths of a cycle */

/* Sums saturate. Only an overhead that stands for a saving is negative. */
typedef struct ircost_cost {
    int64_t insns; /* machine instructions */
    int64_t bytes;
    int64_t latency;    /* from the operands to the result */
    int64_t throughput; /* reciprocal: the time between independent copies */
    ircost_source source;
    uint32_t reserved; /* zero */
} ircost_cost;

#endif
