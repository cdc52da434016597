#include "orchestrator/dispatch/send.h"

#include "base/text.h"
#include "orchestrator/github/contract.h"

#define RUN_DETAILS "return_run_details"

#define PATIENCE_ONCE_ACCEPTED ((struct patience){.looks = 60, .seconds = 120})
/* A lone run that nothing marks as ours may be another's, with ours still to come. */
#define PATIENCE_FOR_A_RIVAL ((struct patience){.looks = 3, .seconds = 4})

enum { MOST_SENDS = 10 };

bool send_list_runs(struct github *github, struct arena *arena, int64_t after_id, size_t most,
                    struct values *runs, struct error *error)
{
    /* Not by date or status: clocks differ, and those filters are known to leave runs out. */
    struct github_listing listing = {
        .path = github_path(github, arena, "/actions/runs?event=workflow_dispatch"),
        .key = "workflow_runs",
        .needs = "actions: read",
        .most = most,
        .after_id = after_id,
    };
    return github_list(github, arena, &listing, runs, error);
}

bool send_cancel(struct github *github, int64_t run, const char *how, struct error *error)
{
    SCOPED_ARENA(arena);
    struct github_call call = {
        .method = "POST",
        .path = github_path(github, &arena, "/actions/runs/%" PRId64 "/%s", run, how),
        .repeatable = true,
        .needs = "actions: write",
        .not_found = "this server cannot cancel runs",
        .arena = &arena,
    };
    return github_send(github, &call, error) || error->cause == 409;
}

/* `login` is "" if the token has none, as an app's has not. */
static bool could_be_ours(struct arena *arena, const struct order *order, const char *login,
                          const struct value *run)
{
    const char *path = value_get_text(run, "path", "");
    const char *file = arena_format(arena, "/%.*s", (int)strcspn(path, "@"), path);
    const char *branch = value_get_text(run, "head_branch", "");
    bool full_ref = text_starts_with(order->ref, "refs/");
    const char *actor = value_get_text(value_get(run, "actor"), "login", login);
    return text_ends_with(file, arena_format(arena, "/%s", order->workflow)) &&
           (!*branch || (full_ref ? text_ends_with : text_equal)(order->ref, branch)) &&
           (!*login || text_equal(actor, login));
}

static bool list_candidates(struct follower *follower, struct arena *arena,
                            const struct sending *sending, struct values *candidates,
                            struct error *error)
{
    struct github *github = follower->board.github;
    const struct order *order = &follower->ledger.order;
    struct values runs = {0};
    if (!send_list_runs(github, arena, sending->newest_before, 0, &runs, error))
        return false;
    const struct value *user = &value_null;
    if (!order->nonce_input && runs.count && !(user = github_get(github, arena, "/user", error)) &&
        error->status != STATUS_USAGE)
        return false;
    array_each (run, &runs) {
        const char *nonce = ledger_nonce_in(arena, value_get_text(*run, "display_title", ""));
        if (order->nonce_input
                ? text_equal(nonce, sending->nonce)
                : could_be_ours(arena, order, value_get_text(user, "login", ""), *run))
            array_push(arena, candidates, *run);
    }
    return true;
}

static bool refuse_to_guess(const struct values *candidates, struct error *error)
{
    SCOPED_BUFFER(ids);
    array_each (run, candidates)
        buffer_format(&ids, "%s%" PRId64, ids.length ? ", " : "", github_number(*run, "id"));
    error_set(
        error, STATUS_MACHINE,
        "cannot tell which run is this dispatch's: %s. Follow one with 'gridci watch RUN'. To "
        "rule this out, give the workflow an input '" CONTRACT_INPUT_NONCE
        "' and show it in its run-name",
        buffer_text(&ids));
    error->cause = SEND_AMBIGUOUS;
    return false;
}

static bool cancel_twins_of(struct follower *follower, const struct sending *sending,
                            struct error *error)
{
    SCOPED_ARENA(arena);
    struct values candidates = {0};
    if (!list_candidates(follower, &arena, sending, &candidates, error))
        return false;
    array_each (run, &candidates) {
        int64_t id = github_number(*run, "id");
        if (id == sending->run || text_equal(value_get_text(*run, "status", ""), "completed"))
            continue;
        view_say(&follower->view, STYLE_YELLOW, "Cancelling run %" PRId64 ", a duplicate", id);
        if (!send_cancel(follower->board.github, id, "cancel", error) && error->cause != 404)
            return false;
    }
    return true;
}

bool send_cancel_twins(struct follower *follower, struct error *error)
{
    array_each (each, &follower->ledger.sendings) {
        struct sending *sending = *each;
        if (!sending->may_have_twins || !sending->run)
            continue;
        if (!cancel_twins_of(follower, sending, error))
            return false;
        sending->may_have_twins = patience_lasts(&sending->for_twins, follower->board.github);
    }
    return true;
}

