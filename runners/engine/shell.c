#include "runners/engine/shell.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"
#include "device/backend.h"

struct strings shell_command(struct arena *arena, const struct environment *environment,
                             const char *script)
{
    /* The cell may have set a PATH without a shell on it. */
    struct environment own = environment_inherited(arena);
    const char *bash = environment_find_program(arena, environment, "/", "bash");
    if (!bash)
        bash = environment_find_program(arena, &own, "/", "bash");

    struct strings command = {0};
    array_push(arena, &command, bash ?: "/bin/sh");
    struct strings options =
        text_split(arena, bash ? "--noprofile --norc -e -o pipefail -c" : "-e -c", " ");
    array_append(arena, &command, &options);
    array_push(arena, &command, script);
    return command;
}

enum outcome outcome_of_error(const struct error *error)
{
    switch (error->cause) {
    case CAUSE_FAULT:
        return OUTCOME_DEVICE_FAULT;
    case CAUSE_OUT_OF_MEMORY:
        return OUTCOME_OUT_OF_MEMORY;
    case CAUSE_UNSUPPORTED:
        return OUTCOME_SKIPPED;
    default:
        return error->status == STATUS_MACHINE ? OUTCOME_MACHINE : OUTCOME_FAILED;
    }
}

struct attempt attempt_from_error(struct arena *arena, const struct error *error)
{
    return (struct attempt){outcome_of_error(error),
                            .message = arena_string(arena, error->message)};
}

struct attempt shell_timeout(struct arena *arena, const struct child *child, double timeout)
{
    return (struct attempt){
        OUTCOME_TIMEOUT,
        .message =
            arena_format(arena, "timed out after %s%s%s", duration_text(arena, timeout),
                         *child->still_running ? "; still running: " : "", child->still_running)};
}

struct attempt shell_judge(struct arena *arena, struct child *child, double timeout)
{
    if (child->timed_out)
        return shell_timeout(arena, child, timeout);
    if (child->stopping)
        return (struct attempt){OUTCOME_INTERRUPTED};
    if (child->wait_status == 0)
        return (struct attempt){OUTCOME_PASSED};

    const char *end = spawn_describe_exit(arena, child->wait_status);
    if (!WIFEXITED(child->wait_status))
        return (struct attempt){OUTCOME_CRASHED, .message = end};
    int status = WEXITSTATUS(child->wait_status);
    const char *signal = spawn_signal_name(status - STATUS_SIGNAL);
    if (signal)
        return (struct attempt){OUTCOME_CRASHED,
                                .message = arena_format(arena, "%s, which is %s", end, signal)};
    if (status != SHELL_SKIP_STATUS)
        return (struct attempt){OUTCOME_FAILED, .message = end};
    const char *reason = capture_last_line(&child->output, arena);
    return (struct attempt){OUTCOME_SKIPPED, .message = *reason ? reason : end};
}
