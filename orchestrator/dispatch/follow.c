#include "orchestrator/dispatch/follow.h"

#include "orchestrator/dispatch/judge.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/dispatch/queue.h"
#include "orchestrator/dispatch/retry.h"
#include "orchestrator/dispatch/send.h"

/* GitHub itself ends a cancelled job after five minutes, but not one that has always(). */
enum { FORCE_CANCEL_SECONDS = 330 };

bool follow_pause(struct follower *follower, struct error *error)
{
    struct loop *loop = follower->state.github->loop;
    loop_pause(loop, follower->poll);
    return !loop->stop_requests || github_interrupted(error);
}

static bool cancel_runs(struct follower *follower, const char *how, struct error *error)
{
    follower->cancelled_at = github_now(follower->state.github);
    array_each (each, &follower->state.runs) {
        struct remote_run *run = *each;
        if (run->ended)
            continue;
        if (!send_cancel(follower->state.github, run->id, how, error))
            return false;
        run->cancel_sent = true;
        view_print_line(&follower->view, STYLE_YELLOW, "Asked to %s run %" PRId64, how, run->id);
    }
    return true;
}

bool follow_cancel(struct follower *follower, struct error *error)
{
    follower->retry = false;
    array_each (dispatch, &follower->record.dispatches)
        if (!send_find(follower, *dispatch, error))
            return false;
    return retry_find_runs(follower, error) && cancel_runs(follower, "cancel", error);
}

static bool poll_once(struct follower *follower, struct error *error)
{
    struct run_state *state = &follower->state;
    if (!send_check_duplicates(follower, error) || !poll_runs(state, error) ||
        !judge_tries(state, !follower->no_wait, error))
        return false;
    view_print_changes(&follower->view, state);
    if (follower->cancelled_at &&
        github_now(follower->state.github) > follower->cancelled_at + FORCE_CANCEL_SECONDS)
        return cancel_runs(follower, "force-cancel", error);
    return queue_report_waits(state, &follower->view, error);
}

bool follow_to_end(struct follower *follower, struct error *error)
{
    struct run_state *state = &follower->state;
    for (;;) {
        size_t known_runs = state->runs.count;
        if (!poll_once(follower, error) ||
            (run_state_has_ended(state) && !retry_find_runs(follower, error)))
            return false;
        if (state->runs.count > known_runs)
            continue;
        if (follower->retry && !retry_faults(follower, error))
            return false;
        if (run_state_has_ended(state) || follower->no_wait)
            return true;
        view_draw(&follower->view, state);
        if (!follow_pause(follower, error))
            return false;
    }
}
