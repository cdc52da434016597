/* ctest's rules for a test that has a process to itself. */
#pragma once

#include "runners/engine/kind.h"
#include "runners/suites/ctest/entry.h"

struct verdict_watch;

/* NULL, and the test has failed, if one of its regular expressions is invalid. */
struct verdict_watch *verdict_watch(struct worker *worker, const struct entry *entry,
                                    struct error *error);

/* Gets all of the test's output, and passes it on to the worker. */
void verdict_read(struct verdict_watch *watch, const char *bytes, size_t length);

/* Amends the attempt, which was judged as any command's is. */
void verdict_apply(struct verdict_watch *watch, const struct process_end *end,
                   struct attempt *attempt);
