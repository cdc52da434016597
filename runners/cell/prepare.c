#include "runners/cell/prepare.h"

#include "base/text.h"
#include "matrix/project/health_checks.h"
#include "matrix/project/variables.h"
#include "runners/cell/saved_exports.h"
#include "runners/engine/suite.h"
#include "runners/engine/visible.h"
#include "runners/output/metrics.h"

static void require(struct run *run, struct step_processes *processes, enum phase phase,
                    const struct step *step)
{
    enum check_policy policy =
        phase == PHASE_CHECK ? health_checks_policy(run->cell->settings.health_checks, step->name)
                             : CHECK_POLICY_DEFAULT;
    if (run_is_over(run) || policy == CHECK_POLICY_OFF)
        return;
    struct problem problem = steps_run(run, processes, phase, step);
    if (problem.message && policy == CHECK_POLICY_WARN) {
        run_note(run, "%s, but it is set to warn", problem.message);
    } else if (problem.message) {
        run_add_problem(run, problem);
        run->halted = true;
    }
}

static void check_mask(struct run *run)
{
    if (run->health && run->health->has_excluded && visible_has_own_mask(run, &run->environment))
        run_problem(run, BLAME_MACHINE, NULL,
                    "a device failed its health check, and set-up chooses the devices itself");
}

static void set_up(struct run *run, struct step_processes *processes)
{
    SCOPED_ARENA(scratch);
    struct environment before = environment_copy(&scratch, &run->environment);
    array_each (step, &run->cell->setup)
        require(run, processes, PHASE_SETUP, step);
    if (!run_is_over(run))
        saved_exports_write(run, &before);
}

void prepare_cell(struct run *run, struct step_processes *processes)
{
    const struct cell *cell = run->cell;
    if (run->options->no_setup)
        saved_exports_restore(run);
    else
        set_up(run, processes);
    if (cell->activate.script)
        require(run, processes, PHASE_ACTIVATE, &cell->activate);
    array_each (step, &cell->checks)
        require(run, processes, PHASE_CHECK, step);
    check_mask(run);
}

static bool activate_suite(struct run *run, struct step_processes *processes,
                           const struct suite *suite)
{
    struct step step = suite->activate;
    step.name = suite->name;
    struct problem problem = steps_run(run, processes, PHASE_ACTIVATE, &step);
    if (problem.message)
        run_add_problem(run, problem);
    else
        check_mask(run);
    return !problem.message;
}

bool prepare_suite(struct run *run, struct step_processes *processes, struct suite *suite)
{
    struct arena *arena = run->arena;
    struct error error;
    if (!suite->at.file)
        return true;
    suite_set_variables(arena, &run->environment, suite->settings.env, run->cell->settings.env);
    if (suite->activate.script && !activate_suite(run, processes, suite))
        return false;
    /* Each program has a file of its own, so that variable is filled in as it starts. */
    struct environment known = environment_copy(arena, &run->environment);
    if (text_equal(suite->kind, "programs"))
        environment_set(arena, &known, METRICS_VARIABLE, "$" METRICS_VARIABLE);
    if (variables_fill_folder(arena, run->cell, suite->working_directory, &run->environment,
                              &suite->folder, &error) &&
        variables_fill_suite(arena, suite, &known, &error))
        return true;
    error_at(&error, suite->at, "suite '%s': %s", suite->name, arena_string(arena, error.message));
    run_fail(run, &error);
    return false;
}

void prepare_tear_down(struct run *run, struct step_processes *processes)
{
    int earlier_requests = run->loop->stop_requests;
    if (earlier_requests > 1 || run->options->no_setup)
        return;
    run->loop->stop_requests = 0;
    array_each (step, &run->cell->teardown) {
        if (run->loop->stop_requests)
            break;
        /* On a broken machine, a failed teardown is not the code's fault. */
        bool on_broken_machine = cell_result_decide(run->result) == CELL_MACHINE;
        struct problem problem = steps_run(run, processes, PHASE_TEARDOWN, step);
        problem.blame = on_broken_machine ? BLAME_MACHINE : problem.blame;
        if (problem.message)
            run_add_problem(run, problem);
    }
    run->loop->stop_requests += earlier_requests;
}
