/* What a repository's files suggest for its project file, as texts for the templates. */
#pragma once

#include "matrix/project/expand.h"

/*
 * Each looks under `folder`, fills its placeholders, and adds lines for people to `findings`.
 * A matrix file that cannot be used is a finding too.
 */
void detect_matrix(struct arena *arena, const char *folder, struct value *placeholders,
                   struct strings *findings);
void detect_tests(struct arena *arena, const char *folder, struct value *placeholders,
                  struct strings *findings);

/* The device that a runner's labels and its image suggest, or NULL. */
const char *detect_device_in(struct arena *arena, const char *text);

/* Guesses each cell's device from its values, unless all have the device `common`. */
void detect_devices(struct arena *arena, const struct combinations *combinations,
                    const char *common, struct value *placeholders, struct strings *findings);
