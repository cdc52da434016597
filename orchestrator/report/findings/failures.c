/* New failures, those still failing and those fixed, each grouped by cause. */
#include "orchestrator/report/findings/findings.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/findings/change.h"
#include "orchestrator/report/findings/test_failure.h"

enum { LOG_LINES = 12 };

static const struct section descriptions[] = {
    [HIT_NEW] = {"new-failures", "New failures", TONE_BAD},
    [HIT_FLAKY] = {"known-flaky", "Failures of tests that are known to be flaky", TONE_WARNING},
    [HIT_STILL] = {"still-failing", "Still failing", TONE_BAD},
    [HIT_FIXED] = {"fixed", "Fixed", TONE_GOOD},
};

static int compare_causes(const struct hit *a, const struct hit *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->cause.failure.outcome != b->cause.failure.outcome)
        return (int)a->cause.failure.outcome - (int)b->cause.failure.outcome;
    return strcmp(a->cause.pattern, b->cause.pattern) ?: strcmp(a->runner ?: "", b->runner ?: "") ?: strcmp(a->on_base ?: "", b->on_base ?: "") ?: a->untried - b->untried;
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

static bool is_affected(const struct extent *extent, const struct track *track)
{
    array_each (failing, &extent->tracks)
        if (*failing == track)
            return true;
    return false;
}

/*
 * The other cells on which one of the tests has passed since it broke, in the runs up to `end`.
 * `some_untried` is set if a cell that has the tests has not run them in that time.
 */
static struct tracks passing_tracks(struct report *report, const struct extent *extent,
                                    ptrdiff_t first, ptrdiff_t end, bool *some_untried)
{
    const struct timeline *timeline = &report->timeline;
    struct tracks passing = {0};
    array_each (track, &timeline->tracks) {
        if (is_affected(extent, *track) || (*track)->last < timeline->recent)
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
            if (run >= first && !mark_went_wrong(mark))
                array_push(report->arena, &passing, *track);
            *some_untried |= run < first || mark == MARK_FLAKY;
            if (run < first || !mark_went_wrong(mark))
                break;
        }
    }
    return passing;
}

static void describe_where(struct report *report, const struct hit *first,
                           const struct extent *extent, struct finding *finding)
{
    struct arena *arena = report->arena;
    if (first->runner) {
        value_put_text(arena, finding->data, "runner", first->runner);
        finding_say(report, finding,
                    (struct fact){"where",
                                  arena_format(arena, "only on the runner %.100s", first->runner)});
        return;
    }
    bool some_untried = false;
    ptrdiff_t since = first->kind == HIT_FIXED ? first->seen : first->after;
    struct tracks passing = passing_tracks(report, extent, since, first->seen, &some_untried);
    if (!passing.count && !some_untried && extent->tracks.count > 1)
        finding_say(report, finding, (struct fact){"where", "on every cell that runs them"});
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

/* `before` is the latest of the hits' own, so that the commits are the fewest that explain all. */
static void describe(struct report *report, struct section *section, const struct hit *first,
                     ptrdiff_t before, const struct extent *extent)
{
    struct arena *arena = report->arena;
    struct finding *finding =
        finding_add(report, section, (struct link){first->track, first->seen, first->test});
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
        finding_say(report, finding, (struct fact){"on the base", first->on_base});
    }
    if (first->untried) {
        value_put(arena, finding->data, "last-tried", run_to_value(report, first->seen));
        finding_say(report, finding,
                    (struct fact){"last tried", report_run_title(report, first->seen)});
    }
    bool fixed = first->kind == HIT_FIXED;
    bool by_chance = first->kind == HIT_FLAKY || first->runner;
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

/* NULL if there is nothing to compare with. Each test counts once on each cell, as in the tallies.
 */
static const char *news_of(const struct report *report, const struct hits *hits)
{
    const struct timeline *timeline = &report->timeline;
    const char *const words[HIT_KINDS] = {[HIT_FLAKY] = "known to be flaky",
                                          [HIT_STILL] = timeline->base_branch
                                                            ? "already failing on the base branch"
                                                            : "still failing",
                                          [HIT_FIXED] = "fixed"};
    if (timeline->base == NO_RUN)
        return timeline->base_branch && hits->count
                   ? "There is no history of the base branch to tell whose failures these are."
                   : NULL;
    size_t counts[HIT_KINDS] = {0};
    array_each (hit, hits)
        counts[hit->kind]++;
    SCOPED_BUFFER(text);
    if (counts[HIT_NEW])
        buffer_format(&text, "%zu new failure%s", counts[HIT_NEW], text_plural(counts[HIT_NEW]));
    else
        buffer_add_text(&text, "No new failures");
    for (int kind = HIT_NEW + 1; kind < HIT_KINDS; kind++)
        if (counts[kind])
            buffer_format(&text, ", %zu %s", counts[kind], words[kind]);
    return arena_format(report->arena, "%s.", text.bytes);
}

void find_failures(struct report *report)
{
    const struct timeline *timeline = &report->timeline;
    struct section *sections[HIT_KINDS];
    struct hits hits = {0};
    for (int kind = 0; kind < HIT_KINDS; kind++)
        sections[kind] = section_add(report, descriptions[kind]);
    if (timeline->base == NO_RUN)
        sections[HIT_NEW]->title = "Failures";
    if (timeline->base_branch) {
        sections[HIT_STILL]->title = "Already failing on the base branch";
        sections[HIT_STILL]->tone = TONE_WARNING;
    }
    array_each (track, &report->timeline.tracks)
        hits_find(report, *track, &hits);
    report->news = news_of(report, &hits);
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
    for (int kind = 0; kind < HIT_KINDS; kind++)
        section_sort(sections[kind], "count");
}
