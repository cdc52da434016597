/* Failures that come and go in the recent runs: by chance, or with one runner. */
#pragma once

#include "orchestrator/report/timeline/timeline.h"

/* The runs in which a test flaked on one track, and the number in which it ran. */
struct flakes {
    struct ARRAY_OF(ptrdiff_t) runs;
    size_t tries;
};

/*
 * Without reruns a flaky test shows only as a failure between two passes. One of those may be a
 * fault that was fixed the next day, unless nothing changed; several with one cause are not.
 */
struct flakes flakes_find(const struct timeline *timeline, struct arena *arena,
                          const struct track *track, size_t test);

/* The runner that had all failures of the test, unless chance explains that; or NULL. */
const char *flakes_suspect_runner(const struct timeline *timeline, const struct track *track,
                                  size_t test);

/* The runner on which the test ran in that run; "" if it is not known. */
const char *flakes_runner(const struct timeline *timeline, const struct track *track, size_t test,
                          ptrdiff_t run);
