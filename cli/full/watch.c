/* gridci watch */
#include "cli/full/following.h"
#include "orchestrator/dispatch/locate.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/dispatch/pull_request.h"
#include "orchestrator/dispatch/retry.h"

static const char *name_of_run(const struct options *options)
{
    return options->operands.count ? options->operands.items[0] : NULL;
}

static bool start(struct following *following, struct error *error)
{
    struct arena *arena = following->invocation->arena;
    const struct options *options = &following->invocation->options;
    struct follower *follower = &following->follower;
    struct run_query query = {name_of_run(options), options->workflow, following->folder};
    const struct value *json = locate_run(follower, &query, error);
    int64_t id = github_number(json, "id");
    if (json && options->original)
        json = pull_request_find_original(&following->github, json, &id, error)
                   ? poll_get_run(&following->github, arena, id, error)
                   : NULL;
    if (!json)
        return false;
    const char *title = value_get_text(json, "display_title", "");
    struct remote_run *run = run_state_add_run(&follower->state, id);
    run->title = title;
    run->branch = value_get_text(json, "head_branch", "");
    bool own = dispatch_record_resume_run(&follower->record, following->records,
                                          &following->github.site, id, title);
    if (own)
        follower->record.dispatches.items[0]->run = id;
    if (options->cancel)
        return follow_cancel(follower, error);
    follower->retry = options->retry || (own && !options->no_wait);
    return !own || retry_resume(follower, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    if (options->cancel && options->retry)
        return error_set(error, STATUS_USAGE, "--cancel and --retry cannot go together");
    const char *repository = locate_repository(invocation->arena, name_of_run(options));
    return following_run(invocation, repository ?: options->repo, start, error);
}

const struct cli_command watch_command = {
    .name = "watch",
    .bit = FOR_WATCH,
    .operands = "[RUN | BRANCH | PULL-REQUEST]",
    .most_operands = 1,
    .summary = "Follows a run on GitHub to its report; by default that of this commit",
    .examples = "watch\n"
                "watch https://github.com/acme/kernels/pull/812\n"
                "watch --retry main\n"
                "watch --cancel 12345678901",
    .run = run,
};
