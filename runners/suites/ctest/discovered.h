/* The entries that gtest_discover_tests and catch_discover_tests make: one for each case. */
#pragma once

#include "runners/suites/ctest/entry.h"

/*
 * Lets entries with `isolate: false` share processes, where that cannot change their results. Notes
 * the entries that cannot share, and why.
 */
bool discovered_share(struct suite_run *suite, const struct entries *entries, struct error *error);

/* After the run: suggests `isolate: false`, with the start-up time that it would save. */
void discovered_suggest(struct suite_run *suite);

/* The path of the entry's program, behind any `env` or `cmake -E env`. */
const char *discovered_program(const struct entry *entry);

/* Sets the variables that a warm entry's command gives to `env` or `cmake -E env`. */
void discovered_set_variables(struct arena *arena, const struct entry *entry,
                              struct environment *environment);
