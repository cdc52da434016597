#include "runners/compare/side.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "runners/cell/build.h"
#include "runners/cell/prepare.h"
#include "runners/cell/suites.h"
#include "runners/engine/engine.h"
#include "runners/engine/selection.h"
#include "runners/output/console.h"
#include "runners/output/folder.h"

enum { LOG_END_SIZE = 64 << 10 };

/* A run of its own, which shares the cell's loop and devices. */
struct inner {
    struct run run;
    struct run_options options;
    struct cell_result result;
    struct terminal terminal;
};

static struct inner *inner_new(struct arena *arena, struct side *side, const struct cell *cell)
{
    struct run *parent = side->parent;
    struct inner *inner = arena_new(arena, struct inner);
    inner->options = (struct run_options){.health = side->health,
                                          .no_setup = parent->options->no_setup,
                                          .is_contained = parent->options->is_contained,
                                          .terminal = &inner->terminal,
                                          .repeat_before = "",
                                          .repeat_after = ""};
    inner->result.seed = parent->result->seed;
    inner->run = (struct run){
        .arena = arena,
        .loop = parent->loop,
        .cell = cell,
        .options = &inner->options,
        .environment = environment_copy(arena, &side->environment),
        .result = &inner->result,
        .started = clock_now(),
        .health = parent->health,
        .health_environment = parent->health_environment,
    };
    run_find_secrets(&inner->run, &inner->run.environment);
    return inner;
}

static void find_problem(struct run *run, struct side_result *found)
{
    array_each (test, &run->result->tests) {
        const struct attempt *failure = test_last_failure(*test);
        if (found->problem.message || (*test)->status != TEST_FAILED || (*test)->quarantined)
            continue;
        found->problem = (struct problem){
            BLAME_CODE, arena_format(run->arena, "%s: %s", (*test)->id, attempt_reason(failure)),
            failure->log};
    }
    array_each (problem, &run->result->problems)
        if (!found->problem.message || problem->blame == BLAME_MACHINE)
            found->problem = *problem;
    SCOPED_BUFFER(output);
    folder_read_log(run, found->problem.log, LOG_END_SIZE, &output);
    found->output = output.length ? buffer_keep(&output, run->arena) : NULL;
}

static struct side_result inner_run(struct inner *inner, struct side *side,
                                    struct step_processes *processes,
                                    void (*work)(struct run *, struct step_processes *))
{
    struct run *run = &inner->run;
    struct error error;
    run->scratch = run_make_folder(side->parent, run->arena, &error);
    inner->options.out = run->scratch ? path_join(run->arena, run->scratch, "results") : NULL;
    if (!run->scratch || !selection_open(run, &error) ||
        !folder_open(run, inner->options.out, &error))
        return (struct side_result){
            .problem = {BLAME_MACHINE, arena_string(run->arena, error.message)}};

    SCOPED_DESCRIPTOR(nowhere) = open("/dev/null", O_WRONLY | O_CLOEXEC);
    inner->terminal = terminal_open(nowhere);
    engine_open(run);
    console_open(run);
    work(run, processes);
    console_close(run);
    terminal_close(&inner->terminal);
    selection_close(run);
    descriptor_close(&run->folder->journal);

    struct side_result result = {run->result->tests};
    find_problem(run, &result);
    return result;
}

static void set_up(struct run *run, struct step_processes *processes)
{
    if (run->cell->build)
        build_provide(run, processes);
    prepare_cell(run, processes);
}

struct side_result side_set_up(struct side *side)
{
    struct inner *inner = inner_new(side->parent->arena, side, side->cell);
    struct side_result result = inner_run(inner, side, &side->processes, set_up);
    side->environment = inner->run.environment;
    return result;
}

struct side_result side_tear_down(struct side *side)
{
    struct inner *inner = inner_new(side->parent->arena, side, side->cell);
    struct side_result result = inner_run(inner, side, &side->processes, prepare_tear_down);
    steps_release(&side->processes);
    return result;
}

/* As an option, it is stronger than pytest's -n and ctest's -j. */
static struct cell *serial_copy(struct arena *arena, const struct cell *given)
{
    struct settings serial = {.workers = 1, .given_at[SETTING_WORKERS].file = "--against"};
    struct cell *cell = cell_copy(arena, given);
    array_each (suite, &cell->suites)
        settings_apply(arena, &suite->settings, &serial);
    return cell;
}

struct side_result side_measure(struct arena *arena, struct side *side, const struct strings *ids)
{
    const struct run_options *chosen = side->parent->options;
    struct cell *cell = serial_copy(arena, side->cell);
    cell->shard = ids ? 0 : cell->shard;
    struct inner *inner = inner_new(arena, side, cell);
    inner->options.tests = ids ? *ids : chosen->tests;
    inner->options.failures = ids ? NULL : chosen->failures;
    inner->options.timings = ids ? NULL : chosen->timings;

    struct step_processes processes = {0};
    struct side_result result = inner_run(inner, side, &processes, suites_run);
    steps_release(&processes);
    if (!side->has_measured)
        side->health = inner->run.health;
    side->has_measured = true;
    if (inner->run.scratch)
        file_remove_tree(inner->run.scratch);
    return result;
}

struct problem side_keep_problem(struct side *side, const struct side_result *result)
{
    struct run *run = side->parent;
    struct problem problem = {result->problem.blame,
                              arena_string(run->arena, result->problem.message)};
    if (!result->output)
        return problem;
    struct capture output = {0};
    capture_add(&output, result->output, strlen(result->output));
    problem.log = folder_save_log(run, "against", &output);
    capture_release(&output);
    return problem;
}
