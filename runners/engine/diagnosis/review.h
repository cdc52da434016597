/*
 * Tries again the tests that have failed or skipped under the guards or compute-sanitizer.
 *
 *   - A test that does the same without them keeps its result.
 *   - A test in which the guards found a bug gets a message that says where.
 *   - A test that cannot run with them, because of IPC or lack of memory, runs without.
 */
#pragma once

#include "runners/engine/suite.h"

/* True if the suite should continue, with the tests to run unchecked and those that waited. */
bool review_run(struct suite_run *suite);
