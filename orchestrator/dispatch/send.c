#include "orchestrator/dispatch/send.h"

#include "base/text.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/github/contract.h"

#define RUN_DETAILS "return_run_details"

#define OLD_RUN_TIMEOUT ((struct lookup_timeout){.polls = 3, .seconds = 10})
#define LATE_RUN_TIMEOUT ((struct lookup_timeout){.polls = 60, .seconds = 120})
/* A lone run that nothing marks as ours may be another's, with ours still to come. */
#define OTHER_RUN_TIMEOUT ((struct lookup_timeout){.polls = 3, .seconds = 4})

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
static bool could_be_ours(struct arena *arena, const struct dispatch_spec *spec, const char *login,
                          const struct value *run)
{
    const char *path = value_get_text(run, "path", "");
    const char *file = arena_format(arena, "/%.*s", (int)strcspn(path, "@"), path);
    const char *branch = value_get_text(run, "head_branch", "");
    bool full_ref = text_starts_with(spec->ref, "refs/");
    const char *actor = value_get_text(value_get(run, "actor"), "login", login);
    return text_ends_with(file, arena_format(arena, "/%s", spec->workflow)) &&
           (!*branch || (full_ref ? text_ends_with : text_equal)(spec->ref, branch)) &&
           (!*login || text_equal(actor, login));
}

static bool list_candidates(struct follower *follower, struct arena *arena,
                            const struct dispatch *dispatch, struct values *candidates,
                            struct error *error)
{
    struct github *github = follower->state.github;
    const struct dispatch_spec *spec = &follower->record.spec;
    struct values runs = {0};
    if (!send_list_runs(github, arena, dispatch->newest_before, 0, &runs, error))
        return false;
    const struct value *user = &value_null;
    if (!spec->nonce_input && runs.count && !(user = github_get(github, arena, "/user", error)) &&
        error->status != STATUS_USAGE)
        return false;
    array_each (run, &runs) {
        const char *nonce = dispatch_nonce_in(arena, value_get_text(*run, "display_title", ""));
        if (spec->nonce_input ? text_equal(nonce, dispatch->nonce)
                              : could_be_ours(arena, spec, value_get_text(user, "login", ""), *run))
            array_push(arena, candidates, *run);
    }
    return true;
}

static bool refuse_to_guess(const struct values *candidates, struct error *error)
{
    SCOPED_BUFFER(ids);
    array_each (run, candidates)
        buffer_format(&ids, "%s%" PRId64, ids.length ? ", " : "", github_number(*run, "id"));
    error_set(error, STATUS_MACHINE,
              "cannot tell %s: %s. 'gridci watch RUN' follows a run. To rule this out, give the "
              "workflow an input '" CONTRACT_INPUT_NONCE "' and show it in its run-name",
              candidates->count > 1 ? "which run is this dispatch's"
                                    : "whether the dispatch, which got no answer, made this run",
              buffer_text(&ids));
    error->cause = SEND_AMBIGUOUS;
    return false;
}

static bool check_duplicates_of(struct follower *follower, struct dispatch *dispatch,
                                struct error *error)
{
    SCOPED_ARENA(arena);
    struct values candidates = {0};
    if (!list_candidates(follower, &arena, dispatch, &candidates, error))
        return false;
    array_each (run, &candidates) {
        int64_t id = github_number(*run, "id");
        if (id == dispatch->run)
            continue;
        if (follower->record.spec.nonce_input) {
            if (text_equal(value_get_text(*run, "status", ""), "completed"))
                continue;
            view_print_line(&follower->view, STYLE_YELLOW,
                            "Cancelling run %" PRId64 ", a duplicate", id);
            if (!send_cancel(follower->state.github, id, "cancel", error) && error->cause != 404)
                return false;
        } else if (github_time(*run, "created_at") <= dispatch->found_at) {
            if (dispatch->guessed)
                return refuse_to_guess(&candidates, error);
            view_print_line(&follower->view, STYLE_YELLOW,
                            "Run %" PRId64
                            " may be from the dispatch that got no answer; it is left alone",
                            id);
            dispatch->may_have_duplicates = false;
        }
    }
    return true;
}

bool send_check_duplicates(struct follower *follower, struct error *error)
{
    array_each (each, &follower->record.dispatches) {
        struct dispatch *dispatch = *each;
        if (!dispatch->may_have_duplicates || !dispatch->run)
            continue;
        if (!check_duplicates_of(follower, dispatch, error))
            return false;
        dispatch->may_have_duplicates &=
            lookup_timeout_allows_more(&dispatch->for_duplicates, follower->state.github);
    }
    return true;
}

static bool report_no_run(struct error *error, const char *message)
{
    error_set(error, STATUS_MACHINE, "%s", message);
    error->cause = SEND_NO_RUN;
    return false;
}

static void take_guess(struct follower *follower, struct dispatch *dispatch)
{
    view_print_line(&follower->view, STYLE_DIM,
                    "Nothing marks the run, but %" PRId64 " is the only new one that fits",
                    dispatch->run);
    dispatch->guessed = dispatch->may_have_duplicates = true;
    dispatch->for_duplicates = LATE_RUN_TIMEOUT;
}

/* Without a nonce, a duplicate could not be cancelled, so the search is long before there is one.
 */
