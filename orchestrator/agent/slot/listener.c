#include "orchestrator/agent/slot/listener.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "healthcheck/health.h"
#include "orchestrator/agent/slot/jit_config.h"
#include "orchestrator/agent/slot/job_watch.h"
#include "orchestrator/agent/slot/workspace.h"

enum { LONGEST_LINE = 4096 };

/* The listener's exit statuses that mean that it is too old. */
enum { EXIT_UPDATING = 3, EXIT_UPDATING_ONCE = 4, EXIT_DEPRECATED = 7 };

static void parse_line(struct listener *listener, const char *line)
{
    static const char job_mark[] = ": Running job: ";
    struct slot *slot = listener->slot;
    const char *job = strstr(line, job_mark);
    const char *result = listener->has_job ? strstr(line, ": Job ") : NULL;
    if (*line)
        RECORD_SET(listener->last_line, line);

    if (job && !listener->has_job) {
        job += strlen(job_mark);
        listener->has_job = true;
        slot->record.jobs++;
        slot_set_activity(slot, ACTIVITY_BUSY, job);
        slot_log(slot, STYLE_PLAIN, "running %s", job);
    } else if (result) {
        slot_log(slot, STYLE_PLAIN, "%s", result + strlen(": "));
    } else if (*line && slot->agent->verbose) {
        slot_log(slot, STYLE_DIM, "runner: %s", line);
    }
}

static void read_output(struct child *child, const char *bytes, size_t length)
{
    struct listener *listener = child->owner;
    for (const char *byte = bytes; byte < bytes + length; byte++) {
        if (*byte == '\n') {
            parse_line(listener, buffer_text(&listener->line));
            buffer_truncate(&listener->line, 0);
        } else if (*byte != '\r' && listener->line.length < LONGEST_LINE) {
            buffer_add_byte(&listener->line, *byte);
        }
    }
}

bool listener_start(struct listener *listener, struct slot *slot, struct arena *arena,
                    const char *configuration, struct error *error)
{
    *listener = (struct listener){
        .helper = {.child = {.owner = listener, .on_output = read_output}, .arena = arena},
        .slot = slot,
        .started = clock_now(),
    };
    /* Any user could read a --jitconfig argument. The runner hides this variable from its job. */
    struct job_context context = slot->context;
    context.environment = environment_copy(arena, &context.environment);
    environment_set(arena, &context.environment, "ACTIONS_RUNNER_INPUT_JITCONFIG",
                    jit_config_without_updates(arena, configuration));
    /* Without this, EXIT_DEPRECATED is 1, like any other failure. */
    environment_set(arena, &context.environment,
                    "ACTIONS_RUNNER_RETURN_VERSION_DEPRECATED_EXIT_CODE", "1");
    environment_set(arena, &context.environment, HEALTH_FAULT_FILE_VARIABLE,
                    job_watch_file(arena, slot));
    const char *temporary = environment_get(&slot->layout->environment, "TMPDIR")
                                ?: workspace_link_temporary(arena, slot);
    if (temporary)
        environment_set(arena, &context.environment, "TMPDIR", temporary);
    if (!helper_start(&listener->helper, &slot->loop, &context,
                      helper_task_listen(arena, slot->agent->runner_dir), error))
        return false;
    slot_set_activity(slot, ACTIVITY_IDLE, "");
    return true;
}

bool listener_finish(struct listener *listener, struct error *error)
{
    struct slot *slot = listener->slot;
    struct child *child = &listener->helper.child;
    parse_line(listener, buffer_text(&listener->line));
    buffer_release(&listener->line);
    child_release(child);

    bool served = listener->has_job || child->stopping;
    if (served || clock_now() - listener->started > slot->agent->recheck)
        slot->next_try = slot->failures = 0;
    if (served)
        return true;
    int status = WIFEXITED(child->wait_status) ? WEXITSTATUS(child->wait_status) : 0;
    if (status == EXIT_UPDATING || status == EXIT_UPDATING_ONCE || status == EXIT_DEPRECATED)
        return error_set(error, STATUS_MACHINE, "GitHub wants a newer runner; put one in %s",
                         slot->agent->runner_dir);
    return error_set(error, STATUS_MACHINE, "the runner ended without a job (%s): %s",
                     spawn_describe_exit(listener->helper.arena, child->wait_status),
                     listener->last_line);
}
