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
#include "runners/cell/suites.h"
#include "runners/engine/blame.h"
#include "runners/engine/engine.h"
#include "runners/engine/last_failures.h"
#include "runners/engine/selection.h"
#include "runners/output/console.h"
#include "runners/output/folder.h"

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

/* The shards of a run on GitHub draw the same seed, so that the whole cell can repeat them all. */
static int draw_seed(const struct cell *cell)
{
    uint64_t run = strtoull(variable("GITHUB_RUN_ID", "0"), NULL, 10);
    int seed = (int)((cell->shard && run ? run * SHARED_SEEDS : os_random()) % LARGEST_SEED) + 1;
    return cell->shard ? seed - seed % SHARED_SEEDS + 1 : seed;
}

static struct cell_result describe_start(struct run *run)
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
        .seed = run->options->seed ?: selection_seed(run) ?: run->options->drawn_seed ?: draw_seed(cell),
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

static void enter_stage(struct run *run, enum run_stage stage)
{
    if (run->options->before_stage)
        run->options->before_stage(run->options->owner, run, stage);
}

static void run_exec(struct run *run, struct step_processes *processes)
{
    if (run_is_over(run) || !prepare_suite(run, processes, run->cell->suites.items))
        return;
    terminal_queue_on(run->options->terminal, NULL);
    run->options->exec(run->options->owner, run->loop, &run->environment);
}

static void on_cell_timeout(void *owner)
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
    run->deadline = (struct timer){.expired = on_cell_timeout, .owner = run};
    if (cell->settings.cell_timeout != 0)
        loop_set_timer(run->loop, &run->deadline, cell->settings.cell_timeout);
    if (!listing)
        blame_start(run);

    prepare_cell(run, processes);
    enter_stage(run, STAGE_SUITES);
    if (run->options->exec)
        run_exec(run, processes);
    else
        suites_run(run, processes);
    enter_stage(run, STAGE_GATES);
    selection_note_unmatched(run);
    bool untested = !listing && gates_check_cell(run);
    if (run->options->keep_going && run->uses_seed)
        run_note(
            run,
            "every round had --seed %d; a failure that depends on the seed needs runs with others",
            run->result->seed);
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
    enter_stage(run, STAGE_SET_UP);
    if (run->cell->build && !run_is_over(run))
        build_provide(run, &processes);
    bool untested = options->only_build || run_tests(run, &processes);
    enter_stage(run, STAGE_END);
    descendants_kill(&scratch, NULL);
    steps_release(&processes);
    return untested;
}

bool run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct cell_result *result, struct error *error)
{
    struct run run = {
        .arena = arena,
        .loop = &supervisor->loop,
        .cell = cell_copy(arena, cell),
        .options = options,
        .scratch = supervisor->scratch,
        .environment = run_environment(arena, cell),
        .result = result,
        .started = clock_now(),
    };
    const char *out = options->list ? path_join(arena, run.scratch, "list") : options->out;
    run_find_secrets(&run, &run.environment);
    if (!selection_open(&run, error) || !folder_open(&run, out, error)) {
        selection_close(&run);
        return false;
    }
    struct cell_result start = describe_start(&run);
    engine_open(&run);
    console_open(&run);

    run_emit(&run, &(struct event){EVENT_CELL_STARTED, .start = &start});
    run_version(&run, "gridci", GRIDCI_VERSION);
    bool untested = run_stages(&run);
    run_emit(&run, &(struct event){EVENT_CELL_ENDED, .signal = run.loop->stop_signal, untested});

    /* The results come first, as the last lines may have to wait for their reader. */
    last_failures_save(&run);
    bool saved = folder_close(&run, error);
    console_close(&run);
    selection_close(&run);
    return saved;
}
