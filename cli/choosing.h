/* Choosing cells the same way in plan, run and dispatch. gridci-runner, without git, lacks this. */
#pragma once

#include "cli/command.h"

/* Drops the project's cells by --only and --changed, and gives those that remain. */
bool choosing_apply(struct invocation *invocation, struct project *project, struct cells *cells,
                    struct error *error);

/* Loads the project, prints its warnings, and does the same. */
bool choosing_load_cells(struct invocation *invocation, struct project *project,
                         struct cells *cells, struct error *error);

/* Prints each on stderr. */
void choosing_print_warnings(const struct warnings *warnings);
