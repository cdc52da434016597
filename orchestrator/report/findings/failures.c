/* New failures, those still failing and those fixed, each grouped by cause. */
#include "orchestrator/report/findings/findings.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/findings/change.h"
#include "orchestrator/report/findings/test_failure.h"

enum { LOG_LINES = 12 };

static const struct section descriptions[] = {
    [FAILURE_NEW] = {"new-failures", "New failures", TONE_BAD},
    [FAILURE_FLAKY] = {"known-flaky", "Failures of tests that are known to be flaky", TONE_WARNING},
    [FAILURE_OLD] = {"still-failing", "Still failing", TONE_BAD},
    [FAILURE_FIXED] = {"fixed", "Fixed", TONE_GOOD},
};

static int compare_causes(const struct test_failure *a, const struct test_failure *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->cause.failure.outcome != b->cause.failure.outcome)
        return (int)a->cause.failure.outcome - (int)b->cause.failure.outcome;
    int order = strcmp(a->cause.pattern, b->cause.pattern);
    order = order ?: strcmp(a->runner ?: "", b->runner ?: "");
    order = order ?: strcmp(a->on_base ?: "", b->on_base ?: "");
    return order ?: a->not_retested - b->not_retested;
}

static int compare_failures(const void *a, const void *b)
{
    const struct test_failure *left = a;
    const struct test_failure *right = b;
    int order = compare_causes(left, right);
    if (order)
        return order;
    if (left->after != right->after)
        return left->after < right->after ? -1 : 1;
    if (left->track != right->track)
        return left->track->index < right->track->index ? -1 : 1;
    return left->test < right->test ? -1 : 1;
}

/*
 * The other cells on which one of the tests has passed since it broke, in the runs up to `end`.
 * `some_unknown` is set if a cell that has the tests has not run them in that time.
 */
static struct tracks passing_tracks(struct report *report, const struct extent *extent,
                                    ptrdiff_t first, ptrdiff_t end, bool *some_unknown)
{
    const struct timeline *timeline = &report->timeline;
    struct tracks passing = {0};
    array_each (track, &timeline->tracks) {
        if (extent_has_track(extent, *track) || (*track)->last < timeline->recent)
            continue;
        array_each (test, &extent->tests) {
            const struct square *square = &(*track)->squares[end];
            ptrdiff_t run = square->complete && square->any && !square_was_cut_short(square)
                                ? end
                                : track_last_verdict(timeline, *track, *test, end);
            enum mark mark =
                run == NO_RUN ? MARK_NONE : square_mark(timeline, &(*track)->squares[run], *test);
            if (!mark_is_verdict(mark))
                continue;
            if (run >= first && !mark_has_failure(mark))
                array_push(report->arena, &passing, *track);
            *some_unknown |= run < first || mark == MARK_FLAKY;
            if (run < first || !mark_has_failure(mark))
                break;
        }
    }
    return passing;
}

static void describe_where(struct report *report, const struct test_failure *first,
                           const struct extent *extent, struct finding *finding)
{
    struct arena *arena = report->arena;
    if (first->runner) {
        value_put_text(arena, finding->data, "runner", first->runner);
        finding_add_fact(report, finding,
                         (struct fact){"where", arena_format(arena, "only on the runner %.100s",
                                                             first->runner)});
        return;
    }
    bool some_unknown = false;
    ptrdiff_t since = first->kind == FAILURE_FIXED ? first->last_failed : first->after;
    struct tracks passing =
        passing_tracks(report, extent, since, first->last_failed, &some_unknown);
    if (!passing.count && !some_unknown && extent->tracks.count > 1)
        finding_add_fact(report, finding, (struct fact){"where", "on every cell that runs them"});
    cause_describe_matrix(report, &extent->tracks, &passing, finding);
}

static const char *end_of_log(struct report *report, int64_t number)
{
    const char *log = archive_log(report->timeline.archive, report->arena, number).text;
    if (!log)
        return NULL;
    log = text_trim(report->arena, log);
    const char *start = log + strlen(log);
    for (int lines = 0; start > log && (start[-1] != '\n' || ++lines < LOG_LINES);)
        start--;
    return *start ? start : NULL;
}

