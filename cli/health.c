/* gridci health */
#include "cli/command.h"
#include "runners/run.h"

/* Without a cell to go by it checks whatever the options ask for, and needs no project. */
static bool find_cell(struct invocation *invocation, struct cell *cell, struct error *error)
{
    const struct options *options = &invocation->options;
    if (!options->cell && !options->config && !options->only.count) {
        *cell = cell_without_project(invocation->arena, &options->settings);
        return true;
    }
    struct project project;
    const struct cell *chosen = command_load_cell(invocation, &project, error);
    if (chosen)
        *cell = *chosen;
    return chosen != NULL;
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct cell cell;
    struct supervisor supervisor;
    if (!find_cell(invocation, &cell, error) || !guardian_start(arena, &supervisor, error))
        return false;

    struct environment environment = run_environment(arena, &cell);
    struct health_request request = health_request_for(&cell.settings, &environment);
    request.only_count = false;
    if (settings_given(&options->settings, SETTING_TIMEOUT))
        request.timeout = options->settings.timeout;
    struct health health = health_check(arena, &supervisor.loop, &request);
    if (supervisor.loop.stop_signal) {
        invocation->status = STATUS_SIGNAL + supervisor.loop.stop_signal;
        return true;
    }
    invocation->status = health_failure(&health) ? STATUS_MACHINE : STATUS_PASSED;
    health_print(&health, &invocation->terminal, true);
    return !options->json || command_print_json(health_to_value(arena, &health), error);
}

const struct cli_command health_command = {
    .name = "health",
    .bit = FOR_HEALTH,
    .operands = "",
    .summary = "Checks this machine's devices",
    .examples = "health\n"
                "health --device cuda --devices 4\n"
                "health --cell cuda-f16 --json",
    .run = run,
};
