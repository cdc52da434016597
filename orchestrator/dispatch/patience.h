/* How long to look for what GitHub shows late. A shorter poll does not make it any quicker. */
#pragma once

#include "orchestrator/github/client.h"

/* It lasts until both are used up. */
struct patience {
    int looks;
    double seconds;

    double since;
};

#define PATIENCE_FOR_A_NEW_RUN ((struct patience){.looks = 12, .seconds = 10})

/* Counts a look that was in vain, and says whether another is due. */
static inline bool patience_lasts(struct patience *patience, const struct github *github)
{
    double now = github_now(github);
    patience->since = patience->since ?: now;
    patience->looks -= patience->looks > 0;
    return patience->looks || now < patience->since + patience->seconds;
}
