/* Picking among a project's cells. */
#pragma once

#include "matrix/project.h"

/* The cells for which every expression in `only` holds. None is a valid answer. */
bool choose_cells(struct arena *arena, const struct project *project, const struct strings *only,
                  struct cells *chosen, struct error *error);

/*
 * The one cell that `wanted` names, among `cells`. `wanted` is a name, or any JSON object of
 * matrix values; with NULL there must be just one cell. Errors list the cells.
 */
const struct cell *choose_one(struct arena *arena, const struct project *project,
                              const struct cells *cells, const char *wanted, struct error *error);

/* What to give as `wanted` to get this cell again; NULL if nothing is needed. */
const char *choose_argument(struct arena *arena, const struct project *project,
                            const struct cell *cell);
