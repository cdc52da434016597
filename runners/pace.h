/*
 * How fast a suite's warm workers go, and so how many it is worth starting. Opening a device takes
 * as long as a thousand small cases, so more workers are often slower.
 */
#pragma once

#include "runners/worker.h"

void pace_case_started(const struct worker *worker);
void pace_case_ended(const struct worker *worker, const struct attempt *attempt);

/* The work that the suite has left; 0 while it is too early to tell. */
double pace_seconds_left(const struct suite_run *suite, const struct workers *workers);

/* The least work that a new worker is worth starting for. */
double pace_worthwhile_seconds(const struct suite_run *suite);

/* How many requests a stream should hold, so that it never waits for the supervisor. */
size_t pace_lead(const struct suite_run *suite);
