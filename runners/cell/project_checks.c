#include "runners/cell/project_checks.h"

#include "base/clock.h"
#include "matrix/project/health_checks.h"
#include "runners/engine/shell.h"
#include "runners/output/run.h"
#include "runners/output/secrets.h"

struct project_checks {
    struct arena *arena;
    struct loop *loop;
    const struct cell *cell;
};

/* NULL if the script passed; otherwise why not. */
static const char *try_script(const struct project_checks *checks, const struct step *step,
                              const char *script)
{
    struct arena *arena = checks->arena;
    struct environment environment = run_environment(arena, checks->cell);
    environment_set_all(arena, &environment, step->env);
    struct strings arguments = shell_command(arena, &environment, script);
    struct child child = {0};
    struct error error;
    if (!child_start(checks->loop, &child,
                     &(struct command){arguments.items, &environment, step->folder}, &error))
        return arena_string(arena, error.message);
    child_set_deadline(&child, step->timeout);
    child_wait(&child);

    struct attempt attempt = shell_judge(arena, &child, step->timeout);
    const char *last_line = capture_last_line(&child.output, arena);
    child_release(&child);
    if (attempt.outcome == OUTCOME_PASSED)
        return NULL;
    struct strings secrets = secrets_find(arena, &environment, &checks->cell->secrets);
    const char *why = arena_format(arena, "%s%s%s", attempt.message ?: "it failed",
                                   *last_line ? ": " : "", last_line);
    return secrets_hide_text(arena, &secrets, why);
}

static struct check try_check(const struct project_checks *checks, const struct step *step)
{
    const char *activate = checks->cell->activate.script;
    const char *script =
        activate ? arena_format(checks->arena, "%s\n%s", activate, step->script) : step->script;
    double started = clock_now();
    const char *failure = try_script(checks, step, script);
    for (int retries = 0; failure && retries < step->retries && !checks->loop->stop_requests;
         retries++)
        failure = try_script(checks, step, script);
    struct check check = {step->name, -1, CHECK_PASS, "the project's own check passed",
                          .seconds = clock_now() - started};
    if (failure) {
        /* A failure that may be the code's, or for want of set-up, does not fail the machine. */
        bool lacks_setup = checks->cell->setup.count || checks->cell->build;
        check.status = step->blame == BLAME_MACHINE && !lacks_setup ? CHECK_FAIL : CHECK_WARN;
        check.detail = failure;
        check.advice = lacks_setup
                           ? "it may need the project's set-up; gridci test runs it after that"
                           : "it is the project's own check; run it by hand for more";
    }
    return check;
}

static void add_unchecked(struct arena *arena, const struct cell *cell, const struct step *step,
                          const char *why, struct health *health)
{
    checks_add(arena, &health->checks, cell->settings.health_checks,
               (struct check){step->name, -1, CHECK_NOT_CHECKED, why,
                              "gridci test runs it, after set-up"});
}

void project_checks_run(struct arena *arena, struct loop *loop, const struct cell *cell,
                        struct health *health)
{
    const struct project_checks checks = {arena, loop, cell};
    const struct value *policies = cell->settings.health_checks;
    const char *obstacle = health_failure(health) ? "the machine has failed already" : NULL;
    if (!obstacle && cell->checks.count && cell->activate.script) {
        const char *failure = try_script(&checks, &cell->activate, cell->activate.script);
        obstacle = failure ? arena_format(arena, "activate failed, %s", failure) : NULL;
    }
    array_each (step, &cell->checks) {
        if (obstacle || loop->stop_requests ||
            health_checks_policy(policies, step->name) == CHECK_POLICY_OFF)
            add_unchecked(arena, cell, step, obstacle ?: "interrupted", health);
        else
            checks_add(arena, &health->checks, policies, try_check(&checks, step));
    }
}

void project_checks_defer(struct arena *arena, const struct cell *cell, struct health *health)
{
    array_each (step, &cell->checks)
        add_unchecked(arena, cell, step, "it is left for after set-up", health);
}
