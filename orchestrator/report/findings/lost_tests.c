/* Tests that no longer run, which turn nothing red: those that vanished, and those that skip. */
#include "orchestrator/report/findings/findings.h"

#include <sys/param.h>

#include "base/text.h"
#include "orchestrator/report/findings/change.h"

enum kind { VANISHED, SKIPPING, KINDS };

static const struct section descriptions[] = {
    [VANISHED] = {"vanished", "Tests that vanished", TONE_WARNING},
    [SKIPPING] = {"began-to-skip", "Tests that began to skip", TONE_WARNING},
};

/* The tests that vanished, or began to skip, in one run. */
struct loss {
    struct extent extent;
    ptrdiff_t before;
};

static ptrdiff_t last_complete(const struct track *track, ptrdiff_t run)
{
    while (run >= 0 && !track->squares[run].complete)
        run--;
    return run;
}

/* A file that does not load is listed as one failed test, until its own tests take that place. */
static bool is_replaced(const struct strings *ids, const char *now, size_t file)
{
    size_t length = strlen(ids->items[file]);
    for (size_t test = WHOLE_CELL + 1; test < ids->count; test++)
        if (now[test] != MARK_NONE && text_starts_with(ids->items[test], ids->items[file]) &&
            text_starts_with(ids->items[test] + length, "::"))
            return true;
    return false;
}

/* Goes back from the track's last whole list of tests. `losses` has KINDS for each run. */
static void find_losses(struct report *report, struct track *track, struct loss *losses)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    size_t count = timeline->archive->tests.count;
    char *now = arena_allocate(&scratch, count);
    char *then = arena_allocate(&scratch, count);
    ptrdiff_t after = last_complete(track, timeline->last);
    if (after == NO_RUN)
        return;
    square_read_marks(timeline, &track->squares[after], now);
    for (ptrdiff_t before; after > timeline->since; after = before) {
        if ((before = last_complete(track, after - 1)) == NO_RUN)
            return;
        square_read_marks(timeline, &track->squares[before], then);
        for (size_t test = WHOLE_CELL + 1; test < count; test++) {
            bool vanished = now[test] == MARK_NONE && then[test] != MARK_NONE;
            if (!vanished && !(now[test] == MARK_SKIPPED && mark_is_verdict(then[test])))
                continue;
            if (vanished && then[test] == MARK_FAILED &&
                is_replaced(&timeline->archive->tests, now, test))
                continue;
            struct loss *loss = &losses[after * KINDS + (vanished ? VANISHED : SKIPPING)];
            loss->before = MAX(loss->before, before);
            extent_add(report->arena, &loss->extent, track, test);
            now[test] = MARK_PASSED; /* it is accounted for */
        }
    }
}

void find_lost_tests(struct report *report)
{
    const struct timeline *timeline = &report->timeline;
    struct loss *losses = arena_new_array(report->arena, struct loss, timeline->runs.count * KINDS);
    array_each (track, &timeline->tracks)
        find_losses(report, *track, losses);

    for (int kind = 0; kind < KINDS; kind++) {
        struct section *section = section_add(report, descriptions[kind]);
        for (ptrdiff_t run = timeline->last; run > timeline->since; run--) {
            const struct loss *loss = &losses[run * KINDS + kind];
            const struct extent *extent = &loss->extent;
            if (!extent->tests.count)
                continue;
            struct finding *finding =
                finding_add(report, section,
                            (struct link){extent->tracks.items[0], run, extent->tests.items[0]});
            finding->title =
                arena_format(report->arena, "%s since %s", kind == VANISHED ? "Gone" : "Skipped",
                             run_date(report, run));
            extent_describe(report, extent, finding);
            change_describe(
                report,
                &(struct change){loss->before, run, "last-with", "first-without", &extent->tracks},
                finding);
        }
    }
}
