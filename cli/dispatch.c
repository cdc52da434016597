/* gridci dispatch */
#include "cli/choosing.h"
#include "cli/following.h"
#include "orchestrator/dispatch/retry.h"

/* Cells are chosen here, not by the workflow, so that a mistake costs no run. */
static bool choose_cell_ids(struct invocation *invocation, struct strings *ids, struct error *error)
{
    struct project project;
    struct cells cells = {0};
    if (!choosing_load_cells(invocation, &project, &cells, error))
        return false;
    array_each (cell, &cells)
        array_push(invocation->arena, ids, project_cell_slug(invocation->arena, &project, cell));
    return cells.count || invocation->options.changed ||
           error_set(error, STATUS_USAGE, "--only matches none of the %zu cells",
                     project.cells.count);
}

static bool start(struct following *following, struct error *error)
{
    struct invocation *invocation = following->invocation;
    const struct options *options = &invocation->options;
    const struct github_site *site = &following->github.site;
    struct follower *follower = &following->follower;
    struct order_request request = {following->folder, options->workflow, options->ref,
                                    options->inputs, options->tests};
    bool choosing = options->only.count || options->changed;
    if (choosing && !choose_cell_ids(invocation, &request.cells, error))
        return false;
    if (choosing && !request.cells.count) {
        view_say(&follower->view, STYLE_PLAIN, "No cell needs the changes since %s",
                 options->changed);
        return true;
    }

    struct order order;
    if (!order_prepare(&following->github, invocation->arena, &request, &invocation->terminal,
                       &order, error))
        return false;
    bool resumed = ledger_resume_order(&follower->ledger, following->ledgers, site, &order);
    if (!resumed && !ledger_create(&follower->ledger, following->ledgers, site, &order, error))
        return false;
    view_say(&follower->view, STYLE_PLAIN, "%s %s on %s%s in %s",
             resumed ? "Resuming the unfinished dispatch of" : "Dispatching", order.workflow,
             order.ref,
             *order.commit ? arena_format(invocation->arena, " (%.7s)", order.commit) : "",
             site->repository);
    follower->retry = !options->no_wait;
    following->cancel_on_stop = options->cancel;
    return retry_resume(follower, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    if (options->cancel && options->no_wait)
        return error_set(error, STATUS_USAGE,
                         "--cancel makes Ctrl-C cancel the run, so it cannot go with --no-wait");
    return following_run(invocation, options->repo, start, error);
}

const struct cli_command dispatch_command = {
    .name = "dispatch",
    .bit = FOR_DISPATCH,
    .operands = "",
    .summary = "Starts a run on GitHub, and follows it to its report",
    .examples = "dispatch\n"
                "dispatch --only gpu=b200 --tests '*attention*'\n"
                "dispatch --repo acme/kernels --workflow bench.yml --ref v2 -f size=large",
    .run = run,
};