/* `before` is the latest of the failures' own, which gives the narrowest range of commits. */
static void describe(struct report *report, struct section *section,
                     const struct test_failure *first, ptrdiff_t before,
                     const struct extent *extent)
{
    struct arena *arena = report->arena;
    struct finding *finding =
        finding_add(report, section, (struct link){first->track, first->last_failed, first->test});
    const char *outcome = outcome_names[first->cause.failure.outcome];
    finding->title = first->cause.failure.message;
    if (first->cause.failure.outcome != OUTCOME_FAILED && !text_equal(finding->title, outcome))
        finding->title = arena_format(arena, "%s: %s", outcome, finding->title);
    value_put_text(arena, finding->data, "outcome", outcome);
    value_put_text(arena, finding->data, "message", first->cause.failure.message);
    extent_describe(report, extent, finding);

    describe_where(report, first, extent, finding);
    if (first->on_base) {
        value_put_text(arena, finding->data, "on-base", first->on_base);
        finding_add_fact(report, finding, (struct fact){"on the base", first->on_base});
    }
    if (first->not_retested) {
        value_put(arena, finding->data, "last-tried", run_to_value(report, first->last_failed));
        finding_add_fact(report, finding,
                         (struct fact){"last tried", report_run_title(report, first->last_failed)});
    }
    bool fixed = first->kind == FAILURE_FIXED;
    bool by_chance = first->kind == FAILURE_FLAKY || first->runner;
    struct change change = {before, first->after, fixed ? "last-bad" : "last-good",
                            fixed ? "first-good" : "first-bad", &extent->tracks};
    if (!by_chance)
        change_describe(report, &change, finding);
    if (fixed)
        return;
    if (!by_chance && !report->timeline.base_branch)
        change_suggest_bisect(report, &change, finding);
    change_suggest_repeat(report, finding);
    finding->log = end_of_log(report, first->cause.failure.log);
    value_put_text(arena, finding->data, "log", finding->log);
}

/* Counts each test once on each cell. NULL if there is nothing to compare with. */
static const char *summarise_changes(const struct report *report,
                                     const struct test_failures *failures)
{
    const struct timeline *timeline = &report->timeline;
    const char *const words[FAILURE_KINDS] = {
        [FAILURE_FLAKY] = "known to be flaky",
        [FAILURE_OLD] =
            timeline->base_branch ? "already failing on the base branch" : "still failing",
        [FAILURE_FIXED] = "fixed"};
    if (timeline->base == NO_RUN)
        return timeline->base_branch && failures->count
                   ? "The base branch has no history, so these failures may not be new."
                   : NULL;
    size_t counts[FAILURE_KINDS] = {0};
    array_each (failure, failures)
        counts[failure->kind]++;
    SCOPED_BUFFER(text);
    if (counts[FAILURE_NEW])
        buffer_format(&text, "%zu new failure%s", counts[FAILURE_NEW],
                      text_plural(counts[FAILURE_NEW]));
    else
        buffer_add_text(&text, "No new failures");
    for (int kind = FAILURE_NEW + 1; kind < FAILURE_KINDS; kind++)
        if (counts[kind])
            buffer_format(&text, ", %zu %s", counts[kind], words[kind]);
    return arena_format(report->arena, "%s.", text.bytes);
}

void find_failures(struct report *report)
{
    const struct timeline *timeline = &report->timeline;
    struct section *sections[FAILURE_KINDS];
    struct test_failures failures = {0};
    for (int kind = 0; kind < FAILURE_KINDS; kind++)
        sections[kind] = section_add(report, descriptions[kind]);
    if (timeline->base == NO_RUN)
        sections[FAILURE_NEW]->title = "Failures";
    if (timeline->base_branch) {
        sections[FAILURE_OLD]->title = "Already failing on the base branch";
        sections[FAILURE_OLD]->tone = TONE_WARNING;
    }
    array_each (track, &report->timeline.tracks)
        test_failures_find(report, *track, &failures);
    report->change_summary = summarise_changes(report, &failures);
    if (!failures.count)
        return;

    /* Failures with one cause are one finding if one commit could explain them all. */
    qsort(failures.items, failures.count, sizeof *failures.items, compare_failures);
    const struct test_failure *end = failures.items + failures.count;
    for (const struct test_failure *first = failures.items, *failure = first; first < end;
         first = failure) {
        struct extent extent = {0};
        ptrdiff_t before = NO_RUN;
        for (; failure < end && !compare_causes(first, failure) && failure->before < first->after;
             failure++) {
            before = MAX(before, failure->before);
            extent_add(report->arena, &extent, failure->track, failure->test);
        }
        describe(report, sections[first->kind], first, before, &extent);
        sections[first->kind]->failures += extent.tests.count;
    }
    for (int kind = 0; kind < FAILURE_KINDS; kind++)
        section_sort(sections[kind], "count");
}
