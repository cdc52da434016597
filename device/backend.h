/*
 * For each back end, how its devices are found and shared out; executor.h runs kernels on them.
 * All but `restrict_to` may load a vendor's library, so only gridci's children call them.
 */
#pragma once

#include <stdint.h>

#include "base/process/environment.h"
#include "matrix/project/settings.h"

/* The `cause` of an error from a back end. */
enum device_cause {
    CAUSE_OTHER,
    CAUSE_ABSENT,        /* this machine has no such device, as opposed to a broken one */
    CAUSE_FAULT,         /* a kernel did something illegal; the context is poisoned */
    CAUSE_OUT_OF_MEMORY, /* of the device */
    CAUSE_UNSUPPORTED,   /* the kernel may be right, but this back end cannot run it */
    CAUSE_BUSY,          /* another process has the device to itself */
};

struct device {
    int index;          /* among those that this process sees */
    const char *vendor; /* one word in lower case, or NULL */
    const char *name;
    const char *uuid; /* or NULL */
    const char *bus;  /* its PCI address, as in 0000:1b:00.0; or NULL */
    const char *architecture;
    uint64_t memory;
    uint64_t free_memory;    /* when it was checked; 0 if that is not known */
    bool admits_one_process; /* at a time, as in exclusive-process mode */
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

    /* A cheap test of whether `device: auto` should try it. NULL means always. */
    bool (*is_likely)(void);

    /* Finding none is an error with CAUSE_ABSENT. */
    bool (*discover)(struct arena *arena, struct inventory *inventory, struct error *error);

    /*
     * Hides all but the `chosen` devices from a child. They are among those that `environment`
     * shows, and no hidden device becomes visible. May be NULL.
     */
    void (*restrict_to)(struct arena *arena, struct environment *environment,
                        const struct devices *chosen);

    /* Like restrict_to, but in the form that tests expect, such as numbers. May be NULL. */
    void (*show_to_tests)(struct arena *arena, struct environment *environment,
                          const struct devices *chosen);

    const struct test_kernels *test_kernels; /* NULL if a health check can run nothing on it */
};

/* Best first, as `device: auto` tries them, so the CPU is last. Ends with NULL. */
extern const struct backend *const backends[];

/* NULL for DEVICE_AUTO. */
const struct backend *backend_find(enum device_kind kind);

/* The variables by which users choose devices. Ends with NULL. */
extern const char *const backend_masks[];

/*
 * Masks do not nest: a child's "0" is the machine's first device, whatever its parent saw. Returns
 * the entry of a comma-separated mask (may be NULL) for the visible device at `index`.
 */
const char *backend_mask_entry(struct arena *arena, const char *mask, int index);

/* Returns the mask that shows only the `chosen` devices. */
const char *backend_narrow_mask(struct arena *arena, const char *mask,
                                const struct devices *chosen);

/* Sets an error with a cause, and the status that goes with it. */
bool device_error(struct error *error, enum device_cause cause, const char *format, ...)
    PRINTF_LIKE(3);
