#include "orchestrator/dispatch/queue.h"

#include "base/clock.h"
#include "base/text.h"
#include "orchestrator/github/runners.h"

/* The repository's runners and its organisation's, as far as the token may list them. */
struct fleet {
    bool listed, own_seen, shared_seen;
    struct github_runners runners;
};

static bool list_fleet(struct github *github, struct arena *arena, struct fleet *fleet,
                       struct error *error)
{
    const char *repository = github->site.repository;
    const char *owner = arena_copy(arena, repository, strcspn(repository, "/"));
    fleet->listed = true;
    fleet->own_seen = github_list_runners(github, arena, NULL, &fleet->runners, error);
    if (!fleet->own_seen && error->cause == GITHUB_INTERRUPTED)
        return false;
    /* A 404 means that the owner is a user, and so has no runners to share. */
    fleet->shared_seen =
        github_list_runners(github, arena, owner, &fleet->runners, error) || error->cause == 404;
    return fleet->shared_seen || error->cause != GITHUB_INTERRUPTED;
}

static const char *diagnose(struct arena *arena, const struct fleet *fleet,
                            const struct strings *labels)
{
    size_t idle = 0, busy = 0, offline = 0;
    const char *named_like_a_label = NULL;
    array_each (runner, &fleet->runners) {
        if (github_missing_labels(arena, runner, labels).count)
            named_like_a_label =
                github_has_label(labels, runner->name) ? runner->name : named_like_a_label;
        else if (!runner->online)
            offline++;
        else if (runner->busy)
            busy++;
        else
            idle++;
    }
    if (idle + busy + offline)
        return arena_format(
            arena, "of the runners that have them, %zu busy, %zu offline, %zu idle%s", busy,
            offline, idle,
            idle ? ". An idle one should take it: check its runner group, or cancel "
                   "the run and start it again"
                 : "");
    if (named_like_a_label)
        return arena_format(arena, "no runner has them: '%s' is a runner's name, not a label",
                            named_like_a_label);
    if (!fleet->own_seen)
        return "the token may not list runners, which takes admin rights";
    return fleet->shared_seen ? "no self-hosted runner has them"
                              : "none of the repository's runners has them, and the token may not "
                                "list the organisation's";
}

bool queue_report_waits(struct run_state *state, struct view *view, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct fleet fleet = {0};
    array_each (entry, &state->entries) {
        struct job_try *job_try = entry_last_try(*entry);
        if (!job_try || job_try->wait_reported || !remote_job_is_queued(&job_try->job))
            continue;
        double waited = remote_job_facts(&job_try->job, github_now(state->github)).queue_seconds;
        if (waited <= (*entry)->queue_timeout)
            continue;
        if (!fleet.listed && !list_fleet(state->github, &scratch, &fleet, error))
            return false;
        job_try->wait_reported = true;
        view_print_line(view, STYLE_YELLOW,
                        "%s has waited %s for a runner with the labels [%s]; %s",
                        (*entry)->job_name, duration_text(&scratch, waited),
                        text_join(&scratch, &job_try->job.labels, ", "),
                        diagnose(&scratch, &fleet, &job_try->job.labels));
    }
    return true;
}
