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

/* A cached reason for a skip. A suite has few, and gives each many times. */
struct reason {
    const char *text;
    int64_t row;
};
enum { REASONS_CACHED = 64 };

struct writer {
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
    size_t capacity;                   /* of those two arrays */
    struct ARRAY_OF(struct reason) reasons;
};

static int64_t store_marks(struct database *history, const struct buffer *marks)
{
    SCOPED_BUFFER(text);
    test_list_encode(&text, buffer_text(marks), marks->length);
    return store_text(history, SQL_COMPRESSED(text.bytes));
}

static void set_mark(struct buffer *marks, size_t test, enum mark mark)
{
    while (marks->length <= test)
        buffer_add_byte(marks, MARK_NONE);
    /* Some tools' JUnit has one name twice. */
    if (marks->bytes[test] != MARK_FAILED && marks->bytes[test] != MARK_PASSED)
        marks->bytes[test] = (char)mark;
}

static int64_t store_log(struct writer *writer, const char *path, const struct buffer *log)
{
    const struct cell_result *result = writer->result;
    if (!log->length)
        return 0;
    if (!result->folder || !log_is_cut(log->bytes))
        path = NULL;
    else if (!result->origin.key)
        path = path_absolute(&writer->arena, path_join(&writer->arena, result->folder, path));
    return database_run(writer->history,
                        "INSERT INTO logs (written, text, path) VALUES (?, ?, ?) RETURNING id",
                        SQL_NUMBER(writer->started), SQL_COMPRESSED(log->bytes), SQL_TEXT(path));
}

/* A bare exit status does not tell one failure from another; the last line of output may. */
static int64_t store_message(struct writer *writer, const char *message, const struct buffer *log)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    buffer_add_text(&text, message ?: "");
    if (!text.length || text_starts_with(text.bytes, "exit status ")) {
        const char *output = text_trim(&scratch, buffer_text(log));
        const char *line_break = strrchr(output, '\n');
        if (*output)
            buffer_join(&text, ": ", line_break ? line_break + 1 : output);
    }
    buffer_truncate(&text, unicode_fit(buffer_text(&text), LONGEST_MESSAGE));
    return store_text(writer->history, SQL_TEXT(text.bytes));
}

static void store_attempts(struct writer *writer, int64_t test, const struct attempts *attempts)
{
    array_each (attempt, attempts) {
        SCOPED_BUFFER(log);
        log_read(writer->result, attempt->log, writer->log_size, &log);
        int64_t message = store_message(writer, attempt->message, &log);
        database_run(writer->history,
                     "INSERT OR IGNORE INTO attempts"
                     " VALUES (?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0))",
                     SQL_NUMBER(writer->row), SQL_NUMBER(test),
                     SQL_NUMBER(attempt - attempts->items),
                     SQL_TEXT(outcome_names[attempt->outcome]), SQL_NUMBER(attempt->seconds),
                     SQL_NUMBER(message), SQL_NUMBER(store_log(writer, attempt->log, &log)));
    }
}

static void store_metric(struct writer *writer, int64_t test, const struct metric *metric)
{
    int64_t id = database_run(writer->history,
                              "INSERT INTO metrics (test, name, unit, higher_is_better)"
                              " VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING id",
                              SQL_NUMBER(test), SQL_TEXT(metric->name), SQL_TEXT(metric->unit),
                              SQL_NUMBER(metric->higher_is_better));
    database_run(writer->history, "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?)",
                 SQL_NUMBER(writer->row), SQL_NUMBER(id), SQL_NUMBER(metric->value),
                 SQL_NUMBER(metric->spread));
}

/* Results that are fetched late must not pull the average back in time. */
static void store_time(struct writer *writer, int64_t test, double seconds)
{
    database_run(writer->history,
                 "UPDATE tests SET passes = passes + 1, last_pass = max(last_pass, ?3),"
                 " seconds = coalesce(seconds + (?2 - seconds) / min(passes + 1, ?4), ?2)"
                 " WHERE id = ?1 AND last_pass < ?3 + ?5",
                 SQL_NUMBER(test), SQL_NUMBER(seconds), SQL_NUMBER(writer->started),
                 SQL_NUMBER(PASSES_AVERAGED), SQL_NUMBER(SECONDS_PER_DAY));
}

static int64_t store_skip_reason(struct writer *writer, const struct test *test)
{
    const char *reason = test->attempts.count ? test_last_attempt(test)->message : NULL;
    if (!reason)
        return 0;
    array_each (known, &writer->reasons)
        if (text_equal(known->text, reason))
            return known->row;
    int64_t row = store_message(writer, reason, &(struct buffer){0});
    if (writer->reasons.count < REASONS_CACHED)
        array_push(&writer->arena, &writer->reasons, {reason, row});
    return row;
}

