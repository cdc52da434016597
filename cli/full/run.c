/* gridci run */
#include "base/os.h"
#include "cli/core/container.h"
#include "cli/plan/choosing.h"
#include "cli/runner/test.h"
#include "orchestrator/local/grid.h"
#include "orchestrator/report/output/publish.h"

static bool add_cell(struct invocation *invocation, const struct project *project,
                     const struct cell *cell, struct local_cells *cells, struct error *error)
{
    struct local_cell local = {.cell = cell};
    if (!run_options_from(invocation, project, cell, &local.options, error))
        return false;
    local.options.one_of_several = true;
    local.options.drawn_seed =
        cells->count ? cells->items->options.drawn_seed : (int)(os_random() % LARGEST_SEED) + 1;
    local.options.out =
        command_results_folder(invocation, project, cell, invocation->options.out, error);
    if (!local.options.out || (invocation->options.container && cell->placement.container &&
                               !(local.container = container_command(invocation, project, cell,
                                                                     local.options.out, error))))
        return false;
    array_push(invocation->arena, cells, local);
    return true;
}

static bool run_nothing(struct invocation *invocation, struct project *project, struct error *error)
{
    if (!choosing_refuse_none(invocation, project, STATUS_MACHINE, error))
        return error_wrap(error, "no cell ran");
    terminal_print(&invocation->terminal, STYLE_PLAIN, "the changes since %s need no cell\n",
                   invocation->options.changed);
    return !invocation->options.json ||
           command_print_json(grid_to_value(invocation->arena, &(struct local_cells){0}), error);
}

static bool report(struct invocation *invocation, const struct project *project,
                   const struct local_cells *cells, struct matrix_run *run, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct publication publication = {.project_folder = project->folder,
                                      .config = options->config,
                                      .database = options->db,
                                      .folder = options->out,
                                      .retention = {project, .options = &options->settings},
                                      .failures_shown = true,
                                      .terminal = &invocation->terminal};
    grid_print(cells, &invocation->terminal);
    test_warn_of_prepare(invocation, cells->items->cell);
    if (!report_publish(run, &publication, error)) {
        /* The tests' verdict matters more than the page about them. */
        if (invocation->status == STATUS_PASSED)
            return false;
        terminal_print(&invocation->terminal, STYLE_YELLOW, "no report: %s\n", error->message);
    }
    struct value *document = grid_to_value(arena, cells);
    value_put_text(arena, document, "report", publication.page);
    if (value_get_items(publication.document, "comparisons")->count) {
        value_put(arena, document, "comparisons", value_get(publication.document, "comparisons"));
        value_put(arena, document, "against", value_get(publication.document, "against"));
    }
    return !options->json || command_print_json(document, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct project project;
    struct cells chosen;
    struct project_options given = command_project_options(invocation);
    if (!choosing_load_cells(invocation, &given, &project, &chosen, error))
        return false;
    array_each (cell, &project.cells)
        if (options->verbose && cell->dropped)
            terminal_print(&invocation->terminal, STYLE_DIM, "dropped %s: %s\n", cell->name,
                           cell->dropped);
    if (!chosen.count)
        return run_nothing(invocation, &project, error);

    struct local_cells cells = {0};
    array_each (cell, &chosen)
        if (!add_cell(invocation, &project, cell, &cells, error))
            return false;
    struct supervisor supervisor;
    if (!guardian_start(arena, &supervisor, error) || !local_run(arena, &supervisor, &cells, error))
        return false;
    struct matrix_run matrix_run = {.arena = arena};
    local_collect(&cells, &matrix_run);
    int signal = supervisor.loop.stop_signal;
    invocation->status = signal ? STATUS_SIGNAL + signal : (int)matrix_run_status(&matrix_run);
    array_each (local, &cells)
        if (options->failed_in && !local->ran && invocation->status == STATUS_PASSED)
            invocation->status = STATUS_MACHINE; /* its failures were not repeated */
    return report(invocation, &project, &cells, &matrix_run, error);
}

const struct cli_command run_command = {
    .name = "run",
    .bit = FOR_RUN,
    .operands = "",
    .summary = "Runs every cell that this machine has the devices for",
    .examples = "run\n"
                "run --changed origin/main --only 'dtype=f16|bf16'\n"
                "run --device cpu --tests '*matmul*'",
    .run = run,
};
