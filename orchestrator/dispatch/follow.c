#include "orchestrator/dispatch/follow.h"

#include "orchestrator/dispatch/deliveries.h"
#include "orchestrator/dispatch/queue.h"
#include "orchestrator/dispatch/retry.h"
#include "orchestrator/dispatch/send.h"
#include "orchestrator/dispatch/survey.h"

/* GitHub itself ends a cancelled job after five minutes, but not one that has always(). */
enum { FORCE_CANCEL_SECONDS = 330 };

bool follow_pause(struct follower *follower, struct error *error)
{
    struct loop *loop = follower->board.github->loop;
    loop_pause(loop, follower->poll);
    return !loop->stop_requests || github_interrupted(error);
}

static bool cancel_runs(struct follower *follower, const char *how, struct error *error)
{
    follower->cancelled_at = github_now(follower->board.github);
    array_each (each, &follower->board.runs) {
        struct board_run *run = *each;
        if (run->ended)
            continue;
        if (!send_cancel(follower->board.github, run->id, how, error))
            return false;
        run->cancel_sent = true;
        view_say(&follower->view, STYLE_YELLOW, "Asked to %s run %" PRId64, how, run->id);
    }
    return true;
}

bool follow_cancel(struct follower *follower, struct error *error)
{
    follower->retry = false;
    array_each (sending, &follower->ledger.sendings)
        if (!send_find(follower, *sending, error))
            return false;
    return retry_find_runs(follower, error) && cancel_runs(follower, "cancel", error);
}

static bool poll_once(struct follower *follower, struct error *error)
{
    struct board *board = &follower->board;
    if (!send_cancel_twins(follower, error) || !survey_board(board, error) ||
        !deliveries_judge(board, !follower->no_wait, error))
        return false;
    view_tell_news(&follower->view, board);
    if (follower->cancelled_at &&
        github_now(follower->board.github) > follower->cancelled_at + FORCE_CANCEL_SECONDS)
        return cancel_runs(follower, "force-cancel", error);
    return queue_report_waits(board, &follower->view, error);
}

bool follow_to_end(struct follower *follower, struct error *error)
{
    struct board *board = &follower->board;
    for (;;) {
        size_t known_runs = board->runs.count;
        if (!poll_once(follower, error) ||
            (board_has_ended(board) && !retry_find_runs(follower, error)))
            return false;
        if (board->runs.count > known_runs)
            continue;
        if (follower->retry && !retry_faults(follower, error))
            return false;
        if (board_has_ended(board) || follower->no_wait)
            return true;
        view_draw(&follower->view, board);
        if (!follow_pause(follower, error))
            return false;
    }
}
