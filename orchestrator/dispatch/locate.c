#include "orchestrator/dispatch/locate.h"

#include <math.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/dispatch/source.h"
#include "orchestrator/git/git.h"
#include "orchestrator/github/contract.h"

#define RUNS_IN_URL "/actions/runs/"

enum { MOST_DIGITS = 15, MOST_RUNS_SEARCHED = 300 };

/* A push starts all its runs within about this long. */
enum { STARTING_SECONDS = 30 };

/* Gitea's pull requests have the last of these. */
static const char *const marks_in_urls[] = {RUNS_IN_URL, "/pull/", "/pulls/", NULL};

static const char *find_mark(const char *name)
{
    for (const char *const *mark = marks_in_urls; *mark && strstr(name, "://"); mark++)
        if (strstr(name, *mark))
            return *mark;
    return strstr(name, RUNS_IN_URL) ? RUNS_IN_URL : NULL;
}

const char *locate_repository(struct arena *arena, const char *name)
{
    const char *mark = name ? find_mark(name) : NULL;
    return mark ? arena_copy(arena, name, (size_t)(strstr(name, mark) - name)) : NULL;
}

/* 0 unless the text is a number, up to its end or to one of `ends`. */
static int64_t number_in(const char *text, const char *ends)
{
    size_t digits = strspn(text, "0123456789");
    return digits <= MOST_DIGITS && strchr(ends, text[digits]) ? strtoll(text, NULL, 10) : 0;
}

struct target {
    const char *commit;
    const char *branch; /* or "" */
    bool is_pushed;
};

static bool aim_at_pull_request(struct follower *follower, int64_t number, struct target *target,
                                struct error *error)
{
    struct arena *arena = follower->state.arena;
    struct github_call call = {
        .path = github_path(follower->state.github, arena, "/pulls/%" PRId64, number),
        .needs = "pull-requests: read",
        .not_found = "there is no run or pull request with that number",
        .arena = arena,
    };
    const struct value *head = value_get(github_send(follower->state.github, &call, error), "head");
    *target =
        (struct target){value_get_text(head, "sha", ""), value_get_text(head, "ref", ""), true};
    return call.reply;
}

static bool aim_at_ref(struct follower *follower, const char *ref, struct target *target,
                       struct error *error)
{
    const struct github_site *site = &follower->state.github->site;
    *target = (struct target){
        source_commit_of(follower->state.github, follower->state.arena, ref, error), ref, true};
    if (target->commit && !*target->commit)
        return error_set(error, STATUS_USAGE, "'%.200s' is not a run, pull request or branch of %s",
                         ref, site->repository);
    return target->commit;
}

static bool aim_at_checkout(struct arena *arena, const char *folder, struct target *target,
                            struct error *error)
{
    SCOPED_CHECKOUT(checkout);
    struct remote remote;
    if (!checkout_open(arena, folder, &checkout, error))
        return error_wrap(error, "name a run, a pull request or a branch");
    *target = (struct target){checkout_commit(&checkout, "HEAD"), checkout_branch(&checkout) ?: ""};
    if (!target->commit)
        return error_set(error, STATUS_USAGE, "this repository has no commit yet");
    target->is_pushed = checkout_remote(&checkout, &remote) &&
                        checkout_is_pushed(&checkout, &remote, target->commit);
    return true;
}

static const char *workflow_of(struct arena *arena, const struct value *run)
{
    const char *path = value_get_text(run, "path", "");
    return path_name(arena_copy(arena, path, strcspn(path, "@")));
}

/* 0 for one that is no answer. A dispatch may have tested a few cells only, or another commit. */
static int rank_of(struct arena *arena, const struct value *run, const struct target *target)
{
    const char *title = value_get_text(run, "display_title", "");
    const char *event = value_get_text(run, "event", "");
    if (!text_equal(value_get_text(run, "head_sha", ""), target->commit) ||
        text_equal(title, CONTRACT_TITLE_LABEL) || text_equal(event, "workflow_run") ||
        strchr(dispatch_nonce_in(arena, title), '.'))
        return 0;
    return 1 + 2 * !text_equal(event, "workflow_dispatch") +
           text_equal(value_get_text(run, "head_branch", ""), target->branch);
}

