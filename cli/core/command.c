#include "cli/core/command.h"

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/environment.h"
#include "base/text.h"
#include "matrix/choice/choose.h"
#include "matrix/expr/coerce.h"
#include "runners/engine/last_failures.h"
#include "runners/output/folder.h"

const char *command_project_path(struct invocation *invocation, struct error *error)
{
    const char *path = invocation->options.config;
    if (!path && !(path = project_find(invocation->arena)))
        error_set(error, STATUS_USAGE,
                  "there is no " PROJECT_FILE " here or above; name a project file with --config");
    return path;
}

bool command_follow_project_name(struct invocation *invocation, unsigned command,
                                 struct error *error)
{
    struct arena *arena = invocation->arena;
    struct options *options = &invocation->options;
    const char *name = project_name(arena, options->config);
    if (!name || !file_exists(options->config))
        return true;
    if (!options->workflow &&
        (command & (FOR_DISPATCH | FOR_WATCH | FOR_BISECT) || options->failed_in || options->fetch))
        options->workflow =
            arena_format(arena, "gridci-%s%s.yml", name, options->fetch ? "-nightly" : "");
    return options->db ||
           !(command & (FOR_RUN | FOR_DISPATCH | FOR_WATCH | FOR_BISECT | FOR_REPORT)) ||
           (options->db = folder_private(arena, path_folder(arena, options->config),
                                         arena_format(arena, "history-%s.db", name), error));
}

struct project_options command_project_options(const struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    return (struct project_options){options->settings,
                                    {options->event, options->ref, options->inputs, options->set}};
}

bool command_load_project(struct invocation *invocation, struct project *project,
                          struct error *error)
{
    struct project_options options = command_project_options(invocation);
    const char *path = command_project_path(invocation, error);
    return path && project_load(invocation->arena, path, &options, project, error);
}

bool command_refuse_unfailed(struct invocation *invocation, struct error *error)
{
    struct strings names = {0};
    array_each (cell, &invocation->failures.cells)
        if (text_index(cell->name, names.items) < 0)
            array_push(invocation->arena, &names, cell->name);
    return choose_refuse(
        "--failed-in: none of the chosen cells failed in that run; these did:", &names, error);
}

static bool has_cell(struct arena *arena, const struct project *project, struct failed_cell *failed)
{
    array_each (cell, &project->cells)
        if (failures_find(arena, &(struct failures){{failed, 1}}, cell->matrix, NULL))
            return true;
    return false;
}

bool command_choose_failed(struct invocation *invocation, struct project *project,
                           struct error *error)
{
    struct arena *arena = invocation->arena;
    if (!invocation->failures.cells.count)
        return true;
    array_each (failed, &invocation->failures.cells)
        if (!invocation->options.only.count && !has_cell(arena, project, failed))
            return error_set(error, STATUS_USAGE,
                             "--failed-in: the project no longer has the cell '%.200s', which "
                             "failed; --only or --cell chooses among the others",
                             failed->name);
    array_each (cell, &project->cells)
        if (!failures_find(arena, &invocation->failures, cell->matrix,
                           cell_shard_text(arena, cell)))
            cell->dropped = cell->dropped ?: "it did not fail in that run";
    return choose_remaining(arena, project).count || command_refuse_unfailed(invocation, error);
}

static bool failed_last_time(struct invocation *invocation, const struct project *project,
                             const struct cell *cell)
{
    SCOPED_ARENA(scratch);
    struct error ignored;
    const char *folder = command_results_folder(invocation, project, cell, NULL, &ignored);
    return folder && last_failures_read(&scratch, folder).ids.count;
}

const struct cell *command_load_cell(struct invocation *invocation, struct project *project,
                                     struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    if (!command_load_project(invocation, project, error) ||
        !choose_only(arena, project, &options->only, error) ||
        (!options->cell && !command_choose_failed(invocation, project, error)))
        return NULL;
    struct cells cells = choose_remaining(arena, project), failed = {0};
    array_each (cell, &cells)
        if (options->failed && !options->cell && failed_last_time(invocation, project, cell))
            array_push(arena, &failed, *cell);
    return choose_one(arena, project, failed.count ? &failed : &cells, options->cell, error);
}

bool command_print_json(const struct value *document, struct error *error)
{
    SCOPED_BUFFER(text);
    json_add(&text, document, JSON_INDENTED);
    buffer_add_byte(&text, '\n');
    return descriptor_write(STDOUT_FILENO, text.bytes, text.length) ||
           error_system(error, "cannot write to stdout");
}

/* The event and the inputs count whether options gave them or the job did. */
struct strings command_options_to_record(struct invocation *invocation,
                                         const struct project *project)
{
    struct arena *arena = invocation->arena;
    struct strings words = {0};
    const struct value *contexts = project ? project->source->contexts : NULL;
    const char *event = value_get_text(value_get(contexts, "github"), "event_name", "");
    const struct value *inputs = project ? value_get(project->root, "inputs") : NULL;
    if (project && *event && project->audit.uses_github && !text_equal(event, "workflow_dispatch"))
        options_add_word(arena, &words, "--event", event);
    array_each (input, &(value_get(contexts, "inputs") ?: &value_null)->members) {
        const struct value *declared = value_get(inputs, input->key);
        if (!coerce_equal(input->value, value_get(declared, "default") ?: &value_null))
            options_add_word(
                arena, &words, "-f",
                arena_format(arena, "%s=%s", input->key, coerce_text(arena, input->value)));
    }
    options_spell_all(arena, &invocation->options, FOR_SENDING | FOR_RECORDING, &words);
    return words;
}

/* What a job prints is for someone's own machine, which has gridci. */
const char *command_to_repeat(struct invocation *invocation, const struct project *project,
                              const struct cell *cell)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct strings words = {0};
    options_add_word(arena, &words,
                     environment_is_github_actions() ? "gridci" : invocation->program, "test");
    if (invocation->is_contained)
        array_push(arena, &words, "--container");
    options_add_word(arena, &words, "--config", options->config);
    /* Without --cell, a command would run outside the project. */
    if (project)
        options_add_word(arena, &words, "--cell",
                         choose_argument(arena, project, cell)
                             ?: options->after_dashes.count ? cell->name
                                                            : NULL);
    options_add_word(arena, &words, "--as", options->as);
    options_add_word(arena, &words, "--ref", options->ref);
    array_each (assignment, &options->set)
        options_add_word(arena, &words, "--set", *assignment);
    struct strings recorded = command_options_to_record(invocation, project);
    array_each (word, &recorded)
        array_push(arena, &words, *word);
    return text_shell_join(arena, &words);
}

const char *command_results_folder(struct invocation *invocation, const struct project *project,
                                   const struct cell *cell, const char *parent, struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *name = project_name(arena, invocation->options.config);
    const char *own = name ? arena_format(arena, "results-%s", name) : "results";
    if (!parent && !(parent = folder_private(arena, cell->folder, own, error)))
        return NULL;
    return path_join(arena, parent, project_cell_slug(arena, project, cell));
}
