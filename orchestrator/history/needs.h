/* A workflow's `needs` context, which tells what was planned and how each job ended. */
#pragma once

#include "results/run.h"

/*
 * Adds to a run that has its results the cells that the plan chose and the other jobs. The plan is
 * the job with an output `cells`, a JSON list of names. The cells ran in the job `cells`, or else
 * in the plan itself, as when it calls a workflow; that job counts unless a cell explains its
 * failure.
 */
bool needs_apply(struct matrix_run *run, const char *json, struct error *error);
