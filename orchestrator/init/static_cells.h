/* `gridci init --static`: the cells written out in the workflow, as Gitea needs. */
#pragma once

#include "matrix/project/project.h"

/* Fills the test workflow's placeholders for that. */
bool static_cells_fill(struct arena *arena, const struct project *project,
                       struct value *placeholders, struct error *error);
