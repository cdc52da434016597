/* Runners that break cells, or on which alone a test fails. */
#include "orchestrator/report/findings/findings.h"

#include "base/text.h"
#include "orchestrator/report/findings/flakes.h"

static const struct column runner_columns[] = {
    {"runner", "runner", COLUMN_NAME},
    {"faults", "faults", COLUMN_NUMBER},
    {"jobs", "jobs", COLUMN_NUMBER},
    {"rate", "rate", COLUMN_SHARE},
    {"last", "last", COLUMN_TEXT},
    {"reason", "why", COLUMN_TEXT},
    {"tests", "fail only there", COLUMN_NAME},
    {0},
};

struct runner {
    const char *name;
    size_t jobs, faults;
    const char *reason; /* of the latest fault */
    struct link latest;
    struct strings tests; /* that fail there alone */
};
struct runners ARRAY_OF(struct runner);

/* A cell that fails with the same message on two runners is the fault of neither. */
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
        return result->reason ?: "";
    return archive_machine_faults(archive, result) ? "a device failed during the tests" : NULL;
}

static struct runner *find_runner(const struct runners *runners, const char *name)
{
    array_each (runner, runners)
        if (name && text_equal(runner->name, name))
            return runner;
    return NULL;
}

static struct runner *add_fault(struct arena *arena, struct runners *runners, const char *name,
                                const char *reason, struct link link)
{
    if (!find_runner(runners, name))
        array_push(arena, runners, {name});
    struct runner *runner = find_runner(runners, name);
    runner->faults++;
    if (link.run >= runner->latest.run) {
        runner->reason = reason;
        runner->latest = link;
    }
    return runner;
}

/* A job counts once, however many such tests it failed. */
static void count_lone_failures(struct report *report, const struct track *track,
                                struct runners *runners)
{
    SCOPED_ARENA(scratch);
    const struct timeline *timeline = &report->timeline;
    const struct strings *ids = &timeline->archive->tests;
    const char *has_failed = track_failed_tests(timeline, &scratch, track, timeline->recent);
    bool *counted = arena_new_array(&scratch, bool, timeline->runs.count);
    for (size_t test = WHOLE_CELL + 1; test < ids->count; test++) {
        const char *name = has_failed[test] ? flakes_suspect_runner(timeline, track, test) : NULL;
        for (ptrdiff_t run = timeline->recent; name && run <= timeline->last; run++) {
            enum mark mark = square_mark(timeline, &track->squares[run], test);
            if (!mark_has_failure(mark) || (counted[run] && find_runner(runners, name)))
                continue;
            counted[run] = true;
            add_fault(report->arena, runners, name, "tests that pass on the other runners fail",
                      (struct link){track, run, test});
        }
        struct runner *runner = find_runner(runners, name);
        if (runner && text_index(ids->items[test], runner->tests.items) < 0)
            array_push(report->arena, &runner->tests, ids->items[test]);
    }
}

static void count_faults(struct report *report, struct link link, struct runners *runners)
{
    const struct square *square = &link.track->squares[link.run];
    array_each (result, &square->tries) {
        const char *reason = fault_of(report->timeline.archive, square, *result);
        if (reason)
            add_fault(report->arena, runners, (*result)->job.runner, reason, link);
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
    array_each (track, &timeline->tracks)
        count_lone_failures(report, *track, &runners);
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
        if (timeline->base_branch && runner->latest.run != timeline->last)
            continue;
        struct value *data = finding_add(report, section, runner->latest)->data;
        value_put_text(arena, data, "runner", runner->name);
        value_put_number(arena, data, "faults", (double)runner->faults);
        value_put_number(arena, data, "jobs", (double)runner->jobs);
        value_put_number(arena, data, "rate",
                         number_rounded((double)runner->faults / (double)runner->jobs));
        value_put_text(arena, data, "last", run_date(report, runner->latest.run));
        value_put_text(arena, data, "reason", runner->reason);
        if (runner->tests.count)
            value_put(arena, data, "tests", value_from_strings(arena, &runner->tests));
    }
    section_sort(section, "rate");
    section_sort(section, "faults");
}
