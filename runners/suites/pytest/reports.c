/* Makes sure that one process gets every test's result, and writes --junitxml and coverage. */
#include "base/file.h"
#include "runners/suites/pytest/session.h"

enum { LARGEST_REPORT = 256 << 20 };

void pytest_send_result(struct worker *worker, const struct job *job)
{
    SCOPED_ARENA(scratch);
    const struct test *test = job->test;
    const struct pytest_case *known = job->detail;
    if (test->status == TEST_NOT_RUN || !job->settled)
        return;
    const struct attempt *attempt =
        test->status == TEST_FAILED ? test_last_failure(test) : test_last_attempt(test);
    struct value *result = value_map(&scratch);
    value_put_text(&scratch, result, "name", job->name);
    value_put_number(&scratch, result, "line", job->line);
    value_put_text(&scratch, result, "outcome", outcome_names[attempt->outcome]);
    value_put_text(&scratch, result, "message", attempt->message);
    value_put_number(&scratch, result, "seconds", attempt->seconds);
    value_put_number(&scratch, result, "serial", known->deciding.serial);
    if (known->deciding.offset >= 0)
        value_put_number(&scratch, result, "record", known->deciding.offset);
    worker_send(worker, result);
}

/*
 * A failure may yet be excused, and a skip be rerun, so the controller gets those only at the end.
 */
void pytest_recorded(struct job *job)
{
    struct pytest_session *session = job->suite->state;
    struct pytest_case *known = job->detail;
    known->deciding = known->latest;
    known->latest.offset = -1;
    session->reports_are_stale = true;
    if (!session->controller || !session->controller->worker || known->reported ||
        (job->test->status != TEST_PASSED && job->test->status != TEST_FLAKY))
        return;
    known->reported = true;
    pytest_send_result(session->controller->worker, job);
}

void pytest_note_reports(struct pytest_session *session, const struct value *message)
{
    struct strings paths = value_get_strings(session->suite->arena, message, "files");
    array_each (report, &session->reports)
        buffer_release(&report->contents);
    session->reports.count = 0;
    array_each (path, &paths)
        array_push(session->suite->arena, &session->reports, {*path});
}

void pytest_save_reports(struct pytest_session *session)
{
    struct error error; /* a file that cannot be read is not restored */
    array_each (report, &session->reports)
        if (!report->contents.bytes &&
            !file_read(report->path, LARGEST_REPORT, &report->contents, &error))
            buffer_release(&report->contents);
}

static void restore_reports(struct pytest_session *session)
{
    struct error error;
    array_each (report, &session->reports) {
        if (report->contents.bytes &&
            !file_write(report->path, report->contents.bytes, report->contents.length, &error))
            suite_fail(session->suite, &error);
        buffer_release(&report->contents);
    }
}

/* NULL if none is needed, or if none can be started. */
static struct worker *find_reporter(struct pytest_session *session)
{
    if (session->controller)
        return session->controller->worker;
    if (!session->reports_are_stale || suite_loop(session->suite)->stop_requests)
        return NULL;
    session->next_role = ROLE_REPORTER;
    struct worker *reporter = suite_start_worker(session->suite);
    if (reporter)
        worker_detach(reporter);
    return reporter;
}

void pytest_finish(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct pytest_session *session = suite->state;
    restore_reports(session);
    struct worker *reporter = find_reporter(session);
    if (reporter) {
        struct value *count = value_map(&scratch);
        value_put_number(&scratch, count, "tests", (double)suite->jobs.count);
        worker_send(reporter, count);
        array_each (job, &suite->jobs)
            if (!((const struct pytest_case *)(*job)->detail)->reported)
                pytest_send_result(reporter, *job);
        worker_wait(reporter);
    }
    if (session->summary && !suite->only_listing)
        suite_quote(suite, session->summary);
}
