#include "orchestrator/history/history.h"

#include <math.h>
#include <time.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/history/store.h"

static const char schema_1[] = {
#include "orchestrator/history/schema_1.sql.bytes"
};
static const char schema_2[] = {
#include "orchestrator/history/schema_2.sql.bytes"
};
static const char *const migrations[] = {schema_1, schema_2, NULL};

bool history_open(struct database *history, const char *path, struct error *error)
{
    SCOPED_ARENA(scratch);
    return (!path || file_make_folders(path_folder(&scratch, path), error)) &&
           database_open(history, path, migrations, error);
}

bool history_open_copy(struct database *history, const char *path, struct error *error)
{
    return database_open_copy(history, path, migrations, error);
}

/* A JUnit file need not say when it was made, so two nights' files can have the same bytes. */
static int64_t run_that_has(struct database *history, const struct cell_result *result)
{
    return database_run(history,
                        "SELECT max(run) FROM results"
                        " WHERE digest = ? AND (NOT is_foreign OR started = ?)",
                        SQL_TEXT(result->digest), SQL_NUMBER(result->started));
}

/* Whether the run has tested the result's cell, and has that from some other file. */
static bool has_other_verdict(struct database *history, int64_t run,
                              const struct cell_result *result)
{
    return result->digest && run_that_has(history, result) != run &&
           database_run(history,
                        "SELECT 1 FROM results WHERE run = ? AND cell = ? AND shard IS ?"
                        " AND state IN ('passed', 'failed')",
                        SQL_NUMBER(run), SQL_TEXT(result->name), SQL_TEXT(result->shard));
}

/* An old result that still lies beside the new ones must not pull them into its run. */
static int64_t find_run(struct database *history, const struct matrix_run *run)
{
    if (run->origin.key)
        return database_run(history, "SELECT id FROM runs WHERE key = ?",
                            SQL_TEXT(run->origin.key));
    if (run->row)
        return run->row;
    int64_t row = 0;
    array_each (result, &run->results) {
        int64_t own = run_that_has(history, *result);
        row = own > row ? own : row;
    }
    array_each (result, &run->results)
        if (row && has_other_verdict(history, row, *result))
            return 0;
    return row;
}

/* GitHub's ids only grow, so whatever a runner's clock says, a run began after those below it. */
static double start_of(struct database *history, const struct matrix_run *run)
{
    double now = (double)time(NULL);
    if (run->from_github && run->started)
        return run->started;
    int64_t earliest =
        database_run(history,
                     "SELECT max(started) FROM runs WHERE started <= ?"
                     " AND CAST(key AS INTEGER) BETWEEN 1 AND CAST(? AS INTEGER) - 1",
                     SQL_NUMBER(now), SQL_TEXT(run->origin.key));
    double started = fmax(run->started ?: now, (double)earliest);
    return run->origin.key ? fmin(started, now) : started;
}

static void store_run(struct database *history, struct matrix_run *run)
{
    const struct run_origin *origin = &run->origin;
    run->row = database_run(
        history,
        "INSERT INTO runs (id, key, started, branch, commit_id, url, planned, empty_on_purpose,"
        "  edited, surveyed) VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        " ON CONFLICT (id) DO UPDATE SET"
        "  started = iif(?10, ?3, iif(surveyed, started, min(started, ?3))),"
        "  branch = coalesce(branch, ?4), commit_id = coalesce(commit_id, ?5),"
        "  url = coalesce(url, ?6), planned = max(planned, ?7),"
        "  empty_on_purpose = max(empty_on_purpose, ?8), surveyed = max(surveyed, ?10)"
        " RETURNING id",
        SQL_NUMBER(run->row), SQL_TEXT(origin->key), SQL_NUMBER(start_of(history, run)),
        SQL_TEXT(origin->branch), SQL_TEXT(origin->commit), SQL_TEXT(origin->url),
        SQL_NUMBER(run->planned), SQL_NUMBER(run->empty_on_purpose), SQL_NUMBER(run->edited),
        SQL_NUMBER(run->from_github));
}

