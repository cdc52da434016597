/* gridci plan */
#include "base/clock.h"
#include "base/document.h"
#include "base/json.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/command.h"
#include "matrix/choose.h"
#include "matrix/coerce.h"

static struct strings suite_names(struct arena *arena, const struct cell *cell)
{
    struct strings names = {0};
    array_each (suite, &cell->suites)
        array_push(arena, &names, suite->name);
    return names;
}

static struct value *cell_to_value(struct arena *arena, const struct project *project,
                                   const struct cell *cell)
{
    const struct placement *placement = &cell->placement;
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", cell->name);
    value_put(arena, map, "matrix", cell->matrix);
    value_put(arena, map, "runs-on", value_from_strings(arena, &placement->labels));
    value_put_text(arena, map, "runner-group", placement->group);
    value_put(arena, map, "container", placement->container ? placement->container : &value_null);
    if (!project->bare_matrix) {
        struct strings suites = suite_names(arena, cell);
        value_put(arena, map, "settings", settings_to_value(arena, &cell->settings));
        value_put(arena, map, "suites", value_from_strings(arena, &suites));
    }
    return map;
}

static struct value *plan_to_value(struct arena *arena, const struct project *project,
                                   const struct cells *cells)
{
    struct value *list = value_list(arena);
    array_each (cell, cells)
        value_append(arena, list, cell_to_value(arena, project, cell));
    struct value *job = value_map(arena);
    value_put_text(arena, job, "id", "test");
    value_put(arena, job, "cells", list);
    struct value *jobs = value_list(arena);
    value_append(arena, jobs, job);
    struct value *plan = value_map(arena);
    value_put(arena, plan, "jobs", jobs);
    return plan;
}

static void add_cell(struct table *table, const struct project *project, const struct cell *cell)
{
    struct arena *arena = table->arena;
    const struct settings *settings = &cell->settings;
    const char *device = device_kind_names[settings->device];
    struct strings suites = suite_names(arena, cell);
    table_start_row(table);
    table_add(table, STYLE_PLAIN, cell->name);
    if (project->bare_matrix) {
        table_add(table, STYLE_DIM, json_text(arena, cell->matrix));
        return;
    }
    table_add(table, STYLE_PLAIN,
              settings->devices > 1 ? arena_format(arena, "%d x %s", settings->devices, device)
                                    : device);
    table_add(table, STYLE_PLAIN, duration_text(arena, settings->timeout));
    table_add(table, STYLE_PLAIN, text_join(arena, &suites, ", "));
    table_add(table, STYLE_PLAIN, text_join(arena, &cell->placement.labels, ", "));
}

static void print_plan(struct invocation *invocation, const struct project *project,
                       const struct cells *cells)
{
    struct table table = {.arena = invocation->arena};
    struct strings headings = text_split(
        table.arena, project->bare_matrix ? "cell matrix" : "cell device timeout suites runs-on",
        " ");
    table_start_row(&table);
    array_each (heading, &headings)
        table_add(&table, STYLE_BOLD, *heading);
    array_each (cell, cells)
        add_cell(&table, project, cell);
    table_print(&table, &invocation->terminal, "");
    terminal_print(&invocation->terminal, STYLE_DIM, "%zu of %zu cell%s\n", cells->count,
                   project->cells.count, text_plural(project->cells.count));
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    const char *path = options->operands.count ? options->operands.items[0]
                                               : command_project_path(invocation, error);
    const struct value *root = path ? document_load(arena, path, error) : NULL;
    struct project project;
    struct cells cells = {0};
    if (!root || !project_read(arena, root, &options->settings, &project, error) ||
        !choose_cells(arena, &project, &options->only, &cells, error))
        return false;
    if (options->json)
        return command_print_json(plan_to_value(arena, &project, &cells), error);
    print_plan(invocation, &project, &cells);
    return true;
}

const struct cli_command plan_command = {
    .name = "plan",
    .bit = FOR_PLAN,
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Shows the cells of a project file or a matrix file",
    .examples = "plan\n"
                "plan .github/matrix.json --json\n"
                "plan --only \"matrix.device == 'cuda'\"",
    .run = run,
};
