/* gridci build */
#include "matrix/project/build.h"

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/runner/test.h"
#include "matrix/choice/choose.h"
#include "results/files.h"
#include "results/json.h"
#include "results/run.h"
#include "runners/output/folder.h"

/* Under --out. The generated workflow uploads each as an artifact. */
#define OUTPUTS "outputs"
#define RESULTS "results"

/* A cell that is nothing but the build. */
static struct cell builder_for(struct invocation *invocation, const struct cell *cell)
{
    struct arena *arena = invocation->arena;
    struct cell_build *build = arena_new(arena, struct cell_build);
    struct cell builder = cell_without_project(arena, &(struct settings){0});
    *build = *cell->build;
    if (invocation->options.failed_step)
        build->steps = test_failing_steps(arena, cell, invocation->options.failed_step);
    builder.name = arena_format(arena, "build %s", build->name);
    builder.folder = cell->folder;
    builder.secrets = cell->secrets;
    builder.build = build;
    builder.settings.health = false;
    return builder;
}

static bool copy_log(struct arena *arena, const char *log, const char *from, const char *to,
                     struct error *error)
{
    SCOPED_BUFFER(text);
    const char *path = path_join(arena, to, log);
    return file_read(path_join(arena, from, log), SIZE_MAX, &text, error) &&
           file_make_folders(path_folder(arena, path), error) &&
           file_write(path, text.bytes, text.length, error);
}

/* As if the cell had made the build itself. */
static bool write_as_cells(struct arena *arena, const struct cell_result *built,
                           const struct cell *cell, const char *folder, struct error *error)
{
    struct cell_result result = *built;
    result.name = (cell->whole ?: cell)->name;
    result.shard = cell_shard_text(arena, cell);
    result.matrix = cell->matrix->type == VALUE_MAP ? cell->matrix : NULL;
    result.optional = cell->settings.optional;
    result.untested = false;
    result.steps.count = 0;
    struct tempfile tempfile;
    array_each (problem, &result.problems)
        if (problem->log && !copy_log(arena, problem->log, built->folder, folder, error))
            return false;
    if (!file_make_folders(folder, error) ||
        !tempfile_open(&tempfile, path_join(arena, folder, FOLDER_RESULT), error))
        return false;
    result_json_write(&result, tempfile.stream);
    return tempfile_commit(&tempfile, error);
}

/* The ids of the cells that wait for the build, if --cell is an entry of the plan's that has them.
 */
static struct strings planned_cells(struct arena *arena, const char *wanted)
{
    const struct value *entry =
        wanted ? json_parse(arena, wanted, strlen(wanted), (struct position){0}, &(struct error){0})
               : NULL;
    return value_get_strings(arena, value_get(entry, CHOOSE_ENTRY_KEY), "cells");
}

/* An empty file ID.VERDICT; and unless the build passed, the result of each cell that needed it. */
static bool write_results(struct invocation *invocation, const struct project *project,
                          const struct cell_build *build, const struct cell_result *result,
                          struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *folder = path_join(arena, invocation->options.out, RESULTS);
    struct strings planned = planned_cells(arena, invocation->options.cell);
    array_each (cell, &project->cells) {
        if (cell->build != build || result->state == CELL_PASSED)
            continue;
        const char *id = project_cell_slug(arena, project, cell);
        if ((!planned.count || text_index(id, planned.items) >= 0) &&
            !write_as_cells(arena, result, cell, path_join(arena, folder, id), error))
            return false;
    }
    const char *verdict = arena_format(arena, "%s/%s.%s", folder, build_id(arena, build),
                                       cell_state_names[result->state]);
    return file_make_folders(folder, error) && file_write(verdict, "", 0, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *out = invocation->options.out;
    struct project project;
    const struct cell *cell = command_load_cell(invocation, &project, error);
    if (!cell)
        return false;
    if (!cell->build)
        return error_set(error, STATUS_USAGE, "the cell '%s' has no build", cell->name);

    struct cell builder = builder_for(invocation, cell);
    const char *parent = folder_private(arena, cell->folder, "builds", error);
    struct run_options options = {
        .out = parent ? path_join(arena, parent, text_slug(arena, cell->build->name)) : NULL,
        .pack_into = out ? path_join(arena, out, OUTPUTS) : NULL,
        .only_build = true,
        .repeat_before = command_to_repeat(invocation, &project, cell),
        .repeat_after = "",
        .terminal = &invocation->terminal,
        .verbose = invocation->options.verbose,
    };
    struct supervisor supervisor;
    struct cell_result result;
    if (!parent || !guardian_start(arena, &supervisor, error) ||
        !run_cell(arena, &supervisor, &builder, &options, &result, error))
        return false;
    invocation->status =
        result.signal ? STATUS_SIGNAL + result.signal : (int)cell_result_status(&result);
    return (!out || write_results(invocation, &project, cell->build, &result, error)) &&
           (!invocation->options.json || test_print_result(arena, options.out, error));
}

const struct cli_command build_command = {
    .name = "build",
    .bit = FOR_BUILD,
    .operands = "",
    .summary = "Makes a cell's build here, and can pack it for other machines",
    .examples = "build --cell cuda-f16\n"
                "build --cell cuda-f16 --out packed",
    .run = run,
};
