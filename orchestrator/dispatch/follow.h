/* Following a run to its end: polling it, showing it, and retrying what machines broke. */
#pragma once

#include "orchestrator/dispatch/record.h"
#include "orchestrator/dispatch/view.h"

struct follower {
    struct run_state state;
    struct dispatch_record record; /* open if this process owns a dispatch */
    struct view view;
    double poll;
    bool retry;
    bool no_wait;

    double cancelled_at; /* by github_now; 0 if it has not asked for that */
    bool refuses_run_details;
};

/* Waits for one poll's time. A stop request makes it fail, as GITHUB_INTERRUPTED. */
bool follow_pause(struct follower *follower, struct error *error);

/* Polls until every run has ended and nothing is left to retry; with `no_wait`, just once. */
bool follow_to_end(struct follower *follower, struct error *error);

/* Asks GitHub to cancel the runs that have not ended, and retries nothing from then on. */
bool follow_cancel(struct follower *follower, struct error *error);
