/* What a square or a track of the timeline says of one test. */
#include "orchestrator/report/timeline/timeline.h"

#include <sys/param.h>

enum mark square_mark(const struct timeline *timeline, const struct square *square, size_t test)
{
    enum mark mark = MARK_NONE;
    if (test == WHOLE_CELL && square->worst && square->worst->state > CELL_FAILED)
        return mark;
    array_each (part, &square->parts)
        if (mark == MARK_NONE && (*part)->failures)
            mark = archive_mark(timeline->archive, (*part)->failures, test);
    array_each (part, &square->parts)
        if (mark == MARK_NONE)
            mark = archive_mark(timeline->archive, (*part)->test_list, test);
    return mark;
}

void square_read_marks(const struct timeline *timeline, const struct square *square, char *marks)
{
    memset(marks, MARK_NONE, timeline->archive->tests.count);
    array_each (part, &square->parts)
        archive_read_marks(timeline->archive, (*part)->test_list, marks);
    array_each (part, &square->parts)
        archive_read_marks(timeline->archive, (*part)->failures, marks);
}

struct past_attempts square_attempts(const struct timeline *timeline, struct arena *arena,
                                     const struct square *square, size_t test)
{
    struct past_attempts attempts = {0};
    array_each (part, &square->parts)
        archive_attempts(timeline->archive, arena, *part, test, &attempts);
    return attempts;
}

ptrdiff_t track_last_verdict(const struct timeline *timeline, const struct track *track,
                             size_t test, ptrdiff_t run)
{
    for (; run >= track->first; run--)
        if (mark_is_verdict(square_mark(timeline, &track->squares[run], test)))
            return run;
    return NO_RUN;
}

const struct cell_result *square_part(const struct timeline *timeline, const struct square *square,
                                      size_t test)
{
    array_each (part, &square->parts)
        if (archive_mark(timeline->archive, (*part)->test_list, test) != MARK_NONE)
            return *part;
    return NULL;
}

bool square_was_cut_short(const struct square *square)
{
    return square->worst && square->worst->state != CELL_PASSED &&
           square->worst->state != CELL_NOT_RUN &&
           (!square->complete || square->tally.of[TEST_NOT_RUN]);
}

const char *track_failed_tests(const struct timeline *timeline, struct arena *arena,
                               const struct track *track, ptrdiff_t first)
{
    char *has_failed = arena_allocate(arena, timeline->archive->tests.count);
    for (ptrdiff_t run = MAX(first, track->first); run <= track->last; run++)
        array_each (part, &track->squares[run].parts)
            archive_read_marks(timeline->archive, (*part)->failures, has_failed);
    return has_failed;
}

ptrdiff_t track_last_try(const struct timeline *timeline, const struct track *track, size_t test)
{
    if (!square_was_cut_short(&track->squares[timeline->last]))
        return timeline->last;
    for (ptrdiff_t run = timeline->last; run >= track->first; run--) {
        const struct square *square = &track->squares[run];
        if (mark_is_verdict(square_mark(timeline, square, test)) ||
            (square->complete && !square_was_cut_short(square)))
            return run;
    }
    return NO_RUN;
}
