/* gridci plan, for a workflow. */
#include "base/text.h"
#include "cli/plan/choosing.h"
#include "cli/plan/plan.h"
#include "matrix/expr/unknown.h"
#include "matrix/workflow/select.h"
#include "orchestrator/git/git.h"

/* Outside a repository nothing is known, which is no error. */
static struct repository describe(struct arena *arena, const char *folder, const char *ref)
{
    SCOPED_CHECKOUT(checkout);
    struct repository repository = {0};
    struct remote remote;
    if (!checkout_open(arena, folder, &checkout, &(struct error){0}))
        return repository;
    if (checkout_remote(&checkout, &remote))
        repository.name = remote.repository;
    const char *branch = checkout_branch(&checkout);
    const char *full = ref      ? checkout_full_ref(&checkout, ref)
                       : branch ? arena_format(arena, "refs/heads/%s", branch)
                                : NULL;
    repository.ref = full && !text_starts_with(full, "refs/remotes/") ? full : NULL;
    repository.commit = checkout_commit(&checkout, ref ? ref : "HEAD");
    return repository;
}

/* Sets "runs" to true, false or null, and says what it waits for in the last case. */
static void put_runs(struct arena *arena, struct value *map, const struct value *runs,
                     const char *awaited_key)
{
    enum truth truth = unknown_truth(runs);
    value_put(arena, map, "runs",
              truth == TRUTH_MAYBE ? &value_null : value_boolean(truth == TRUTH_YES));
    if (truth == TRUTH_MAYBE)
        value_put(arena, map, awaited_key, value_from_strings(arena, &runs->unknown->awaited));
}

static struct value *jobs_to_value(struct arena *arena, const struct planned_jobs *jobs);

static struct value *cell_to_value(struct arena *arena, const struct planned_cell *cell)
{
    struct value *map = plan_cell_to_value(arena, cell->name, cell->matrix, &cell->placement);
    if (cell->awaited.count)
        value_put(arena, map, "waits-for", value_from_strings(arena, &cell->awaited));
    struct value *steps = value_list(arena);
    array_each (step, &cell->steps) {
        struct value *entry = value_map(arena);
        value_put_text(arena, entry, "name", step->name);
        put_runs(arena, entry, step->runs, "waits-for");
        value_append(arena, steps, entry);
    }
    value_put(arena, map, "steps", steps);
    if (cell->inputs) {
        value_put(arena, map, "inputs", cell->inputs);
        value_put(arena, map, "jobs", jobs_to_value(arena, &cell->called));
    }
    return map;
}

static struct value *job_to_value(struct arena *arena, const struct planned_job *job)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "id", job->job->id);
    value_put(arena, map, "needs", value_from_strings(arena, &job->needs));
    value_put_text(arena, map, "uses", job->uses);
    put_runs(arena, map, job->runs, "if-waits-for");
    if (!job->cells.count) {
        value_put(arena, map, "cells", &value_null);
        value_put(arena, map, "waits-for", value_from_strings(arena, &job->awaited));
        return map;
    }
    struct value *cells = value_list(arena);
    struct value *dropped = value_list(arena);
    array_each (cell, &job->cells) {
        if (cell->dropped)
            plan_add_dropped(arena, dropped, cell->name, cell->dropped);
        else
            value_append(arena, cells, cell_to_value(arena, cell));
    }
    value_put(arena, map, "cells", cells);
    value_put(arena, map, "dropped", dropped);
    return map;
}

static struct value *jobs_to_value(struct arena *arena, const struct planned_jobs *jobs)
{
    struct value *list = value_list(arena);
    array_each (job, jobs)
        value_append(arena, list, job_to_value(arena, job));
    return list;
}

static bool print_script(struct invocation *invocation, const struct planned_cells *cells,
                         struct warnings *warnings, struct error *error)
{
    if (cells->count == 1)
        return plan_print_script(invocation, cells->items[0], warnings, error);
    return workflow_refuse_cells(cells->count ? "--script needs one of these, as --cell NAME:"
                                              : "--script needs a cell, and there is none",
                                 cells, error);
}

static bool print_runners(struct invocation *invocation, const char *file,
                          const struct planned_cells *cells, struct error *error)
{
    struct arena *arena = invocation->arena;
    struct demands demands = {0};
    array_each (cell, cells) {
        const struct value *runs_on = (*cell)->runs_on;
        bool known = runs_on && !unknown_collect(arena, runs_on, &(struct strings){0});
        struct demand demand = {.name = (*cell)->name};
        if (known)
            demand.placement = (*cell)->placement;
        array_push(arena, &demands, demand);
    }
    return plan_print_runners(invocation, file, &demands, error);
}

bool plan_workflow(struct invocation *invocation, const struct value *root, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct workflow_options given = {
        {options->event, options->ref, options->inputs, options->set}, options->script, describe};
    struct warnings warnings = {arena};
    struct planned_jobs jobs = {0};
    struct planned_cells cells = {0};
    bool planned = workflow_plan(arena, root, &given, &jobs, &warnings, error) &&
                   workflow_select(arena, &jobs, &options->only, options->cell, &cells, error) &&
                   (!options->script || print_script(invocation, &cells, &warnings, error));
    choosing_print_warnings(&warnings);
    if (!planned || options->script)
        return planned;
    if (options->runners)
        return print_runners(invocation, root->at.file, &cells, error);
    if (options->json)
        return plan_print_json(arena, jobs_to_value(arena, &jobs), &warnings, error);
    invocation->terminal.buffered = true;
    plan_print_jobs(invocation, &jobs);
    return true;
}