static bool search(struct follower *follower, struct dispatch *dispatch, struct error *error)
{
    const struct github *github = follower->state.github;
    bool marked = follower->record.spec.nonce_input;
    bool accepted = dispatch->state == DISPATCH_ACCEPTED;
    struct lookup_timeout for_a_run = accepted || !marked ? LATE_RUN_TIMEOUT : NEW_RUN_TIMEOUT;
    struct lookup_timeout for_another = OTHER_RUN_TIMEOUT;
    do {
        SCOPED_ARENA(arena);
        struct values found = {0};
        if (!list_candidates(follower, &arena, dispatch, &found, error))
            return false;
        if (!marked && found.count > (accepted ? 1 : 0))
            return refuse_to_guess(&found, error);
        if (found.count && (marked || !lookup_timeout_allows_more(&for_another, github))) {
            dispatch->run = github_number(found.items[0], "id");
            dispatch->may_have_duplicates |= found.count > 1;
            if (!marked)
                take_guess(follower, dispatch);
            return true;
        }
        if (!found.count && !lookup_timeout_allows_more(&for_a_run, github))
            return !accepted ||
                   report_no_run(error, "the dispatch was accepted, but its run has not appeared");
    } while (follow_pause(follower, error));
    return false;
}

bool send_check_runs(struct follower *follower, struct error *error)
{
    SCOPED_ARENA(arena);
    struct github *github = follower->state.github;
    array_each (each, &follower->record.dispatches) {
        int64_t run = (*each)->run;
        struct lookup_timeout timeout = OLD_RUN_TIMEOUT;
        while (run && !poll_get_run(github, &arena, run, error)) {
            if (error->cause != 404)
                return false;
            if (!lookup_timeout_allows_more(&timeout, github))
                return report_no_run(error, arena_format(&arena, "run %" PRId64 " is gone", run));
            if (!follow_pause(follower, error))
                return false;
        }
    }
    return true;
}

static const struct value *request_body(struct arena *arena, const struct follower *follower,
                                        const struct dispatch *dispatch)
{
    const struct dispatch_spec *spec = &follower->record.spec;
    struct value *inputs = value_copy(arena, spec->inputs);
    if (spec->nonce_input)
        value_put_text(arena, inputs, spec->nonce_input, dispatch->nonce);
    if (dispatch->cells.count) {
        value_put_text(arena, inputs, CONTRACT_INPUT_CELLS,
                       spec_cells_input(arena, &dispatch->cells));
        value_put_text(arena, inputs, CONTRACT_INPUT_COMMIT, dispatch->commit);
    }
    struct value *body = value_map(arena);
    value_put_text(arena, body, "ref", spec->ref);
    value_put(arena, body, "inputs", inputs);
    if (!follower->refuses_run_details)
        value_put(arena, body, RUN_DETAILS, value_boolean(true));
    return body;
}

static bool post(struct follower *follower, struct dispatch *dispatch, struct error *error)
{
    SCOPED_ARENA(arena);
    struct github *github = follower->state.github;
    struct github_call call = {
        .method = "POST",
        .path = github_path(github, &arena, "/actions/workflows/%s/dispatches",
                            http_escape(&arena, follower->record.spec.workflow)),
        .body = request_body(&arena, follower, dispatch),
        .needs = "actions: write",
        .not_found = "the workflow is not on the default branch",
        .invalid = "the ref must be a branch or tag, and the workflow enabled and valid there",
        .arena = &arena,
    };
    if (github_send(github, &call, error)) {
        dispatch->state = DISPATCH_ACCEPTED;
        dispatch->run = github_number(call.reply, "workflow_run_id");
        return dispatch_record_save(&follower->record, error);
    }
    /* Enterprise Server takes it for a mistake. */
    if (error->cause == 422 && !follower->refuses_run_details &&
        strstr(error->message, RUN_DETAILS)) {
        follower->refuses_run_details = true;
        return post(follower, dispatch, error);
    }
    if (error->status == STATUS_USAGE)
        dispatch->state = DISPATCH_NEW; /* it was refused, so there is no run */
    if (error->cause != GITHUB_UNANSWERED)
        return false;
    view_print_line(&follower->view, STYLE_YELLOW,
                    "%s; looking for the run before sending it again", error->message);
    return true;
}

static bool record_attempt(struct follower *follower, struct dispatch *dispatch,
                           struct error *error)
{
    SCOPED_ARENA(arena);
    struct values newest = {0};
    if (!send_list_runs(follower->state.github, &arena, 0, 1, &newest, error))
        return false;
    dispatch->newest_before = newest.count ? github_number(newest.items[0], "id") : 0;
    dispatch->state = DISPATCH_IN_DOUBT;
    return dispatch_record_save(&follower->record, error);
}

bool send_find(struct follower *follower, struct dispatch *dispatch, struct error *error)
{
    if (!dispatch->run && dispatch->state != DISPATCH_NEW &&
        !(search(follower, dispatch, error) && dispatch_record_save(&follower->record, error)))
        return false;
    if (!dispatch->run)
        return true;
    run_state_add_run(&follower->state, dispatch->run);
    dispatch->found_at = github_now(follower->state.github);
    return true;
}

bool send_and_find(struct follower *follower, struct dispatch *dispatch, struct error *error)
{
    if (!send_find(follower, dispatch, error))
        return false;
    for (int sends = 0; !dispatch->run; sends++) {
        if (sends == MOST_SENDS)
            return error_set(error, STATUS_MACHINE, "%d dispatches in a row made no run", sends);
        bool again = dispatch->state == DISPATCH_IN_DOUBT;
        dispatch->may_have_duplicates = again;
        dispatch->for_duplicates = LATE_RUN_TIMEOUT;
        if ((!again && !record_attempt(follower, dispatch, error)) ||
            !post(follower, dispatch, error) || !send_find(follower, dispatch, error))
            return false;
    }
    return true;
}
