/* The case that a kernel worker is running, as the files behind gridci.h share it. */
#pragma once

#include <setjmp.h>

#include "runners/kernels/cases.h"
#include "runners/kernels/element.h"
#include "runners/result.h"

enum { BUFFER_MOST_DIMENSIONS = 8 };

struct device_buffer {
    gc_buffer seen; /* first, so that the test's pointer to it is a pointer to this */
    const struct element *element;
    enum gc_role_ role;
    size_t shape[BUFFER_MOST_DIMENSIONS];
    size_t rank;
    device_address address;
    void *bytes;    /* the device's contents, as last sent or fetched */
    double *mirror; /* those as doubles, to tell what the test has changed since */
    bool on_device;
};

struct bound_kernel {
    const char *variable;
    const struct kernel *kernel;
};

/* Where in the test file a call was made. */
struct call_site {
    const char *file;
    int line;
};

/* The functions of gridci.h take no argument to find this by, so there is just one. */
extern struct session {
    const struct executor *executor;
    struct arena arena; /* released after each case */
    struct ARRAY_OF(struct bound_kernel) kernels;
    struct ARRAY_OF(struct device_buffer *) buffers;
    uint64_t random;
    bool checked;

    jmp_buf escape;
    enum outcome outcome;
    const char *message;
} session;

/* These end the case. */
_Noreturn void session_fail(struct call_site site, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void session_end_with(struct call_site site, const char *doing,
                                const struct error *error);

/* The buffer behind a test's pointer. Anything else ends the case. */
struct device_buffer *buffer_behind(struct call_site site, const gc_buffer *seen);

/* Rounds the values that the test has changed, and sends them to the device. */
bool buffer_send(struct device_buffer *buffer, struct error *error);
bool buffer_fetch(struct device_buffer *buffer, struct error *error);

/* Whether the test has left this element of `expected` as it was made. */
bool buffer_is_unset(double expected);
