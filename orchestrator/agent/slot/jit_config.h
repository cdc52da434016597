/* A just-in-time runner's configuration: base64 of a JSON map from file names to base64. */
#pragma once

#include "base/arena.h"

/*
 * The same with the runner's updating of itself turned off, or unchanged if its form is not known.
 * An update would go with the job's folder, so after each release no runner would get to a job.
 */
const char *jit_config_without_updates(struct arena *arena, const char *configuration);
