#include "orchestrator/report/findings/test_failure.h"

#include "base/text.h"
#include "orchestrator/report/findings/flakes.h"

static bool failed_in(const struct timeline *timeline, const struct hit *hit, ptrdiff_t run)
{
    enum mark mark =
        run == NO_RUN ? MARK_NONE : square_mark(timeline, &hit->track->squares[run], hit->test);
    return mark == MARK_FAILED || mark == MARK_QUARANTINE_FAILED;
}

static void find_turn(const struct timeline *timeline, struct hit *hit, ptrdiff_t latest)
{
    hit->before = latest;
    do {
        hit->after = hit->before;
        hit->before = track_last_verdict(timeline, hit->track, hit->test, hit->after - 1);
    } while (hit->before != NO_RUN &&
             failed_in(timeline, hit, hit->before) == (hit->kind != HIT_FIXED));
    hit->untried = latest != timeline->last;
    hit->seen = hit->kind == HIT_FIXED ? hit->before : latest;
}

static bool is_alike(const struct cause *a, const struct cause *b)
{
    return a->failure.outcome == b->failure.outcome && text_equal(a->pattern, b->pattern);
}

/* A race shows on whichever cell it likes, so the flakes of all cells count. */
static void judge_by_flakes(struct report *report, struct hit *hit)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    size_t alike = 0, tries = 0;
    array_each (track, &timeline->tracks) {
        struct flakes flakes = flakes_find(timeline, &scratch, *track, hit->test);
        size_t before = alike;
        array_each (run, &flakes.runs) {
            struct cause cause =
                cause_find(timeline, &scratch, &(*track)->squares[*run], hit->test);
            alike += *run != timeline->last && is_alike(&cause, &hit->cause);
        }
        if (alike > before)
            tries += flakes.tries - mark_is_verdict(square_mark(
                                        timeline, &(*track)->squares[timeline->last], hit->test));
    }
    if (!alike)
        return;
    hit->kind = HIT_FLAKY;
    hit->on_base =
        arena_format(report->arena, "flaked in this way in %zu of %zu recent tries", alike, tries);
}

/* A failure is the base's only if it is the same failure. */
static void judge_by_base(struct report *report, struct hit *hit, ptrdiff_t base)
{
    const struct timeline *timeline = &report->timeline;
    if (hit->kind == HIT_STILL) {
        struct cause cause =
            cause_find(timeline, report->arena, &hit->track->squares[base], hit->test);
        if (is_alike(&cause, &hit->cause))
            return;
        hit->kind = HIT_NEW;
        hit->after = timeline->last;
        hit->on_base = arena_format(report->arena, "fails too, but with %s", cause.failure.message);
    }
    if (hit->kind == HIT_NEW && hit->test != WHOLE_CELL)
        judge_by_flakes(report, hit);
}

static void consider(struct report *report, struct hit hit, struct hits *hits)
{
    const struct timeline *timeline = &report->timeline;
    const struct square *squares = hit.track->squares;
    /* A night on which the test could not run has fixed nothing. */
    ptrdiff_t latest =
        timeline->base_branch ? timeline->last : track_last_try(timeline, hit.track, hit.test);
    enum mark now =
        latest == NO_RUN ? MARK_NONE : square_mark(timeline, &squares[latest], hit.test);
    bool passes = latest == timeline->last && (now == MARK_PASSED || now == MARK_FLAKY);
    if (!passes && now != MARK_FAILED)
        return;
    ptrdiff_t base = track_last_verdict(timeline, hit.track, hit.test, timeline->base);
    bool failed_then = failed_in(timeline, &hit, base);
    if (passes && !failed_then)
        return;
    hit.kind = passes ? HIT_FIXED : failed_then ? HIT_STILL : HIT_NEW;
    hit.runner = flakes_suspect_runner(timeline, hit.track, hit.test);
    if (passes && hit.runner &&
        !text_equal(hit.runner, flakes_runner(timeline, hit.track, hit.test, latest)))
        return;
    find_turn(timeline, &hit, latest);
    hit.cause = cause_find(timeline, report->arena, &squares[hit.seen], hit.test);
    if (timeline->base_branch)
        judge_by_base(report, &hit, base);
    array_push(report->arena, hits, hit);
}

void hits_find(struct report *report, struct track *track, struct hits *hits)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    /* Most tests have never failed, and so need no search through the runs. */
    const char *troubled = track_troubled_tests(timeline, &scratch, track, 0);
    for (size_t test = 0; track->last == timeline->last && test < timeline->archive->tests.count;
         test++)
        if (troubled[test])
            consider(report, (struct hit){.track = track, .test = test}, hits);
}
