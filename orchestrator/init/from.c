#include "orchestrator/init/from.h"

#include <strings.h>

#include "base/data/document.h"
#include "base/data/yaml_write.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/project/expand.h"
#include "orchestrator/init/importer.h"
#include "orchestrator/init/placeholders.h"
#include "orchestrator/init/script.h"

static const char project_template[] = {
#include "orchestrator/init/templates/imported_project.yml.bytes"
};
static const char prepare_template[] = {
#include "orchestrator/init/templates/imported_prepare.yml.bytes"
};

static bool is_named_for_tests(const struct value *step)
{
    const char *name = value_get_text(step, "name", "");
    bool runs = strncasecmp(name, "run ", strlen("run ")) == 0 && strcasestr(name, "test");
    return value_get(step, "run") && (runs || strncasecmp(name, "test", strlen("test")) == 0);
}

/* Returns the index of the step, or the number of steps if none runs tests. */
static size_t find_first_test(const struct workflow_job *job)
{
    size_t index = 0;
    while (index < job->steps.count && !is_named_for_tests(job->steps.items[index]) &&
           !script_runs_tests(value_get_text(job->steps.items[index], "run", "")))
        index++;
    return index;
}

/* 0 for a job without tests. A matrix that is computed is taken to be large. */
static size_t count_tested_cells(const struct workflow_job *job)
{
    SCOPED_ARENA(scratch);
    const struct value *matrix = value_get(value_get(job->written, "strategy"), "matrix");
    struct combinations combinations = {0};
    if (find_first_test(job) == job->steps.count)
        return 0;
    if (!matrix)
        return 1;
    return expand_matrix(&scratch, matrix, &combinations, NULL, &(struct error){0})
               ? combinations.count
               : EXPAND_CELL_LIMIT;
}

static const struct workflow_job *find_job(const struct importer *importer, struct error *error)
{
    const char *wanted = importer->request->job;
    const struct workflow_job *best = NULL;
    struct strings ids = {0};
    array_each (job, &importer->workflow->jobs) {
        array_push(importer->arena, &ids, job->id);
        if (wanted ? text_equal(job->id, wanted)
                   : !best || count_tested_cells(job) > count_tested_cells(best))
            best = job;
    }
    if (!best)
        error_choice(error, (struct position){"--job"}, "job", wanted ?: "", ids.items);
    return best;
}

static bool choose_job(struct importer *importer, struct error *error)
{
    const struct workflow_job *chosen = importer->job = find_job(importer, error);
    if (!chosen)
        return false;
    importer->first_test = find_first_test(chosen);
    if (importer->first_test < chosen->steps.count)
        return true;
    array_each (job, &importer->workflow->jobs)
        if (value_get(job->written, "uses") && (job == chosen || !importer->request->job))
            return error_at(error, job->at,
                            "job '%s' has no steps to carry over: it calls the workflow %s",
                            job->id, value_get_text(job->written, "uses", ""));
    return error_at(
        error, chosen->at,
        "no step %s seems to run tests; start the name of the one that does with 'Test'",
        importer->request->job ? "of this job" : "of any job");
}

/* paths-ignore is carried unless it uses characters that are special only in GitHub's patterns. */
static void carry_triggers(struct importer *importer)
{
    static const char *const own_events[] = {"push", "pull_request", "merge_group", EVENT_DISPATCH,
                                             NULL};
    const struct value *on = value_get(importer->workflow->root, "on");
    const struct value *pulls = value_get(on, "pull_request");
    const struct value *ignored = value_get(pulls, "paths-ignore");
    bool same = ignored && ignored->type == VALUE_LIST;
    array_each (pattern, &(ignored ?: &value_null)->items)
        same = same && !strpbrk(coerce_text(importer->arena, *pattern), "?+[\\");
    if (same)
        value_put(importer->arena, importer->settings, "paths-ignore", ignored);
    importer_omit_others(importer, pulls, same ? "paths-ignore" : "", "on.pull_request");
    const struct values *branches = value_get_items(value_get(on, "push"), "branches");
    bool is_default = branches->count == 1 &&
                      text_equal(importer->request->branch,
                                 arena_format(importer->arena, "\"%s\"",
                                              coerce_text(importer->arena, branches->items[0])));
    importer_omit_others(importer, value_get(on, "push"), is_default ? "branches" : "", "on.push");
    array_each (event, &importer->workflow->events)
        if (text_index(*event, own_events) < 0)
            importer_omit(importer, (value_get(on, *event) ?: on)->at, "the event %s", *event);
}

