/* Another try for what a machine broke, and never for what the code did. */
#pragma once

#include "orchestrator/dispatch/follow.h"

/*
 * Sends broken cells again in a run of their own if the record's workflow can take them. All else
 * waits for the end of the run, and goes through GitHub's reruns.
 */
bool retry_faults(struct follower *follower, struct error *error);

/* Sends or finds each of the record's dispatches, and adds its run to the run state. */
bool retry_resume(struct follower *follower, struct error *error);

/* Without a record, adds the runs whose names show that they took the first one's cells again. */
bool retry_find_runs(struct follower *follower, struct error *error);