/* The runs come newest first. */
static const struct value *best_of(struct arena *arena, const struct values *runs,
                                   const struct target *target, const char *workflow)
{
    const struct value *best = NULL;
    array_each (run, runs)
        if (text_equal(workflow_of(arena, *run), workflow) &&
            rank_of(arena, *run, target) > (best ? rank_of(arena, best, target) : 0))
            best = *run;
    return best;
}

static const struct value *choose_other(struct arena *arena, const struct values *runs,
                                        const struct target *target, const char *wanted,
                                        struct error *error)
{
    struct strings workflows = {0};
    array_each (run, runs)
        if (rank_of(arena, *run, target) &&
            text_index(workflow_of(arena, *run), workflows.items) < 0)
            array_push(arena, &workflows, workflow_of(arena, *run));
    if (workflows.count == 1 && !wanted)
        return best_of(arena, runs, target, workflows.items[0]);
    if (workflows.count)
        error_set(error, STATUS_USAGE, "%.7s has no run of %s; --workflow chooses one of: %s",
                  target->commit, wanted ?: CONTRACT_WORKFLOW, text_join(arena, &workflows, ", "));
    else
        error_set(error, STATUS_USAGE, "%.7s has no run%s", target->commit,
                  target->is_pushed ? "; 'gridci dispatch' starts one"
                                    : ", and is not pushed; 'gridci dispatch --worktree' tests it");
    return NULL;
}

static const struct value *find_run_of(struct follower *follower, const struct target *target,
                                       const char *workflow, struct error *error)
{
    struct arena *arena = follower->state.arena;
    struct github *github = follower->state.github;
    struct github_listing listing = {
        .path = github_path(github, arena, "/actions/runs?head_sha=%s",
                            http_escape(arena, target->commit)),
        .key = "workflow_runs",
        .needs = "actions: read",
        .most = MOST_RUNS_SEARCHED,
    };
    for (struct lookup_timeout timeout = NEW_RUN_TIMEOUT;;) {
        struct values runs = {0};
        if (!github_list(github, arena, &listing, &runs, error))
            return NULL;
        const struct value *best = best_of(arena, &runs, target, workflow ?: CONTRACT_WORKFLOW);
        bool may_come = target->is_pushed;
        array_each (run, &runs)
            may_come &= github_now(github) < github_time(*run, "created_at") + STARTING_SECONDS;
        if (best || !may_come || !lookup_timeout_allows_more(&timeout, github))
            return best ?: choose_other(arena, &runs, target, workflow, error);
        loop_pause(github->loop, fmin(follower->poll, 1));
        if (github->loop->stop_requests && !github_interrupted(error))
            return NULL;
    }
}

/* A bare number is a run's if there is such a run, and otherwise a pull request's. */
const struct value *locate_run(struct follower *follower, const struct run_query *query,
                               struct error *error)
{
    struct arena *arena = follower->state.arena;
    const char *name = query->name ?: "";
    const char *mark = find_mark(name);
    int64_t number = mark ? number_in(strstr(name, mark) + strlen(mark), "/?#")
                          : number_in(name + (*name == '#'), "");
    if (mark && !number) {
        error_set(error, STATUS_USAGE, "the address '%.200s' has no number after %s", name, mark);
        return NULL;
    }
    if (number && *name != '#' && text_equal(mark ?: RUNS_IN_URL, RUNS_IN_URL)) {
        const struct value *run = poll_get_run(follower->state.github, arena, number, error);
        if (run || mark || error->cause != 404)
            return run;
    }
    struct target target;
    bool aimed = number  ? aim_at_pull_request(follower, number, &target, error)
                 : *name ? aim_at_ref(follower, name, &target, error)
                         : aim_at_checkout(arena, query->folder, &target, error);
    const char *workflow = query->workflow ? path_name(query->workflow) : NULL;
    return aimed ? find_run_of(follower, &target, workflow, error) : NULL;
}
