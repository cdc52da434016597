/* Choosing cells the same way in plan, run and dispatch. gridci-runner, without git, lacks this. */
#pragma once

#include "cli/core/command.h"

/* Drops the project's cells by `enabled`, --only and --changed, and gives those that remain.
 * Cells that --cell names need not be enabled. */
bool choosing_apply(struct invocation *invocation, struct project *project, struct cells *cells,
                    struct error *error);

/* Loads the project, prints its warnings, and does the same. */
bool choosing_load_cells(struct invocation *invocation, const struct project_options *options,
                         struct project *project, struct cells *cells, struct error *error);

/* When no cell remains. That the changes need none is an answer; any other cause is an error. */
bool choosing_refuse_none(struct invocation *invocation, struct project *project,
                          enum status status, struct error *error);

/* Prints each on stderr. */
void choosing_print_warnings(const struct warnings *warnings);
