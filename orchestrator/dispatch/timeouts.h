/* How long to look for what GitHub shows late. A shorter poll does not make it any quicker. */
#pragma once

#include "orchestrator/github/client.h"

/* It lasts until both are used up. */
struct lookup_timeout {
    int polls;
    double seconds;

    double since;
};

#define NEW_RUN_TIMEOUT ((struct lookup_timeout){.polls = 12, .seconds = 10})

/* Counts a look that was in vain, and says whether another is due. */
static inline bool lookup_timeout_allows_more(struct lookup_timeout *timeout,
                                              const struct github *github)
{
    double now = github_now(github);
    timeout->since = timeout->since ?: now;
    timeout->polls -= timeout->polls > 0;
    return timeout->polls || now < timeout->since + timeout->seconds;
}
