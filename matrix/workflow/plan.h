/*
 * What GitHub would make of a workflow: its jobs, their cells, and which steps run, if every job
 * and step that runs succeeds. Any value here may be unknown, as matrix/expr/unknown.h has it.
 */
#pragma once

#include "matrix/project/placement.h"
#include "matrix/workflow/trigger.h"

struct planned_step {
    const struct value *written;
    const char *name;
    const struct value *runs; /* given that its job does */

    /* Only if scripts were asked for, and the step has one and may run. */
    const struct value *script, *shell, *folder, *env, *may_fail;
};

struct planned_jobs ARRAY_OF(struct planned_job);

struct planned_cell {
    const char *name; /* with "caller / " before it in a called workflow */
    const struct value *matrix;
    const struct value *contexts; /* what its name and runs-on saw */
    struct strings awaited;       /* by its name, runs-on and container */

    const struct value *runs_on, *container; /* as evaluated, or NULL */
    struct placement placement;              /* in which what is unknown keeps its ${{ }} */
    const struct value *env;                 /* the workflow's and the job's, or NULL */
    struct ARRAY_OF(struct planned_step) steps;

    const struct value *inputs; /* of the local workflow that it calls, or NULL */
    struct planned_jobs called;

    const struct value *outputs;
    const char *dropped; /* why workflow_select left it out, or NULL */
};

struct planned_job {
    const struct workflow_job *job;
    const char *name; /* its id, after its caller's name */
    struct strings needs;
    const char *uses; /* the workflow that it calls, or NULL */
    const struct value *runs;
    struct ARRAY_OF(struct planned_cell) cells; /* none if its matrix is not known */
    struct strings awaited;                     /* by its matrix */
};

/*
 * An expression that fails is an error in a job that is sure to run. In any other job, and in a
 * step, it gives a warning and an unknown value, as the run may never come to it.
 */
bool workflow_plan(struct arena *arena, const struct value *root,
                   const struct workflow_options *options, struct planned_jobs *jobs,
                   struct warnings *warnings, struct error *error);
