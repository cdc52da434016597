#include "orchestrator/history/store.h"

#include "base/data/json.h"
#include "base/hash.h"

enum { DIGEST_DIGITS = 32 };

int64_t store_text(struct database *history, struct parameter value)
{
    const char *text = value.text;
    if (!text || !*text)
        return 0;
    SCOPED_ARENA(scratch);
    struct hash hash = hash_start();
    hash_add_text(&hash, text);
    char *digest = hash_finish_hex(&hash, &scratch);
    digest[DIGEST_DIGITS] = '\0';
    int64_t id = database_run(history, "SELECT id FROM texts WHERE digest = ?", SQL_TEXT(digest));
    return id
               ?: database_run(history,
                               "INSERT INTO texts (digest, text) VALUES (?, ?) RETURNING id",
                               SQL_TEXT(digest), value);
}

static int64_t store_value(struct database *history, const struct value *value)
{
    SCOPED_ARENA(scratch);
    return store_text(history, SQL_TEXT(value ? json_text(&scratch, value) : NULL));
}

/* GitHub knows more of a job than its result does, and may be asked after the import. */
static bool update_job(struct database *history, int64_t run, const struct cell_result *result)
{
    const struct job_facts *job = &result->job;
    return database_run(
        history,
        "UPDATE results SET attempt = max(attempt, ?6), runner = coalesce(runner, ?7),"
        "  url = coalesce(url, ?8), queue_seconds = max(queue_seconds, ?9),"
        "  setup_seconds = setup_seconds + iif(digest IS NULL, 0, max(?10 - seconds, 0)),"
        "  seconds = max(seconds, ?10)"
        " WHERE run = ?1 AND digest IS ?2 AND cell = ?3 AND shard IS ?4 AND state = ?5"
        "  AND (digest NOT NULL OR attempt = ?6 AND coalesce(matrix = nullif(?11, 0), true))"
        " RETURNING id",
        SQL_NUMBER(run), SQL_TEXT(result->digest), SQL_TEXT(result->name), SQL_TEXT(result->shard),
        SQL_TEXT(cell_state_names[result->state]), SQL_NUMBER(job->attempt), SQL_TEXT(job->runner),
        SQL_TEXT(job->url), SQL_NUMBER(job->queue_seconds), SQL_NUMBER(job->seconds),
        SQL_NUMBER(store_value(history, result->matrix)));
}

static int64_t insert(struct database *history, int64_t run, const struct cell_result *result)
{
    const struct job_facts *job = &result->job;
    const size_t *counts = result->tally.of;
    /* A problem, such as a failed build, may have kept tests from being listed. */
    bool partial = result->partial || result->problems.count ||
                   (result->state != CELL_PASSED && result->state != CELL_FAILED);
    double setup_seconds = job->setup_seconds;
    array_each (step, &result->steps)
        array_each (attempt, &step->attempts)
            setup_seconds += attempt->seconds;
    return database_run(
        history,
        "INSERT INTO results (run, digest, cell, shard, state, reason,"
        "  attempt, runner, url, queue_seconds, seconds,"
        "  started, partial, is_foreign, device, gpus, matrix, versions,"
        "  not_run, passed, flaky, failed, skipped, quarantined, untested, elsewhere,"
        "  setup_seconds, optional)"
        " VALUES (?, ?, ?, ?, ?, ?,  ?, ?, ?, ?, ?,  ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0),"
        "  ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        SQL_NUMBER(run), SQL_TEXT(result->digest), SQL_TEXT(result->name), SQL_TEXT(result->shard),
        SQL_TEXT(cell_state_names[result->state]), SQL_TEXT(result->reason),
        SQL_NUMBER(job->attempt), SQL_TEXT(job->runner), SQL_TEXT(job->url),
        SQL_NUMBER(job->queue_seconds), SQL_NUMBER(job->seconds), SQL_NUMBER(result->started),
        SQL_NUMBER(partial), SQL_NUMBER(result->foreign), SQL_TEXT(result->device),
        SQL_NUMBER(result->gpus), SQL_NUMBER(store_value(history, result->matrix)),
        SQL_NUMBER(store_value(history, result->versions)), SQL_NUMBER(counts[TEST_NOT_RUN]),
        SQL_NUMBER(counts[TEST_PASSED]), SQL_NUMBER(counts[TEST_FLAKY]),
        SQL_NUMBER(counts[TEST_FAILED]), SQL_NUMBER(counts[TEST_SKIPPED]),
        SQL_NUMBER(result->tally.quarantined), SQL_NUMBER(result->untested),
        SQL_NUMBER(result->elsewhere), SQL_NUMBER(setup_seconds), SQL_NUMBER(result->optional));
}

void store_result(struct database *history, int64_t run, const struct cell_result *result)
{
    if (!update_job(history, run, result))
        store_tests(history, run, insert(history, run, result), result);
}
