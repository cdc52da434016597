#include "runners/cell/steps.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/project/variables.h"
#include "runners/cell/exports.h"
#include "runners/engine/attempt.h"
#include "runners/engine/shell.h"

/* The pause before a retry doubles from the first to the longest. */
enum { FIRST_PAUSE = 1, LONGEST_PAUSE = 60 };

/* One attempt of one step. */
struct step_run {
    struct run *run;
    const struct step *step;
    const char *folder; /* for the files through which it changes the environment */
    const char *script;
    struct environment environment;
};

struct phase_rules {
    const char *name;
    bool (*before)(struct step_run *step_run, struct error *error);
    bool (*after)(struct step_run *step_run, struct error *error); /* if the step passed */
};

static bool offer_export_files(struct step_run *step_run, struct error *error)
{
    return exports_offer(step_run->run->arena, step_run->folder, &step_run->environment, error);
}

static bool read_export_files(struct step_run *step_run, struct error *error)
{
    return exports_read(step_run->run->arena, step_run->folder, &step_run->run->environment, error);
}

static const char *environment_file(const struct step_run *step_run)
{
    return path_join(step_run->run->arena, step_run->folder, "environment");
}

/* A plain last line would lose a failure that -e overlooks, as in `. a/activate && b`. */
static bool end_in_snapshot(struct step_run *step_run, struct error *error)
{
    (void)error;
    struct arena *arena = step_run->run->arena;
    step_run->script =
        arena_format(arena, "%s\n(exit $?) || exit\nexec %s %s %s", step_run->script,
                     text_shell_quote(arena, os_program()), STEPS_ENVIRONMENT_COMMAND,
                     text_shell_quote(arena, environment_file(step_run)));
    return true;
}

static bool take_snapshot(struct step_run *step_run, struct error *error)
{
    return exports_read_snapshot(step_run->run->arena, environment_file(step_run),
                                 &step_run->run->environment, error);
}

bool steps_environment_main(const char *const *arguments, struct error *error)
{
    return arguments[0] ? exports_write_snapshot(arguments[0], error)
                        : error_set(error, STATUS_USAGE, "no file to write to");
}

static const struct phase_rules phases[] = {
    [PHASE_BUILD] = {"build", offer_export_files, read_export_files},
    [PHASE_SETUP] = {"setup", offer_export_files, read_export_files},
    [PHASE_ACTIVATE] = {"activate", end_in_snapshot, take_snapshot},
    [PHASE_CHECK] = {"check"},
    [PHASE_TEARDOWN] = {"teardown"},
};

static bool start(struct step_run *step_run, const struct phase_rules *phase, struct child *child,
                  struct error *error)
{
    struct run *run = step_run->run;
    step_run->folder = run_make_folder(run, run->arena, error);
    const char *folder = step_run->step->folder;
    if (!step_run->folder || (phase->before && !phase->before(step_run, error)) ||
        !variables_fill_folder(run->arena, run->cell, step_run->step->working_directory,
                               &step_run->environment, &folder, error))
        return false;
    struct strings arguments = shell_command(run->arena, &step_run->environment, step_run->script);
    struct command command = {arguments.items, &step_run->environment, folder};
    return child_start(run->loop, child, &command, error);
}

static struct attempt try_step(struct run *run, const struct phase_rules *phase,
                               const struct step *step, struct child *child)
{
    struct step_run step_run = {.run = run, .step = step, .script = step->script};
    step_run.environment = environment_copy(run->arena, &run->environment);
    environment_set_all(run->arena, &step_run.environment, step->env);

    struct error error;
    struct attempt attempt;
    double started = clock_now();
    if (start(&step_run, phase, child, &error)) {
        child_set_deadline(child, step->timeout);
        child_wait(child);
        attempt = shell_judge(run->arena, child, step->timeout);
    } else {
        attempt = attempt_from_error(run->arena, &error);
    }
    if (attempt.outcome == OUTCOME_SKIPPED)
        attempt.outcome = OUTCOME_FAILED; /* only a test can skip itself */
    if (attempt.outcome == OUTCOME_PASSED && phase->after && !phase->after(&step_run, &error))
        attempt = attempt_from_error(run->arena, &error);
    attempt.seconds = clock_now() - started;

    run_find_secrets(run, &run->environment); /* the step may have exported one */
    attempt_complete(run, &attempt, step->name, &child->output, &step_run.environment, true);
    return attempt;
}

struct problem steps_run(struct run *run, struct step_processes *processes, enum phase phase,
                         const struct step *step)
{
    const char *name = phases[phase].name;
    struct attempt attempt;
    for (int retries = 0;; retries++) {
        struct child *child = arena_new(run->arena, struct child);
        child->leaves_services = true;
        array_push(run->arena, processes, child);
        run_emit(run,
                 &(struct event){EVENT_STEP_STARTED, .phase = name, step->name, .again = retries});
        attempt = try_step(run, &phases[phase], step, child);

        bool again = outcome_is_failure(attempt.outcome) && retries < step->retries;
        run_emit(run, &(struct event){EVENT_STEP_ENDED, .phase = name, step->name,
                                      .attempt = attempt, .again = again});
        if (again)
            loop_pause(run->loop, fmin(ldexp(FIRST_PAUSE, retries), LONGEST_PAUSE));
        if (!again || run->loop->stop_requests || (run_is_over(run) && phase != PHASE_TEARDOWN))
            break;
    }
    if (attempt.outcome == OUTCOME_PASSED || run->loop->stop_requests)
        return (struct problem){0};
    if (phase == PHASE_BUILD)
        name = arena_format(run->arena, "build '%s': step", run->cell->build->name);
    return (struct problem){
        attempt.outcome == OUTCOME_MACHINE ? BLAME_MACHINE : step->blame,
        arena_format(run->arena, "%s '%s' failed: %s", name, step->name, attempt.message),
        attempt.log};
}

void steps_release(struct step_processes *processes)
{
    array_each (child, processes)
        child_release(*child);
}
