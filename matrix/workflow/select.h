/* Picking among a workflow's cells. A called workflow's cells replace the calling cell. */
#pragma once

#include "matrix/workflow/plan.h"

struct planned_cells ARRAY_OF(struct planned_cell *);

/*
 * Drops the cells that fail a condition of --only or, unless `wanted` is NULL, do not have that
 * name, job id or JSON object of matrix values. Gives those that remain.
 */
bool workflow_select(struct arena *arena, struct planned_jobs *jobs, const struct strings *only,
                     const char *wanted, struct planned_cells *remaining, struct error *error);

/* A usage error that lists the cells after the reason. */
bool workflow_refuse_cells(const char *reason, const struct planned_cells *cells,
                           struct error *error);
