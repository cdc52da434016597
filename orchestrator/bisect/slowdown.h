/* A metric that is worse at the bad end. Each probe measures its commit beside the good end. */
#pragma once

#include "orchestrator/bisect/question.h"

struct slowdown {
    const struct question *question;
    const struct value *worst; /* the entry of the bad end's `against` that is followed, or NULL */
    double change;             /* the logarithm of its ratio; 0 unless it was found worse */
};

/* Of the metrics that match, the one that is worst at the bad end. */
const struct slowdown *slowdown_find(struct arena *arena, const struct question *question,
                                     const struct probes *probes);

/* A commit is bad if it has more than half of the slowdown. It always has a reason. */
struct commit_verdict slowdown_read(struct arena *arena, const struct slowdown *slowdown,
                                    const struct probe *probe);

/* Has the probe measure only that test, and only until it is clear which half the commit is in. */
void slowdown_aim(const struct slowdown *slowdown, struct probe *probe);
