/*
 * Tries again the tests that have failed or skipped under the guards or compute-sanitizer.
 *
 *   - One that does the same without them is left as it is.
 *   - One in which the guards have found a bug gets a message that says where.
 *   - One that cannot run with them, as through IPC or for want of memory, is to run without.
 */
#pragma once

#include "runners/engine/suite.h"

/* True if the suite is to go on: with the last of those, and with what has waited for the review.
 */
bool review_run(struct suite_run *suite);
