#include "runners/run.h"

#include <stdlib.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/descendants.h"
#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "runners/event.h"
#include "runners/prepare.h"
#include "runners/report/console.h"
#include "runners/report/folder.h"
#include "runners/schedule.h"

enum { GIT_TIMEOUT = 10 };

struct environment run_environment(struct arena *arena, const struct cell *cell)
{
    struct environment environment = environment_inherited(arena);
    environment_set_all(arena, &environment, cell->settings.env);
    return environment;
}

/* What is checked out, which a workflow may have chosen to differ from GITHUB_SHA. */
static const char *find_commit(struct run *run)
{
    const char *arguments[] = {"git", "rev-parse", "--verify", "--quiet", "HEAD", NULL};
    const char *commit = getenv("GITHUB_SHA");
    struct child git = {0};
    struct error error;
    if (child_start(run->loop, &git,
                    &(struct command){arguments, &run->environment, run->cell->folder}, &error)) {
        child_set_deadline(&git, GIT_TIMEOUT);
        child_wait(&git);
    }
    if (child_succeeded(&git))
        commit = capture_last_line(&git.output, run->arena);
    child_release(&git);
    return commit;
}

static const char *find_runner(struct arena *arena)
{
    char host[256] = "";
    const char *name = getenv("RUNNER_NAME");
    if (name && *name)
        return name;
    gethostname(host, sizeof host - 1);
    return arena_string(arena, host);
}

/* Processes that left their test's group could hold a device that the next suite needs. */
static void end_strays(struct run *run, const struct os_processes *spared)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(names);
    struct os_processes strays = descendants_end(&scratch, spared);
    for (size_t i = 0; i < strays.count && i < 5; i++)
        buffer_join(&names, ", ", strays.items[i].name);
    if (strays.count && !run->loop->stop_signal)
        run_note(run, "killed %zu process%s that tests left running: %s", strays.count,
                 strays.count == 1 ? "" : "es", names.bytes);
}

/* Runs the suite at `first` with the neighbours that may run beside it; returns how many. */
static size_t run_group(struct run *run, size_t first)
{
    const struct suites *suites = &run->cell->suites;
    size_t count = 1;
    while (first + count < suites->count && suite_kind_of(&suites->items[first])->one_test &&
           suite_kind_of(&suites->items[first + count])->one_test)
        count++;

    struct os_processes services = descendants_present(run->arena);
    struct suite_run *group = arena_new_array(run->arena, struct suite_run, count);
    for (size_t i = 0; i < count; i++)
        suite_list(run, &suites->items[first + i], &group[i]);
    schedule_run(run, group, count);
    for (size_t i = 0; i < count; i++)
        suite_finish(&group[i]);
    end_strays(run, &services);
    return count;
}

static void apply_policy(struct run *run, enum test_status status, const char *setting)
{
    size_t count = 0;
    const struct test *first = NULL;
    array_each (test, &run->result->tests) {
        const struct settings *settings = (*test)->settings;
        enum policy policy = status == TEST_SKIPPED ? settings->skips : settings->flaky;
        if ((*test)->status == status && policy == POLICY_FAIL && !count++)
            first = *test;
    }
    if (first)
        run_problem(run, BLAME_CODE, NULL, "%s is 'fail', and %zu test%s %s: %s%s", setting, count,
                    count == 1 ? " was" : "s were", test_status_names[status], first->id,
                    count > 1 ? ", ..." : "");
}

/* A cell that tested nothing is never green. */
static void apply_gates(struct run *run)
{
    apply_policy(run, TEST_SKIPPED, "skips");
    apply_policy(run, TEST_FLAKY, "flaky");
    struct tally tally = result_tally(run->result, NULL);
    if (run_is_over(run) || tally.of[TEST_PASSED] || tally.of[TEST_FLAKY] || tally.of[TEST_FAILED])
        return;
    const char *why = "the cell has none";
    if (tally.of[TEST_SKIPPED])
        why = "all were skipped";
    else if (run->options->tests.count)
        why = "none matches --tests";
    run_problem(run, BLAME_CODE, NULL, "no test ran: %s", why);
}

static void run_stages(struct run *run)
{
    const struct cell *cell = run->cell;
    if (cell->settings.health || run->options->health)
        run_devices(run);
    struct preparation preparation = {0};
    prepare_run(run, &preparation);
    for (size_t next = 0; next < cell->suites.count;)
        next += run_group(run, next);
    apply_gates(run);

    SCOPED_ARENA(scratch);
    descendants_end(&scratch, NULL);
    prepare_release(&preparation);
}

static bool can_run(const struct cell *cell, struct error *error)
{
    array_each (suite, &cell->suites)
        if (!suite_kind_of(suite))
            return error_at(error, suite->at, "gridci cannot run %s suites; use 'run' for this one",
                            suite->kind);
    return true;
}

bool run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct result *result, struct error *error)
{
    struct run run = {
        .arena = arena,
        .loop = &supervisor->loop,
        .cell = cell,
        .options = options,
        .scratch = supervisor->scratch,
        .environment = run_environment(arena, cell),
        .result = result,
        .started = clock_now(),
    };
    *result = (struct result){
        .cell = cell,
        .started = clock_timestamp(arena),
        .runner = find_runner(arena),
        .versions = value_map(arena),
    };
    value_put_text(arena, result->versions, "gridci", GRIDCI_VERSION);
    if (!can_run(cell, error) || !folder_open(&run, error))
        return false;
    result->commit = find_commit(&run);
    console_open(&run);

    event_emit(&run, &(struct event){EVENT_CELL_STARTED});
    run_stages(&run);
    result->seconds = clock_now() - run.started;
    result->signal = run.loop->stop_signal;
    result->verdict = result_decide(result);
    event_emit(&run, &(struct event){EVENT_CELL_ENDED});

    console_close(&run);
    return folder_close(&run, error);
}
