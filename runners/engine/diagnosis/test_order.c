#include "runners/engine/diagnosis/test_order.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "runners/engine/attempt.h"
#include "runners/engine/diagnosis/recheck.h"
#include "runners/output/folder.h"

enum { MOST_SEARCHED = 3, MOST_EXPLAINED = 20, MOST_TRIES = 12 };

/* A suite's searches get half of the time that the suite took, and at least this much. */
#define LEAST_SEARCH_SECONDS 30.0

/* Timeouts are not rechecked, as that would take as long again. */
static bool failed_after_others(const struct job *job)
{
    const struct attempt *last = test_last_attempt(job->test);
    return job->test->status == TEST_FAILED && job->record->failed_after &&
           last->outcome != OUTCOME_TIMEOUT && job->feeding != FEED_ONE;
}

static bool excuse_victim(struct job *job)
{
    bool is_victim = job->record->recheck.outcome == OUTCOME_PASSED;
    if (is_victim)
        recheck_accept(job, &job->record->recheck, EXCUSE_VICTIM);
    return is_victim;
}

/* The suspects that followed the same failure share one new process. */
static void add_suspects(const struct jobs *suspects)
{
    SCOPED_ARENA(scratch);
    array_each (first, suspects) {
        if ((*first)->record->list)
            continue;
        struct jobs together = {0};
        for (struct job **job = first; job < suspects->items + suspects->count; job++)
            if ((*job)->record->earlier_failure == (*first)->record->earlier_failure &&
                (*job)->record->profile == (*first)->record->profile)
                array_push(&scratch, &together, *job);
        if (together.count)
            recheck_add(together.items, together.count);
    }
}

/*
 * Excuses the victims and returns their number. Keeps the suspects that followed a failure again.
 */
static size_t excuse_victims(struct jobs *suspects)
{
    size_t victims = 0, kept = 0;
    array_each (job, suspects) {
        if (excuse_victim(*job))
            victims++;
        else if (outcome_is_failure((*job)->record->recheck.outcome) &&
                 !(*job)->record->recheck.came_first)
            suspects->items[kept++] = *job;
    }
    suspects->count = kept;
    return victims;
}

/*
 * Continues after the first round. A round that excuses no test may have begun with another
 * culprit, so the last suspect runs alone before the others are taken to have failed by themselves.
 */
static void find_victims(struct suite_run *suite, struct jobs *suspects)
{
    size_t victims = 0;
    for (;;) {
        size_t found = excuse_victims(suspects);
        if (!found && suspects->count) {
            struct job *last = suspects->items[--suspects->count];
            recheck_add(&last, 1);
            recheck_run(suite);
            found = excuse_victim(last);
        }
        victims += found;
        if (!found || !suspects->count)
            break;
        add_suspects(suspects);
        recheck_run(suite);
    }
    if (victims)
        suite_note(suite,
                   "%zu test%s failed only after another had failed in the same process, and "
                   "passed in a new one",
                   victims, text_plural(victims));
}

struct search {
    struct job *job;
    double deadline;
    int tries;
};

enum answer { ANSWER_NONE, ANSWER_PASSES, ANSWER_FAILS };

static enum answer try_after(struct search *search, struct jobs before)
{
    SCOPED_ARENA(scratch);
    struct jobs jobs = {0};
    double seconds = test_seconds(search->job->test);
    array_each (job, &before) {
        array_push(&scratch, &jobs, *job);
        seconds += test_seconds((*job)->test);
    }
    array_push(&scratch, &jobs, search->job);
    if (search->tries++ == MOST_TRIES || clock_now() + seconds > search->deadline)
        return ANSWER_NONE;
    recheck_add(jobs.items, jobs.count);
    recheck_run(search->job->suite);
    enum outcome outcome = search->job->record->recheck.outcome;
    return outcome_is_failure(outcome) ? ANSWER_FAILS
           : outcome_is_clean(outcome) ? ANSWER_PASSES
                                       : ANSWER_NONE;
}

/* Bisects the predecessors, and returns the fewest that the test was seen to fail after. */
static struct jobs bisect_predecessors(struct search *search, struct jobs all)
{
    struct jobs shown = all;
    struct jobs left = all;
    while (left.count > 1) {
        struct jobs later = {left.items + left.count / 2, left.count - left.count / 2};
        enum answer answer = try_after(search, later);
        if (answer == ANSWER_NONE)
            return shown;
        left = answer == ANSWER_FAILS ? (shown = later) : (struct jobs){left.items, left.count / 2};
    }
    return shown.count == 1 || try_after(search, left) != ANSWER_FAILS ? shown : left;
}

static void explain(struct job *job, const struct jobs *before)
{
    SCOPED_ARENA(scratch);
    struct run *run = job->suite->record->run;
    struct tests tests = {0};
    array_each (earlier, before)
        array_push(&scratch, &tests, (*earlier)->test);
    if (tests.count)
        run_emit(run, &(struct event){EVENT_TEST_EXPLAINED, .test = job->test,
                                      .index = recheck_explained_attempt(job), .count = tests.count,
                                      .attempt.predecessors =
                                          folder_save_sequence(run, &tests, job->test)});
}

/* A flaky test needs no recheck: its rerun has already passed in a new process. */
static void explain_flaky_tests(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    size_t count = 0;
    array_each (job, &suite->jobs) {
        if ((*job)->test->status != TEST_FLAKY || !(*job)->record->failed_after ||
            !(*job)->settings->reruns || count++ >= MOST_EXPLAINED)
            continue;
        struct jobs before = recheck_predecessors(&scratch, *job, (*job)->record->failed_after);
        explain(*job, &before);
    }
}

/* A victim needs a culprit that counts, or excusing it could be what turns the cell green. */
static bool is_red_without_suspects(const struct run *run)
{
    array_each (job, &run->jobs)
        if (job_is_red(*job) && !(*job)->record->earlier_failure)
            return true;
    return false;
}

void diagnose_test_order(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct run *run = suite->record->run;
    if (run_is_over(run) || run->options->sequence || suite->keeps_going)
        return;
    explain_flaky_tests(suite);

    double seconds = fmax((clock_now() - suite->record->started) / 2, LEAST_SEARCH_SECONDS);
    bool is_red = is_red_without_suspects(run);
    struct jobs suspects = {0}, unexplained = {0};
    array_each (each, &suite->jobs) {
        struct job *job = *each;
        if (!failed_after_others(job))
            continue;
        if (job->record->earlier_failure && is_red)
            array_push(&scratch, &suspects, job);
        else if (job_is_red(job) && test_last_attempt(job->test)->outcome == OUTCOME_FAILED &&
                 unexplained.count < MOST_SEARCHED &&
                 test_seconds(job->test) < seconds / MOST_SEARCHED)
            array_push(&scratch, &unexplained, job);
    }
    if (!suspects.count && !unexplained.count)
        return;
    array_each (job, &unexplained)
        recheck_add(job, 1);
    add_suspects(&suspects);
    recheck_run(suite);

    /* A search runs other jobs again, so what each did alone is read first. */
    struct jobs passing_alone = {0};
    array_each (job, &unexplained)
        if ((*job)->record->recheck.outcome == OUTCOME_PASSED)
            array_push(&scratch, &passing_alone, *job);
    find_victims(suite, &suspects);
    double deadline = clock_now() + seconds;
    array_each (job, &passing_alone) {
        struct jobs before =
            bisect_predecessors(&(struct search){*job, deadline},
                                recheck_predecessors(&scratch, *job, (*job)->record->failed_after));
        explain(*job, &before);
    }
}
