/* Cells that came to no verdict on the code, and jobs outside the matrix that did not pass. */
#include "orchestrator/report/findings/findings.h"

static const struct column cell_columns[] = {
    {"cell", "cell", COLUMN_NAME},
    {"state", "state", COLUMN_TEXT},
    {"runner", "runner", COLUMN_NAME},
    {"reason", "why", COLUMN_TEXT},
    {0},
};

static const struct column job_columns[] = {
    {"job", "job", COLUMN_NAME},
    {"conclusion", "conclusion", COLUMN_TEXT},
    {"url", "log", COLUMN_NAME},
    {0},
};

static void add_cell(struct report *report, struct section *section, struct link link,
                     const struct cell_result *result)
{
    struct arena *arena = report->arena;
    struct value *data = finding_add(report, section, link)->data;
    value_put_text(arena, data, "cell", cell_result_title(arena, result));
    value_put_text(arena, data, "state", cell_state_names[result->state]);
    value_put_text(arena, data, "runner", result->job.runner);
    value_put_text(arena, data, "reason",
                   result->reason || result->digest ? result->reason : "it left no result");
    value_put_text(arena, data, "url", result->job.url);
}

static void find_in_track(struct report *report, struct section *section, const struct track *track)
{
    const struct timeline *timeline = &report->timeline;
    array_each (part, &track->squares[timeline->last].parts)
        if ((*part)->state > CELL_FAILED && (*part)->state != CELL_NOT_RUN)
            add_cell(report, section, (struct link){track, timeline->last}, *part);

    /* Without a plan, only the earlier runs can tell which cells there should be. */
    if (timeline->runs.items[timeline->last]->planned || track->last == timeline->last ||
        track->last < timeline->recent || !track->squares[track->last].any)
        return;
    const char *reason = arena_format(report->arena, "its last result is from %s",
                                      report_run_title(report, track->last));
    add_cell(report, section, (struct link){track, track->last},
             &(struct cell_result){track->name, .state = CELL_MISSING, .reason = reason});
}

void find_absences(struct report *report)
{
    const struct timeline *timeline = &report->timeline;
    struct section *cells = section_add(
        report, (struct section){"no-result", "Cells with no result", TONE_BAD, cell_columns});
    array_each (track, &timeline->tracks)
        find_in_track(report, cells, *track);

    struct section *jobs =
        section_add(report, (struct section){"failed-jobs", "Other jobs that did not pass",
                                             TONE_BAD, job_columns});
    array_each (job, &timeline->runs.items[timeline->last]->jobs) {
        if (outside_job_status(job) == STATUS_PASSED)
            continue;
        struct value *data = finding_add(report, jobs, (struct link){0})->data;
        value_put_text(report->arena, data, "job", job->name);
        value_put_text(report->arena, data, "conclusion", job->conclusion);
        value_put_text(report->arena, data, "url", job->url);
    }
}