/* A complete fetch replaces the jobs and the lost cells that an earlier one recorded. */
static void delete_losses_and_jobs(struct database *history, int64_t run)
{
    database_run(history, "DELETE FROM jobs WHERE run = ?", SQL_NUMBER(run));
    database_run(history,
                 "DELETE FROM attempts WHERE result IN"
                 " (SELECT id FROM results WHERE run = ? AND digest IS NULL)",
                 SQL_NUMBER(run));
    database_run(history, "DELETE FROM results WHERE run = ? AND digest IS NULL", SQL_NUMBER(run));
}

void history_record(struct database *history, struct matrix_run *run)
{
    run->row = find_run(history, run);
    /* Artifacts expire. That must not turn cells that are already recorded into missing ones. */
    bool keep_known =
        run->lacks_artifacts &&
        database_run(history, "SELECT planned FROM runs WHERE id = ?", SQL_NUMBER(run->row));
    if (run->from_github && !run->lacks_artifacts)
        delete_losses_and_jobs(history, run->row);
    store_run(history, run);
    array_each (job, &run->jobs)
        if (!(keep_known && text_equal(job->conclusion, "unfinished")))
            database_run(history,
                         "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4) ON CONFLICT (run, name)"
                         " DO UPDATE SET conclusion = ?3, url = coalesce(?4, url)",
                         SQL_NUMBER(run->row), SQL_TEXT(job->name), SQL_TEXT(job->conclusion),
                         SQL_TEXT(job->url));
    array_each (entry, &run->results) {
        const struct cell_result *result = *entry;
        bool only_planned = !result->job.attempt && result->superseded;
        if (result->state != CELL_MISSING || !(only_planned || keep_known))
            store_result(history, run->row, result);
    }
}

/* A cell is tried twice in one run only if the earlier try came to no verdict on the code. */
static int64_t run_to_join(struct database *history, const struct cell_result *result)
{
    SCOPED_ARENA(scratch);
    const char *matrix = result->matrix ? json_text(&scratch, result->matrix) : NULL;
    return database_run(history,
                        "SELECT id FROM (SELECT id, abs(started - ?1) AS distance FROM runs"
                        " WHERE key IS NULL AND started BETWEEN ?1 - ?2 AND ?1 + ?2"
                        "  AND commit_id IS ?3 AND branch IS ?4 AND NOT EXISTS ("
                        "   SELECT 1 FROM results WHERE run = runs.id AND cell = ?5 AND shard IS ?6"
                        "    AND digest NOT NULL"
                        "    AND coalesce((SELECT text FROM texts WHERE id = matrix) = ?8, true)"
                        "    AND iif(results.started <= ?1, state, ?7) IN ('passed', 'failed')))"
                        " ORDER BY distance, id DESC",
                        SQL_NUMBER(result->started), SQL_NUMBER(LONGEST_RUN),
                        SQL_TEXT(result->origin.commit), SQL_TEXT(result->origin.branch),
                        SQL_TEXT(result->name), SQL_TEXT(result->shard),
                        SQL_TEXT(cell_state_names[result->state]), SQL_TEXT(matrix));
}

void history_import(struct database *history, struct cell_result *result)
{
    SCOPED_ARENA(scratch);
    if (run_that_has(history, result))
        return;
    struct matrix_run run = {.arena = &scratch, .row = run_to_join(history, result)};
    matrix_run_add(&run, result, NULL);
    history_record(history, &run);
}

int history_fetched_attempt(struct database *history, const char *key)
{
    return (int)database_run(history, "SELECT fetched_attempt FROM runs WHERE key = ?",
                             SQL_TEXT(key));
}

void history_set_fetched(struct database *history, const char *key, int attempt)
{
    database_run(history, "UPDATE runs SET fetched_attempt = ? WHERE key = ?", SQL_NUMBER(attempt),
                 SQL_TEXT(key));
}
