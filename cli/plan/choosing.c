#include "cli/plan/choosing.h"

#include <unistd.h>

#include "base/text.h"
#include "matrix/choice/changes.h"
#include "matrix/choice/choose.h"
#include "orchestrator/git/git.h"

static void say(const char *label, const char *text)
{
    struct terminal terminal = terminal_open(STDERR_FILENO);
    terminal_print(&terminal, STYLE_YELLOW, "%s: ", label);
    terminal_print(&terminal, STYLE_PLAIN, "%s\n", text);
    terminal_close(&terminal);
}

void choosing_print_warnings(const struct warnings *warnings)
{
    array_each (message, &warnings->messages)
        say("warning", *message);
}

static bool apply_changes(struct arena *arena, struct project *project, const char *base,
                          struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    struct strings files = {0};
    if (!checkout_open(arena, project->folder, &checkout, error) ||
        !checkout_changes(&checkout, base, &files, error)) {
        if (error->cause != CHECKOUT_UNREADABLE)
            return error_wrap(error, "--changed");
        say("warning", arena_format(arena, "--changed keeps every cell, as %s", error->message));
        return true;
    }
    struct changes changes = {0};
    array_each (file, &files) {
        const char *path = checkout_path_from(&checkout, project->folder, *file);
        SCOPED_BUFFER(earlier);
        struct changed_file changed = {path, .is_submodule = text_ends_with(*file, "/")};
        if (changes_overrides_name(project, path) &&
            checkout_read_unchanged(&checkout, base, *file, &earlier)) {
            changed.earlier = buffer_keep(&earlier, arena);
            changed.earlier_length = earlier.length;
        }
        array_push(arena, &changes, changed);
    }
    const char *general = changes_apply(arena, project, &changes);
    if (general)
        say("note",
            arena_format(arena, "--changed keeps every cell: %s may matter to any", general));
    return true;
}

bool choosing_apply(struct invocation *invocation, struct project *project, struct cells *cells,
                    struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    if (!options->cell && !invocation->failures.cells.count)
        choose_enabled(arena, project);
    if (!choose_only(arena, project, &options->only, error) ||
        !command_choose_failed(invocation, project, error) ||
        (options->changed && !apply_changes(arena, project, options->changed, error)))
        return false;
    *cells = choose_remaining(arena, project);
    return true;
}

bool choosing_load_cells(struct invocation *invocation, const struct project_options *options,
                         struct project *project, struct cells *cells, struct error *error)
{
    const char *path = command_project_path(invocation, error);
    if (!path || !project_load(invocation->arena, path, options, project, error))
        return false;
    struct warnings warnings = {invocation->arena};
    project_warn(project, &warnings);
    choosing_print_warnings(&warnings);
    return choosing_apply(invocation, project, cells, error);
}

bool choosing_refuse_none(struct invocation *invocation, struct project *project,
                          enum status status, struct error *error)
{
    struct arena *arena = invocation->arena;
    array_each (cell, &project->cells)
        cell->dropped = NULL;
    choose_only(arena, project, &invocation->options.only, &(struct error){0});
    if (!choose_remaining(arena, project).count)
        return error_set(error, status, "--only matches none of the %zu cells",
                         project->cells.count);
    choose_enabled(arena, project);
    return choose_remaining(arena, project).count ||
           error_set(error, status,
                     "none of these cells is enabled; --enabled true takes them all the same");
}
