/* `gridci init --static`: the cells written out in the workflow, as Gitea needs. */
#pragma once

#include "matrix/project/project.h"

/* Fills the test workflow's placeholders for that. */
bool static_cells_fill(struct arena *arena, const struct project *project,
                       struct value *placeholders, struct error *error);

/* The name of the project's first cell that the workflow's text lacks as it is now, or NULL. */
const char *static_cells_find_missing(struct arena *arena, const struct project *project,
                                      const char *workflow);