static void carry_job(struct importer *importer)
{
    struct arena *arena = importer->arena;
    const struct value *root = importer->workflow->root;
    const struct value *written = importer->job->written;
    const struct value *minutes = value_get(written, "timeout-minutes");
    if (minutes && minutes->type == VALUE_NUMBER)
        value_put_text(arena, importer->settings, "cell-timeout",
                       arena_format(arena, "%sm", coerce_text(arena, minutes)));
    else if (minutes)
        importer_omit(importer, minutes->at, "timeout-minutes of the job");
    const struct value *optional = carry_value(importer, TO_PROJECT, "the job", "continue-on-error",
                                               value_get(written, "continue-on-error"));
    if (optional)
        value_put(arena, importer->settings, "optional", optional);

    struct value *env = value_map(arena);
    for (const struct value *const *owner = (const struct value *[]){root, written, NULL}; *owner;
         owner++) {
        const struct value *given = value_get(*owner, "env") ?: &value_null;
        if (given->type == VALUE_STRING)
            importer_omit(importer, given->at, "env, which is computed as a whole");
        value_put_all(arena, env, given);
    }
    carry_prepare(importer, env);
    carry_suites(importer, env);
    carry_triggers(importer);

    importer_omit_others(importer, root, "name on env defaults jobs", "the workflow");
    importer_omit_others(
        importer, written,
        arena_format(arena,
                     "name strategy runs-on container env defaults steps timeout-minutes "
                     "continue-on-error %s",
                     importer->matrix_job && importer->job->needs.count == 1 ? "needs" : ""),
        "the job");
    array_each (job, &importer->workflow->jobs)
        if (job != importer->job && job != importer->matrix_job)
            importer_omit(importer, job->at, "job '%s'%s", job->id,
                          count_tested_cells(job) ? ", which runs tests too" : "");
}

bool from_workflow(struct arena *arena, const struct from_request *request,
                   struct from_outcome *outcome, struct error *error)
{
    *outcome = (struct from_outcome){0};
    const struct value *root = document_load(arena, request->workflow, error);
    if (!root)
        return false;
    if (!workflow_is(root))
        return error_at(error, root->at, "--from needs a workflow, which has 'on' and 'jobs'");
    struct importer importer = {arena,
                                request,
                                workflow_read(arena, root, NULL, error),
                                .path_to_root = ".",
                                .cells = value_map(arena),
                                .settings = value_map(arena),
                                .placeholders = value_map(arena),
                                .outcome = outcome};
    for (const char *slash = request->project; (slash = strchr(slash, '/')); slash++)
        importer.path_to_root = path_join(arena, importer.path_to_root, "..");
    if (!importer.workflow || !choose_job(&importer, error) || !carry_cells(&importer, error))
        return false;
    carry_job(&importer);

    value_put_text(arena, importer.placeholders, "CELLS", yaml_text(arena, importer.cells));
    if (importer.settings->members.count)
        value_put_text(arena, importer.placeholders, "SETTINGS",
                       yaml_text(arena, importer.settings));
    outcome->project = placeholders_fill(arena, project_template, importer.placeholders);
    outcome->prepare = placeholders_fill(arena, prepare_template, importer.placeholders);
    return true;
}
