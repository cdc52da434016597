/* The failed assertion, or the skip, that a framework has printed: where it is and what it says. */
#pragma once

#include "base/process/capture.h"
#include "results/cell.h"

struct finding {
    const char *file; /* or NULL */
    int line;
    const char *message; /* one line, or NULL */

    /* OUTCOME_FAILED, unless it compares a GPU call's status with success, and that says more. */
    enum outcome outcome;
};

/*
 * Reads the first paragraph whose first line is "FILE:LINE" and then `heading`, which includes the
 * newline. Without one, the finding has no file and no message.
 */
struct finding finding_read(struct arena *arena, struct capture *output, const char *heading);
