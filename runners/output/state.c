#include "runners/output/state.h"

#include "base/clock.h"
#include "base/text.h"
#include "runners/output/console.h"
#include "runners/output/folder.h"
#include "runners/output/github.h"
#include "runners/output/secrets.h"

/* The journal is first, so that whatever a person has seen is already on disk. */
void run_emit(struct run *run, struct event *event)
{
    struct error error;
    event->time = clock_now() - run->started;
    event_apply(run->arena, run->result, event);
    bool written = folder_add_event(run, event, &error);
    console_on_event(run, event);
    github_on_event(run, event);
    if (!written)
        run_fail(run, &error);
}

void run_find_secrets(struct run *run, const struct environment *environment)
{
    SCOPED_ARENA(scratch);
    struct strings found = secrets_find(&scratch, environment, &run->cell->secrets);
    array_each (secret, &found)
        if (text_index(*secret, run->secrets.items) < 0)
            array_push(run->arena, &run->secrets, arena_string(run->arena, *secret));
}

const char *run_hide_secrets(const struct run *run, const char *text)
{
    return secrets_hide_text(run->arena, &run->secrets, text);
}

void run_add_problem(struct run *run, struct problem problem)
{
    problem.message = run_hide_secrets(run, problem.message);
    run->halted = run->halted || problem.blame == BLAME_MACHINE;
    run_emit(run, &(struct event){EVENT_PROBLEM, .problem = problem});
}

void run_problem(struct run *run, enum blame blame, const char *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(run->arena, format, arguments);
    va_end(arguments);
    run_add_problem(run, (struct problem){blame, message, log});
}

void run_fail(struct run *run, const struct error *error)
{
    run_add_problem(run,
                    (struct problem){error->status == STATUS_MACHINE ? BLAME_MACHINE : BLAME_CODE,
                                     arena_string(run->arena, error->message),
                                     .is_usage_error = error->status == STATUS_USAGE});
}

void run_note(struct run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vformat(run->arena, format, arguments);
    va_end(arguments);
    run_emit(run, &(struct event){EVENT_NOTE, .name = run_hide_secrets(run, note)});
}

void run_version(struct run *run, const char *name, const char *version)
{
    if (!version || text_equal(value_get_text(run->result->versions, name, ""), version))
        return;
    struct value *versions = value_map(run->arena);
    value_put_text(run->arena, versions, arena_string(run->arena, name),
                   arena_string(run->arena, version));
    run_emit(run, &(struct event){EVENT_VERSIONS, .value = versions});
}

void run_health_changed(struct run *run)
{
    run_emit(run, &(struct event){EVENT_HEALTH, .value = health_to_value(run->arena, run->health)});
}

const struct health *run_devices(struct run *run)
{
    if (run->health)
        return run->lost || !health_failure(run->health) ? run->health : NULL;

    struct health *health = arena_new(run->arena, struct health);
    struct health_request request = health_request_for(&run->cell->settings, &run->environment);
    *health = run->options->health ? *run->options->health
                                   : health_check(run->arena, run->loop, &request);
    if (run->loop->stop_requests)
        return NULL; /* the probes were cut short, which says nothing of the devices */
    health_exclude_failed(run->arena, health, run->cell, &run->environment);
    run->health_environment = environment_copy(run->arena, &run->environment);
    run->health = health;
    run_health_changed(run);
    run_version(run, "driver", health->driver);

    const struct check *failure = health_failure(health);
    if (failure)
        run_problem(run, BLAME_MACHINE, NULL, "the health check '%s' failed: %s", failure->name,
                    failure->detail);
    return failure ? NULL : health;
}

const char *run_command_to_repeat(const struct run *run, struct arena *arena, const char *option,
                                  const char *value)
{
    const char *seed = run->uses_seed ? arena_format(arena, " --seed %d", run->result->seed) : "";
    return arena_format(arena, "%s%s %s %s%s", run->options->repeat_before, seed, option,
                        text_shell_quote(arena, value), run->options->repeat_after);
}
