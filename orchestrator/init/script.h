/* As much of a step's shell script as can be understood without running it. */
#pragma once

#include "base/data/value.h"

/* Whether any of its commands seems to run tests. */
bool script_runs_tests(const char *script);

struct script {
    struct value *exports;  /* variables that it always exports before their first use */
    const char *activation; /* a first command such as "source .venv/bin/activate", or NULL */
    const char *text;       /* without the exports */

    /* If it does nothing else but call pytest or ctest: the keys of a suite for each call. */
    struct values calls;
};

struct script script_read(struct arena *arena, const char *text);
