/*
 * Options that come from elsewhere than the command line: those that `dispatch` sends to a run's
 * jobs, and those of a run whose failures are repeated. Both are data, and are checked as if typed.
 *
 * What is sent is a JSON object, each of whose keys may be left out:
 *
 *     {"arguments": ["--repeat=50", "--", "gemm_test.c"],
 *      "folder": "tests",     where the command runs, from the project's folder
 *      "failures": [...],     as results/failures.h writes them
 *      "of-run": true}        for a container of `gridci run`, which has other cells too
 */
#pragma once

#include "cli/core/command.h"

/* Applies --options and --failed-in, under the options among `words`, which have been parsed. */
bool request_apply(struct invocation *invocation, unsigned command, const char *const *words,
                   struct error *error);

/* What to give as --options for the same to be tested elsewhere; "" if there is nothing. */
const char *request_make(struct invocation *invocation, const char *project_folder,
                         struct error *error);

/* Each of the two programs has its own. `name` is as `gridci watch` takes it. */
bool request_fetch_run(struct invocation *invocation, const char *name, struct matrix_run *run,
                       struct error *error);
