/* gridci dispatch */
#include "base/text.h"
#include "cli/core/request.h"
#include "cli/full/following.h"
#include "cli/plan/choosing.h"
#include "cli/runner/test.h"
#include "matrix/expr/inputs.h"
#include "orchestrator/dispatch/retry.h"
#include "orchestrator/dispatch/send.h"
#include "orchestrator/git/git.h"

/* Cells are chosen here, not by the workflow, so that a mistake costs no run. */
static bool choose_cell_ids(struct invocation *invocation, struct strings *ids, struct error *error)
{
    struct project project;
    struct cells cells = {0};
    struct project_options options = command_project_options(invocation);
    options.trigger.event = "workflow_dispatch";
    options.trigger.ignore_unknown_inputs = true;
    if (!choosing_load_cells(invocation, &options, &project, &cells, error))
        return false;
    array_each (cell, &cells)
        array_push(invocation->arena, ids, project_cell_slug(invocation->arena, &project, cell));
    return cells.count || choosing_refuse_none(invocation, &project, STATUS_USAGE, error);
}

static void announce(struct following *following, const char *doing,
                     const struct dispatch_spec *spec)
{
    struct arena *arena = following->invocation->arena;
    const char *other = spec_other_commit(spec->inputs);
    const char *commit = *other          ? arena_format(arena, ", to test %.40s,", other)
                         : *spec->commit ? arena_format(arena, " (%.7s)", spec->commit)
                                         : "";
    view_print_line(&following->follower.view, STYLE_PLAIN, "%s %s on %s%s in %s", doing,
                    spec->workflow, spec->ref, commit, following->github.site.repository);
}

static bool resume_or_send(struct following *following, const struct dispatch_spec *spec,
                           struct error *error)
{
    const struct github_site *site = &following->github.site;
    struct follower *follower = &following->follower;
    if (dispatch_record_resume_spec(&follower->record, following->records, site, spec)) {
        announce(following, "Resuming the unfinished dispatch of", spec);
        if (send_check_runs(follower, error) && retry_resume(follower, error))
            return true;
        if (error->cause != SEND_NO_RUN)
            return false;
        view_print_line(&follower->view, STYLE_YELLOW, "Starting again, because %s",
                        error->message);
        dispatch_record_discard(&follower->record);
        follower->state.runs.count = 0;
    }
    if (!dispatch_record_create(&follower->record, following->records, site, spec, error))
        return false;
    announce(following, "Dispatching", spec);
    return retry_resume(follower, error);
}

/* A runner knows none of the user's names for commits, so it is sent the id. */
static bool resolve_against(struct following *following, struct given_option *given,
                            struct error *error)
{
    struct arena *arena = following->invocation->arena;
    SCOPED_CHECKOUT(checkout);
    struct remote remote;
    if (following->invocation->options.repo ||
        !checkout_open(arena, following->folder, &checkout, &(struct error){0}) ||
        !checkout_remote(&checkout, &remote) ||
        text_starts_with(checkout_full_ref(&checkout, given->text) ?: "", "refs/tags/"))
        return true;
    const char *name = given->text;
    given->text =
        checkout_commit(&checkout, name)
            ?: checkout_commit(&checkout, arena_format(arena, "%s/%s", remote.name, name));
    if (!given->text)
        return error_set(error, STATUS_USAGE,
                         "--against: this repository has no branch, tag or commit '%.200s'", name);
    return checkout_is_pushed(&checkout, &remote, given->text) ||
           error_set(error, STATUS_USAGE, "--against: %.200s is at %.7s, which is not pushed", name,
                     given->text);
}

static bool start(struct following *following, struct error *error)
{
    struct invocation *invocation = following->invocation;
    const struct options *options = &invocation->options;
    struct follower *follower = &following->follower;
    struct spec_request request = {following->folder, options->workflow, options->ref,
                                   options->inputs, options->tests};
    request.changes_shards = settings_given(&options->settings, SETTING_SHARDS);
    bool choosing = options->only.count || options->changed || options->failed_in ||
                    settings_given(&options->settings, SETTING_ENABLED);
    if (choosing && !choose_cell_ids(invocation, &request.cells, error))
        return false;
    if (choosing && !request.cells.count) {
        view_print_line(&follower->view, STYLE_PLAIN, "No cell needs the changes since %s",
                        options->changed);
        return true;
    }

    array_each (given, &options->given)
        if (text_equal(given->name, "against") && !resolve_against(following, given, error))
            return false;
    if (!(request.options = request_make(invocation, following->folder, error)))
        return false;
    temporary_sweep(follower, following->folder); /* a run that was left may hold the runner */
    following->branch.project_folder = following->folder;
    if (options->worktree &&
        !temporary_push(follower, &following->branch, &options->added, options->yes, error))
        return false;
    request.ref = following->branch.name ?: request.ref;

    struct dispatch_spec spec;
    if (!spec_prepare(&following->github, invocation->arena, &request, &invocation->terminal, &spec,
                      error))
        return false;
    follower->retry = !options->no_wait;
    following->cancel_on_stop = options->cancel;
    return resume_or_send(following, &spec, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    if (options->cancel && options->no_wait)
        return error_set(error, STATUS_USAGE,
                         "--cancel makes Ctrl-C cancel the run, so it cannot go with --no-wait");
    if ((options->added.count || options->yes) && !options->worktree)
        return error_set(error, STATUS_USAGE, "--add and --yes go with --worktree");
    const struct value *inputs = inputs_parse(invocation->arena, &options->inputs, error);
    if (!inputs)
        return false;
    if (options->worktree && (options->ref || *spec_other_commit(inputs)))
        return error_set(error, STATUS_USAGE,
                         "--worktree tests your files, and no other ref or commit");
    if (options->as && !options->after_dashes.count)
        return error_set(error, STATUS_USAGE, "--as needs a command after --");
    return test_read_repeats(invocation, &(struct run_options){0}, error) &&
           following_run(invocation, options->repo, start, error);
}

const struct cli_command dispatch_command = {
    .name = "dispatch",
    .bit = FOR_DISPATCH,
    .operands = "[-- COMMAND...]",
    .takes_dashes = true,
    .summary = "Starts a run on GitHub, and follows it to its report",
    .examples = "dispatch\n"
                "dispatch --only gpu=b200 --tests '*attention*'\n"
                "dispatch --worktree --only gpu=b200 -- gemm_test.c\n"
                "dispatch --worktree --against main --tests 'bench::*'\n"
                "dispatch --failed-in 12345678901 --repeat 100 --keep-going\n"
                "dispatch --repo acme/kernels --workflow bench.yml --ref v2 -f size=large",
    .run = run,
};
