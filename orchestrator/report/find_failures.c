/* New failures, those still failing and those fixed, each grouped by cause. */
#include "orchestrator/report/finders.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/cause.h"
#include "orchestrator/report/change.h"

enum { LOG_LINES = 12 };

enum kind { NEW, STILL, FIXED, KINDS };

static const struct section descriptions[] = {
    [NEW] = {"new-failures", "New failures", TONE_BAD},
    [STILL] = {"still-failing", "Still failing", TONE_BAD},
    [FIXED] = {"fixed", "Fixed", TONE_GOOD},
};

/* One test on one cell. It turned after run `before`, and by run `after`. */
struct hit {
    enum kind kind;
    struct track *track;
    size_t test;
    ptrdiff_t before, after;
    struct cause cause;
};
struct hits ARRAY_OF(struct hit);

static bool failed_in(const struct timeline *timeline, const struct hit *hit, ptrdiff_t run)
{
    enum mark mark =
        run == NO_RUN ? MARK_NONE : square_mark(timeline, &hit->track->squares[run], hit->test);
    return mark == MARK_FAILED || mark == MARK_QUARANTINE_FAILED;
}

/* The run in which the hit's failure can be seen. */
static ptrdiff_t failing_run(const struct timeline *timeline, const struct hit *hit)
{
    return hit->kind == FIXED ? hit->before : timeline->last;
}

static void add_hit(struct report *report, struct hit hit, struct hits *hits)
{
    const struct timeline *timeline = &report->timeline;
    hit.before = timeline->last;
    do {
        hit.after = hit.before;
        hit.before = track_last_verdict(timeline, hit.track, hit.test, hit.after - 1);
    } while (hit.before != NO_RUN && failed_in(timeline, &hit, hit.before) == (hit.kind != FIXED));
    hit.cause = cause_find(timeline, report->arena,
                           &hit.track->squares[failing_run(timeline, &hit)], hit.test);
    array_push(report->arena, hits, hit);
}

static void find_hits(struct report *report, struct track *track, struct hits *hits)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    const struct square *square = &track->squares[timeline->last];
    /* Most tests have never failed, and so need no search through the runs. */
    char *troubled = arena_allocate(&scratch, timeline->archive->tests.count);
    for (ptrdiff_t run = track->first; run <= track->last; run++)
        array_each (part, &track->squares[run].parts)
            archive_paint(timeline->archive, (*part)->failures, troubled);
    for (size_t test = 0; square->worst && test < timeline->archive->tests.count; test++) {
        enum mark now = troubled[test] ? square_mark(timeline, square, test) : MARK_NONE;
        if (now != MARK_FAILED && now != MARK_PASSED && now != MARK_FLAKY)
            continue;
        struct hit hit = {.track = track, .test = test};
        bool failed_then =
            failed_in(timeline, &hit, track_last_verdict(timeline, track, test, timeline->base));
        hit.kind = now != MARK_FAILED ? FIXED : failed_then ? STILL : NEW;
        if (now == MARK_FAILED || failed_then)
            add_hit(report, hit, hits);
    }
}

static int compare_causes(const struct hit *a, const struct hit *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->cause.failure.outcome != b->cause.failure.outcome)
        return (int)a->cause.failure.outcome - (int)b->cause.failure.outcome;
    return strcmp(a->cause.pattern, b->cause.pattern);
}

static int compare_hits(const void *a, const void *b)
{
    const struct hit *left = a;
    const struct hit *right = b;
    int order = compare_causes(left, right);
    if (order)
        return order;
    if (left->after != right->after)
        return left->after < right->after ? -1 : 1;
    if (left->track != right->track)
        return left->track->index < right->track->index ? -1 : 1;
    return left->test < right->test ? -1 : 1;
}

/* The other cells on which one of the tests passed in that run. */
static struct tracks passing_tracks(struct report *report, const struct extent *extent,
                                    ptrdiff_t run)
{
    struct tracks passing = {0};
    array_each (track, &report->timeline.tracks) {
        bool affected = false;
        bool passed = false;
        array_each (failing, &extent->tracks)
            affected = affected || *failing == *track;
        for (size_t i = 0; !affected && !passed && i < extent->tests.count; i++)
            passed = square_mark(&report->timeline, &(*track)->squares[run],
                                 extent->tests.items[i]) == MARK_PASSED;
        if (passed)
            array_push(report->arena, &passing, *track);
    }
    return passing;
}

static const char *end_of_log(struct report *report, int64_t number)
{
    const char *log = archive_log(report->timeline.archive, report->arena, number);
    if (!log)
        return NULL;
    log = text_trim(report->arena, log);
    const char *start = log + strlen(log);
    for (int lines = 0; start > log && (start[-1] != '\n' || ++lines < LOG_LINES);)
        start--;
    return *start ? start : NULL;
}

/* `before` is the latest of the hits' own, so that the commits are the fewest that explain all. */
static void describe(struct report *report, struct section *section, const struct hit *first,
                     ptrdiff_t before, const struct extent *extent)
{
    struct arena *arena = report->arena;
    ptrdiff_t run = failing_run(&report->timeline, first);
    struct finding *finding =
        finding_add(report, section, (struct link){first->track, run, first->test});
    const char *outcome = outcome_names[first->cause.failure.outcome];
    finding->title = first->cause.failure.message;
    if (first->cause.failure.outcome != OUTCOME_FAILED && !text_equal(finding->title, outcome))
        finding->title = arena_format(arena, "%s: %s", outcome, finding->title);
    value_put_text(arena, finding->data, "outcome", outcome);
    value_put_text(arena, finding->data, "message", first->cause.failure.message);
    extent_describe(report, extent, finding);

    struct tracks passing = passing_tracks(report, extent, run);
    cause_describe_matrix(report, &extent->tracks, &passing, finding);
    bool fixed = first->kind == FIXED;
    struct change change = {before, first->after, fixed ? "last-bad" : "last-good",
                            fixed ? "first-good" : "first-bad", &extent->tracks};
    change_describe(report, &change, finding);
    if (fixed)
        return;
    change_suggest_bisect(report, &change, finding);
    finding->log = end_of_log(report, first->cause.failure.log);
    value_put_text(arena, finding->data, "log", finding->log);
}

void find_failures(struct report *report)
{
    struct section *sections[KINDS];
    struct hits hits = {0};
    for (int kind = 0; kind < KINDS; kind++)
        sections[kind] = section_add(report, descriptions[kind]);
    if (report->timeline.base == NO_RUN)
        sections[NEW]->title = "Failures";
    array_each (track, &report->timeline.tracks)
        find_hits(report, *track, &hits);
    if (!hits.count)
        return;

    /* Hits with one cause are one finding if one commit could have brought them all. */
    qsort(hits.items, hits.count, sizeof *hits.items, compare_hits);
    const struct hit *end = hits.items + hits.count;
    for (const struct hit *first = hits.items, *hit = first; first < end; first = hit) {
        struct extent extent = {0};
        ptrdiff_t before = NO_RUN;
        for (; hit < end && !compare_causes(first, hit) && hit->before < first->after; hit++) {
            before = MAX(before, hit->before);
            extent_add_track(report->arena, &extent, hit->track);
            array_push(report->arena, &extent.tests, hit->test);
        }
        describe(report, sections[first->kind], first, before, &extent);
    }
    for (int kind = 0; kind < KINDS; kind++)
        section_sort(sections[kind], "count");
}
