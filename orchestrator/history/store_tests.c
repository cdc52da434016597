/* Writing a result's tests and problems into the history. */
#include "orchestrator/history/store.h"

#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/unicode.h"
#include "orchestrator/history/test_details.h"
#include "results/log.h"

enum { LOG_BUDGET = 256 << 10 }; /* for each result */
enum { LONGEST_MESSAGE = 400, PASSES_AVERAGED = 20 };

/* For a skip. A suite has few, and gives each many times. */
struct reason {
    const char *text;
    int64_t row;
};
enum { REASONS_REMEMBERED = 64 };

struct storing {
    struct database *history;
    const struct cell_result *result;
    int64_t row;
    size_t log_size;
    bool is_one_off;
    double started; /* its run's */
    struct arena arena;
    struct buffer test_list, failures; /* a mark for each test */
    double *seconds;                   /* likewise */
    int64_t *skip_reasons;             /* likewise */
    size_t most_tests;                 /* that there is room for in those two */
    struct ARRAY_OF(struct reason) reasons;
};

static int64_t store_marks(struct database *history, const struct buffer *marks)
{
    SCOPED_BUFFER(text);
    test_list_write(&text, buffer_text(marks), marks->length);
    return store_text(history, SQL_PACKED(text.bytes));
}

static void set_mark(struct buffer *marks, size_t test, enum mark mark)
{
    while (marks->length <= test)
        buffer_add_byte(marks, MARK_NONE);
    /* Some tools' JUnit has one name twice. */
    if (marks->bytes[test] != MARK_FAILED && marks->bytes[test] != MARK_PASSED)
        marks->bytes[test] = (char)mark;
}

static int64_t store_log(struct storing *storing, const char *path, const struct buffer *log)
{
    const struct cell_result *result = storing->result;
    if (!log->length)
        return 0;
    if (!result->folder || !log_is_cut(log->bytes))
        path = NULL;
    else if (!result->origin.key)
        path = path_absolute(&storing->arena, path_join(&storing->arena, result->folder, path));
    return database_run(storing->history,
                        "INSERT INTO logs (written, text, path) VALUES (?, ?, ?) RETURNING id",
                        SQL_NUMBER(storing->started), SQL_PACKED(log->bytes), SQL_TEXT(path));
}

/* A bare exit status does not tell one failure from another; the last words before it may. */
static int64_t store_message(struct storing *storing, const char *message, const struct buffer *log)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    buffer_add_text(&text, message ? message : "");
    if (!text.length || text_starts_with(text.bytes, "exit status ")) {
        const char *output = text_trim(&scratch, buffer_text(log));
        const char *line_break = strrchr(output, '\n');
        if (*output)
            buffer_join(&text, ": ", line_break ? line_break + 1 : output);
    }
    buffer_truncate(&text, unicode_fit(buffer_text(&text), LONGEST_MESSAGE));
    return store_text(storing->history, SQL_TEXT(text.bytes));
}

static void store_attempts(struct storing *storing, int64_t test, const struct attempts *attempts)
{
    array_each (attempt, attempts) {
        SCOPED_BUFFER(log);
        log_read(storing->result, attempt->log, storing->log_size, &log);
        int64_t message = store_message(storing, attempt->message, &log);
        database_run(storing->history,
                     "INSERT OR IGNORE INTO attempts"
                     " VALUES (?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0))",
                     SQL_NUMBER(storing->row), SQL_NUMBER(test),
                     SQL_NUMBER(attempt - attempts->items),
                     SQL_TEXT(outcome_names[attempt->outcome]), SQL_NUMBER(attempt->seconds),
                     SQL_NUMBER(message), SQL_NUMBER(store_log(storing, attempt->log, &log)));
    }
}

static void store_metric(struct storing *storing, int64_t test, const struct metric *metric)
{
    int64_t id = database_run(storing->history,
                              "INSERT INTO metrics (test, name, unit, higher_is_better)"
                              " VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING id",
                              SQL_NUMBER(test), SQL_TEXT(metric->name), SQL_TEXT(metric->unit),
                              SQL_NUMBER(metric->higher_is_better));
    database_run(storing->history, "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?)",
                 SQL_NUMBER(storing->row), SQL_NUMBER(id), SQL_NUMBER(metric->value),
                 SQL_NUMBER(metric->spread));
}

/* Results that are fetched late must not pull the average back in time. */
static void store_time(struct storing *storing, int64_t test, double seconds)
{
    database_run(storing->history,
                 "UPDATE tests SET passes = passes + 1, last_pass = max(last_pass, ?3),"
                 " seconds = coalesce(seconds + (?2 - seconds) / min(passes + 1, ?4), ?2)"
                 " WHERE id = ?1 AND last_pass < ?3 + ?5",
                 SQL_NUMBER(test), SQL_NUMBER(seconds), SQL_NUMBER(storing->started),
                 SQL_NUMBER(PASSES_AVERAGED), SQL_NUMBER(SECONDS_PER_DAY));
}

static int64_t store_skip_reason(struct storing *storing, const struct test *test)
{
    const char *reason = test->attempts.count ? test_last_attempt(test)->message : NULL;
    if (!reason)
        return 0;
    array_each (known, &storing->reasons)
        if (text_equal(known->text, reason))
            return known->row;
    int64_t row = store_message(storing, reason, &(struct buffer){0});
    if (storing->reasons.count < REASONS_REMEMBERED)
        array_push(&storing->arena, &storing->reasons, {reason, row});
    return row;
}