static void store_test(struct writer *writer, const struct test *test)
{
    struct database *history = writer->history;
    int64_t id = database_run(history, "SELECT id FROM tests WHERE name = ?", SQL_TEXT(test->id));
    if (!id)
        id = database_run(history, "INSERT INTO tests (name) VALUES (?) RETURNING id",
                          SQL_TEXT(test->id));
    if (id < 1 || (size_t)id >= writer->capacity)
        return; /* the file is damaged */
    array_each (attempt, &test->attempts)
        writer->seconds[id] += attempt->seconds;
    if (test->status == TEST_SKIPPED)
        writer->skip_reasons[id] = store_skip_reason(writer, test);
    enum mark mark = test->status == TEST_SKIPPED   ? MARK_SKIPPED
                     : test->status == TEST_NOT_RUN ? MARK_NOT_RUN
                     : test->quarantined            ? MARK_QUARANTINE_PASSED
                                                    : MARK_PASSED;
    set_mark(&writer->test_list, id, mark);
    if (test->status == TEST_FAILED)
        set_mark(&writer->failures, id, test->quarantined ? MARK_QUARANTINE_FAILED : MARK_FAILED);
    if (test->status == TEST_FLAKY)
        set_mark(&writer->failures, id, MARK_FLAKY);
    if (!writer->is_one_off && (test->status == TEST_PASSED || test->status == TEST_FLAKY))
        store_time(writer, id, test_seconds(test));
    /* Attempts are kept from the first that did not pass. */
    struct attempts attempts = test->attempts;
    for (; attempts.count && outcome_is_clean(attempts.items->outcome); attempts.count--)
        attempts.items++;
    store_attempts(writer, id, &attempts);
    array_each (metric, &test->details.metrics)
        store_metric(writer, id, metric);
}

/* A failed cell always gets a failure, even if only its job failed, after the tests passed. */
static void store_problems(struct writer *writer)
{
    const struct cell_result *result = writer->result;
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
        set_mark(&writer->test_list, WHOLE_CELL, MARK_PASSED);
    array_each (problem, &problems)
        if (result->state == CELL_FAILED && outcome_is_failure(problem->outcome))
            set_mark(&writer->failures, WHOLE_CELL, MARK_FAILED);
    store_attempts(writer, WHOLE_CELL, &problems);
}

/* Stores the tests' times, and returns their sum. */
static double store_times(struct writer *writer)
{
    SCOPED_BUFFER(text);
    double sum = 0;
    for (size_t test = WHOLE_CELL + 1; test < writer->test_list.length; test++) {
        if (!mark_is_verdict(writer->test_list.bytes[test]))
            continue;
        test_times_encode(&text, writer->seconds[test]);
        sum += writer->seconds[test];
    }
    if (text.length)
        database_run(writer->history, "INSERT INTO times VALUES (?, ?)", SQL_NUMBER(writer->row),
                     SQL_TEXT(text.bytes));
    return sum;
}

static void store_all(struct writer *writer)
{
    struct database *history = writer->history;
    const struct cell_result *result = writer->result;
    writer->capacity =
        (size_t)database_run(history, "SELECT count(*) FROM tests") + result->tests.count + 1;
    writer->seconds = arena_new_array(&writer->arena, double, writer->capacity);
    writer->skip_reasons = arena_new_array(&writer->arena, int64_t, writer->capacity);
    array_each (test, &result->tests)
        store_test(writer, *test);
    SCOPED_BUFFER(skips);
    test_skips_encode(&skips, buffer_text(&writer->test_list), writer->test_list.length,
                      writer->skip_reasons);
    database_run(history,
                 "UPDATE results SET roster = nullif(?, 0), failures = nullif(?, 0),"
                 " skips = nullif(?, 0), test_seconds = ? WHERE id = ?",
                 SQL_NUMBER(store_marks(history, &writer->test_list)),
                 SQL_NUMBER(store_marks(history, &writer->failures)),
                 SQL_NUMBER(store_text(history, SQL_COMPRESSED(skips.bytes))),
                 SQL_NUMBER(store_times(writer)), SQL_NUMBER(writer->row));
}

void store_tests(struct database *history, int64_t run, int64_t row,
                 const struct cell_result *result)
{
    struct writer writer = {history, result, row, log_share(result, LOG_BUDGET)};
    writer.started =
        (double)database_run(history, "SELECT started FROM runs WHERE id = ?", SQL_NUMBER(run));
    writer.is_one_off =
        database_run(history, "SELECT branch GLOB '" ONE_OFF_BRANCH "*' FROM runs WHERE id = ?",
                     SQL_NUMBER(run));
    store_problems(&writer);
    store_all(&writer);
    arena_release(&writer.arena);
    buffer_release(&writer.test_list);
    buffer_release(&writer.failures);
}
