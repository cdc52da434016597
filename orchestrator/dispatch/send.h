/* Dispatching a workflow exactly once, and knowing for sure which run that made. */
#pragma once

#include "orchestrator/dispatch/follow.h"

/* Causes of errors. */
enum {
    SEND_AMBIGUOUS = 10, /* it cannot be known whether a run is the dispatch's */
    SEND_NO_RUN,         /* the dispatch's run has been deleted, or has never appeared */
};

/* Whether the runs that the record knows of are still there. */
bool send_check_runs(struct follower *follower, struct error *error);

/* Takes a dispatch of the record's from any state to a known run, which it adds to the run state.
 */
bool send_and_find(struct follower *follower, struct dispatch *dispatch, struct error *error);

/* The same without sending anything: the run stays 0 if none was made. */
bool send_find(struct follower *follower, struct dispatch *dispatch, struct error *error);

/*
 * To be called at each poll, for runs that show late and could be a dispatch's. A run with its
 * nonce is cancelled. Any other is named, and is SEND_AMBIGUOUS if the dispatch's own run was a
 * guess.
 */
bool send_check_duplicates(struct follower *follower, struct error *error);

/* The dispatched runs that are newer than `after_id`, newest first; `most` may be 0. */
bool send_list_runs(struct github *github, struct arena *arena, int64_t after_id, size_t most,
                    struct values *runs, struct error *error);

/* `how` is "cancel" or "force-cancel". A run that has ended meanwhile is no failure. */
bool send_cancel(struct github *github, int64_t run, const char *how, struct error *error);
