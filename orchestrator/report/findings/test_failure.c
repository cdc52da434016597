#include "orchestrator/report/findings/test_failure.h"

#include "base/text.h"
#include "orchestrator/report/findings/flakes.h"

static bool failed_in(const struct timeline *timeline, const struct test_failure *failure,
                      ptrdiff_t run)
{
    enum mark mark = run == NO_RUN
                         ? MARK_NONE
                         : square_mark(timeline, &failure->track->squares[run], failure->test);
    return mark == MARK_FAILED || mark == MARK_QUARANTINE_FAILED;
}

static void find_transition(const struct timeline *timeline, struct test_failure *failure,
                            ptrdiff_t latest)
{
    failure->before = latest;
    do {
        failure->after = failure->before;
        failure->before =
            track_last_verdict(timeline, failure->track, failure->test, failure->after - 1);
    } while (failure->before != NO_RUN &&
             failed_in(timeline, failure, failure->before) == (failure->kind != FAILURE_FIXED));
    failure->not_retested = latest != timeline->last;
    failure->last_failed = failure->kind == FAILURE_FIXED ? failure->before : latest;
}

static bool is_same_cause(const struct cause *a, const struct cause *b)
{
    return a->failure.outcome == b->failure.outcome && text_equal(a->pattern, b->pattern);
}

/* A race shows on whichever cell it likes, so the flakes of all cells count. */
static void match_known_flakes(struct report *report, struct test_failure *failure)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    size_t alike = 0, tries = 0;
    array_each (track, &timeline->tracks) {
        struct flakes flakes = flakes_find(timeline, &scratch, *track, failure->test);
        size_t before = alike;
        array_each (run, &flakes.runs) {
            struct cause cause =
                cause_find(timeline, &scratch, &(*track)->squares[*run], failure->test);
            alike += *run != timeline->last && is_same_cause(&cause, &failure->cause);
        }
        if (alike > before)
            tries += flakes.tries -
                     mark_is_verdict(
                         square_mark(timeline, &(*track)->squares[timeline->last], failure->test));
    }
    if (!alike)
        return;
    failure->kind = FAILURE_FLAKY;
    failure->on_base =
        arena_format(report->arena, "flaked in this way in %zu of %zu recent tries", alike, tries);
}

/* A failure is the base's only if it is the same failure. */
static void compare_with_base(struct report *report, struct test_failure *failure, ptrdiff_t base)
{
    const struct timeline *timeline = &report->timeline;
    if (failure->kind == FAILURE_OLD) {
        struct cause cause =
            cause_find(timeline, report->arena, &failure->track->squares[base], failure->test);
        if (is_same_cause(&cause, &failure->cause))
            return;
        failure->kind = FAILURE_NEW;
        failure->after = timeline->last;
        failure->on_base =
            arena_format(report->arena, "fails too, but with %s", cause.failure.message);
    }
    if (failure->kind == FAILURE_NEW && failure->test != WHOLE_CELL)
        match_known_flakes(report, failure);
}

static void consider(struct report *report, struct test_failure failure,
                     struct test_failures *failures)
{
    const struct timeline *timeline = &report->timeline;
    const struct square *squares = failure.track->squares;
    /* A night on which the test could not run has fixed nothing. */
    ptrdiff_t latest = timeline->base_branch
                           ? timeline->last
                           : track_last_try(timeline, failure.track, failure.test);
    enum mark now =
        latest == NO_RUN ? MARK_NONE : square_mark(timeline, &squares[latest], failure.test);
    bool passes = latest == timeline->last && (now == MARK_PASSED || now == MARK_FLAKY);
    if (!passes && now != MARK_FAILED)
        return;
    ptrdiff_t base = track_last_verdict(timeline, failure.track, failure.test, timeline->base);
    bool failed_then = failed_in(timeline, &failure, base);
    if (passes && !failed_then)
        return;
    failure.kind = passes ? FAILURE_FIXED : failed_then ? FAILURE_OLD : FAILURE_NEW;
    failure.runner = flakes_suspect_runner(timeline, failure.track, failure.test);
    if (passes && failure.runner &&
        !text_equal(failure.runner, flakes_runner(timeline, failure.track, failure.test, latest)))
        return;
    find_transition(timeline, &failure, latest);
    failure.cause =
        cause_find(timeline, report->arena, &squares[failure.last_failed], failure.test);
    if (timeline->base_branch)
        compare_with_base(report, &failure, base);
    array_push(report->arena, failures, failure);
}

void test_failures_find(struct report *report, struct track *track, struct test_failures *failures)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    /* Most tests have never failed, and so need no search through the runs. */
    const char *has_failed = track_failed_tests(timeline, &scratch, track, 0);
    for (size_t test = 0; track->last == timeline->last && test < timeline->archive->tests.count;
         test++)
        if (has_failed[test])
            consider(report, (struct test_failure){.track = track, .test = test}, failures);
}
