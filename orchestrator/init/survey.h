/* What a repository's files suggest for its project file, as blanks of blanks.h. */
#pragma once

#include "base/value.h"

/*
 * Each looks under `folder`, fills its blanks, and adds lines for people to `findings`.
 * A matrix file that cannot be used is a finding too.
 */
void survey_matrix(struct arena *arena, const char *folder, struct value *blanks,
                   struct strings *findings);
void survey_tests(struct arena *arena, const char *folder, struct value *blanks,
                  struct strings *findings);
