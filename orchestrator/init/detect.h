/* What a repository's files suggest for its project file, as blanks of placeholders.h. */
#pragma once

#include "matrix/project/expand.h"

/*
 * Each looks under `folder`, fills its blanks, and adds lines for people to `findings`.
 * A matrix file that cannot be used is a finding too.
 */
void survey_matrix(struct arena *arena, const char *folder, struct value *blanks,
                   struct strings *findings);
void survey_tests(struct arena *arena, const char *folder, struct value *blanks,
                  struct strings *findings);

/* The device that a runner and an image speak of, or NULL. */
const char *survey_device_at(struct arena *arena, const char *place);

/* Guesses each cell's device from its values, unless all have the device `common`. */
void survey_devices(struct arena *arena, const struct combinations *combinations,
                    const char *common, struct value *blanks, struct strings *findings);