static bool search(struct follower *follower, struct sending *sending, struct error *error)
{
    const struct github *github = follower->board.github;
    bool marked = follower->ledger.order.nonce_input;
    bool accepted = sending->state == SENDING_ACCEPTED;
    struct patience for_a_run = accepted ? PATIENCE_ONCE_ACCEPTED : PATIENCE_FOR_A_NEW_RUN;
    struct patience for_a_rival = PATIENCE_FOR_A_RIVAL;
    do {
        SCOPED_ARENA(arena);
        struct values found = {0};
        if (!list_candidates(follower, &arena, sending, &found, error))
            return false;
        if (found.count > 1 && !marked)
            return refuse_to_guess(&found, error);
        if (found.count && (marked || !patience_lasts(&for_a_rival, github))) {
            sending->run = github_number(found.items[0], "id");
            sending->may_have_twins |= found.count > 1;
            if (!marked)
                view_say(&follower->view, STYLE_DIM,
                         "Nothing marks the run, but %" PRId64 " is the only new one that fits",
                         sending->run);
            return true;
        }
        if (!found.count && !patience_lasts(&for_a_run, github))
            return !accepted ||
                   error_set(error, STATUS_MACHINE,
                             "the dispatch was accepted, but its run has not appeared");
    } while (follow_pause(follower, error));
    return false;
}

static const struct value *request_body(struct arena *arena, const struct follower *follower,
                                        const struct sending *sending)
{
    const struct order *order = &follower->ledger.order;
    struct value *inputs = value_copy(arena, order->inputs);
    if (order->nonce_input)
        value_put_text(arena, inputs, order->nonce_input, sending->nonce);
    if (sending->cells.count) {
        value_put_text(arena, inputs, CONTRACT_INPUT_CELLS,
                       order_cells_input(arena, &sending->cells));
        value_put_text(arena, inputs, CONTRACT_INPUT_COMMIT, sending->commit);
    }
    struct value *body = value_map(arena);
    value_put_text(arena, body, "ref", order->ref);
    value_put(arena, body, "inputs", inputs);
    if (!follower->refuses_run_details)
        value_put(arena, body, RUN_DETAILS, value_boolean(true));
    return body;
}

static bool post(struct follower *follower, struct sending *sending, struct error *error)
{
    SCOPED_ARENA(arena);
    struct github *github = follower->board.github;
    struct github_call call = {
        .method = "POST",
        .path = github_path(github, &arena, "/actions/workflows/%s/dispatches",
                            http_escape(&arena, follower->ledger.order.workflow)),
        .body = request_body(&arena, follower, sending),
        .needs = "actions: write",
        .not_found = "the workflow is not on the default branch",
        .invalid = "the ref must be a branch or tag, and the workflow enabled and valid there",
        .arena = &arena,
    };
    if (github_send(github, &call, error)) {
        sending->state = SENDING_ACCEPTED;
        sending->run = github_number(call.reply, "workflow_run_id");
        return ledger_save(&follower->ledger, error);
    }
    /* Enterprise Server takes it for a mistake. */
    if (error->cause == 422 && !follower->refuses_run_details &&
        strstr(error->message, RUN_DETAILS)) {
        follower->refuses_run_details = true;
        return post(follower, sending, error);
    }
    if (error->status == STATUS_USAGE)
        sending->state = SENDING_NEW; /* it was refused, so there is no run */
    if (error->cause != GITHUB_UNANSWERED)
        return false;
    view_say(&follower->view, STYLE_YELLOW, "%s; looking for the run before sending it again",
             error->message);
    return true;
}

static bool note_intent(struct follower *follower, struct sending *sending, struct error *error)
{
    SCOPED_ARENA(arena);
    struct values newest = {0};
    if (!send_list_runs(follower->board.github, &arena, 0, 1, &newest, error))
        return false;
    sending->newest_before = newest.count ? github_number(newest.items[0], "id") : 0;
    sending->state = SENDING_IN_DOUBT;
    return ledger_save(&follower->ledger, error);
}

bool send_find(struct follower *follower, struct sending *sending, struct error *error)
{
    if (!sending->run && sending->state != SENDING_NEW &&
        !(search(follower, sending, error) && ledger_save(&follower->ledger, error)))
        return false;
    if (sending->run)
        board_add_run(&follower->board, sending->run);
    return true;
}

bool send_and_find(struct follower *follower, struct sending *sending, struct error *error)
{
    if (!send_find(follower, sending, error))
        return false;
    for (int sends = 0; !sending->run; sends++) {
        if (sends == MOST_SENDS)
            return error_set(error, STATUS_MACHINE, "%d dispatches in a row made no run", sends);
        bool again = sending->state == SENDING_IN_DOUBT;
        sending->may_have_twins = again && follower->ledger.order.nonce_input;
        sending->for_twins = PATIENCE_ONCE_ACCEPTED;
        if ((!again && !note_intent(follower, sending, error)) || !post(follower, sending, error) ||
            !send_find(follower, sending, error))
            return false;
    }
    return true;
}
