/* What changed on the machines, and how each cell went. */
#include "orchestrator/report/findings/findings.h"

#include "base/text.h"
#include "orchestrator/report/findings/change.h"

static const struct column change_columns[] = {
    {"name", "what", COLUMN_NAME}, {"from", "from", COLUMN_NAME},   {"to", "to", COLUMN_NAME},
    {"date", "when", COLUMN_TEXT}, {"cells", "cells", COLUMN_NAME}, {0},
};

static const struct column cell_columns[] = {
    {"name", "cell", COLUMN_NAME},
    {"verdict", "verdict", COLUMN_TEXT},
    {"passed", "passed", COLUMN_NUMBER},
    {"flaky", "flaky", COLUMN_NUMBER},
    {"failed", "failed", COLUMN_NUMBER},
    {"skipped", "skipped", COLUMN_NUMBER},
    {"seconds", "time", COLUMN_SECONDS},
    {"queue-seconds", "queued", COLUMN_SECONDS},
    {"gpu-minutes", "GPU min", COLUMN_NUMBER},
    {"runner", "runner", COLUMN_NAME},
    {0},
};

static bool has_text(const struct finding *finding, const char *key, const char *text)
{
    return text_equal(value_get_text(finding->data, key, ""), text);
}

static void add_change(struct report *report, struct section *section, struct link link,
                       const struct difference *difference)
{
    struct arena *arena = report->arena;
    struct finding *finding = NULL;
    array_each (known, &section->findings)
        if (has_text(*known, "name", difference->name) &&
            has_text(*known, "from", difference->from) && has_text(*known, "to", difference->to))
            finding = *known;
    if (!finding) {
        finding = finding_add(report, section, link);
        value_put_text(arena, finding->data, "name", difference->name);
        value_put_text(arena, finding->data, "from", difference->from);
        value_put_text(arena, finding->data, "to", difference->to);
        value_put_text(arena, finding->data, "date", run_date(report, link.run));
        value_put_number(arena, finding->data, "run",
                         (double)report->timeline.runs.items[link.run]->number);
        value_put(arena, finding->data, "cells", value_list(arena));
    }
    struct value *cells = value_copy(arena, value_get(finding->data, "cells"));
    value_append(arena, cells, value_string(arena, link.track->name));
    value_put(arena, finding->data, "cells", cells);
}

/* A nightly build changes every night, so only the latest change of each thing is given. */
static void find_changes(struct report *report, struct section *section, const struct track *track)
{
    struct strings seen = {0};
    ptrdiff_t after = NO_RUN;
    for (ptrdiff_t run = report->timeline.last; run >= report->timeline.since; run--) {
        if (!track->squares[run].any)
            continue;
        struct differences differences = {0};
        if (after != NO_RUN)
            change_add_differences(report->arena, &track->squares[run], &track->squares[after],
                                   &differences);
        array_each (difference, &differences) {
            if (text_index(difference->name, seen.items) >= 0)
                continue;
            array_push(report->arena, &seen, difference->name);
            add_change(report, section, (struct link){track, after}, difference);
        }
        after = run;
    }
}

void find_environment_changes(struct report *report)
{
    struct section *section =
        section_add(report, (struct section){"changes", "Changes besides the code", TONE_PLAIN,
                                             change_columns});
    array_each (track, &report->timeline.tracks)
        find_changes(report, section, *track);
    section_sort(section, "run");
}

static void put_if_known(struct arena *arena, struct value *data, const char *key, double number)
{
    if (number > 0)
        value_put_number(arena, data, key, number_rounded(number));
}

void find_cells(struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    struct section *section =
        section_add(report, (struct section){"cells", "Cells", TONE_PLAIN, cell_columns});
    array_each (track, &timeline->tracks) {
        const struct square *square = &(*track)->squares[timeline->last];
        if (!square->worst)
            continue;
        struct value *data =
            finding_add(report, section, (struct link){*track, timeline->last})->data;
        value_put_text(arena, data, "name", (*track)->name);
        value_put(arena, data, "matrix", (*track)->matrix ?: value_map(arena));
        value_put_text(arena, data, "verdict", cell_state_names[square->worst->state]);
        value_put_text(arena, data, "reason", square->worst->reason);
        for (int status = 0; square->any && status < TEST_STATUSES; status++)
            value_put_number(arena, data, test_status_names[status],
                             (double)square->tally.of[status]);
        value_put_text(arena, data, "runner", square->worst->job.runner);
        value_put_text(arena, data, "url", square->worst->job.url);
        put_if_known(arena, data, "seconds", square->seconds);
        put_if_known(arena, data, "queue-seconds", square->queue_seconds);
        put_if_known(arena, data, "gpu-minutes", square->gpu_seconds / 60);
    }
}
