/* Taking results from files into the history. Each call is all or nothing. */
#pragma once

#include "orchestrator/history/database.h"
#include "results/run.h"

struct import {
    struct strings paths;
    const char *name;  /* for the cell of JUnit files, or NULL */
    const char *needs; /* the workflow's context, or NULL; with it, there may be no results */
    struct strings secrets;
};

/* Sorts the results into runs, as history_import does, with one in memory at a time. */
bool import_runs(struct database *history, const struct import *import, struct error *error);

/*
 * Imports the results as one run, and fills in `run`. Results of an older commit or run
 * go to their own runs instead, and their cells are missing from this one.
 */
bool import_one_run(struct database *history, const struct import *import, struct matrix_run *run,
                    struct error *error);
