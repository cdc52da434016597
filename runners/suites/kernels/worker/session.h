/* The case that a kernel worker is running, as the files behind gridci.h share it. */
#pragma once

#include <setjmp.h>

#include "runners/engine/shell.h"
#include "runners/suites/kernels/worker/buffers.h"

/* A GC_KERNEL, GC_LAUNCHER or GC_VARIABLE, ready for use. */
struct bound_kernel {
    const char *variable;
    const struct kernel *on_device[MOST_DEVICES];
};

/* Where in the test file a call was made. */
struct call_site {
    const char *file;
    int line;
};

/* An argument that points into a buffer, and is filled in once the buffer has its place. */
struct pointer {
    device_address *slot;
    struct device_buffer *buffer;
    size_t offset;
};

/* The launches that one gc_wait runs. */
struct batch {
    struct launches launches;
    struct ARRAY_OF(struct pointer) pointers;
    struct device_buffers buffers; /* each once */
    struct strings names;          /* of the kernels, each once */
    const char *kernels;           /* the same as one text, for messages */
    struct call_site site;
};

/* What the supervisor has asked for. */
struct session_options {
    const struct executor *executor;
    const char *architecture;
    uint64_t seed;
    bool guards;
    bool sanitized; /* so buffers have no margins or fences: the tool knows their ends */
    int relaunches;
    int devices;
    bool timed;
    size_t faulted_batch; /* from 1, if this process is to explain a fault; or 0 */
};

/* Global, because the functions of gridci.h take no context argument. */
extern struct session {
    struct session_options options;
    struct arena arena; /* released after each case */
    struct ARRAY_OF(struct bound_kernel) kernels;
    struct device_buffers buffers;
    struct ARRAY_OF(struct changed_variable {
        const struct kernel *variable;
        void *original;
        struct device_buffer *buffer; /* that is in it */
    }) changed;
    struct batch queued;
    struct ARRAY_OF(struct batch) batches; /* that have run */
    size_t measured;                       /* how many of those gc_measure has chosen, or 0 */
    gc_work work;
    double seconds; /* that a benchmark took */
    uint64_t random;
    bool checked;

    jmp_buf escape;
    bool damaged; /* a kernel has written where it should not */
    enum outcome outcome;
    const char *message;
    struct call_site failed_at;
} session;

/* Runs a test's body and then, if it is to be timed, its benchmark. Sets the outcome. */
void session_run(const struct gc_test_ *test, const char *name, const void *const *values);

/* Frees all that the case had, and leaves the session zeroed. */
void session_clear(void);

/* These end the case. */
_Noreturn void session_end(enum outcome outcome, const char *message);
_Noreturn void session_fail(struct call_site site, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void session_end_with(struct call_site site, const char *doing,
                                const struct error *error);

/* The entry of the clause with that name, which must be of that kind. */
const struct kernel *session_entry(struct call_site site, const char *name, enum gridci_kind kind,
                                   int device);

/* Zeroed memory until the case ends, aligned even for a tensor map. */
void *session_allocate_aligned(size_t size);

/* The buffer behind a test's pointer. Anything else ends the case. */
struct device_buffer *session_buffer(struct call_site site, const gc_buffer *seen);
