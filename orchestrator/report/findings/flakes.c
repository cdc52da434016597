#include "orchestrator/report/findings/flakes.h"

#include "base/text.h"
#include "orchestrator/report/findings/cause.h"
#include "orchestrator/report/findings/change.h"

enum { FEWEST_FAILURES = 3, FEWEST_PASSES_BETWEEN = 2 };

/* How often a runner may be blamed for a test that fails at random. */
static const double false_suspicion_chance = 0.005;

struct subject {
    const struct timeline *timeline;
    const struct track *track;
    size_t test;
};

static enum mark mark_at(const struct subject *subject, ptrdiff_t run)
{
    const struct timeline *timeline = subject->timeline;
    if (run < timeline->recent || run > timeline->last)
        return MARK_NONE;
    return square_mark(timeline, &subject->track->squares[run], subject->test);
}

/* Runs of an edited checkout do not count: someone at work breaks and fixes tests all day. */
static bool is_lone_failure(const struct subject *subject, ptrdiff_t run)
{
    struct matrix_run *const *runs = subject->timeline->runs.items;
    return mark_at(subject, run) == MARK_FAILED && mark_at(subject, run - 1) == MARK_PASSED &&
           mark_at(subject, run + 1) == MARK_PASSED && !runs[run]->edited && !runs[run + 1]->edited;
}

static bool failed_again_with_same_cause(const struct subject *subject, ptrdiff_t run)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = subject->timeline;
    const struct square *squares = subject->track->squares;
    const char *cause = cause_find(timeline, &scratch, &squares[run], subject->test).pattern;
    for (ptrdiff_t other = timeline->recent; other <= timeline->last; other++)
        if (other != run && is_lone_failure(subject, other) &&
            text_equal(cause_find(timeline, &scratch, &squares[other], subject->test).pattern,
                       cause))
            return true;
    return false;
}

static bool nothing_changed(const struct subject *subject, ptrdiff_t run)
{
    SCOPED_ARENA(scratch);
    struct differences differences = {0};
    struct matrix_run *const *runs = subject->timeline->runs.items;
    const struct square *squares = subject->track->squares;
    const char *before = runs[run]->origin.commit;
    const char *after = runs[run + 1]->origin.commit;
    change_add_differences(&scratch, &squares[run], &squares[run + 1], &differences);
    return before && after && text_equal(before, after) && !differences.count;
}

struct flakes flakes_find(const struct timeline *timeline, struct arena *arena,
                          const struct track *track, size_t test)
{
    struct subject subject = {timeline, track, test};
    struct flakes flakes = {0};
    for (ptrdiff_t run = timeline->recent; run <= timeline->last; run++) {
        enum mark mark = mark_at(&subject, run);
        flakes.tries += mark_is_verdict(mark);
        if (mark == MARK_FLAKY ||
            (mark == MARK_FAILED && is_lone_failure(&subject, run) &&
             (nothing_changed(&subject, run) || failed_again_with_same_cause(&subject, run))))
            array_push(arena, &flakes.runs, run);
    }
    return flakes;
}

const char *flakes_runner(const struct timeline *timeline, const struct track *track, size_t test,
                          ptrdiff_t run)
{
    const struct cell_result *part = square_part(timeline, &track->squares[run], test);
    return part && part->job.runner ? part->job.runner : "";
}

const char *flakes_suspect_runner(const struct timeline *timeline, const struct track *track,
                                  size_t test)
{
    struct subject subject = {timeline, track, test};
    const char *suspect = NULL;
    size_t failures = 0, passes_since = 0, passes_between = 0, runs = 0, runs_there = 0;
    for (ptrdiff_t run = timeline->recent; run <= timeline->last; run++) {
        if (!mark_has_failure(mark_at(&subject, run)))
            continue;
        const char *runner = flakes_runner(timeline, track, test, run);
        if (!*runner || (suspect && !text_equal(runner, suspect)))
            return NULL;
        suspect = runner;
    }
    /* Other runners must have passed it meanwhile, or the code may have been broken for a time. */
    for (ptrdiff_t run = timeline->recent; suspect && run <= timeline->last; run++) {
        enum mark mark = mark_at(&subject, run);
        if (!mark_is_verdict(mark))
            continue;
        bool there = text_equal(flakes_runner(timeline, track, test, run), suspect);
        runs++;
        runs_there += there;
        passes_since += failures && !there;
        failures += mark_has_failure(mark);
        passes_between = mark_has_failure(mark) ? passes_since : passes_between;
    }
    double chance = 1;
    for (size_t i = 0; i < failures; i++)
        chance *= (double)(runs_there - i) / (double)(runs - i);
    return failures >= FEWEST_FAILURES && passes_between >= FEWEST_PASSES_BETWEEN &&
                   chance <= false_suspicion_chance
               ? suspect
               : NULL;
}
