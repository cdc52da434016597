#include "runners/output/run.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/child.h"
#include "base/process/descendants.h"
#include "base/text.h"
#include "base/version.h"
#include "runners/cell/advice.h"
#include "runners/cell/artifacts.h"
#include "runners/cell/build.h"
#include "runners/cell/gates.h"
#include "runners/cell/prepare.h"
#include "runners/engine/blame.h"
#include "runners/engine/diagnosis.h"
#include "runners/engine/engine.h"
#include "runners/engine/review.h"
#include "runners/engine/selection.h"
#include "runners/output/console.h"
#include "runners/output/folder.h"
#include "runners/suites/kinds.h"

enum { GIT_TIMEOUT = 10 };

struct environment run_environment(struct arena *arena, const struct cell *cell)
{
    struct environment environment = environment_inherited(arena);
    environment_set_all(arena, &environment, cell->settings.env);
    return environment;
}

static const char *variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

/* What is checked out, which a workflow may have chosen to differ from GITHUB_SHA. */
static const char *find_commit(struct run *run)
{
    const char *arguments[] = {"git", "rev-parse", "--verify", "--quiet", "HEAD", NULL};
    const char *commit = variable("GITHUB_SHA", NULL);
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
    gethostname(host, sizeof host - 1);
    return variable("RUNNER_NAME", arena_string(arena, host));
}

static int choose_seed(const struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct run_options *options = run->options;
    struct cell_results last = {0};
    if (options->failed)
        results_read(&scratch, options->out, &last, &(struct error){0});
    int given = options->seed
                    ?: options->failures ? options->failures->seed
                   : last.count          ? last.items[0]->seed
                                         : 0;
    int drawn = (int)(os_random() % LARGEST_SEED) + 1;
    return given ?: run->cell->shard ? drawn - drawn % SHARED_SEEDS + 1 : drawn;
}

static struct cell_result describe_start(struct run *run, int seed)
{
    struct arena *arena = run->arena;
    const struct cell *cell = run->cell;
    struct cell_result start = {
        .name = (cell->whole ?: cell)->name,
        .shard = cell_shard_text(arena, cell),
        .matrix = cell->matrix->type == VALUE_MAP ? cell->matrix : NULL,
        .job.runner = find_runner(arena),
        .folder = run->folder->path,
        .origin.commit = find_commit(run),
        .started = (double)time(NULL),
        .seed = seed,
        .options = run->options->words,
        .optional = cell->settings.optional,
        .partial = selection_is_narrow(run) || cell->lacks_suites || run->options->fail_fast,
    };
    if (!environment_is_github_actions() || !(start.origin.key = variable("GITHUB_RUN_ID", NULL)))
        return start;
    start.job.attempt = (int)strtol(variable("GITHUB_RUN_ATTEMPT", "1"), NULL, 10);
    start.origin.branch = variable("GITHUB_HEAD_REF", variable("GITHUB_REF_NAME", NULL));
    if (run->options->is_one_off || text_starts_with(start.origin.branch ?: "", TEMPORARY_BRANCH))
        start.origin.branch = arena_format(arena, ONE_OFF_BRANCH "%s", start.origin.key);
    start.origin.url = arena_format(arena, "%s/%s/actions/runs/%s",
                                    variable("GITHUB_SERVER_URL", "https://github.com"),
                                    variable("GITHUB_REPOSITORY", ""), start.origin.key);
    return start;
}

/* Processes that left their test's group could hold a device that the next suite needs. */
static void end_strays(struct run *run, const struct os_processes *spared)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(names);
    struct os_processes strays = descendants_end(&scratch, spared);
    for (size_t i = 0; i < strays.count && i < 5; i++)
        buffer_join(&names, ", ", strays.items[i].name);
    if (strays.count && !run->loop->stop_requests)
        run_note(run, "killed %zu process%s that tests left running: %s", strays.count,
                 strays.count == 1 ? "" : "es", names.bytes);
}

/* False if it cannot be run. The suite keeps a copy of the environment that was made for it. */
static bool list_suite(struct run *run, struct step_processes *processes, struct suite *suite,
                       struct suite_run *suite_run)
{
    const struct suite_kind *kind = suite_kind_of(suite);
    bool wanted = kind->one_test
                      ? selection_wants(run, suite->name)
                      : selection_may_want(run, arena_format(run->arena, "%s::", suite->name));
    struct environment cells = run->environment;
    run->environment = environment_copy(run->arena, &cells);
    bool ready = run_is_over(run) || !wanted || prepare_suite(run, processes, suite);
    if (ready)
        suite_list(run, suite, kind, suite_run);
    run->environment = cells;
    return ready;
}

