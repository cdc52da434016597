/* Running one cell on this machine: health, set-up, checks, suites, gates and reports. */
#pragma once

#include "base/guardian.h"
#include "base/terminal.h"
#include "runners/result.h"

struct run_options {
    const char *out;             /* the results folder */
    struct strings tests;        /* patterns for ids; none selects all */
    const struct health *health; /* already checked, or NULL */
    struct terminal *terminal;
    bool verbose;
    /* `repeat_before --tests ID repeat_after` runs one test of this cell again. */
    const char *repeat_before, *repeat_after;
};

/*
 * False only if the run could not start or its result could not be saved; all else that goes wrong
 * is in the result.
 */
bool run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct result *result, struct error *error);

/* What the cell's health check and set-up start with: this process's variables and the cell's. */
struct environment run_environment(struct arena *arena, const struct cell *cell);
