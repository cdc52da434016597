#include "orchestrator/local/local.h"

#include <sys/wait.h>
#include <time.h>

#include "base/file.h"
#include "base/process/child.h"
#include "orchestrator/local/exclusions.h"
#include "results/files.h"
#include "runners/compare/compare.h"
#include "runners/output/folder.h"

static void pass_on(struct child *child, const char *bytes, size_t length)
{
    const struct terminal *terminal = child->owner;
    descriptor_write(terminal->descriptor, bytes, length);
}

/* The folder may still hold an earlier run's result, which --failed needs. */
static bool run_in_container(struct arena *arena, struct loop *loop, struct local_cell *local,
                             struct error *error)
{
    const struct cell *cell = local->cell;
    struct cell_results results = {0};
    struct child child = {.owner = local->options.terminal, .on_output = pass_on};
    double started = (double)time(NULL);
    terminal_show_progress(local->options.terminal, "");
    if (!child_start(loop, &child, local->container, error))
        return false;
    child_wait(&child);
    child_release(&child);
    if (!results_read(arena, local->options.out, &results, error))
        return false;
    bool refused = WIFEXITED(child.wait_status) && WEXITSTATUS(child.wait_status) == STATUS_USAGE;
    bool has_result = results.count == 1 && results.items[0]->started >= started &&
                      (!refused || cell_result_status(results.items[0]) == STATUS_USAGE);
    if (refused && !has_result) {
        error_set(error, STATUS_USAGE, "%s did not run in its container", cell->name);
        error->cause = local->options.failed ? RUN_NOTHING_FAILED : 0;
        return false;
    }
    has_result &= WIFEXITED(child.wait_status) &&
                  (child.wait_status == 0) == (has_result && !cell_result_status(results.items[0]));
    local->result = has_result
                        ? *results.items[0]
                        : (struct cell_result){(cell->whole ?: cell)->name,
                                               cell_shard_text(arena, cell),
                                               cell->matrix,
                                               loop->stop_signal ? CELL_INTERRUPTED : CELL_MACHINE,
                                               "its container left no result",
                                               .optional = cell->settings.optional};
    return has_result || folder_forget(local->options.out, error);
}

/* A cell whose devices are broken is run all the same, so that it leaves a result that says so. */
static bool run_if_possible(struct arena *arena, struct supervisor *supervisor,
                            struct local_cell *local, struct error *error)
{
    const struct cell *cell = local->cell;
    struct environment environment = run_environment(arena, cell);
    struct health_request request = health_request_for(&cell->settings, &environment);
    struct health *health = arena_new(arena, struct health);
    terminal_show_progress(local->options.terminal,
                           arena_format(arena, "%s: checking the devices", cell->name));
    if (!supervisor->loop.stop_signal)
        *health = health_check(arena, &supervisor->loop, &request);

    if (supervisor->loop.stop_signal || health->absent) {
        local->reason = supervisor->loop.stop_signal
                            ? "interrupted"
                            : arena_format(arena, "%s: %s", device_kind_names[health->kind],
                                           health_failure(health)->detail);
        return folder_forget(local->options.out, error);
    }
    local->options.health = health;
    local->ran = local->container ? run_in_container(arena, &supervisor->loop, local, error)
                                  : compare_run_cell(arena, supervisor, cell, &local->options,
                                                     &local->result, error);
    if (local->ran)
        terminal_print(local->options.terminal, STYLE_PLAIN, "\n");
    else
        local->reason = "no test failed last time";
    return local->ran || error->cause == RUN_NOTHING_FAILED;
}

/* Two builds may have the same outputs, so the cells of one come before the next is made. */
static struct local_cell **in_order_of_builds(struct arena *arena, struct local_cells *cells)
{
    struct ARRAY_OF(struct local_cell *) order = {0};
    array_each (first, cells) {
        if (first->options.build)
            continue;
        struct build_outcome *outcome = arena_new(arena, struct build_outcome);
        const struct cell_build *build = first->cell->build;
        for (struct local_cell *local = first; local < cells->items + cells->count; local++) {
            if (local == first || (build && local->cell->build == build)) {
                local->options.build = outcome;
                array_push(arena, &order, local);
            }
        }
    }
    return order.items;
}

bool local_run(struct arena *arena, struct supervisor *supervisor, struct local_cells *cells,
               struct error *error)
{
    bool ran = false;
    bool stopped = false;
    bool nothing_failed = false;
    exclusions_apply(arena, cells);
    for (struct local_cell **next = in_order_of_builds(arena, cells); next && *next; next++) {
        struct local_cell *local = *next;
        error->cause = 0;
        if (stopped || local->reason) {
            local->reason = local->reason ?: "--fail-fast";
            if (!folder_forget(local->options.out, error))
                return false;
        } else if (!run_if_possible(arena, supervisor, local, error)) {
            return false;
        }
        ran = ran || local->ran;
        nothing_failed = nothing_failed || error->cause == RUN_NOTHING_FAILED;
        if (local->ran && local->result.state == CELL_FAILED && !local->result.optional)
            stopped = local->options.fail_fast;
    }
    return ran || !nothing_failed || supervisor->loop.stop_signal ||
           error_set(error, STATUS_USAGE, "--failed: no test failed last time in these cells");
}

void local_collect(struct local_cells *cells, struct matrix_run *run)
{
    array_each (local, cells) {
        const struct cell *cell = local->cell->whole ?: local->cell;
        if (local->ran) {
            if (!local->container)
                results_seal(run->arena, &local->result);
            matrix_run_add(run, &local->result, NULL);
        } else {
            matrix_run_leave_out(run, cell->name, cell->matrix, local->reason);
        }
    }
}