/* Runs the suite at `first` with the neighbours that may run beside it; returns how many. */
static size_t run_group(struct run *run, struct step_processes *processes, size_t first)
{
    const struct suites *suites = &run->cell->suites;
    size_t taken = 1;
    while (first + taken < suites->count && suite_kind_of(&suites->items[first])->one_test &&
           suite_kind_of(&suites->items[first + taken])->one_test)
        taken++;

    struct os_processes services = descendants_present(run->arena);
    struct suite_run *group = arena_new_array(run->arena, struct suite_run, taken);
    size_t count = 0;
    for (size_t i = first; i < first + taken; i++)
        count += list_suite(run, processes, &suites->items[i], &group[count]);
    for (bool goes_on = true; goes_on;) {
        engine_run(run, group, count);
        goes_on = false;
        for (size_t i = 0; i < count; i++)
            goes_on = review_run(&group[i]) || goes_on;
    }
    if (count)
        advice_consider(group, count);
    for (size_t i = 0; i < count; i++) {
        diagnosis_run(&group[i]);
        suite_finish(&group[i]);
        if (!run->options->list)
            gates_check_suite(&group[i]);
    }
    end_strays(run, &services);
    return taken;
}

static void lend(struct run *run, struct step_processes *processes)
{
    if (run_is_over(run) || !prepare_suite(run, processes, run->cell->suites.items))
        return;
    terminal_queue_on(run->options->terminal, NULL);
    run->options->lend(run->options->owner, run->loop, &run->environment);
}

static void out_of_time(void *owner)
{
    SCOPED_ARENA(scratch);
    struct run *run = owner;
    run_problem(run, BLAME_CODE, NULL, "the cell did not end within its cell-timeout of %s",
                duration_text(&scratch, run->cell->settings.cell_timeout));
    run->loop->stop_requests++;
}

/* From `setup` to `teardown`. Returns what gates_check_cell does. */
static bool run_tests(struct run *run, struct step_processes *processes)
{
    const struct cell *cell = run->cell;
    bool listing = run->options->list;
    bool begun = !run_is_over(run);
    run->deadline = (struct timer){.expired = out_of_time, .owner = run};
    if (cell->settings.cell_timeout != 0)
        loop_set_timer(run->loop, &run->deadline, cell->settings.cell_timeout);
    if (!listing)
        blame_start(run);

    prepare_cell(run, processes);
    if (run->options->lend)
        lend(run, processes);
    for (size_t next = 0; next < cell->suites.count && !run->options->lend;)
        next += run_group(run, processes, next);
    selection_note_unmatched(run);
    bool untested = !listing && gates_check_cell(run);
    advice_give(run);

    loop_cancel_timer(&run->deadline);
    /* The deadline's request to stop was for this cell alone. */
    if (!run->loop->stop_signal)
        run->loop->stop_requests = 0;
    blame_stop(run);
    if (begun)
        prepare_tear_down(run, processes);
    if (begun && !listing)
        artifacts_keep(run);
    return untested;
}

static bool run_stages(struct run *run)
{
    SCOPED_ARENA(scratch);
    const struct run_options *options = run->options;
    struct step_processes processes = {0};
    if ((run->cell->settings.health && !options->list) || options->health)
        run_devices(run);
    if (run->cell->build && !run_is_over(run))
        build_provide(run, &processes);
    bool untested = options->only_build || run_tests(run, &processes);
    descendants_end(&scratch, NULL);
    steps_release(&processes);
    return untested;
}

/* The run fills in the paths of its suites. */
static const struct cell *copy_cell(struct arena *arena, const struct cell *cell)
{
    struct cell *copy = memcpy(arena_new(arena, struct cell), cell, sizeof *cell);
    copy->suites = (struct suites){0};
    array_each (suite, &cell->suites)
        array_push(arena, &copy->suites, *suite);
    return copy;
}

bool run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct cell_result *result, struct error *error)
{
    struct run run = {
        .arena = arena,
        .loop = &supervisor->loop,
        .cell = copy_cell(arena, cell),
        .options = options,
        .scratch = supervisor->scratch,
        .environment = run_environment(arena, cell),
        .result = result,
        .started = clock_now(),
    };
    const char *out = options->list ? path_join(arena, run.scratch, "list") : options->out;
    int seed = choose_seed(&run);
    if (!selection_open(&run, error) || !folder_open(&run, out, error)) {
        selection_close(&run);
        return false;
    }
    struct cell_result start = describe_start(&run, seed);
    engine_open(&run);
    console_open(&run);

    run_emit(&run, &(struct event){EVENT_CELL_STARTED, .start = &start});
    run_version(&run, "gridci", GRIDCI_VERSION);
    bool untested = run_stages(&run);
    run_emit(&run, &(struct event){EVENT_CELL_ENDED, .signal = run.loop->stop_signal, untested});

    /* The results come first, as the last lines may have to wait for their reader. */
    bool saved = folder_close(&run, error);
    console_close(&run);
    selection_close(&run);
    return saved;
}
