/* What the archive has of single tests: attempts, logs, times, skips and metrics. */
#include "orchestrator/history/archive.h"

#include "base/timestamp.h"
#include "orchestrator/history/test_details.h"
#include "results/json.h"

enum { DAYS_OF_TIMINGS = 90 };

static void read_attempts(struct archive *archive, struct arena *arena,
                          const struct cell_result *result, size_t first, size_t last,
                          struct past_attempts *attempts)
{
    database_each (row, archive->history,
                   "SELECT outcome, seconds, text, log, test, message"
                   " FROM attempts LEFT JOIN texts ON texts.id = message"
                   " WHERE result = ? AND test BETWEEN ? AND ? ORDER BY test, number",
                   SQL_NUMBER(result->row), SQL_NUMBER(first), SQL_NUMBER(last))
        array_push(arena, attempts,
                   {row_word(row, 0, outcome_names, OUTCOME_FAILED), row_number(row, 1),
                    row_text(arena, row, 2), row_integer(row, 3), (size_t)row_integer(row, 4),
                    row_integer(row, 5)});
}

void archive_attempts(struct archive *archive, struct arena *arena,
                      const struct cell_result *result, size_t test, struct past_attempts *attempts)
{
    read_attempts(archive, arena, result, test, test, attempts);
}

void archive_all_attempts(struct archive *archive, struct arena *arena,
                          const struct cell_result *result, struct past_attempts *attempts)
{
    read_attempts(archive, arena, result, WHOLE_CELL, archive->tests.count - 1, attempts);
}

struct past_log archive_log(struct archive *archive, struct arena *arena, int64_t log)
{
    struct past_log found = {0};
    database_each (row, archive->history, "SELECT text, path FROM logs WHERE id = ?",
                   SQL_NUMBER(log))
        found = (struct past_log){row_text(arena, row, 0), row_text_or_null(arena, row, 1)};
    return found;
}

static char *listed_marks(struct archive *archive, struct arena *arena,
                          const struct cell_result *result)
{
    char *marks = arena_allocate(arena, archive->tests.count);
    archive_read_marks(archive, result->test_list, marks);
    return marks;
}

bool archive_times(struct archive *archive, const struct cell_result *result, double *seconds)
{
    SCOPED_ARENA(scratch);
    const char *text = NULL;
    database_each (row, archive->history, "SELECT text FROM times WHERE result = ?",
                   SQL_NUMBER(result->row))
        text = row_text(&scratch, row, 0);
    if (text)
        test_times_decode(text, listed_marks(archive, &scratch, result), archive->tests.count,
                          seconds);
    return text != NULL;
}

void archive_skip_reasons(struct archive *archive, const struct cell_result *result,
                          int64_t *reasons)
{
    SCOPED_ARENA(scratch);
    int64_t skips = database_run(archive->history, "SELECT skips FROM results WHERE id = ?",
                                 SQL_NUMBER(result->row));
    test_skips_decode(archive_text(archive, skips), listed_marks(archive, &scratch, result),
                      archive->tests.count, reasons);
}

struct test_time archive_test_time(struct archive *archive, const struct cell_result *result)
{
    struct test_time time = {0};
    database_each (
        row, archive->history,
        "SELECT (SELECT total(test_seconds) FROM results WHERE id = ?1),"
        "  total(iif(outcome != 'machine' AND EXISTS (SELECT 1 FROM attempts"
        "   WHERE result = ?1 AND test = one.test AND number > one.number), seconds, 0)),"
        "  total(iif(outcome = 'machine', seconds, 0))"
        " FROM attempts AS one WHERE result = ?1",
        SQL_NUMBER(result->row))
        time = (struct test_time){row_number(row, 0), row_number(row, 1), row_number(row, 2)};
    return time;
}

size_t archive_machine_faults(struct archive *archive, const struct cell_result *result)
{
    return (size_t)database_run(
        archive->history, "SELECT count(*) FROM attempts WHERE result = ? AND outcome = 'machine'",
        SQL_NUMBER(result->row));
}

struct past_metrics archive_metrics(struct archive *archive)
{
    struct arena *arena = archive->arena;
    struct past_metrics metrics = {0};
    array_push(arena, &metrics, {0});
    database_each (row, archive->history,
                   "SELECT iif(test BETWEEN 0 AND ?, test, 0), name, unit, higher_is_better"
                   " FROM metrics ORDER BY id",
                   SQL_NUMBER(archive->tests.count - 1))
        array_push(arena, &metrics,
                   {(size_t)row_integer(row, 0), row_text(arena, row, 1), row_text(arena, row, 2),
                    row_integer(row, 3)});
    return metrics;
}

void archive_samples(struct archive *archive, struct arena *arena, const struct cell_result *result,
                     struct samples *samples)
{
    database_each (row, archive->history,
                   "SELECT metric, value, spread FROM samples WHERE result = ?",
                   SQL_NUMBER(result->row))
        array_push(arena, samples,
                   {(size_t)row_integer(row, 0), row_number(row, 1), row_number(row, 2)});
}

struct value *archive_timings(struct archive *archive)
{
    struct arena *arena = archive->arena;
    struct value *tests = value_list(arena);
    database_each (row, archive->history,
                   "SELECT name, seconds FROM tests WHERE passes > 0"
                   " AND last_pass >= (SELECT max(last_pass) FROM tests) - ? ORDER BY name",
                   SQL_NUMBER(DAYS_OF_TIMINGS * SECONDS_PER_DAY)) {
        struct value *test = value_map(arena);
        value_put_text(arena, test, "id", row_text(arena, row, 0));
        value_put_number(arena, test, "seconds", result_json_seconds(row_number(row, 1)));
        value_append(arena, tests, test);
    }
    struct value *document = value_map(arena);
    value_put_number(arena, document, "format", 1);
    value_put(arena, document, "tests", tests);
    return document;
}
