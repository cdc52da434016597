/* What the plan job of a workflow hands on: outputs for later jobs, and a file for followers. */
#include <fcntl.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/plan/plan.h"
#include "matrix/choice/choose.h"
#include "orchestrator/git/git.h"
#include "orchestrator/github/contract.h"
#include "orchestrator/github/entries.h"

#define READY_FILE "entries.txt"

/* GitHub allows a job 1 MB of outputs, which it counts in UTF-16. */
enum { LONGEST_MATRIX = 480000 };

/* Moves each entry to a file in `folder`, and leaves what GitHub needs to start its job. */
static const struct value *abridge(struct arena *arena, const struct value *entries,
                                   const char *folder, const char *stem, struct error *error)
{
    static const char *const kept[] = {
        "id", "job", "runs-on", "container", "timeout-minutes", "optional", "build", NULL};
    struct value *list = value_list(arena);
    array_each (entry, &entries->items) {
        const char *file = arena_format(arena, "%s-%zu.json", stem, list->items.count + 1);
        const char *text = json_text(arena, *entry);
        if (!file_write(path_join(arena, folder, file), text, strlen(text), error))
            return NULL;
        struct value *facts = value_map(arena);
        array_each (fact, &value_get(*entry, CHOOSE_ENTRY_KEY)->members)
            if (text_index(fact->key, kept) >= 0)
                value_put(arena, facts, fact->key, fact->value);
        value_put_text(arena, facts, "file", file);
        struct value *abridged = value_map(arena);
        value_put(arena, abridged, CHOOSE_ENTRY_KEY, facts);
        value_append(arena, list, abridged);
    }
    return list;
}

/* JSON on one line cannot run into the next output, whatever the values hold. */
static const char *matrix_text(struct arena *arena, const struct value *entries)
{
    return arena_format(arena, "{\"include\":%s}", json_text(arena, entries));
}

/* For the job after the builds, a line a cell: its build or "-", "optional" or "-", its entry. */
static bool write_for_ready(struct arena *arena, const struct value *entries, const char *folder,
                            struct error *error)
{
    SCOPED_BUFFER(lines);
    array_each (entry, &entries->items) {
        const struct value *facts = value_get(*entry, CHOOSE_ENTRY_KEY);
        buffer_format(&lines, "%s %s %s\n", value_get_text(facts, "build", "-"),
                      value_get_flag(facts, "optional") ? "optional" : "-",
                      json_text(arena, *entry));
    }
    return file_write(path_join(arena, folder, READY_FILE), buffer_text(&lines), lines.length,
                      error);
}

/* `folder` is that of --out, or NULL. */
static const char *make_outputs(struct arena *arena, const struct project *project,
                                const struct cells *cells, const char *folder, struct error *error)
{
    const struct value *entries = entries_list(arena, project, cells, error);
    if (!entries)
        return NULL;
    const struct value *builds = entries_of_builds(arena, project, cells);
    struct value *names = value_list(arena);
    array_each (cell, cells)
        value_append(arena, names, value_string(arena, cell->name));
    const char *matrix = matrix_text(arena, entries);
    bool too_long = folder && strlen(matrix) + strlen(matrix_text(arena, builds)) > LONGEST_MATRIX;
    if (too_long && !((entries = abridge(arena, entries, folder, "cell", error)) &&
                      (builds = abridge(arena, builds, folder, "build", error))))
        return NULL;
    if (folder && !write_for_ready(arena, entries, folder, error))
        return NULL;
    return arena_format(arena, "matrix=%s\nany=%s\ncells=%s\nabridged=%s\nbuilds=%s\n", matrix,
                        cells->count ? "true" : "false", json_text(arena, names),
                        too_long ? matrix_text(arena, entries) : "",
                        builds->items.count ? matrix_text(arena, builds) : "");
}

bool plan_write_outputs(struct invocation *invocation, const struct project *project,
                        const struct cells *cells, struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *path = getenv("GITHUB_OUTPUT");
    bool in_job = path && *path;
    if (!in_job && invocation->options.json)
        return error_set(error, STATUS_USAGE,
                         "--github-output with --json needs GITHUB_OUTPUT set");
    if (!in_job)
        invocation->terminal = terminal_open(STDERR_FILENO);

    const char *text = make_outputs(arena, project, cells, invocation->options.out, error);
    if (!text)
        return false;
    SCOPED_DESCRIPTOR(file) =
        in_job ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : dup(STDOUT_FILENO);
    return (file >= 0 && descriptor_write(file, text, strlen(text))) ||
           error_system(error, "cannot write to %s", in_job ? path : "stdout");
}

bool plan_save(struct arena *arena, const char *folder, const struct project *project,
               const struct cells *cells, struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    const char *commit = checkout_open(arena, project->folder, &checkout, error)
                             ? checkout_commit(&checkout, "HEAD")
                             : getenv("GITHUB_SHA");
    const char *text = json_text(arena, contract_plan(arena, project, cells, commit));
    return file_make_folders(folder, error) &&
           file_write(path_join(arena, folder, CONTRACT_PLAN_FILE), text, strlen(text), error);
}
