/* Where a cell runs: `runs-on` and `container`, in each of the forms that GitHub takes. */
#pragma once

#include "base/data/value.h"

struct placement {
    struct strings labels;
    const char *group;             /* or NULL */
    const struct value *container; /* a map with at least `image`, or NULL */
};

/* "Windows" or "macOS", if a label says so; otherwise NULL. */
const char *placement_other_system(const struct placement *placement);

/* Both values are already evaluated, and either may be NULL. */
bool placement_read(struct arena *arena, const struct value *runs_on, const struct value *container,
                    struct placement *placement, struct error *error);
