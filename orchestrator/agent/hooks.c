#include "orchestrator/agent/hooks.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/process/guardian.h"
#include "base/text.h"
#include "orchestrator/agent/helper/helper.h"
#include "orchestrator/agent/state/record.h"
#include "orchestrator/agent/state/runner_dir.h"

static const char script_template[] = {
#include "orchestrator/agent/hook.sh.bytes"
};

const char *const hook_names[] = {[HOOK_STARTED] = "started", [HOOK_COMPLETED] = "completed", NULL};

/* For each hook: the runner's variable, and gridci's variable for the hook that it replaced. */
static const struct {
    const char *hook, *earlier;
} variables[] = {
    [HOOK_STARTED] = {"ACTIONS_RUNNER_HOOK_JOB_STARTED", "GRIDCI_EARLIER_HOOK_STARTED"},
    [HOOK_COMPLETED] = {"ACTIONS_RUNNER_HOOK_JOB_COMPLETED", "GRIDCI_EARLIER_HOOK_COMPLETED"},
};

static const char *check_command(struct arena *arena, const struct agent *agent, enum hook hook)
{
    const char *options[][2] = {
        {"--device", device_kind_names[agent->kind]},
        {"--devices-per-runner", arena_format(arena, "%d", agent->slot_size)},
        {"--model", agent->model},
        {"--config", agent->config},
        {"--timeout", duration_text(arena, agent->probe_timeout)},
        {"--state-dir", agent->state_dir},
    };
    SCOPED_BUFFER(line);
    buffer_format(&line, "%s agent hooks %s", text_shell_quote(arena, os_program()),
                  hook_names[hook]);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i][1])
            buffer_format(&line, " %s %s", options[i][0], text_shell_quote(arena, options[i][1]));
    return buffer_keep(&line, arena);
}

static bool write_script(const char *path, const char *check, const char *earlier,
                         struct error *error)
{
    const char *blanks[][2] = {{"@CHECK@", check}, {"@EARLIER@", earlier}};
    SCOPED_BUFFER(script);
    const char *rest = script_template;
    for (size_t i = 0; i < COUNT_OF(blanks); i++) {
        const char *blank = strstr(rest, blanks[i][0]);
        buffer_format(&script, "%.*s%s", (int)(blank - rest), rest, blanks[i][1]);
        rest = blank + strlen(blanks[i][0]);
    }
    buffer_add_text(&script, rest);
    return file_write(path, script.bytes, script.length, error) &&
           (chmod(path, 0755) == 0 || error_system(error, "cannot make %s executable", path));
}

/* Replaces the lines that set the variable, or adds one. */
static void set_line(struct arena *arena, struct strings *lines, const char *name,
                     const char *value)
{
    const char *start = arena_format(arena, "%s=", name);
    const char *setting = arena_format(arena, "%s%s", start, value);
    array_each (line, lines)
        if (text_starts_with(*line, start))
            *line = setting;
    if (text_index(setting, lines->items) < 0)
        array_push(arena, lines, setting);
}

static const char *script_name(struct arena *arena, enum hook hook)
{
    return arena_format(arena, "gridci-job-%s.sh", hook_names[hook]);
}

/* The hook that is to run after gridci's, or "". */
static const char *earlier_hook(struct arena *arena, enum hook hook,
                                const struct environment *present, struct error *error)
{
    const char *earlier = environment_get(present, variables[hook].hook);
    /*
     * Compare only the file name, so that a copy of a runner's folder does not call the original's
     * hook.
     */
    if (!earlier || text_ends_with(earlier, script_name(arena, hook)))
        earlier = environment_get(present, variables[hook].earlier);
    if (!earlier || text_ends_with(earlier, ".sh"))
        return earlier ?: "";
    error_set(error, STATUS_USAGE,
              "%s is %s, and only a shell script can follow gridci's hook; name one that runs it",
              variables[hook].hook, earlier);
    return NULL;
}

static bool install(struct arena *arena, const struct agent *agent, enum hook hook,
                    const char *earlier, struct strings *lines, struct error *error)
{
    const char *path = path_join(arena, agent->runner_dir, script_name(arena, hook));
    if (!write_script(path, check_command(arena, agent, hook), text_shell_quote(arena, earlier),
                      error))
        return false;
    if (*earlier)
        set_line(arena, lines, variables[hook].earlier, earlier);
    set_line(arena, lines, variables[hook].hook, path);
    terminal_print(agent->log, STYLE_PLAIN, "wrote %s%s%s\n", path,
                   *earlier ? ", which goes on to run " : "", earlier);
    return true;
}

