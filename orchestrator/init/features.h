/* What a project file adds to its workflow: builds, labels, inputs, optional cells. */
#pragma once

#include "matrix/project/project.h"

/* Fills their placeholders. Call it after named_workflows_fill and static_cells_fill. */
void features_fill(struct arena *arena, const struct project *project, struct value *placeholders);

/* Warns if the project has a generated workflow that lacks such a part, or a static cell. */
void features_warn(const struct project *project, struct warnings *warnings);
