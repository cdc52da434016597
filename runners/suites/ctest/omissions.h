/* What affects how ctest runs a build's tests, but is missing from its JSON list. */
#pragma once

#include "runners/suites/ctest/entry.h"

/* The text of the build's CTestTestfile.cmake, and of those in the folders that it names. */
void omissions_read_files(const char *build, struct buffer *text);

/* Whether some test exists only in other configurations. ctest fails those as not run. */
bool omissions_has_unavailable(const char *files);

/* Adds, with no command, the tests that `ctest -N` has printed and that `entries` lacks. */
void omissions_add_unavailable(struct arena *arena, const char *printed, struct entries *entries);

/* Sets GENERATED_RESOURCE_SPEC_FILE, which CMake 3.28 to 3.31 do not list. */
void omissions_add_generated_spec(struct arena *arena, const char *files,
                                  const struct entries *entries);
