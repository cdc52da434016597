#include "runners/attempt.h"

#include <sys/statvfs.h>

#include "runners/event.h"
#include "runners/report/folder.h"
#include "runners/secrets.h"

enum { FULL_DISK_BYTES = 1 << 20 };

struct attempt attempt_from_error(struct arena *arena, const struct error *error)
{
    return (struct attempt){outcome_of_error(error),
                            .message = arena_string(arena, error->message)};
}

static bool disk_is_full(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_flag & ST_RDONLY)
        return false;
    return (disk.f_blocks && disk.f_bavail * disk.f_frsize < FULL_DISK_BYTES) ||
           (disk.f_files && !disk.f_favail);
}

void attempt_complete(struct run *run, struct attempt *attempt, const char *name,
                      struct capture *output, const struct environment *environment,
                      bool always_log)
{
    if (attempt->outcome == OUTCOME_PASSED && !attempt->message && !always_log)
        return;
    SCOPED_ARENA(scratch);
    const char *places[] = {run->scratch, run->cell->folder};
    for (size_t i = 0; i < COUNT_OF(places) && outcome_is_failure(attempt->outcome); i++) {
        if (disk_is_full(places[i])) {
            attempt->outcome = OUTCOME_MACHINE;
            attempt->message = arena_format(&scratch, "the disk of %s is full", places[i]);
        }
    }

    struct strings secrets = secrets_find(&scratch, environment, &run->cell->secrets);
    if (attempt->message) {
        SCOPED_BUFFER(message);
        secrets_hide(&secrets, attempt->message, strlen(attempt->message), &message);
        attempt->message = buffer_keep(&message, run->arena);
    }
    if (output->total && (attempt->outcome != OUTCOME_PASSED || always_log))
        attempt->log = folder_save_log(run, name, output, &secrets);
}

static size_t count_failures(const struct test *test)
{
    size_t failures = 0;
    array_each (attempt, &test->attempts)
        failures += outcome_is_failure(attempt->outcome);
    return failures;
}

/* A test that failed and then skipped itself has not shown that it works. */
static enum test_status status_after(const struct test *test, enum outcome last)
{
    if (last == OUTCOME_MACHINE || last == OUTCOME_INTERRUPTED)
        return TEST_NOT_RUN;
    if (last == OUTCOME_PASSED)
        return count_failures(test) ? TEST_FLAKY : TEST_PASSED;
    return count_failures(test) ? TEST_FAILED : TEST_SKIPPED;
}

static void add(struct job *job, struct attempt attempt, bool again)
{
    struct run *run = job->suite->run;
    struct test *test = job->test;
    array_push(run->arena, &test->attempts, attempt);
    job->settled = !again;
    if (!again)
        test->status = status_after(test, attempt.outcome);
    event_emit(run, &(struct event){EVENT_ATTEMPT_ENDED, .test = test, &attempt, again});
    if (attempt.outcome == OUTCOME_MACHINE && !run->halted)
        run_problem(run, BLAME_MACHINE, attempt.log, "%s: %s", test->id, attempt.message);
}

bool attempt_record(struct job *job, struct attempt attempt, struct capture *output,
                    const struct environment *environment, bool after_others)
{
    const struct test *test = job->test;
    attempt_complete(job->suite->run, &attempt, test->id, output, environment, false);
    /* An earlier case may have spoiled the process, so that failure proves nothing yet. */
    bool unproven = after_others && attempt.outcome != OUTCOME_TIMEOUT;
    bool again = outcome_is_failure(attempt.outcome) &&
                 (unproven || count_failures(test) < (size_t)test->settings->reruns);
    add(job, attempt, again);
    return again;
}

void attempt_settle(struct job *job, struct attempt attempt)
{
    add(job, attempt, false);
}
