/* Plans a workflow's jobs in the order of their needs, each seeing how those before it end. */
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/supplied.h"
#include "matrix/expr/unknown.h"
#include "matrix/workflow/planner.h"

/* How a job ends. */
struct job_result {
    const struct value *entry;   /* in `needs`: its result and its outputs */
    const struct value *success; /* of it and of all its ancestors */
    const struct value *failure; /* of it or of any */
};

/* Of the cells that send an output the last to finish wins, so it is known only if all agree. */
static const struct value *shared_output(const struct planned_job *planned, const char *name)
{
    const struct value *shared = &value_null;
    array_each (cell, &planned->cells) {
        const struct value *sent = value_get(cell->outputs, name);
        if (!sent || sent->type == VALUE_UNKNOWN)
            return NULL;
        if (*sent->text && shared->text && !text_equal(shared->text, sent->text))
            return NULL;
        shared = *sent->text ? sent : shared;
    }
    return shared;
}

static const struct value *outputs_of(struct arena *arena, const struct planned_job *planned,
                                      enum truth runs)
{
    if (runs == TRUTH_NO)
        return value_map(arena);
    struct value *outputs =
        unknown_open_map(arena, arena_format(arena, "needs.%s.outputs", planned->job->id));
    const struct value *declared = planned->cells.count ? planned->cells.items->outputs : NULL;
    if (runs == TRUTH_MAYBE || !declared || !declared->members.count)
        return outputs;
    array_each (output, &declared->members) {
        const struct value *shared = shared_output(planned, output->key);
        value_put(arena, outputs, output->key,
                  shared ? shared : unknown_member(arena, outputs, output->key));
    }
    outputs->unknown = NULL;
    return outputs;
}

static struct job_result result_of(const struct site *site, const struct planned_job *planned,
                                   const struct value *runs)
{
    struct arena *arena = site->planner->arena;
    enum truth truth = unknown_truth(runs);
    struct value *expected = value_map(arena);
    value_put(arena, expected, "result",
              truth == TRUTH_MAYBE ? unknown_from(arena, &runs->unknown->awaited)
                                   : value_string(arena, truth ? "success" : "skipped"));
    value_put(arena, expected, "outputs", outputs_of(arena, planned, truth));

    const struct value *supplied =
        value_get(value_get(site->planner->supplied, "needs"), planned->job->id);
    const struct value *entry = supplied_merge(arena, expected, supplied);
    const struct value *result = value_get(entry, "result");
    /* A job fails only if --set says so. */
    bool failed = !result->unknown && unknown_equals(arena, result, "failure")->boolean;
    return (struct job_result){
        entry, unknown_and(arena, site->success, unknown_equals(arena, result, "success")),
        unknown_or(arena, site->failure, value_boolean(failed))};
}

static enum reachability reachability_of(const struct planner *planner, const struct value *runs)
{
    if (unknown_truth(runs) == TRUTH_NO)
        return UNREACHABLE;
    return unknown_truth(runs) == TRUTH_YES && !planner->guessed_inputs ? REACHABLE
                                                                        : MAYBE_REACHABLE;
}

static struct job_result plan_job(struct planner *planner, const struct frame *frame,
                                  const struct job_result *results, struct planned_job *planned)
{
    struct arena *arena = planner->arena;
    const struct workflow_job *job = planned->job;
    struct site site = {.planner = planner,
                        .frame = frame,
                        .contexts = value_copy(arena, frame->contexts),
                        .success = value_boolean(true),
                        .failure = value_boolean(false),
                        .reachability = reachability_of(planner, frame->runs)};
    struct value *needs = value_map(arena);
    array_each (index, &job->needs) {
        const char *id = frame->workflow->jobs.items[*index].id;
        array_push(arena, &planned->needs, id);
        value_put(arena, needs, id, results[*index].entry);
        site.success = unknown_and(arena, site.success, results[*index].success);
        site.failure = unknown_or(arena, site.failure, results[*index].failure);
    }
    value_put(arena, site.contexts, "needs", needs);

    const struct value *runs = site_condition(&site, value_get(job->written, "if"));
    planned->name = arena_format(arena, "%s%s", frame->prefix, job->id);
    planned->uses = value_get_text(job->written, "uses", NULL);
    planned->runs = unknown_and(arena, frame->runs, runs);
    site.reachability = reachability_of(planner, planned->runs);
    plan_cells(&site, planned);
    return result_of(&site, planned, runs);
}

const struct value *plan_jobs(struct planner *planner, const struct frame *frame,
                              struct planned_jobs *jobs)
{
    struct arena *arena = planner->arena;
    const struct workflow *workflow = frame->workflow;
    struct job_result *results = arena_new_array(arena, struct job_result, workflow->jobs.count);
    struct value *context = value_map(arena);
    array_each (job, &workflow->jobs)
        array_push(arena, jobs, {.job = job});
    array_each (index, &workflow->order) {
        results[*index] = plan_job(planner, frame, results, &jobs->items[*index]);
        value_put(arena, context, workflow->jobs.items[*index].id, results[*index].entry);
    }
    return context;
}

static void warn_about_unknown_jobs(const struct planner *planner)
{
    struct strings ids = value_keys(planner->arena, value_get(planner->supplied, "needs"));
    array_each (id, &ids) {
        bool found = false;
        array_each (workflow, &planner->workflows)
            found = found || value_get(value_get((*workflow)->root, "jobs"), *id);
        if (!found)
            warn_at(planner->warnings, (struct position){.file = "--set"},
                    "no job in this plan has the id '%s'", *id);
    }
}

bool workflow_plan(struct arena *arena, const struct value *root,
                   const struct workflow_options *options, struct planned_jobs *jobs,
                   struct warnings *warnings, struct error *error)
{
    const struct trigger *trigger = &options->trigger;
    const struct workflow *workflow = workflow_read(arena, root, warnings, error);
    const struct value *supplied = workflow ? supplied_read(arena, &trigger->set, error) : NULL;
    const struct value *contexts =
        supplied ? trigger_contexts(arena, workflow, options, supplied, warnings, error) : NULL;
    if (!contexts)
        return false;

    struct planner planner = {
        .arena = arena,
        .supplied = supplied,
        .with_scripts = options->with_scripts,
        .guessed_inputs = !trigger->event && !trigger->inputs.count && !trigger->set.count &&
                          value_get(contexts, "inputs")->members.count,
        .names = value_map(arena),
        .warnings = warnings,
        .error = error,
    };
    array_push(arena, &planner.workflows, workflow);
    plan_jobs(&planner, &(struct frame){workflow, NULL, "", contexts, value_boolean(true)}, jobs);
    warn_about_unknown_jobs(&planner);
    return !planner.failed;
}
