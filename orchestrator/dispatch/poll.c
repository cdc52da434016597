#include "orchestrator/dispatch/poll.h"

#include "base/text.h"
#include "orchestrator/dispatch/artifacts.h"
#include "orchestrator/github/contract.h"

const struct value *poll_get_run(struct github *github, struct arena *arena, int64_t id,
                                 struct error *error)
{
    struct github_call call = {
        .path = github_path(github, arena, "/actions/runs/%" PRId64, id),
        .needs = "actions: read",
        .not_found = "there is no run with that id",
        .arena = arena,
    };
    return github_send(github, &call, error);
}

int poll_attempt_of(const struct value *run_json)
{
    return github_attempt(run_json) ?: 1;
}

static void refresh(struct arena *arena, const char **kept, const struct value *json,
                    const char *key)
{
    const char *text = value_get_text(json, key, "");
    if (!text_equal(*kept, text))
        *kept = arena_string(arena, text);
}

static void take_run(struct arena *arena, struct remote_run *run, const struct value *json)
{
    refresh(arena, &run->url, json, "html_url");
    refresh(arena, &run->title, json, "display_title");
    refresh(arena, &run->event, json, "event");
    refresh(arena, &run->branch, json, "head_branch");
    refresh(arena, &run->conclusion, json, "conclusion");
    refresh(arena, &run->head, json, "head_sha");
    if (!run->planned)
        run->commit = run->head;
    run->workflow = github_number(json, "workflow_id");
    const struct value *source = value_get(json, "head_repository");
    run->source = github_number(source, "id");
    if (!run->fork && source && run->source != github_number(value_get(json, "repository"), "id"))
        run->fork =
            arena_string(arena, value_get_text(value_get(source, "owner"), "login", "fork"));
    run->created = github_time(json, "created_at") ?: github_time(json, "started_at");
    run->attempt = poll_attempt_of(json);
}

/* A workflow that another calls has the calling job's name before those of its own. */
static const char *prefix_before(struct arena *arena, const char *name, const char *contract_job)
{
    if (!text_ends_with(name, contract_job))
        return NULL;
    const char *prefix = arena_copy(arena, name, strlen(name) - strlen(contract_job));
    return !*prefix || text_ends_with(prefix, " / ") ? prefix : NULL;
}

/* Once for each plan job that succeeds. Anyone may call a job that, so there may be no plan. */
static bool look_for_plan(struct run_state *state, struct remote_run *run,
                          const struct values *jobs, struct error *error)
{
    array_each (job, jobs) {
        SCOPED_ARENA(scratch);
        const char *name = value_get_text(*job, "name", "");
        const char *prefix = prefix_before(&scratch, name, CONTRACT_JOB_PLAN);
        if (!prefix || run->planned)
            continue;
        if (!run->prefix || !text_equal(run->prefix, prefix))
            run->prefix = arena_string(state->arena, prefix);
        int64_t id = github_number(*job, "id");
        if (id <= run->plan_job || !text_equal(value_get_text(*job, "conclusion", ""), "success"))
            continue;
        run->plan_job = id;
        if (!artifacts_read_plan(state, run, github_time(*job, "completed_at"), error))
            return false;
    }
    return true;
}

/* `attempt` is 0 for the current one. */
static bool read_jobs(struct run_state *state, struct remote_run *run, int attempt, bool *all_ended,
                      struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *part = attempt ? arena_format(&scratch, "/attempts/%d", attempt) : "";
    struct github_listing listing = {
        .path =
            github_path(state->github, &scratch, "/actions/runs/%" PRId64 "%s/jobs", run->id, part),
        .key = "jobs",
        .needs = "actions: read",
    };
    struct values jobs = {0};
    if (!github_list(state->github, &scratch, &listing, &jobs, error) ||
        !look_for_plan(state, run, &jobs, error))
        return false;
    run_state_take_jobs(state, run, attempt ?: run->attempt, &jobs);
    *all_ended = true;
    array_each (job, &jobs)
        *all_ended &= text_equal(value_get_text(*job, "status", ""), "completed");
    return true;
}

bool poll_run(struct run_state *state, struct remote_run *run, const struct value *run_json,
              struct error *error)
{
    bool all_ended;
    take_run(state->arena, run, run_json);
    while (run->attempts_read + 1 < run->attempt)
        if (!read_jobs(state, run, ++run->attempts_read, &all_ended, error))
            return false;
    /* The jobs are read after the run, so that a run which has ended has all of them. */
    if (!read_jobs(state, run, 0, &all_ended, error))
        return false;
    bool completed = text_equal(value_get_text(run_json, "status", ""), "completed");
    run->ended = completed && (all_ended || !lookup_timeout_allows_more(&run->lag, state->github));
    if (!completed || run->ended)
        run->lag = NEW_RUN_TIMEOUT;
    return true;
}

bool poll_runs(struct run_state *state, struct error *error)
{
    array_each (each, &state->runs) {
        struct remote_run *run = *each;
        if (run->ended)
            continue;
        SCOPED_ARENA(scratch);
        const struct value *json = poll_get_run(state->github, &scratch, run->id, error);
        if (json && poll_run(state, run, json, error))
            continue;
        /* A run that was only just made may not have reached every server yet. */
        if (error->cause != 404 || !lookup_timeout_allows_more(&run->lag, state->github))
            return false;
    }
    return true;
}
