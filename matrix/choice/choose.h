/* Picking among a project's cells. */
#pragma once

#include "matrix/project/project.h"

/* The key of a matrix entry under which `plan --github-output` says which cell it is. */
#define CHOOSE_ENTRY_KEY "gridci"

/* Drops the cells that are not `enabled`. */
void choose_enabled(struct arena *arena, struct project *project);

/* Drops the cells that fail a condition of --only. */
bool choose_only(struct arena *arena, struct project *project, const struct strings *only,
                 struct error *error);

/* Keeps only the cells in a JSON list of ids or names. An item that names no cell is an error. */
bool choose_listed(struct arena *arena, struct project *project, const char *json,
                   struct error *error);

/* The cells that were not dropped. None is a valid answer. */
struct cells choose_remaining(struct arena *arena, const struct project *project);

/*
 * The one cell that `wanted` names, among `cells`. `wanted` is a name, or any JSON object of
 * matrix values; with NULL there must be just one cell. Errors list the cells.
 * Unless `wanted` tells its shards apart, a cell with shards is taken whole.
 */
const struct cell *choose_one(struct arena *arena, const struct project *project,
                              const struct cells *cells, const char *wanted, struct error *error);

/* What to give as `wanted` to get this cell again; NULL if nothing is needed. */
const char *choose_argument(struct arena *arena, const struct project *project,
                            const struct cell *cell);

/* choose_argument for exactly this shard, with only the suites that it has. */
const char *choose_exact_argument(struct arena *arena, const struct project *project,
                                  const struct cell *cell);

/* A usage error: the reason, then as many of the names as fit, a line each. */
bool choose_refuse(const char *reason, const struct strings *names, struct error *error);