static void store_test(struct storing *storing, const struct test *test)
{
    struct database *history = storing->history;
    int64_t id = database_run(history, "SELECT id FROM tests WHERE name = ?", SQL_TEXT(test->id));
    if (!id)
        id = database_run(history, "INSERT INTO tests (name) VALUES (?) RETURNING id",
                          SQL_TEXT(test->id));
    if (id < 1 || (size_t)id >= storing->most_tests)
        return; /* the file is damaged */
    array_each (attempt, &test->attempts)
        storing->seconds[id] += attempt->seconds;
    if (test->status == TEST_SKIPPED)
        storing->skip_reasons[id] = store_skip_reason(storing, test);
    enum mark mark = test->status == TEST_SKIPPED   ? MARK_SKIPPED
                     : test->status == TEST_NOT_RUN ? MARK_NOT_RUN
                     : test->quarantined            ? MARK_QUARANTINE_PASSED
                                                    : MARK_PASSED;
    set_mark(&storing->test_list, id, mark);
    if (test->status == TEST_FAILED)
        set_mark(&storing->failures, id, test->quarantined ? MARK_QUARANTINE_FAILED : MARK_FAILED);
    if (test->status == TEST_FLAKY)
        set_mark(&storing->failures, id, MARK_FLAKY);
    if (!storing->is_one_off && (test->status == TEST_PASSED || test->status == TEST_FLAKY))
        store_time(storing, id, test_seconds(test));
    /* Attempts are kept from the first that went wrong. */
    struct attempts attempts = test->attempts;
    for (; attempts.count && outcome_is_clean(attempts.items->outcome); attempts.count--)
        attempts.items++;
    store_attempts(storing, id, &attempts);
    array_each (metric, &test->details.metrics)
        store_metric(storing, id, metric);
}

/* A red cell always has something to show for it, even if its job failed after its tests passed. */
static void store_problems(struct storing *storing)
{
    const struct cell_result *result = storing->result;
    SCOPED_ARENA(scratch);
    struct attempts problems = {0};
    array_each (problem, &result->problems)
        array_push(&scratch, &problems,
                   {problem->blame == BLAME_CODE ? OUTCOME_FAILED : OUTCOME_MACHINE,
                    .message = problem->message, problem->log});
    if (result->state == CELL_FAILED && !problems.count &&
        result->tally.of[TEST_FAILED] == result->tally.quarantined)
        array_push(&scratch, &problems, {OUTCOME_FAILED, .message = result->reason});
    if (result->state <= CELL_FAILED)
        set_mark(&storing->test_list, WHOLE_CELL, MARK_PASSED);
    array_each (problem, &problems)
        if (result->state == CELL_FAILED && outcome_is_failure(problem->outcome))
            set_mark(&storing->failures, WHOLE_CELL, MARK_FAILED);
    store_attempts(storing, WHOLE_CELL, &problems);
}

/* Returns their sum. */
static double store_times(struct storing *storing)
{
    SCOPED_BUFFER(text);
    double sum = 0;
    for (size_t test = WHOLE_CELL + 1; test < storing->test_list.length; test++) {
        if (!mark_is_verdict(storing->test_list.bytes[test]))
            continue;
        test_times_add(&text, storing->seconds[test]);
        sum += storing->seconds[test];
    }
    if (text.length)
        database_run(storing->history, "INSERT INTO times VALUES (?, ?)", SQL_NUMBER(storing->row),
                     SQL_TEXT(text.bytes));
    return sum;
}

static void store_all(struct storing *storing)
{
    struct database *history = storing->history;
    const struct cell_result *result = storing->result;
    storing->most_tests =
        (size_t)database_run(history, "SELECT count(*) FROM tests") + result->tests.count + 1;
    storing->seconds = arena_new_array(&storing->arena, double, storing->most_tests);
    storing->skip_reasons = arena_new_array(&storing->arena, int64_t, storing->most_tests);
    array_each (test, &result->tests)
        store_test(storing, *test);
    SCOPED_BUFFER(skips);
    test_skips_write(&skips, buffer_text(&storing->test_list), storing->test_list.length,
                     storing->skip_reasons);
    database_run(history,
                 "UPDATE results SET roster = nullif(?, 0), failures = nullif(?, 0),"
                 " skips = nullif(?, 0), test_seconds = ? WHERE id = ?",
                 SQL_NUMBER(store_marks(history, &storing->test_list)),
                 SQL_NUMBER(store_marks(history, &storing->failures)),
                 SQL_NUMBER(store_text(history, SQL_PACKED(skips.bytes))),
                 SQL_NUMBER(store_times(storing)), SQL_NUMBER(storing->row));
}

void store_tests(struct database *history, int64_t run, int64_t row,
                 const struct cell_result *result)
{
    struct storing storing = {history, result, row, log_share(result, LOG_BUDGET)};
    storing.started =
        (double)database_run(history, "SELECT started FROM runs WHERE id = ?", SQL_NUMBER(run));
    storing.is_one_off =
        database_run(history, "SELECT branch GLOB '" ONE_OFF_BRANCH "*' FROM runs WHERE id = ?",
                     SQL_NUMBER(run));
    store_problems(&storing);
    store_all(&storing);
    arena_release(&storing.arena);
    buffer_release(&storing.test_list);
    buffer_release(&storing.failures);
}
