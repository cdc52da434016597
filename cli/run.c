/* gridci run */
#include "cli/command.h"
#include "orchestrator/grid.h"

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct project project;
    struct cells chosen = {0};
    if (!command_load_cells(invocation, &project, &chosen, error))
        return false;
    if (!chosen.count)
        return error_set(error, STATUS_MACHINE, "no cell ran: --only matches none of the %zu",
                         project.cells.count);

    struct local_cells cells = {0};
    array_each (cell, &chosen) {
        struct run_options run_options = {
            .out = command_results_folder(invocation, &project, cell, options->out, error),
            .tests = options->tests,
            .terminal = &invocation->terminal,
            .verbose = options->verbose,
            .repeat_before = command_to_repeat(invocation, &project, cell),
            .repeat_after = "",
        };
        if (!run_options.out)
            return false;
        array_push(arena, &cells, {.cell = cell, .options = run_options});
    }

    struct supervisor supervisor;
    if (!guardian_start(arena, &supervisor, error) || !local_run(arena, &supervisor, &cells, error))
        return false;
    invocation->status = local_exit_status(&cells, &supervisor.loop);
    grid_print(&cells, &invocation->terminal);
    return !options->json || command_print_json(grid_to_value(arena, &cells), error);
}

const struct cli_command run_command = {
    .name = "run",
    .bit = FOR_RUN,
    .operands = "",
    .summary = "Runs every cell that this machine has the devices for",
    .examples = "run\n"
                "run --config examples/gridci.yml --only \"matrix.dtype == 'f16'\"\n"
                "run --device cpu --tests '*matmul*'",
    .run = run,
};
