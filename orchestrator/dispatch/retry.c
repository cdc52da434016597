#include "orchestrator/dispatch/retry.h"

#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/dispatch/pull_request.h"
#include "orchestrator/dispatch/send.h"

enum {
    MOST_ATTEMPTS = 50, /* GitHub's limit */
    MOST_ASKS = 10,
    MOST_RUNS_SEARCHED = 1000,
};

/* Each time that the record has sent the cell counts, even if that run never came to it. */
static int retries_used(const struct follower *follower, const struct entry *entry, bool *underway)
{
    int sent = 0;
    array_each (dispatch, &follower->record.dispatches) {
        if (!entry->cell_id || text_index(entry->cell_id, (*dispatch)->cells.items) < 0)
            continue;
        sent++;
        array_each (run, &follower->state.runs)
            *underway |=
                (*run)->id == (*dispatch)->run && !(*run)->ended && !entry_try_in(entry, *run);
    }
    return MAX(sent + entry->reruns, (int)entry->tries.count - 1);
}

/* Another runner on which the same step has failed, or NULL. */
static const char *other_runner_with_that_failure(const struct entry *entry)
{
    const struct job_try *last = entry_last_try(entry);
    array_each (each, &entry->tries) {
        const struct job_try *job_try = *each;
        if (job_try->judgement.setup_step && last->judgement.setup_step &&
            text_equal(job_try->judgement.setup_step, last->judgement.setup_step) &&
            !text_equal(job_try->job.runner, last->job.runner))
            return job_try->job.runner;
    }
    return NULL;
}

/* Says why, once, when a machine's fault is not to be retried. */
static bool is_due(struct follower *follower, struct entry *entry)
{
    const struct job_try *last = entry_last_try(entry);
    if (entry->given_up || !last || !last->judged || last->judgement.state != CELL_MACHINE ||
        try_only_echoes(&follower->state, last))
        return false;
    /* The other cells have not waited for it, and would all run again after it. */
    if (entry->is_build && entry->optional)
        return false;
    bool underway = last->attempt < entry->rerun_attempt && !last->run->ended;
    int used = retries_used(follower, entry, &underway);
    if (underway)
        return false;
    const char *other = other_runner_with_that_failure(entry);
    if (other)
        view_print_line(
            &follower->view, STYLE_YELLOW,
            "%s: %s failed on both %s and %s, so the environment is at fault; no more retries",
            entry->job_name, last->judgement.setup_step, other, last->job.runner);
    else if (used >= entry->machine_retries)
        view_print_line(&follower->view, STYLE_YELLOW, "%s: no retry is left (machine-retries: %d)",
                        entry->job_name, entry->machine_retries);
    entry->given_up = other || used >= entry->machine_retries;
    return !entry->given_up;
}

static const char *names_of(struct arena *arena, const struct entries *entries)
{
    struct strings names = {0};
    array_each (entry, entries)
        array_push(arena, &names, (*entry)->job_name);
    return text_join(arena, &names, ", ");
}

/* A retry that GitHub refuses must not cost the user the report. */
static bool give_up(struct follower *follower, const struct entries *entries,
                    const struct error *error)
{
    if (error->status != STATUS_USAGE || follower->no_wait)
        return false;
    SCOPED_ARENA(scratch);
    view_print_line(&follower->view, STYLE_YELLOW, "Cannot retry %s: %s",
                    names_of(&scratch, entries), error->message);
    array_each (entry, entries)
        (*entry)->given_up = true;
    return true;
}

static bool send_again(struct follower *follower, const struct entries *cells, struct error *error)
{
    struct run_state *state = &follower->state;
    struct strings ids = {0};
    array_each (entry, cells)
        array_push(state->arena, &ids, (*entry)->cell_id);
    struct dispatch *dispatch =
        dispatch_record_add(&follower->record, &ids, run_state_first_run(state)->commit);
    if (!send_and_find(follower, dispatch, error))
        return give_up(follower, cells, error);
    view_print_line(&follower->view, STYLE_YELLOW, "Sent %s again, as run %" PRId64,
                    names_of(state->arena, cells), dispatch->run);
    return true;
}

static bool await_attempt(struct follower *follower, const struct remote_run *run,
                          struct lookup_timeout timeout, bool *begun, struct error *error)
{
    struct github *github = follower->state.github;
    do {
        SCOPED_ARENA(scratch);
        const struct value *json = poll_get_run(github, &scratch, run->id, error);
        if (!json)
            return false;
        *begun = poll_attempt_of(json) > run->attempt;
        if (*begun || !lookup_timeout_allows_more(&timeout, github))
            return true;
    } while (follow_pause(follower, error));
    return false;
}

/* Whatever the answer, the run's attempt number tells whether the rerun has begun. */
static bool ask_for_rerun(struct follower *follower, const struct remote_run *run, const char *path,
                          struct error *error)
{
    for (int asks = 0; asks < MOST_ASKS; asks++) {
        SCOPED_ARENA(scratch);
        struct github_call call = {
            .method = "POST",
            .path = path,
            .needs = "actions: write, unless the run is over 30 days old",
            .not_found = "this server has no reruns",
            .arena = &scratch,
        };
        bool accepted = github_send(follower->state.github, &call, error);
        bool refused = !accepted && error->cause != GITHUB_UNANSWERED;
        bool begun = false;
        /* It is also a 403 when somebody else has just asked. */
        struct lookup_timeout timeout =
            refused ? (struct lookup_timeout){.polls = 3} : NEW_RUN_TIMEOUT;
        if ((refused && error->cause != 403) ||
            !await_attempt(follower, run, timeout, &begun, error))
            return false;
        if (begun)
            return true;
        if (refused) {
            *error = call.error;
            return false;
        }
    }
    return error_set(error, STATUS_MACHINE, "run %" PRId64 " does not start again", run->id);
}

