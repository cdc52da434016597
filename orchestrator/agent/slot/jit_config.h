/* A just-in-time runner's configuration: base64 of a JSON map from file names to base64. */
#pragma once

#include "base/arena.h"

/*
 * Returns the configuration with self-updates disabled, or unchanged if its format is unknown. An
 * update would be deleted with the job's folder, so every runner would update and none would run a
 * job.
 */
const char *jit_config_without_updates(struct arena *arena, const char *configuration);
