/* A job's matrix, names, runners and containers, as the keys of a project file. */

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/template.h"
#include "matrix/project/project.h"
#include "orchestrator/init/detect.h"
#include "orchestrator/init/importer.h"

static bool is_matrix_file(const struct importer *importer, const char *name)
{
    SCOPED_ARENA(scratch);
    struct error invalid;
    if (!text_ends_with(name, ".json") && !text_ends_with(name, ".yml") &&
        !text_ends_with(name, ".yaml"))
        return false;
    const struct value *matrix =
        document_load(&scratch, path_join(&scratch, importer->request->root, name), &invalid);
    return matrix && !workflow_is(matrix) &&
           expand_matrix(&scratch, matrix, &(struct combinations){0}, NULL, &invalid);
}

/* If the whole `matrix` is another job's output, the file that this job reads; otherwise NULL. */
static const struct value *find_matrix_file(struct importer *importer, const struct value *matrix)
{
    struct arena *arena = importer->arena;
    array_each (index, &importer->job->needs) {
        const struct workflow_job *producer = &importer->workflow->jobs.items[*index];
        if (matrix->type != VALUE_STRING ||
            !strcasestr(matrix->text, arena_format(arena, "needs.%s.outputs", producer->id)))
            continue;
        array_each (step, &producer->steps) {
            struct strings words =
                text_split(arena, value_get_text(*step, "run", ""), " \t\n\"'`()<>|;=");
            array_each (word, &words) {
                if (!is_matrix_file(importer, *word))
                    continue;
                importer->matrix_job = producer;
                importer_omit(importer, producer->at, "job '%s': the matrix is now all of %s",
                              producer->id, *word);
                return value_string(arena, path_join(arena, importer->path_to_root, *word));
            }
        }
    }
    return NULL;
}

static bool carry_matrix(struct importer *importer, struct error *error)
{
    const struct value *strategy = value_get(importer->job->written, "strategy");
    const struct value *written =
        strategy && strategy->type == VALUE_STRING ? strategy : value_get(strategy, "matrix");
    if (!written)
        return true;
    importer_omit_others(importer, strategy, "matrix fail-fast", "the strategy");
    const struct value *matrix = find_matrix_file(importer, written)
                                     ?: carry_value(importer, TO_PROJECT, "", "matrix", written);
    if (!matrix)
        return error_at(error, written->at,
                        "the matrix of job '%s' is known only once the workflow runs; write it out "
                        "in a copy of the workflow, and start from that",
                        importer->job->id);
    value_put(importer->arena, importer->cells, "matrix", matrix);
    return true;
}

/* Expands the keys that have been carried so far into cells. */
static bool read_cells(const struct importer *importer, struct project *project,
                       struct error *error)
{
    static const struct project_options no_options;
    struct arena *arena = importer->arena;
    struct value *root = value_copy(arena, importer->cells);
    struct value *suite = value_map(arena);
    struct value *suites = value_list(arena);
    value_put_text(arena, suite, "run", "true");
    value_append(arena, suites, suite);
    value_put(arena, root, "suites", suites);
    root->at.file = path_join(arena, importer->request->root, importer->request->project);
    return project_read(arena, root, &no_options, project, error);
}

/* The device that every cell's runner and container suggest, or NULL. */
static const char *common_device(struct arena *arena, const struct cells *cells)
{
    const char *common = NULL;
    array_each (cell, cells) {
        const struct placement *placement = &cell->placement;
        const char *device = detect_device_in(
            arena,
            arena_format(arena, "%s %s %s", json_text(arena, placement->container ?: &value_null),
                         placement->group ?: "", text_join(arena, &placement->labels, " ")));
        if (!device || !text_equal(device, common ?: device))
            return NULL;
        common = device;
    }
    return common;
}

static void guess_devices(struct importer *importer, const struct cells *cells)
{
    struct arena *arena = importer->arena;
    struct combinations combinations = {0};
    size_t windows = 0;
    array_each (cell, cells) {
        array_push(arena, &combinations, {cell->matrix});
        windows += text_equal(placement_other_system(&cell->placement) ?: "", "Windows");
    }
    const struct value *runs_on = value_get(importer->job->written, "runs-on");
    if (windows)
        importer_omit(importer, runs_on->at,
                      "Windows, where gridci does not run: exclude its %zu cell%s", windows,
                      text_plural(windows));

    detect_devices(arena, &combinations, common_device(arena, cells), importer->placeholders,
                   &importer->outcome->findings);
}

bool carry_cells(struct importer *importer, struct error *error)
{
    static const char *const keys[] = {"name", "runs-on", "container", NULL};
    struct arena *arena = importer->arena;
    const struct workflow_job *job = importer->job;
    if (!carry_matrix(importer, error))
        return false;
    value_put_text(arena, importer->cells, "name", job->id);
    for (const char *const *key = keys; *key; key++) {
        const struct value *written = value_get(job->written, *key);
        const struct value *value =
            text_equal(*key, "container")
                ? carry_members(importer, TO_PROJECT, "the job", *key, written)
                : carry_value(importer, TO_PROJECT, *key, "value", written);
        if (value)
            value_put(arena, importer->cells, *key, value);
    }
    struct project project;
    if (!read_cells(importer, &project, error))
        return false;
    array_push(arena, &importer->outcome->findings,
               arena_format(arena, "job '%s', with %zu cell%s", job->id, project.cells.count,
                            text_plural(project.cells.count)));
    guess_devices(importer, &project.cells);
    return true;
}
