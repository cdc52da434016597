/* What the parts of `gridci plan` share. */
#pragma once

#include "cli/core/command.h"
#include "matrix/workflow/plan.h"
#include "orchestrator/agent/coverage.h"

/* Each plans one kind of file, and prints what the options ask for. */
bool plan_project(struct invocation *invocation, const struct value *root, struct error *error);
bool plan_workflow(struct invocation *invocation, const struct value *root, struct error *error);

/* The keys that every cell has in JSON. */
struct value *plan_cell_to_value(struct arena *arena, const char *name, const struct value *matrix,
                                 const struct placement *placement);

/* Adds a cell that was not chosen to a job in JSON. */
void plan_add_dropped(struct arena *arena, struct value *list, const char *name,
                      const char *reason);

bool plan_print_json(struct arena *arena, const struct value *jobs, const struct warnings *warnings,
                     struct error *error);

/* --runners, in place of the plan. `file` is the one that was planned. */
bool plan_print_runners(struct invocation *invocation, const char *file,
                        const struct demands *demands, struct error *error);

/* --github-output. Outside a job the outputs take stdout, and the terminal moves to stderr. */
bool plan_write_outputs(struct invocation *invocation, const struct project *project,
                        const struct cells *cells, struct error *error);

/* --out: leaves the plan in `folder`, as `gridci dispatch` reads it from an artifact. */
bool plan_save(struct arena *arena, const char *folder, const struct project *project,
               const struct cells *cells, struct error *error);

/* A workflow's jobs for people, and one cell of them as a shell script. */
void plan_print_jobs(struct invocation *invocation, const struct planned_jobs *jobs);
bool plan_print_script(struct invocation *invocation, const struct planned_cell *cell,
                       struct warnings *warnings, struct error *error);

/* "waits for a, b", of a value that is not known. */
const char *plan_waits_for(struct arena *arena, const struct value *value);

/* Puts "***" for the secrets in the cells, which are then only fit to be shown. */
void plan_hide_secrets(struct arena *arena, struct cells *cells);
