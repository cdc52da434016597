/* The files in the folder where GitHub's runner is unpacked. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/process/environment.h"

#define RUNNER_LISTENER "bin/Runner.Listener"

/* The lines of a runner's .env or .path; none if it is absent. */
bool runner_dir_read_lines(struct arena *arena, const char *path, struct strings *lines,
                           struct error *error);

/*
 * Adds the variables of the runner's .path and .env, as the runner would. Call it as the job's
 * user, who may be able to replace them with links to other files.
 */
bool runner_dir_add_variables(struct arena *arena, struct environment *environment,
                              const char *runner_dir, struct error *error);

/* The id under which config.sh registered the runner. */
bool runner_dir_read_id(const char *runner_dir, int64_t *id, struct error *error);
