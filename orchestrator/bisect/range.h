/* The commits from a good end to a bad one. */
#pragma once

#include "orchestrator/bisect/graph.h"
#include "orchestrator/git/git.h"

/*
 * Only those that descend from the good end are in it. A branch that began before it may lack the
 * test, or a fix that the good end has, so a failure there would mislead.
 */
struct range {
    struct commits commits;
    struct graph graph; /* of the same commits; nothing is known of them yet */
};

/* If `bad` does not descend from `good`, the range starts at their merge base. */
bool range_load(const struct checkout *checkout, const char *good, const char *bad,
                struct range *range, struct error *error);

static inline const char *range_good(const struct range *range)
{
    return range->commits.items[0].id;
}

static inline const char *range_bad(const struct range *range)
{
    return range->commits.items[range->commits.count - 1].id;
}

/* The parents of one of its commits that are not in it: the tips of older branches that it merged.
 */
struct strings range_older_branches(struct arena *arena, const struct range *range, size_t index);
