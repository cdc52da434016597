/* Finds the GoogleTest and Catch2 cases that call exit(0), which ctest passes. */
#pragma once

#include "runners/suites/ctest/entry.h"

/* Adds the variable or argument, if any, that makes the program show that it ran to its end. */
void early_exit_prepare(struct worker *worker, const struct entry *entry, struct strings *command);

/* Amends the attempt of an entry that has exited with status 0. */
void early_exit_check(struct worker *worker, const struct entry *entry, struct attempt *attempt);