static bool is_among(const struct entry *entry, const struct entries *entries)
{
    array_each (each, entries)
        if (*each == entry)
            return true;
    return false;
}

/* Whether rerunning all that failed would take in just `due` and what it brought down. */
static bool is_all_that_failed(const struct run_state *state, const struct entries *due)
{
    array_each (entry, &state->entries) {
        const struct job_try *job_try = entry_try_in(*entry, run_state_first_run(state));
        bool failed = job_try && !remote_job_succeeded(&job_try->job) &&
                      job_try->judgement.state != CELL_INTERRUPTED &&
                      !try_only_echoes(state, job_try);
        if (failed != is_among(*entry, due))
            return false;
    }
    return true;
}

/* GitHub reruns either every failed job or a single one, so a mixed run takes several attempts. */
static bool rerun(struct follower *follower, struct entries due, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct run_state *state = &follower->state;
    struct remote_run *run = run_state_first_run(state);
    bool superseded = false;
    if (!pull_request_has_newer_run(state->github, run, &superseded, error))
        return false;
    if (superseded || run->attempt >= MOST_ATTEMPTS) {
        view_print_line(
            &follower->view, STYLE_YELLOW, "Not retrying %s: %s", names_of(&scratch, &due),
            superseded ? "the pull request has a newer run" : "GitHub allows no more attempts");
        return true;
    }
    bool together = is_all_that_failed(state, &due);
    const char *path = together
                           ? github_path(state->github, &scratch,
                                         "/actions/runs/%" PRId64 "/rerun-failed-jobs", run->id)
                           : github_path(state->github, &scratch, "/actions/jobs/%" PRId64 "/rerun",
                                         entry_last_try(due.items[0])->job.id);
    if (!ask_for_rerun(follower, run, path, error))
        return give_up(follower, &due, error);
    due.count = together ? due.count : 1;
    array_each (entry, &due) {
        (*entry)->reruns++;
        (*entry)->rerun_attempt = run->attempt + 1;
    }
    run->ended = false;
    view_print_line(&follower->view, STYLE_YELLOW, "Running %s again, in attempt %d",
                    names_of(&scratch, &due), run->attempt + 1);
    return true;
}

/* A run also ends as cancelled if one of its runners is shut down; then no job was interrupted. */
static bool was_cancelled(const struct run_state *state, const struct remote_run *run)
{
    if (!text_equal(run->conclusion, "cancelled"))
        return false;
    bool explained = false;
    array_each (entry, &state->entries) {
        const struct job_try *job_try = entry_try_in(*entry, run);
        if (job_try && job_try->judgement.state == CELL_INTERRUPTED)
            return true;
        explained |= job_try && text_equal(job_try->job.conclusion, "cancelled");
    }
    return !explained;
}

bool retry_faults(struct follower *follower, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct run_state *state = &follower->state;
    array_each (run, &state->runs)
        if (was_cancelled(state, *run))
            return true;

    bool ended = run_state_has_ended(state);
    bool is_gitea = github_is_gitea(&state->github->site);
    /* Only a rerun finds the builds that the run has made. */
    bool can_send = follower->record.folder && follower->record.spec.takes_cells &&
                    (is_gitea || !run_state_first_run(state)->builds);
    struct entries to_send = {0};
    struct entries to_rerun = {0};
    array_each (entry, &state->entries) {
        if (!is_due(follower, *entry))
            continue;
        if (can_send && (*entry)->cell_id && !(*entry)->is_build)
            array_push(&scratch, &to_send, *entry);
        else if (entry_last_try(*entry)->run == run_state_first_run(state))
            array_push(&scratch, &to_rerun, *entry);
    }
    /* A new run on Gitea cancels the unfinished ones of its workflow and ref. */
    if (to_send.count && (ended || !is_gitea))
        return send_again(follower, &to_send, error);
    return !to_rerun.count || !ended || rerun(follower, to_rerun, error);
}

bool retry_resume(struct follower *follower, struct error *error)
{
    array_each (dispatch, &follower->record.dispatches)
        if (!send_and_find(follower, *dispatch, error) &&
            (error->status != STATUS_USAGE || !(*dispatch)->cells.count))
            return false;
    return true;
}

bool retry_find_runs(struct follower *follower, struct error *error)
{
    struct run_state *state = &follower->state;
    if (follower->record.folder)
        return true;
    SCOPED_ARENA(scratch);
    const struct remote_run *first = run_state_first_run(state);
    const char *nonce = dispatch_nonce_in(&scratch, first->title);
    struct values runs = {0};
    if (*nonce &&
        !send_list_runs(state->github, &scratch, first->id, MOST_RUNS_SEARCHED, &runs, error))
        return false;
    for (size_t i = runs.count; i-- > 0;) {
        const char *title = value_get_text(runs.items[i], "display_title", "");
        if (text_starts_with(dispatch_nonce_in(&scratch, title),
                             arena_format(&scratch, "%s.", nonce)))
            run_state_add_run(state, github_number(runs.items[i], "id"));
    }
    return true;
}
