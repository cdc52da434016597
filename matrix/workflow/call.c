/* Follows a cell into the reusable workflow that it calls, if that is in the same repository. */
#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/inputs.h"
#include "matrix/expr/unknown.h"
#include "matrix/workflow/planner.h"

#define WORKFLOWS ".github/workflows/"

enum { LEVEL_LIMIT = 10, CALLED_FILE_LIMIT = 50 };

/* GitHub keeps all workflows in one folder, so a called one lies beside the first. */
static const char *path_of(const struct planner *planner, const char *uses)
{
    const char *path = uses + strlen("./");
    const char *first = planner->workflows.items[0]->root->at.file;
    const char *folder = path_folder(planner->arena, first);
    if (text_starts_with(path, WORKFLOWS)) {
        const char *beside = path_join(planner->arena, folder, path + strlen(WORKFLOWS));
        if (file_exists(beside) || !file_exists(path))
            return beside;
    }
    return path;
}

static const struct workflow *load(struct planner *planner, const struct value *uses,
                                   struct error *error)
{
    const char *path = path_of(planner, uses->text);
    array_each (workflow, &planner->workflows)
        if (text_equal((*workflow)->root->at.file, path))
            return *workflow;
    if (!file_exists(path)) {
        error_at(error, uses->at, "the called workflow %s does not exist", path);
        return NULL;
    }
    const struct value *root = document_load(planner->arena, path, error);
    const struct workflow *workflow =
        root ? workflow_read(planner->arena, root, planner->warnings, error) : NULL;
    if (workflow)
        array_push(planner->arena, &planner->workflows, workflow);
    return workflow;
}

static bool check_limits(const struct site *site, const struct workflow *called,
                         const struct value *uses, struct error *error)
{
    int level = 1;
    for (const struct frame *frame = site->frame; frame; frame = frame->caller, level++)
        if (frame->workflow == called)
            return error_at(error, uses->at, "a cycle: %s ends up calling itself", uses->text);
    if (level > LEVEL_LIMIT)
        return error_at(error, uses->at, "workflows are nested deeper than the limit of %d",
                        LEVEL_LIMIT);
    return site->planner->workflows.count <= 1 + CALLED_FILE_LIMIT ||
           error_at(error, uses->at, "more than the limit of %d workflows are called",
                    CALLED_FILE_LIMIT);
}

static const struct value *pass_inputs(const struct site *site, const struct workflow_job *job,
                                       const struct workflow *called, struct error *error)
{
    struct arena *arena = site->planner->arena;
    const struct value *uses = value_get(job->written, "uses");
    if (!workflow_has_event(called, EVENT_CALL)) {
        error_at(error, uses->at, "%s cannot be called: it has no " EVENT_CALL " under 'on'",
                 uses->text);
        return NULL;
    }
    struct inputs_request request = {.declared = workflow_declared(called, EVENT_CALL, "inputs"),
                                     .given = &(struct value){.at = uses->at},
                                     .scope = &(struct scope){site->frame->contexts}};
    if (value_get(job->written, "with"))
        request.given = site_evaluate(site, value_get(job->written, "with"));
    return request.given->unknown ? request.given : inputs_resolve(arena, &request, error);
}

static const struct value *outputs_of(const struct site *caller, const struct frame *frame,
                                      const struct value *jobs)
{
    struct arena *arena = caller->planner->arena;
    struct site site = {caller->planner, frame, value_copy(arena, frame->contexts),
                        .reachability =
                            caller->reachability == UNREACHABLE ? UNREACHABLE : MAYBE_REACHABLE};
    value_put(arena, site.contexts, "jobs", jobs);
    struct value *written = value_map(arena);
    const struct value *declared = workflow_declared(frame->workflow, EVENT_CALL, "outputs");
    if (declared)
        array_each (output, &declared->members)
            if (value_get(output->value, "value"))
                value_put(arena, written, output->key, value_get(output->value, "value"));
    return site_variables(&site, written);
}

void plan_call(const struct site *site, const struct planned_job *planned,
               struct planned_cell *cell)
{
    struct planner *planner = site->planner;
    struct arena *arena = planner->arena;
    if (!planned->uses ||
        !(text_starts_with(planned->uses, "./") || text_starts_with(planned->uses, "$/")))
        return;

    struct error error;
    const struct value *uses = value_get(planned->job->written, "uses");
    const struct workflow *called = load(planner, uses, &error);
    if (called && !check_limits(site, called, uses, &error)) {
        planner_fail(planner, &error);
        return;
    }
    cell->inputs = called ? pass_inputs(site, planned->job, called, &error) : NULL;
    if (!cell->inputs) {
        site_fail(site, &error);
        return;
    }
    struct value *contexts = value_copy(arena, site->frame->contexts);
    value_put(arena, contexts, "inputs", cell->inputs);
    struct frame frame = {called, site->frame, arena_format(arena, "%s / ", cell->name), contexts,
                          planned->runs};
    cell->outputs = outputs_of(site, &frame, plan_jobs(planner, &frame, &cell->called));
}
