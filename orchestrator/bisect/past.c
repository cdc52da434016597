#include "orchestrator/bisect/past.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/text.h"
#include "orchestrator/history/history.h"

/* The report is only started, for its timeline. Both last as long as the database is open. */
static bool open_timeline(struct arena *arena, const struct past *past, struct database *history,
                          struct report *report, struct error *error)
{
    if (!file_exists(past->database))
        return error_set(error, STATUS_USAGE,
                         "there is no history at %s; `gridci report --fetch` gets the nightly one",
                         past->database);
    if (!history_open_copy(history, past->database, error))
        return false;
    struct archive *archive = arena_new(arena, struct archive);
    struct report_request request = {0};
    database_begin(history, DATABASE_READ);
    archive_open(archive, arena, history);
    array_each (run, &archive->runs)
        if (past->branch && text_equal((*run)->origin.branch ?: "", past->branch))
            request.row = (*run)->row;
    return report_start(archive, &request, report, error) && database_check(history, error);
}

static bool is_of_cell(const struct track *track, const struct past *past)
{
    const struct cell_result *last = track->squares[track->last].worst;
    return !past->cell || text_equal(track->name, past->cell) ||
           (past->matrix && last && matrix_values_equal(past->matrix, last->matrix));
}

static bool went_wrong(const struct timeline *timeline, const struct link *link, ptrdiff_t run)
{
    return run != NO_RUN &&
           mark_went_wrong(square_mark(timeline, &link->track->squares[run], link->test));
}

/* Sets `link->run` to the first of the failures that last until now, and gives the run before. */
static ptrdiff_t find_last_pass(const struct timeline *timeline, struct link *link)
{
    ptrdiff_t run = track_last_verdict(timeline, link->track, link->test, timeline->last);
    if (!went_wrong(timeline, link, run))
        return NO_RUN;
    while (went_wrong(timeline, link, run)) {
        link->run = run;
        run = track_last_verdict(timeline, link->track, link->test, run - 1);
    }
    return run;
}

static bool describe(const struct report *report, const struct link *link, ptrdiff_t good,
                     struct past_break *found, struct error *error)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    *found = (struct past_break){
        namesakes_argument(arena, &timeline->archive->namesakes,
                           link->track->squares[link->run].worst),
        change_commit_of(report, good),
        change_commit_of(report, link->run),
        arena_format(
            arena, "%s passed on %s in %s, and has failed since %s",
            link->test == WHOLE_CELL ? "The cell" : timeline->archive->tests.items[link->test],
            link->track->name, report_run_title(report, good), report_run_title(report, link->run)),
    };
    return (found->good && found->bad) ||
           error_set(error, STATUS_USAGE, "%s; but their commits are not known", found->story);
}

bool past_find_break(struct arena *arena, const struct past *past, struct past_break *found,
                     struct error *error)
{
    SCOPED_DATABASE(history);
    struct report report;
    if (!open_timeline(arena, past, &history, &report, error))
        return false;
    const struct timeline *timeline = &report.timeline;
    const struct strings *ids = &timeline->archive->tests;
    struct link best = {0};
    ptrdiff_t best_pass = NO_RUN;
    array_each (track, &timeline->tracks) {
        const char *troubled = track_troubled_tests(timeline, arena, *track, 0);
        for (size_t test = 0; is_of_cell(*track, past) && test < ids->count; test++) {
            struct link link = {*track, .test = test};
            if (!troubled[test] ||
                (past->tests.count && !glob_match_any(&past->tests, ids->items[test])))
                continue;
            ptrdiff_t pass = find_last_pass(timeline, &link);
            if (pass > best_pass) {
                best = link;
                best_pass = pass;
            }
        }
    }
    if (best_pass == NO_RUN)
        return error_set(error, STATUS_USAGE, "%s has no %stest that once passed and fails now",
                         past->database, past->tests.count || past->cell ? "such " : "");
    return describe(&report, &best, best_pass, found, error);
}

static bool passed_in(const struct timeline *timeline, const struct square *square,
                      const struct symptom *symptom)
{
    const struct strings *ids = &timeline->archive->tests;
    if (!square->any || !symptom->tests.count)
        return square->any && square->worst->state == CELL_PASSED;
    int test = text_index(symptom->tests.items->id, ids->items);
    return test >= 0 ? square_mark(timeline, square, (size_t)test) == MARK_PASSED
                     : square->worst->state == CELL_PASSED && square->complete;
}

struct past_pass past_find_pass(struct arena *arena, const struct past *past,
                                const struct symptom *symptom, const struct probe *probe)
{
    SCOPED_DATABASE(history);
    struct report report;
    struct past_pass pass = {0};
    if (!open_timeline(arena, past, &history, &report, &(struct error){0}))
        return pass;
    const struct timeline *timeline = &report.timeline;
    const struct square *best = NULL;
    bool same_commit = false;
    array_each (track, &timeline->tracks) {
        for (ptrdiff_t run = 0; is_of_cell(*track, past) && run <= timeline->last; run++) {
            bool same = text_equal(change_commit_of(&report, run) ?: "", probe->commit);
            if ((same_commit && !same) || !passed_in(timeline, &(*track)->squares[run], symptom))
                continue;
            best = &(*track)->squares[run];
            same_commit = same;
            pass.run = report_run_title(&report, run);
        }
    }
    struct cell_result now = {.matrix = probe->matrix,
                              .device = probe->device,
                              .versions = probe->versions,
                              .job.runner = probe->runner};
    if (best) {
        change_add_differences(arena, best, &(struct square){.any = &now}, &pass.differences);
        change_add_difference(arena, &pass.differences,
                              (struct difference){"runner", best->any->job.runner, probe->runner});
    }
    return pass;
}
