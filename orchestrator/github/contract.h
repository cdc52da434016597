/*
 * What the workflows that `gridci init` writes and `gridci dispatch` and `watch` agree on. A
 * workflow that keeps to only part of this gets that part's benefit; any other is followed by jobs.
 */
#pragma once

#include "matrix/project/build.h"
#include "matrix/project/project.h"

#define CONTRACT_WORKFLOW "gridci-test.yml" /* in .github/workflows */

/*
 * Inputs of workflow_dispatch: optional strings, with "" as the default. With `cells`, `commit` and
 * `nonce`, a cell that a machine broke is sent again at once.
 */
#define CONTRACT_INPUT_CELLS "cells"     /* a JSON list of cells' ids; "" is every cell */
#define CONTRACT_INPUT_TESTS "tests"     /* patterns for --tests, one to a line */
#define CONTRACT_INPUT_COMMIT "commit"   /* what every job checks out; "" is the event's own */
#define CONTRACT_INPUT_OPTIONS "options" /* for the --options of plan, build, health and test */
#define CONTRACT_INPUT_NONCE "nonce"     /* `run-name` must show it, whole, when it is not "" */

/* The names of jobs, after any "CALLER / ". That of a cell's job is its `job` in the plan. */
#define CONTRACT_JOB_PLAN "plan"
#define CONTRACT_JOB_VERDICT "gridci"         /* the required check */
#define CONTRACT_JOB_SUMMARY "gridci summary" /* the same job, where it must not pass for that */
#define CONTRACT_JOB_READY "ready"            /* between the builds and the cells */

/* The run-name of a run that tests nothing, and repeats the check of the one that did. */
#define CONTRACT_TITLE_LABEL "An unrelated label"

/*
 * The names of steps in a cell's job. The first of these that fits says why a job failed:
 *
 *   the code      its result's verdict is "failed"
 *   the machine   its result's verdict is "machine", as after exit status 3
 *   the machine   the first step to fail is the health step, the upload or a job hook
 *   the machine   it comes before the health step, or is the one that starts containers
 *   the machine   the fault step failed, which it does after exit status 3 of the tests
 *   the machine   no step failed, or an annotation says that the runner was lost
 *   the code      anything else
 *
 * Gitea shows neither steps nor annotations, so there a health step should leave a result.
 */
#define CONTRACT_STEP_HEALTH "Check the machine"
#define CONTRACT_STEP_FAULT "Machine fault"
#define CONTRACT_STEP_UPLOAD "Upload the results"
#define CONTRACT_STEP_PREPARE_BUILD                                                                \
    "Prepare the build" /* what comes before it is the machine's                                   \
                         */
#define CONTRACT_STEP_UPLOAD_OUTPUTS "Upload the outputs"
#define CONTRACT_STEP_STARTED_HOOK "Set up runner" /* GitHub's runner names these three */
#define CONTRACT_STEP_CONTAINERS "Initialize containers"
#define CONTRACT_STEP_COMPLETED_HOOK "Complete runner"

/* The plan job's artifact. This file in it is what contract_plan gives. The newest one counts. */
#define CONTRACT_ARTIFACT_PLAN "gridci-plan"
#define CONTRACT_PLAN_FILE "plan.json"
enum { CONTRACT_PLAN_FORMAT = 1, CONTRACT_MOST_CELLS = 4096 };

/*
 * A results folder is uploaded as this, the cell's id, "-" and github.run_attempt, with result.json
 * at its top. In a workflow with no plan, the id is any word that differs from job to job.
 */
#define CONTRACT_ARTIFACT_RESULT "gridci-result-"

/*
 * The cells that a run is to test, which may be none:
 *
 *     {"format": 1, "commit": "SHA", "cells": [{"id": "a100", "job": "a100", "name": "a100",
 *      "matrix": {}, "runs-on": ["gpu"], "queue-timeout": 1800, "machine-retries": 2}]}
 *
 * `id` is what project_cell_slug gives.
 * A shard also has `shard`, such as "2/4". `job` is the cell's name, and its shard in brackets; or
 * "cell ID" where that is shared or too long for a job. A cell may have `optional`, and the id
 * of its `build`.
 *
 * If any has, there is also a list `builds`. Each has `id`, `job`, the ids of its `cells`, and
 * those cells' timeouts and retries. Unless it passes, its artifact holds a result for each of
 * them.
 */
struct value *contract_plan(struct arena *arena, const struct project *project,
                            const struct cells *cells, const char *commit);

/*
 * Puts the cells of the plan in this folder into `needs`, a workflow's toJSON(needs), as the plan
 * job's output. Where `needs` lacks that job, it is taken to have failed if there is no plan.
 */
bool contract_add_plan(struct arena *arena, const char *folder, const char **needs,
                       struct error *error);

/* The timeout-minutes of a cell's job. It leaves the cell's own deadline to come first. */
double contract_timeout_minutes(const struct cell *cell);
double contract_build_timeout_minutes(const struct cell_build *build);

/* The id and attempt in a result's artifact name; NULL for any other name. */
const char *contract_read_result_name(struct arena *arena, const char *name, int *attempt);
