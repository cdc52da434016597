/* gridci plan, for a project file or a matrix file. */
#include "base/clock.h"
#include "base/text.h"
#include "cli/plan/choosing.h"
#include "cli/plan/plan.h"
#include "cli/plan/sheet.h"
#include "matrix/choice/choose.h"
#include "matrix/project/build.h"
#include "orchestrator/init/features.h"

static struct value *builds_to_value(struct arena *arena, const struct cells *cells)
{
    struct build_groups groups = build_group_cells(arena, cells);
    struct value *list = value_list(arena);
    array_each (group, &groups) {
        const struct cell_build *build = group->build;
        struct value *map = plan_cell_to_value(arena, build->name, &value_null, &build->placement);
        value_put(arena, map, "outputs", value_from_strings(arena, &build->outputs));
        value_append(arena, list, map);
    }
    return list;
}

static struct value *jobs_to_value(struct arena *arena, const struct project *project,
                                   const struct cells *cells)
{
    struct value *list = value_list(arena);
    array_each (cell, cells) {
        struct value *map = plan_cell_to_value(arena, cell->name, cell->matrix, &cell->placement);
        struct strings suites = cell_suite_names(arena, cell);
        value_put_text(arena, map, "shard", cell_shard_text(arena, cell));
        if (!project->bare_matrix) {
            value_put(arena, map, "settings", settings_to_value(arena, &cell->settings));
            value_put_text(arena, map, "build", cell->build ? cell->build->name : NULL);
            value_put(arena, map, "suites", value_from_strings(arena, &suites));
        }
        value_append(arena, list, map);
    }
    struct value *dropped = value_list(arena);
    array_each (cell, &project->cells)
        if (cell->dropped)
            plan_add_dropped(arena, dropped, cell->name, cell->dropped);

    struct value *job = value_map(arena);
    value_put_text(arena, job, "id", CELL_DEFAULT_NAME);
    value_put(arena, job, "cells", list);
    value_put(arena, job, "dropped", dropped);
    struct value *builds = builds_to_value(arena, cells);
    if (builds->items.count)
        value_put(arena, job, "builds", builds);
    struct value *jobs = value_list(arena);
    value_append(arena, jobs, job);
    return jobs;
}

/* `values` is what settings_to_value gives. */
static const char *setting_text(struct arena *arena, const struct value *values, int id)
{
    const struct value *value = value_get(values, settings_table[id].name);
    if (value->type == VALUE_NUMBER && settings_table[id].type == TYPE_DURATION)
        return duration_text(arena, value->number);
    if (value->type == VALUE_NUMBER && settings_table[id].type == TYPE_SIZE)
        return arena_format(arena, "%gGiB", value->number / (1 << 30));
    return sheet_text(arena, value);
}

static bool any_gives(const struct cells *cells, int id)
{
    array_each (cell, cells)
        if (settings_given(&cell->settings, id))
            return true;
    return false;
}

static void put_settings(struct sheet *sheet, const struct cells *cells, const struct cell *cell)
{
    struct arena *arena = sheet->arena;
    const struct value *values = settings_to_value(arena, &cell->settings);
    struct strings suites = cell_suite_names(arena, cell);
    if (cell->build)
        sheet_put(sheet, SHEET_COLUMN, "build", cell->build->name);
    sheet_put(sheet, SHEET_COLUMN, "suites",
              suites.count ? text_join(arena, &suites, ", ") : "none");
    for (int id = 0; id < SETTING_COUNT; id++)
        if (id != SETTING_DEVICE && id != SETTING_DEVICES && id != SETTING_SHARDS &&
            id != SETTING_ENV && id != SETTING_ENABLED && any_gives(cells, id))
            sheet_put(sheet, SHEET_COLUMN, settings_table[id].name,
                      setting_text(arena, values, id));
    array_each (variable, &value_get(values, "env")->members)
        sheet_put(sheet, SHEET_NOTE, arena_format(arena, "env.%s", variable->key),
                  variable->value->text);
}

static void print_table(struct invocation *invocation, const struct project *project,
                        const struct cells *cells)
{
    struct sheet sheet = {invocation->arena};
    array_each (cell, cells) {
        const char *device = device_kind_names[cell->settings.device];
        if (cell->settings.devices > 1)
            device = arena_format(sheet.arena, "%d x %s", cell->settings.devices, device);
        sheet_add_cell(&sheet, cell->name);
        if (!project->bare_matrix) {
            sheet_put(&sheet, SHEET_COLUMN, "device", device);
            sheet_put_placement(&sheet, &cell->placement);
            put_settings(&sheet, cells, cell);
        }
        sheet_put_matrix(&sheet, cell->matrix);
    }
    sheet_print(&sheet, &invocation->terminal, "");
}

static bool same_place(struct position a, struct position b)
{
    return a.file == b.file && a.line == b.line && a.column == b.column;
}

