#include "orchestrator/history/archive.h"

#include <stdlib.h>

#include "base/data/json.h"
#include "base/text.h"

/* A row of `texts`, which thousands of results may share. */
struct text {
    const char *text;
    const struct value *value;
    struct test_list test_list;
};

/* Rows are numbered from 1 with no gaps. Number 0, and any that is not there, is the empty text. */
static struct text *find_text(struct archive *archive, int64_t id)
{
    struct text **text =
        &archive->texts.items[id > 0 && (size_t)id < archive->texts.count ? id : 0];
    if (*text)
        return *text;
    *text = arena_new(archive->arena, struct text);
    (*text)->text = "";
    database_each (row, archive->history, "SELECT text FROM texts WHERE id = ?",
                   SQL_NUMBER(text - archive->texts.items))
        (*text)->text = row_text(archive->arena, row, 0);
    return *text;
}

static const struct value *find_value(struct archive *archive, int64_t id)
{
    struct error error;
    struct text *text = find_text(archive, id);
    if (!text->value && *text->text)
        text->value = json_parse(archive->arena, text->text, strlen(text->text),
                                 (struct position){0}, &error);
    return text->value;
}

const char *archive_text(struct archive *archive, int64_t id)
{
    return find_text(archive, id)->text;
}

enum mark archive_mark(struct archive *archive, int64_t test_list, size_t test)
{
    struct text *text = find_text(archive, test_list);
    if (!text->test_list.items)
        text->test_list = test_list_parse(archive->arena, text->text, archive->tests.count);
    return test_list_find(&text->test_list, test);
}

void archive_read_marks(struct archive *archive, int64_t test_list, char *marks)
{
    test_list_decode(find_text(archive, test_list)->text, marks, archive->tests.count);
}

static long long id_of(const struct matrix_run *run)
{
    return strtoll(run->origin.key ?: "", NULL, 10);
}

static int compare_run_ids(const void *a, const void *b)
{
    long long left = id_of(*(struct matrix_run *const *)a);
    long long right = id_of(*(struct matrix_run *const *)b);
    return (left > right) - (left < right);
}

/* The runs come sorted by time. Those with an id on GitHub are sorted by it, among themselves. */
static void order_runs(struct matrix_runs *runs)
{
    SCOPED_ARENA(scratch);
    struct matrix_runs by_id = {0};
    array_each (run, runs)
        if (id_of(*run) > 0)
            array_push(&scratch, &by_id, *run);
    if (by_id.count)
        qsort(by_id.items, by_id.count, sizeof *by_id.items, compare_run_ids);
    for (size_t i = 0, next = 0; i < runs->count; i++) {
        if (next < by_id.count && id_of(runs->items[i]) > 0)
            runs->items[i] = by_id.items[next++];
        runs->items[i]->number = i + 1;
    }
}

void archive_open(struct archive *archive, struct arena *arena, struct database *history)
{
    *archive = (struct archive){arena, history};
    database_each (
        row, history,
        "SELECT id, key, branch, commit_id, url, started, planned, empty_on_purpose, edited"
        " FROM runs ORDER BY started, id") {
        struct matrix_run *run = arena_new(arena, struct matrix_run);
        *run = (struct matrix_run){
            .arena = arena,
            .row = row_integer(row, 0),
            .origin = {row_text_or_null(arena, row, 1), row_text_or_null(arena, row, 2),
                       row_text_or_null(arena, row, 3), row_text_or_null(arena, row, 4)},
            .started = row_number(row, 5),
            .planned = row_integer(row, 6),
            .empty_on_purpose = row_integer(row, 7),
            .edited = row_integer(row, 8),
        };
        array_push(arena, &archive->runs, run);
    }
    order_runs(&archive->runs);
    archive->texts.count = (size_t)database_run(history, "SELECT count(*) FROM texts") + 1;
    archive->texts.items = arena_new_array(arena, struct text *, archive->texts.count);
    archive->shared_names = shared_names_find(arena, history);
    array_push(arena, &archive->tests, "");
    database_each (row, history, "SELECT name FROM tests ORDER BY id")
        array_push(arena, &archive->tests, row_text(arena, row, 0));
}

