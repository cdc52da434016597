/* As much of a step's shell script as can be understood without running it. */
#pragma once

#include "base/data/value.h"

/* Whether some command in it looks as if it ran tests. */
bool script_runs_tests(const char *script);

struct script {
    struct value *exports;  /* what it is sure to set before anything could read that */
    const char *activation; /* a first command such as "source .venv/bin/activate", or NULL */
    const char *text;       /* without the exports */

    /* If it does nothing else but call pytest or ctest: the keys of a suite for each call. */
    struct values calls;
};

struct script script_read(struct arena *arena, const char *text);
