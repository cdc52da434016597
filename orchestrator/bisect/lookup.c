#include "orchestrator/bisect/lookup.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/text.h"
#include "orchestrator/history/history.h"
#include "orchestrator/report/findings/findings.h"

/* The report is only started, for its timeline. Both last as long as the database is open. */
static bool open_timeline(struct arena *arena, const struct lookup *lookup,
                          struct database *history, struct report *report, struct error *error)
{
    if (!file_exists(lookup->database))
        return error_set(error, STATUS_USAGE,
                         "there is no history at %s; `gridci report --fetch` gets the nightly one",
                         lookup->database);
    if (!history_open_copy(history, lookup->database, error))
        return false;
    struct archive *archive = arena_new(arena, struct archive);
    struct report_request request = {0};
    database_begin(history, DATABASE_READ);
    archive_open(archive, arena, history);
    array_each (run, &archive->runs)
        if (lookup->branch && text_equal((*run)->origin.branch ?: "", lookup->branch))
            request.row = (*run)->row;
    return report_start(archive, &request, report, error) && database_check(history, error);
}

static bool is_of_cell(const struct track *track, const struct lookup *lookup)
{
    const struct cell_result *last = track->squares[track->last].worst;
    return !lookup->cell || text_equal(track->name, lookup->cell) ||
           (lookup->matrix && last && matrix_values_equal(lookup->matrix, last->matrix));
}

static bool went_wrong(const struct timeline *timeline, const struct link *link, ptrdiff_t run)
{
    return run != NO_RUN &&
           mark_has_failure(square_mark(timeline, &link->track->squares[run], link->test));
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

static bool is_wanted(const struct report *report, const struct lookup *lookup,
                      const struct link *link)
{
    return is_of_cell(link->track, lookup) &&
           (!lookup->tests.count ||
            glob_match_any(&lookup->tests, report->timeline.archive->tests.items[link->test]));
}

/* These two give the run before the link's, or NO_RUN if they find nothing. */
static ptrdiff_t find_failure(const struct report *report, const struct lookup *lookup,
                              struct link *best)
{
    const struct timeline *timeline = &report->timeline;
    ptrdiff_t best_pass = NO_RUN;
    array_each (track, &timeline->tracks) {
        const char *has_failed = track_failed_tests(timeline, report->arena, *track, 0);
        for (size_t test = 0; test < timeline->archive->tests.count; test++) {
            struct link link = {*track, .test = test};
            ptrdiff_t pass = has_failed[test] && is_wanted(report, lookup, &link)
                                 ? find_last_pass(timeline, &link)
                                 : NO_RUN;
            if (pass > best_pass) {
                *best = link;
                best_pass = pass;
            }
        }
    }
    return best_pass;
}

static ptrdiff_t find_regression(struct report *report, const struct lookup *lookup,
                                 struct link *link)
{
    find_benchmark_changes(report);
    array_each (finding, &report->sections.items[0]->findings) {
        const struct value *data = (*finding)->data;
        *link = (*finding)->link;
        double before = value_get_number(value_get(data, "last-before"), "number", 0);
        for (ptrdiff_t run = 0; run < link->run; run++)
            if ((double)report->timeline.runs.items[run]->number == before &&
                is_wanted(report, lookup, link) &&
                glob_match(lookup->metric, value_get_text(data, "metric", "")))
                return run;
    }
    return NO_RUN;
}

bool lookup_break(struct arena *arena, const struct lookup *lookup, struct known_break *found,
                  struct error *error)
{
    SCOPED_DATABASE(history);
    struct report report = {0};
    struct link link = {0};
    if (!open_timeline(arena, lookup, &history, &report, error))
        return false;
    ptrdiff_t good = lookup->metric ? find_regression(&report, lookup, &link)
                                    : find_failure(&report, lookup, &link);
    if (good == NO_RUN)
        return error_set(error, STATUS_USAGE, "%s has no %s%s", lookup->database,
                         lookup->tests.count || lookup->cell || lookup->metric ? "such " : "",
                         lookup->metric ? "regression" : "test that once passed and fails now");
    struct archive *archive = report.timeline.archive;
    *found = (struct known_break){
        shared_names_argument(arena, &archive->shared_names, link.track->squares[link.run].worst),
        change_commit_of(&report, good),
        change_commit_of(&report, link.run),
        arena_format(arena, "%s on %s was good in %s, and has been %s since %s",
                     link.test == WHOLE_CELL ? "The cell" : archive->tests.items[link.test],
                     link.track->name, report_run_title(&report, good),
                     lookup->metric ? "worse" : "failing", report_run_title(&report, link.run)),
    };
    return (found->good && found->bad) ||
           error_set(error, STATUS_USAGE, "%s; but their commits are not known", found->story);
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

struct known_pass lookup_pass(struct arena *arena, const struct lookup *lookup,
                              const struct symptom *symptom, const struct probe *probe)
{
    SCOPED_DATABASE(history);
    struct report report = {0};
    struct known_pass pass = {0};
    if (!open_timeline(arena, lookup, &history, &report, &(struct error){0}))
        return pass;
    const struct timeline *timeline = &report.timeline;
    const struct square *best = NULL;
    bool same_commit = false;
    array_each (track, &timeline->tracks) {
        for (ptrdiff_t run = 0; is_of_cell(*track, lookup) && run <= timeline->last; run++) {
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