/* Adds the settings that are given, and were not already so in `before`, which may be NULL. */
static void add_settings(struct table *table, const char *indent, const struct settings *settings,
                         const struct settings *before)
{
    struct arena *arena = table->arena;
    const struct value *values = settings_to_value(arena, settings);
    for (int id = 0; id < SETTING_COUNT; id++) {
        const char *label = arena_format(arena, "%s%s", indent, settings_table[id].name);
        if (!settings_given(settings, id) ||
            (before && same_place(before->given_at[id], settings->given_at[id])))
            continue;
        if (settings_table[id].type == TYPE_VARIABLES)
            details_add_map(table, label, value_get(values, settings_table[id].name));
        else
            details_add(table, label, setting_text(arena, values, id), settings->given_at[id]);
    }
}

static void print_details(struct terminal *terminal, const struct project *project,
                          const struct cell *cell)
{
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};
    details_add_map(&table, "matrix", cell->matrix);
    details_add_placement(&table, &cell->placement, project->root);
    add_settings(&table, "", &cell->settings, NULL);
    if (cell->build)
        details_add(&table, "build", cell->build->name, cell->build->at);
    array_each (suite, &cell->suites) {
        details_add(&table, arena_format(&scratch, "suite %s", suite->name),
                    arena_format(&scratch, "%s: %s", suite->kind,
                                 text_join(&scratch, &suite->subjects, " ")),
                    suite->at);
        add_settings(&table, "  ", &suite->settings, &cell->settings);
    }
    array_each (override, &cell->overrides) {
        details_add(&table, "override", text_join(&scratch, &override->tests, ", "), override->at);
        if (override->skip == SKIP_YES)
            details_add(&table, "  skip", override->reason ?: "true", (struct position){0});
        if (override->until)
            details_add(&table, "  until", override->until, (struct position){0});
        add_settings(&table, "  ", &override->layer, NULL);
    }
    terminal_print(terminal, STYLE_BOLD, "%s\n", cell->name);
    table_print(&table, terminal, "  ");
    terminal_print(terminal, STYLE_PLAIN, "\n");
}

static void print_builds(struct terminal *terminal, const struct cells *cells)
{
    SCOPED_ARENA(scratch);
    struct build_groups groups = build_group_cells(&scratch, cells);
    array_each (group, &groups) {
        const struct placement *placement = &group->build->placement;
        const char *labels = text_join(&scratch, &placement->labels, ", ");
        const char *image = value_get_text(placement->container, "image", "");
        terminal_print(terminal, STYLE_PLAIN, "build %s: for %zu cell%s%s%s%s%s\n",
                       group->build->name, group->cells.count, text_plural(group->cells.count),
                       *labels ? ", on " : "", labels, *image ? ", in " : "", image);
    }
}

static void print_plan(struct invocation *invocation, const struct project *project,
                       const struct cells *cells)
{
    struct terminal *terminal = &invocation->terminal;
    bool verbose = invocation->options.verbose;
    if (verbose)
        array_each (cell, cells)
            print_details(terminal, project, cell);
    else
        print_table(invocation, project, cells);
    print_builds(terminal, cells);

    bool any_dropped = false;
    array_each (cell, &project->cells) {
        any_dropped = any_dropped || cell->dropped;
        if (verbose && cell->dropped)
            terminal_print(terminal, STYLE_PLAIN, "dropped %s: %s\n", cell->name, cell->dropped);
    }
    terminal_print(terminal, STYLE_DIM, "%zu of %zu cell%s%s\n", cells->count, project->cells.count,
                   text_plural(project->cells.count),
                   any_dropped && !verbose ? "; --verbose says why the others were dropped" : "");
}

/* --cell names one cell, as for `gridci test`, or is a JSON list of several. */
static bool choose(struct invocation *invocation, struct project *project, struct cells *cells,
                   struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *wanted = invocation->options.cell;
    bool is_list = wanted && *wanted == '[' && text_ends_with(wanted, "]");
    if ((is_list && !choose_listed(arena, project, wanted, error)) ||
        !choosing_apply(invocation, project, cells, error))
        return false;
    if (!wanted || is_list)
        return true;
    const struct cell *cell = choose_one(arena, project, cells, wanted, error);
    *cells = (struct cells){0};
    if (cell)
        array_push(arena, cells, *cell);
    return cell != NULL;
}

static bool print_runners(struct invocation *invocation, const struct project *project,
                          const struct cells *cells, struct error *error)
{
    struct demands demands = {0};
    array_each (cell, cells)
        array_push(invocation->arena, &demands, {cell->name, cell->placement});
    return plan_print_runners(invocation, project->path, &demands, error);
}

bool plan_project(struct invocation *invocation, const struct value *root, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct project project;
    struct warnings warnings = {arena};
    struct cells cells;
    struct project_options given = command_project_options(invocation);
    if (!project_read(arena, root, &given, &project, error))
        return false;
    project_warn(&project, &warnings);
    features_warn(&project, &warnings);
    choosing_print_warnings(&warnings);
    if (!choose(invocation, &project, &cells, error) ||
        (options->out && !plan_save(arena, options->out, &project, &cells, error)) ||
        (options->github_output && !plan_write_outputs(invocation, &project, &cells, error)))
        return false;
    plan_hide_secrets(arena, &cells);
    if (options->runners)
        return print_runners(invocation, &project, &cells, error);
    if (options->json)
        return plan_print_json(arena, jobs_to_value(arena, &project, &cells), &warnings, error);
    print_plan(invocation, &project, &cells);
    return true;
}
