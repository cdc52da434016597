#include "runners/compare/compare.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/os.h"
#include "runners/compare/comparison.h"

#define PHASE "against"

static double start_step(struct run *run, const char *name)
{
    run_emit(run, &(struct event){EVENT_STEP_STARTED, .phase = PHASE, name});
    return clock_now();
}

/* The step has passed if `problem` has no message. */
static void end_step(struct run *run, double started, struct problem problem)
{
    struct attempt attempt = {problem.message ? OUTCOME_FAILED : OUTCOME_PASSED,
                              clock_now() - started, problem.message, problem.log};
    attempt.outcome = run->loop->stop_requests ? OUTCOME_INTERRUPTED : attempt.outcome;
    const char *name = run->result->steps.items[run->result->steps.count - 1].name;
    run_emit(run, &(struct event){EVENT_STEP_ENDED, .phase = PHASE, name, .attempt = attempt});
}

static void keep_problem(struct comparison *comparison, struct side *side,
                         const struct side_result *result)
{
    struct problem *first =
        side == &comparison->new ? &comparison->new_problem : &comparison->old_problem;
    if (result->problem.message && !first->message && !comparison->run->loop->stop_requests)
        *first = side_keep_problem(side, result);
}

static struct tests measure(struct arena *arena, struct comparison *comparison, struct side *side,
                            const struct strings *ids)
{
    struct side_result result = side_measure(arena, side, ids);
    if (side == &comparison->new && !result.problem.message)
        result.problem =
            (struct problem){BLAME_CODE, measures_gated_error(&result.tests, side->cell)};
    keep_problem(comparison, side, &result);
    return result.tests;
}

static void set_up_old(struct comparison *comparison)
{
    struct run *run = comparison->run;
    const struct cell *cell = comparison->commit.cell;
    struct side *old = &comparison->old;
    if (!cell) {
        comparison->old_problem.message = "it does not have this project";
        return;
    }
    *old = (struct side){run, cell, run_environment(run->arena, cell)};
    separation_before_old(&comparison->separation, old);
    if (cell->build || cell->setup.count || cell->activate.script || cell->checks.count) {
        double started = start_step(run, arena_format(run->arena, "set up %s", comparison->name));
        struct side_result result = side_set_up(old);
        keep_problem(comparison, old, &result);
        end_step(run, started, comparison->old_problem);
    }
    comparison->old_is_set_up = !comparison->old_problem.message;
    separation_before_new(&comparison->separation, old);
}

static bool warm_up(struct comparison *comparison, struct error *error)
{
    struct run *run = comparison->run;
    struct measures *measures = &comparison->measures;
    struct side *old = &comparison->old, *new = &comparison->new;
    *new = (struct side){run, run->cell, environment_copy(run->arena, &run->environment)};
    if (!separation_begin_trace(&comparison->separation, old, new, error))
        return false;
    struct tests tests = measure(run->arena, comparison, old, NULL);
    separation_after_old(&comparison->separation, old);
    measures_list_old(measures, &tests);
    struct strings ids = measures_old_tests(run->arena, measures);
    /* Even with nothing to compare, the cell's own run must not get the old side's program. */
    if (!ids.count && !separation_old_built_outside(&comparison->separation, old))
        return true;
    tests = measure(run->arena, comparison, new, ids.count ? &ids : NULL);
    measures_list_new(measures, &tests, run->cell);
    return separation_end_trace(&comparison->separation, old, new, error);
}

/* False if there is nothing left to measure. */
static bool run_round(struct comparison *comparison, bool new_goes_first)
{
    SCOPED_ARENA(scratch);
    struct strings ids = measures_open_tests(&scratch, &comparison->measures);
    if (!ids.count)
        return false;
    struct tests old, new = {0};
    if (new_goes_first)
        new = measure(&scratch, comparison, &comparison->new, &ids);
    old = measure(&scratch, comparison, &comparison->old, &ids);
    if (!new_goes_first)
        new = measure(&scratch, comparison, &comparison->new, &ids);
    if (run_is_over(comparison->run))
        return false;
    measures_add_round(&comparison->measures, &old, &new);
    return true;
}

