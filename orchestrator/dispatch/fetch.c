#include "orchestrator/dispatch/fetch.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "orchestrator/dispatch/collect.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/history/history.h"
#include "orchestrator/history/masking.h"

enum { MOST_RUNS = 400 };

/* A workflow's token has 1,000 requests an hour, and the repository's other jobs share them. */
enum { MOST_REQUESTS = 700 };

/* After this many in a row without their artifacts, the older ones are taken to have none either.
 */
enum { MOST_EMPTY_RUNS = 10 };

/* The run of a fork that has been deleted names no repository. */
static bool is_a_forks(const struct value *run_json)
{
    return github_number(value_get(run_json, "head_repository"), "id") !=
           github_number(value_get(run_json, "repository"), "id");
}

static bool has_ended(const struct value *run_json)
{
    return text_equal(value_get_text(run_json, "status", ""), "completed");
}

static bool is_wanted(struct database *history, const struct value *run_json)
{
    SCOPED_ARENA(scratch);
    const char *key = arena_format(&scratch, "%" PRId64, github_number(run_json, "id"));
    if (is_a_forks(run_json))
        return false;
    if (!has_ended(run_json))
        return text_equal(key, getenv("GITHUB_RUN_ID") ?: "");
    return history_fetched_attempt(history, key) < poll_attempt_of(run_json);
}

/* Where newer runs still have their artifacts, a failed one without any failed before its plan. */
static bool check_artifacts(struct fetch *fetch, const struct value *run_json, int *empty_runs,
                            struct error *error)
{
    SCOPED_ARENA(scratch);
    struct artifacts artifacts = {0};
    if (!artifacts_list(fetch->github, &scratch, github_number(run_json, "id"), &artifacts, error))
        return false;
    bool whole =
        artifacts.count ||
        (!*empty_runs && text_ends_with(value_get_text(run_json, "conclusion", ""), "failure"));
    array_each (artifact, &artifacts)
        whole &= !artifact->expired || !text_starts_with(artifact->name, "gridci-");
    *empty_runs = whole ? 0 : *empty_runs + 1;
    return true;
}

static void drop_unfinished_jobs(struct matrix_run *run)
{
    size_t kept = 0;
    array_each (job, &run->jobs)
        if (outside_job_status(job) != STATUS_MACHINE)
            run->jobs.items[kept++] = *job;
    run->jobs.count = kept;
}

static bool record(struct database *history, const struct fetch *fetch,
                   const struct value *run_json, struct matrix_run *run, struct error *error)
{
    run->started = github_time(run_json, "created_at") ?: run->started; /* runners' clocks err */
    mask_run(fetch->secrets, run);
    if (!has_ended(run_json))
        drop_unfinished_jobs(run);
    database_begin(history, DATABASE_WRITE);
    history_record(history, run);
    if (has_ended(run_json) && !run->lacks_artifacts)
        history_set_fetched(history, run->origin.key, poll_attempt_of(run_json));
    return database_commit(history, error);
}

static bool take_run(struct database *history, struct fetch *fetch, const struct value *run_json,
                     struct error *error)
{
    SCOPED_ARENA(arena);
    struct matrix_run run = {.arena = &arena};
    char *folder = arena_format(&arena, "%s/fetch-XXXXXX", fetch->folder);
    if (!mkdtemp(folder))
        return error_system(error, "cannot make a folder in %s", fetch->folder);
    bool taken = collect_finished_run(fetch->github, run_json, folder, &run, error) &&
                 record(history, fetch, run_json, &run, error);
    file_remove_tree(folder);
    fetch->taken += taken;
    return taken;
}

bool fetch_runs(struct database *history, struct fetch *fetch, struct error *error)
{
    SCOPED_ARENA(arena);
    struct github_listing listing = {
        .path = github_path(fetch->github, &arena, "/actions/workflows/%s/runs",
                            http_escape(&arena, fetch->workflow)),
        .key = "workflow_runs",
        .needs = "actions: read",
        .not_found = arena_format(&arena, "there is no workflow %s; --workflow names another",
                                  fetch->workflow),
        .most = MOST_RUNS,
    };
    struct values runs = {0};
    if (!github_list(fetch->github, &arena, &listing, &runs, error))
        return false;
    int empty_runs = 0;
    array_each (run, &runs) {
        if (empty_runs == MOST_EMPTY_RUNS || !is_wanted(history, *run))
            continue;
        if (fetch->github->counted >= MOST_REQUESTS)
            fetch->deferred++;
        else if (!check_artifacts(fetch, *run, &empty_runs, error) ||
                 (!empty_runs && !take_run(history, fetch, *run, error)))
            return false;
    }
    return database_check(history, error);
}
