/* The commits of a search, by number, and what is known of each. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "orchestrator/bisect/rates.h"

struct indexes ARRAY_OF(size_t);

struct node {
    struct indexes parents;
    struct counts counts;
    int probes;   /* that have ended */
    bool skipped; /* it cannot be tested */
};

/* Parents come before their children. The first is the good end, and the last the bad one. */
struct graph ARRAY_OF(struct node);

static inline bool node_was_tested(const struct node *node)
{
    return node->counts.passes || node->counts.failures;
}

/* A flag for each commit: whether `commit` is it or descends from it, and so has its changes. */
const bool *graph_ancestry(struct arena *arena, const struct graph *graph, size_t commit);

/*
 * At most `most` commits whose results together say most about which of the `suspects` is the first
 * bad one. `chances` has that of each commit. None if no commit that is worth a try tells them
 * apart.
 */
struct indexes graph_split(struct arena *arena, const struct graph *graph,
                           const struct indexes *suspects, const double *chances, size_t most);
