/* What the planning of jobs, cells, steps and calls shares. Others include plan.h. */
#pragma once

#include "matrix/expr/expr.h"
#include "matrix/workflow/plan.h"

/*
 * Planning goes on after a failure with an unknown value, since most failures are only warnings.
 * So its functions return no status: the first real error is kept here.
 */
struct planner {
    struct arena *arena;
    const struct value *supplied;
    bool with_scripts;
    bool guessed_inputs; /* nobody gave any, so a failure that they cause may never happen */
    struct ARRAY_OF(const struct workflow *) workflows; /* the first is the one asked for */
    struct value *names;                                /* of the cells that are sure to run */
    size_t work;                                        /* cells and steps so far */
    struct ARRAY_OF(struct condition *) conditions;     /* parsed so far */
    struct warnings *warnings;
    bool failed;
    struct error *error;
};

/* One run of one workflow: the one asked for, or one that a cell calls. */
struct frame {
    const struct workflow *workflow;
    const struct frame *caller;
    const char *prefix;           /* of its jobs' names */
    const struct value *contexts; /* github, inputs, vars, secrets */
    const struct value *runs;
};

/* Where expressions are being evaluated. */
struct site {
    struct planner *planner;
    const struct frame *frame;
    struct value *contexts;
    const struct value *success, *failure; /* as in `struct scope` */
    enum reachability { UNREACHABLE, MAYBE_REACHABLE, REACHABLE } reachability; /* by a run */
};

void planner_fail(struct planner *planner, const struct error *error);

/* Counts cells or steps against the limit. False once planning has failed. */
bool planner_add_work(struct planner *planner, size_t work, struct position at);

/* A site with contexts of its own to add to. */
struct site site_within(const struct site *outer);

/* An error, a warning or nothing, by the site's reachability. Returns an unknown value. */
struct value *site_fail(const struct site *site, const struct error *error);

/* NULL only if `written` is. */
const struct value *site_evaluate(const struct site *site, const struct value *written);

/* The same for a map of variables, whose values become text. Never NULL. */
const struct value *site_variables(const struct site *site, const struct value *written);

/* Whether a job or step with this `if`, which may be NULL, runs. */
const struct value *site_condition(const struct site *site, const struct value *written);

/* Returns the `jobs` context. */
const struct value *plan_jobs(struct planner *planner, const struct frame *frame,
                              struct planned_jobs *jobs);
void plan_cells(const struct site *site, struct planned_job *planned);
void plan_steps(const struct site *site, const struct workflow_job *job, struct planned_cell *cell);
void plan_call(const struct site *site, const struct planned_job *planned,
               struct planned_cell *cell);