/* The file may hold a proxy's password, so it and its temporary copy keep the old mode. */
static bool write_lines(struct arena *arena, const char *path, const struct strings *lines,
                        struct error *error)
{
    struct stat status = {.st_mode = 0644};
    stat(path, &status);
    const char *text = arena_format(arena, "%s\n", text_join(arena, lines, "\n"));
    umask(~status.st_mode & 0777);
    return file_write(path, text, strlen(text), error);
}

bool hooks_install(struct arena *arena, const struct agent *agent, struct error *error)
{
    const char *folder = agent->runner_dir;
    if (strpbrk(folder, "\r\n") || !file_exists(path_join(arena, folder, RUNNER_LISTENER)))
        return error_set(error, STATUS_USAGE,
                         "--runner-dir: %s has no bin/Runner.Listener, so is not GitHub's runner",
                         folder);
    const char *program = os_program();
    struct stat status;
    if (stat(folder, &status) != 0)
        return error_system(error, "cannot read %s", folder);
    struct account owner = account_by_id(arena, status.st_uid, status.st_gid);
    if (geteuid() == 0 && !account_become(&owner, error))
        return false;
    if (!file_is_program(program))
        return error_set(error, STATUS_USAGE, "hooks run as %s, who cannot run %s", owner.name,
                         program);

    const char *settings = path_join(arena, folder, ".env");
    struct environment present = {0};
    struct strings lines = {0};
    if (!runner_dir_add_variables(arena, &present, folder, error) ||
        !runner_dir_read_lines(arena, settings, &lines, error))
        return false;
    const char *started = earlier_hook(arena, HOOK_STARTED, &present, error);
    const char *completed = earlier_hook(arena, HOOK_COMPLETED, &present, error);
    if (!started || !completed || !install(arena, agent, HOOK_STARTED, started, &lines, error) ||
        !install(arena, agent, HOOK_COMPLETED, completed, &lines, error) ||
        !write_lines(arena, settings, &lines, error))
        return false;
    terminal_print(agent->log, STYLE_PLAIN, "named them in %s; restart the runner to use them\n",
                   settings);
    return true;
}

/* The runner gets no other job until this hook ends, so waiting here leaves no gap for one. */
static void notify_agent(const struct agent *agent, struct loop *loop)
{
    const double poll_seconds = 0.05;
    double deadline = clock_now() + agent->probe_timeout;
    /* A slot's own runner is checked again before it gets another job anyway. */
    if (getenv("GRIDCI_SLOT") || !record_wake(agent->state_dir, 0, WAKE_FOR_CHECK))
        return;
    SCOPED_ARENA(scratch);
    const char *marker = record_path(&scratch, agent->state_dir, 0, "label-off");
    while (!file_exists(marker)) {
        if (clock_now() > deadline || loop->stop_requests)
            return;
        loop_pause(loop, poll_seconds);
    }
    terminal_print(agent->log, STYLE_PLAIN, "The agent has taken this runner's gate label off.\n");
}

/* What is wrong with the devices, or NULL. */
static const char *check_devices(struct arena *arena, const struct agent *agent, struct loop *loop)
{
    struct job_context context = {.account = account_by_id(arena, geteuid(), getegid()),
                                  .environment = environment_inherited(arena)};
    const struct value *task = helper_task_check(arena, agent, agent->kind, agent->slot_size);
    struct helper helper = {.arena = arena};
    struct error error;
    if (!helper_start(&helper, loop, &context, task, &error))
        return arena_string(arena, error.message);
    child_set_deadline(&helper.child, agent->probe_timeout);
    child_wait(&helper.child);
    const struct value *findings = helper_finish(&helper, &error);
    struct health health = health_from_value(arena, findings);
    if (findings)
        return check_describe(arena, health_failure(&health));
    if (helper.child.timed_out)
        return arena_format(arena, "timed out after %s",
                            duration_text(arena, agent->probe_timeout));
    return arena_string(arena, error.message);
}

bool hooks_run(struct arena *arena, const struct agent *agent, enum hook hook, struct error *error)
{
    struct supervisor *supervisor = arena_new(arena, struct supervisor);
    if (!guardian_start(arena, supervisor, error))
        return false;
    const char *failure = check_devices(arena, agent, &supervisor->loop);
    if (supervisor->loop.stop_requests)
        return error_set(error, STATUS_MACHINE, "interrupted");
    if (!failure) {
        terminal_print(agent->log, STYLE_PLAIN, "This runner's devices are healthy.\n");
        return true;
    }
    struct strings properties = {0};
    array_push(arena, &properties, "title=Machine fault");
    terminal_command(agent->log, hook == HOOK_STARTED ? "error" : "warning", &properties,
                     arena_format(arena, "This runner failed its health check: %s", failure));
    notify_agent(agent, &supervisor->loop);
    return hook == HOOK_COMPLETED ||
           error_set(error, STATUS_MACHINE,
                     "the machine is at fault, not the code; run the job again");
}
