/* The machines: which runners break, what changed on them, and what each cell costs. */
#include "orchestrator/report/finders.h"

#include "base/text.h"
#include "orchestrator/report/change.h"

static const struct column runner_columns[] = {
    {"runner", "runner", COLUMN_NAME},
    {"faults", "faults", COLUMN_NUMBER},
    {"jobs", "jobs", COLUMN_NUMBER},
    {"rate", "rate", COLUMN_SHARE},
    {"last", "last", COLUMN_TEXT},
    {"reason", "why", COLUMN_TEXT},
    {0},
};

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

struct runner {
    const char *name;
    size_t jobs, faults;
    const char *reason; /* for the latest */
    struct link latest;
};
struct runners ARRAY_OF(struct runner);

/* What stops a cell on two runners in the same words is the fault of neither. */
static bool is_the_environment(const struct square *square, const struct cell_result *result)
{
    array_each (other, &square->tries)
        if ((*other)->state == CELL_MACHINE && (*other)->digest && result->digest &&
            (*other)->reason && result->reason && text_equal((*other)->reason, result->reason) &&
            (*other)->job.runner && !text_equal((*other)->job.runner, result->job.runner))
            return true;
    return false;
}

/* NULL if the machine did nothing wrong. A cell can pass although one of its devices broke. */
static const char *fault_of(struct archive *archive, const struct square *square,
                            const struct cell_result *result)
{
    if (!result->job.runner || is_the_environment(square, result))
        return NULL;
    if (result->state == CELL_MACHINE)
        return result->reason ? result->reason : "";
    return archive_machine_faults(archive, result) ? "a device failed during the tests" : NULL;
}

static struct runner *find_runner(const struct runners *runners, const char *name)
{
    array_each (runner, runners)
        if (name && text_equal(runner->name, name))
            return runner;
    return NULL;
}

static void count_faults(struct report *report, struct link link, struct runners *runners)
{
    const struct square *square = &link.track->squares[link.run];
    array_each (result, &square->tries) {
        const char *reason = fault_of(report->timeline.archive, square, *result);
        if (!reason)
            continue;
        if (!find_runner(runners, (*result)->job.runner))
            array_push(report->arena, runners, {(*result)->job.runner});
        struct runner *runner = find_runner(runners, (*result)->job.runner);
        *runner = (struct runner){runner->name, 0, runner->faults + 1, reason, link};
    }
}

void find_faulty_runners(struct report *report)
{
    struct arena *arena = report->arena;
    const struct timeline *timeline = &report->timeline;
    struct runners runners = {0};
    for (ptrdiff_t run = timeline->recent; run <= timeline->last; run++)
        array_each (track, &timeline->tracks)
            count_faults(report, (struct link){*track, run}, &runners);
    for (ptrdiff_t run = timeline->recent; run <= timeline->last; run++) {
        array_each (result, &timeline->runs.items[run]->results) {
            struct runner *runner = find_runner(&runners, (*result)->job.runner);
            if (runner)
                runner->jobs++;
        }
    }

    struct section *section = section_add(
        report, (struct section){"runners", "Runners with faults", TONE_WARNING, runner_columns});
    array_each (runner, &runners) {
        struct value *data = finding_add(report, section, runner->latest)->data;
        value_put_text(arena, data, "runner", runner->name);
        value_put_number(arena, data, "faults", (double)runner->faults);
        value_put_number(arena, data, "jobs", (double)runner->jobs);
        value_put_number(arena, data, "rate",
                         number_rounded((double)runner->faults / (double)runner->jobs));
        value_put_text(arena, data, "last", run_date(report, runner->latest.run));
        value_put_text(arena, data, "reason", runner->reason);
    }
    section_sort(section, "rate");
    section_sort(section, "faults");
}

static bool says(const struct finding *finding, const char *key, const char *text)
{
    return text_equal(value_get_text(finding->data, key, ""), text);
}

static void add_change(struct report *report, struct section *section, struct link link,
                       const struct difference *difference)
{
    struct arena *arena = report->arena;
    struct finding *finding = NULL;
    array_each (known, &section->findings)
        if (says(*known, "name", difference->name) && says(*known, "from", difference->from) &&
            says(*known, "to", difference->to))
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
    for (ptrdiff_t run = report->timeline.last; run >= report->timeline.recent; run--) {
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

void find_costs(struct report *report)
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
        value_put(arena, data, "matrix", (*track)->matrix ? (*track)->matrix : value_map(arena));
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
