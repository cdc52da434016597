/* Converts a test's arguments to the bytes of the parameters. A mismatch fails the case. */
#pragma once

#include "runners/suites/kernels/worker/session.h"

/* A launch, or a gc_set, which is treated as a launch with one parameter. */
struct call {
    struct call_site site;
    const char *name; /* of the entry's clause */
    struct launch launch;
    size_t number; /* of the current argument, from 1 */
};

/* Fills in the launch's `arguments` and `sizes`. Options among the arguments are passed over. */
void arguments_pass(struct call *call, const gc_argument *arguments);

/* Whether the buffer's elements may stand for the parameter's, or for what that points at. */
bool arguments_agree(const struct gridci_parameter *parameter, const struct element *element);

/* Such as "f32", or "a pointer to f16". */
const char *arguments_describe(const struct gridci_parameter *parameter);