static struct cell_result *read_result(struct archive *archive, database_row *row)
{
    struct arena *arena = archive->arena;
    struct cell_result *result = arena_new(arena, struct cell_result);
    int column = 0;
    result->row = row_integer(row, column++);
    result->digest = row_text_or_null(arena, row, column++);
    result->name = row_text(arena, row, column++);
    result->shard = row_text_or_null(arena, row, column++);
    result->state = row_word(row, column++, cell_state_names, CELL_MISSING);
    result->reason = row_text_or_null(arena, row, column++);
    result->job.attempt = (int)row_integer(row, column++);
    result->job.runner = row_text_or_null(arena, row, column++);
    result->job.url = row_text_or_null(arena, row, column++);
    result->job.queue_seconds = row_number(row, column++);
    result->job.seconds = row_number(row, column++);
    result->started = row_number(row, column++);
    result->partial = row_integer(row, column++);
    result->foreign = row_integer(row, column++);
    result->device = row_text_or_null(arena, row, column++);
    result->gpus = (int)row_integer(row, column++);
    result->matrix = find_value(archive, row_integer(row, column++));
    result->versions = find_value(archive, row_integer(row, column++));
    result->test_list = row_integer(row, column++);
    result->failures = row_integer(row, column++);
    for (int status = 0; status < TEST_STATUSES; status++)
        result->tally.of[status] = (size_t)row_integer(row, column++);
    result->tally.quarantined = (size_t)row_integer(row, column++);
    result->untested = row_integer(row, column++);
    result->elsewhere = (size_t)row_integer(row, column++);
    result->job.setup_seconds = row_number(row, column++);
    result->optional = row_integer(row, column);
    return result;
}

static bool is_record_of(const struct cell_result *stored, const struct cell_result *given)
{
    if (stored->digest || given->digest)
        return text_equal(stored->digest ?: "", given->digest ?: "");
    return stored->state == given->state && cell_results_are_of_one_part(stored, given);
}

static void prefer_try(struct matrix_run *run, const struct cell_result *given)
{
    array_each (stored, &run->results) {
        if (!is_record_of(*stored, given))
            continue;
        array_each (other, &run->results)
            if (cell_results_are_of_one_part(*other, *stored))
                (*other)->superseded = other != stored;
        return;
    }
}

void archive_load_run(struct archive *archive, struct matrix_run *run,
                      const struct matrix_run *given)
{
    struct arena *arena = archive->arena;
    if (run->results.count || run->jobs.count)
        return;
    database_each (
        row, archive->history,
        "SELECT id, digest, cell, shard, state, reason,"
        " attempt, runner, url, queue_seconds, seconds,"
        " started, partial, is_foreign, device, gpus, matrix, versions, roster, failures,"
        " not_run, passed, flaky, failed, skipped, quarantined, untested, elsewhere, setup_seconds,"
        " optional"
        " FROM results WHERE run = ? ORDER BY id",
        SQL_NUMBER(run->row))
        matrix_run_add(run, read_result(archive, row), NULL);
    if (given)
        array_each (result, &given->results)
            if (!(*result)->superseded)
                prefer_try(run, *result);
    shared_names_rename(&archive->shared_names, run);
    database_each (row, archive->history, "SELECT name, conclusion, url FROM jobs WHERE run = ?",
                   SQL_NUMBER(run->row))
        matrix_run_add_job(run, row_text(arena, row, 0), row_text(arena, row, 1),
                           row_text_or_null(arena, row, 2));
}

void archive_load_test_ids(struct archive *archive, struct cell_result *result)
{
    struct arena *arena = archive->arena;
    char *marks = arena_allocate(arena, archive->tests.count);
    archive_read_marks(archive, result->test_list, marks);
    result->tests.count = 0;
    for (size_t number = WHOLE_CELL + 1; number < archive->tests.count; number++) {
        if (!marks[number])
            continue;
        struct test *test = arena_new(arena, struct test);
        test->id = archive->tests.items[number];
        array_push(arena, &result->tests, test);
    }
}
