#include "orchestrator/init/static_cells.h"

#include <sys/param.h>

#include "base/data/json.h"
#include "orchestrator/github/entries.h"
#include "orchestrator/init/state.h"

/* Gitea fills in each label of `runs-on` as text, so a list must be taken apart. */
static const char *static_runs_on(struct arena *arena, const struct cells *cells)
{
    size_t most_labels = 1;
    array_each (cell, cells) {
        if (cell->placement.group)
            return "${{ matrix.gridci.runs-on }}";
        most_labels = MAX(most_labels, cell->placement.labels.count);
    }
    SCOPED_BUFFER(labels);
    buffer_add_text(&labels, "- ${{ matrix.gridci.runs-on[0] }}\n");
    for (size_t i = 1; i < most_labels; i++)
        buffer_format(&labels, "- ${{ matrix.gridci.runs-on[%zu] || matrix.gridci.runs-on[0] }}\n",
                      i);
    return buffer_keep(&labels, arena);
}

bool static_cells_fill(struct arena *arena, const struct project *project,
                       struct value *placeholders, struct error *error)
{
    const struct value *entries = entries_list(arena, project, &project->cells, error);
    if (!entries)
        return false;
    SCOPED_BUFFER(lines);
    array_each (entry, &entries->items)
        buffer_format(&lines, "- %s\n", json_text(arena, *entry));
    if (strstr(buffer_text(&lines), "${{"))
        return error_at(error, (struct position){project->path},
                        "--static cannot write out a matrix whose values hold ${{");
    value_put_text(arena, placeholders, "ENTRIES", buffer_keep(&lines, arena));
    value_put_text(arena, placeholders, "LABELS", static_runs_on(arena, &project->cells));
    value_put_text(arena, placeholders, "IF_CHOSEN", "if: env.GRIDCI_CHOSEN == 'true'");
    array_each (cell, &project->cells)
        if (cell->placement.container)
            value_put_text(arena, placeholders, "CONTAINER", "yes");
    return true;
}

const char *static_cells_find_missing(struct arena *arena, const struct project *project,
                                      const char *workflow)
{
    /* The cells may depend on the event, so they are read as init reads them. */
    struct project_options options = init_project_options(project_name(arena, project->path));
    struct project *written = arena_new(arena, struct project);
    struct error error;
    if (!project_load(arena, project->path, &options, written, &error))
        return NULL;
    const struct value *entries = entries_list(arena, written, &written->cells, &error);
    for (size_t i = 0; entries && i < entries->items.count; i++)
        if (!strstr(workflow, json_text(arena, entries->items.items[i])))
            return written->cells.items[i].name;
    return NULL;
}
