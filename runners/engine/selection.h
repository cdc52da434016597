/* Which of the listed tests run, and in what order: --tests, --failed, --sequence and shards. */
#pragma once

#include "runners/engine/suite.h"

/* Reads the last run's results, so call it before the results folder is cleared. */
bool selection_open(struct run *run, struct error *error);
void selection_close(struct run *run);

/* The seed of the run whose failures are repeated, or 0. */
int selection_seed(const struct run *run);

/* Whether the user asked for particular tests, in which case `min-tests` does not apply. */
bool selection_is_narrow(const struct run *run);

bool selection_wants(const struct run *run, const char *id);

/* False only if no id that starts with `prefix` is wanted, so that a suite need not be listed. */
bool selection_may_want(const struct run *run, const char *prefix);

/* Call the first for every test; the second then notes the patterns that matched none. */
void selection_note_test(struct run *run, const char *id, const char *name);
void selection_note_unmatched(struct run *run);

/* Drops the jobs of other shards. Every shard comes to the same answer from the same tests. */
void selection_keep_shard(struct suite_run *suite);

/* Adds the suite's unsettled jobs, each with its estimate, in their order or that of --sequence. */
void selection_order(struct arena *arena, struct suite_run *suite, struct jobs *jobs);

/* The failures that --failed-in was to repeat, and for which no test has run. */
struct strings selection_unrepeated(const struct run *run);