/* The default budget is extended to the fewest rounds that can show a difference. */
static void run_rounds(struct comparison *comparison)
{
    const struct settings *settings = &comparison->run->cell->settings;
    const struct measures *measures = &comparison->measures;
    double started = clock_now();
    for (bool coin = false, out_of_time = false; !out_of_time;) {
        coin = measures->rounds % 2 ? coin : os_random() % 2;
        if (!run_round(comparison, paired_new_goes_first(measures->rounds, coin)))
            break;
        double last = clock_now() - started - comparison->seconds;
        comparison->seconds += last;
        out_of_time = comparison->seconds + last > settings->budget &&
                      (settings_given(settings, SETTING_BUDGET) ||
                       measures->rounds >= measures->fewest_rounds);
    }
}

static void compare(struct comparison *comparison)
{
    struct run *run = comparison->run;
    struct error error;
    double started = start_step(run, "measure both sides in turns");
    comparison->is_warm = warm_up(comparison, &error);
    if (comparison->is_warm)
        run_rounds(comparison);
    end_step(
        run, started,
        (struct problem){.message = comparison->is_warm ? NULL : "the sides would share code"});
    if (comparison->is_warm)
        return;
    error_wrap(&error, "cannot compare with %s", comparison->name);
    run_fail(run, &error);
    run->halted = true; /* the cell's own tests might run the old code */
}

static void tear_down_old(struct comparison *comparison)
{
    const struct cell *cell = comparison->old.cell;
    if (!comparison->new_is_set_up && cell->setup.count && !comparison->run->options->no_setup)
        run_note(comparison->run,
                 "the set-up of %s has run, and yours has not ended: what it installed outside its "
                 "checkout, as by pip install -e, stays until yours does",
                 comparison->name);
    struct side_result result = side_tear_down(&comparison->old);
    if (result.problem.message)
        run_note(comparison->run, "at %s, %s", comparison->name, result.problem.message);
}

static void before_stage(void *owner, struct run *run, enum run_stage stage)
{
    struct comparison *comparison = owner;
    comparison->run = run;
    comparison->new_is_set_up |= stage == STAGE_SUITES && !run_is_over(run);
    if (stage == STAGE_SET_UP && !run_is_over(run))
        set_up_old(comparison);
    else if (stage == STAGE_SUITES && !run_is_over(run) && comparison->old_is_set_up)
        compare(comparison);
    else if (stage == STAGE_GATES && (comparison->is_warm || !run_is_over(run)))
        comparison_conclude(comparison);
    else if (stage == STAGE_END && comparison->old.parent)
        tear_down_old(comparison);
}

bool compare_run_cell(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
                      const struct run_options *options, struct cell_result *result,
                      struct error *error)
{
    const char *ref = cell->settings.against;
    const struct position *gate = &cell->settings.given_at[SETTING_REGRESSIONS];
    bool asks_for_gate =
        cell->settings.regressions == POLICY_FAIL && !gate->line && !options->one_of_several;
    if (!ref && (options->against_dir || asks_for_gate))
        return error_set(error, STATUS_USAGE, "%s goes with --against",
                         asks_for_gate ? "--regressions" : "--against-dir");
    bool chases_failure = options->failed || options->sequence;
    if (ref && chases_failure && !cell->settings.given_at[SETTING_AGAINST].line)
        return error_set(error, STATUS_USAGE,
                         "--against goes with neither --failed nor --sequence; use --tests");
    if (!ref || options->list || chases_failure)
        return run_cell(arena, supervisor, cell, options, result, error);

    struct comparison comparison = {.measures.arena = arena};
    bool opened = old_open(arena, supervisor, cell, options, &comparison.commit, error);
    if (!opened && supervisor->loop.stop_signal)
        error->status = STATUS_SIGNAL + supervisor->loop.stop_signal;
    comparison.name =
        comparison.commit.id ? arena_format(arena, "%.9s", comparison.commit.id) : ref;
    comparison.separation.roots = comparison.commit.roots;
    comparison.separation.once_shared = comparison.commit.once_shared;
    struct run_options staged = *options;
    staged.before_stage = before_stage;
    staged.owner = &comparison;
    bool ran = opened && run_cell(arena, supervisor, cell, &staged, result, error);
    os_end_watch(arena, &comparison.separation.watch);
    if (comparison.separation.shared.count)
        old_discard(arena, &comparison.commit, &comparison.separation.shared);
    descriptor_close(&comparison.commit.lock);
    return ran;
}
