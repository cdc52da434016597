/* Overrides of the project file that were past their `until` when the run began. */
#include "orchestrator/report/findings/findings.h"

static const struct column columns[] = {
    {"tests", "tests", COLUMN_NAME},
    {"until", "until", COLUMN_TEXT},
    {"reason", "reason", COLUMN_TEXT},
    {"place", "where", COLUMN_NAME},
    {0},
};

void find_expired_overrides(struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    struct section *section =
        section_add(report, (struct section){"expired-overrides", "Overrides past their date",
                                             TONE_WARNING, columns});
    if (!report->project)
        return;
    struct overrides expired = project_expired_overrides(
        arena, report->project, timeline->runs.items[timeline->last]->started);
    array_each (override, &expired) {
        struct value *data = finding_add(report, section, (struct link){0})->data;
        value_put(arena, data, "tests", value_from_strings(arena, &override->tests));
        value_put_text(arena, data, "until", override->until);
        value_put_text(arena, data, "reason", override->reason);
        value_put_text(arena, data, "place",
                       arena_format(arena, "%s:%d", override->at.file, override->at.line));
    }
}
