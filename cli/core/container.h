/*
 * --container: gridci-runner in the cell's image, through docker or podman. The checkout is mounted
 * at its own path, so that paths in builds and results hold on both sides.
 */
#pragma once

#include <time.h>

#include "cli/core/command.h"

/* How gridci-runner is started there: this, the user's name for gridci, the checkout, a command. */
#define CONTAINED_COMMAND "_contained"

/* Runs `test` or `exec` in the container, and sets the exit status. */
bool container_run(struct invocation *invocation, const struct project *project,
                   const struct cell *cell, unsigned command, struct error *error);

/* The same for `test` into the folder `out`, as a command that the caller starts. */
const struct command *container_command(struct invocation *invocation,
                                        const struct project *project, const struct cell *cell,
                                        const char *out, struct error *error);

/* In the container: gives what its user has made in `folder` since then to that folder's owner. */
void container_give_back(const char *folder, time_t since);
