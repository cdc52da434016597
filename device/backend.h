/*
 * For each back end, how its devices are found and checked; executor.h runs kernels on them.
 * All but `restrict_to` may load a vendor's library, so only gridci's children call them.
 */
#pragma once

#include <stdint.h>

#include "base/environment.h"
#include "matrix/settings.h"

/* The `cause` of an error from a back end. */
enum device_cause {
    CAUSE_OTHER,
    CAUSE_ABSENT,        /* this machine has no such device, as opposed to a broken one */
    CAUSE_FAULT,         /* a kernel did something illegal; the process is of no more use */
    CAUSE_OUT_OF_MEMORY, /* of the device */
    CAUSE_UNSUPPORTED,   /* the kernel may be right, but this back end cannot run it */
};

struct device {
    int index; /* among those that this process sees */
    const char *name;
    const char *uuid; /* or NULL */
    const char *architecture;
    uint64_t memory;
    uint64_t free_memory; /* when it was checked; 0 if that is not known */
};
struct devices ARRAY_OF(struct device);

struct inventory {
    struct devices devices;
    const char *driver; /* its version, or NULL */
    const char *advice; /* what to do about an error, or about too few devices */
};

typedef uint64_t device_address;

struct backend {
    enum device_kind kind;

    /* Finding none is an error with CAUSE_ABSENT. */
    bool (*discover)(struct arena *arena, struct inventory *inventory, struct error *error);

    /* Hides all but the `chosen`, which are some of the inventory's, from a child. May be NULL. */
    void (*restrict_to)(struct arena *arena, struct environment *environment,
                        const struct devices *chosen);

    /* c = a b for square matrices on that device, with no compiler's help: for the health check. */
    bool (*multiply)(int index, const float *a, const float *b, float *c, unsigned side,
                     struct error *error);
};

/* Best first, as `device: auto` tries them, so the CPU is last. Ends with NULL. */
extern const struct backend *const backends[];

/* NULL for a kind that has no back end. */
const struct backend *backend_find(enum device_kind kind);

/* For children, which get the kind as an argument. */
const struct backend *backend_named(const char *name, struct error *error);

/* Sets an error with a cause, and the status that goes with it. */
bool device_error(struct error *error, enum device_cause cause, const char *format, ...)
    PRINTF_LIKE(3);
