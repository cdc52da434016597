/* What follows from an attempt that has ended: its blame, its log, and whether to try again. */
#pragma once

#include "base/capture.h"
#include "runners/suite.h"

struct attempt attempt_from_error(struct arena *arena, const struct error *error);

/*
 * Makes an attempt of a test or step fit to keep: a failure on a full disk becomes the machine's,
 * secrets leave its message, and its output is saved, unless it passed and `always_log` is off.
 * `environment` is what it ran with.
 */
void attempt_complete(struct run *run, struct attempt *attempt, const char *name,
                      struct capture *output, const struct environment *environment,
                      bool always_log);

/* Completes and records an attempt of the job's test. True if the job is to be run again. */
bool attempt_record(struct job *job, struct attempt attempt, struct capture *output,
                    const struct environment *environment, bool after_others);

/* Records a complete attempt as the test's last, as when the test could not be built. */
void attempt_settle(struct job *job, struct attempt attempt);
