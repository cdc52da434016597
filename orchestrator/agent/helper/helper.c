/* The parent's side. main.c is the child's. */
#include "orchestrator/agent/helper/helper.h"

#include <sys/wait.h>

#include "base/data/json.h"
#include "base/os.h"
#include "base/text.h"
#include "orchestrator/agent/state/variables.h"

enum {
    MOST_SERIAL_PROBES = 8, /* each has a timeout; their sum catches a check that itself hangs */
    START_SECONDS = 5,
    INSPECT_SECONDS = 60,
    CLEAR_SECONDS = 30 * 60,
};

static struct value *new_task(struct arena *arena, const char *name, double deadline)
{
    struct value *task = value_map(arena);
    value_put_text(arena, task, "task", name);
    value_put_number(arena, task, "deadline", deadline);
    return task;
}

static struct value *new_health_task(struct arena *arena, const char *name,
                                     const struct agent *agent, enum device_kind kind)
{
    struct value *task =
        new_task(arena, name, MOST_SERIAL_PROBES * agent->probe_timeout + START_SECONDS);
    value_put_number(arena, task, "kind", kind);
    value_put(arena, task, "policies", agent->policies ?: value_map(arena));
    value_put_number(arena, task, "timeout", agent->probe_timeout);
    return task;
}

struct value *helper_task_check(struct arena *arena, const struct agent *agent,
                                enum device_kind kind, int needed)
{
    struct value *task = new_health_task(arena, "check", agent, kind);
    value_put_number(arena, task, "needed", needed);
    value_put_text(arena, task, "model", needed ? agent->model : NULL);
    value_put_number(arena, task, "level", agent->level);
    return task;
}

struct value *helper_task_watch(struct arena *arena, const struct agent *agent,
                                enum device_kind kind, const char *fault_file)
{
    struct value *task = new_health_task(arena, "watch", agent, kind);
    value_put_text(arena, task, "path", fault_file);
    return task;
}

struct value *helper_task_read_settings(struct arena *arena, const struct agent *agent)
{
    struct value *task = new_task(arena, "read-settings", INSPECT_SECONDS);
    value_put_text(arena, task, "path", agent->runner_dir);
    value_put(arena, task, "gated", value_boolean(agent->gate_label));
    return task;
}

struct value *helper_task_inspect(struct arena *arena, const struct strings *paths)
{
    struct value *task = new_task(arena, "inspect", INSPECT_SECONDS);
    value_put(arena, task, "paths", value_from_strings(arena, paths));
    return task;
}

struct value *helper_task_listen(struct arena *arena, const char *runner_dir)
{
    struct value *task = new_task(arena, "listen", 0);
    value_put_text(arena, task, "path", runner_dir);
    return task;
}

struct value *helper_task_clear(struct arena *arena, const char *folder)
{
    struct value *task = new_task(arena, "clear", CLEAR_SECONDS);
    value_put_text(arena, task, "path", folder);
    return task;
}

static void store_reply(struct child *child, const struct value *message)
{
    struct helper *helper = child->owner;
    helper->reply = json_duplicate(helper->arena, message);
}

static const char *encode_request(struct arena *arena, const struct job_context *context,
                                  const struct value *task)
{
    struct value *request = value_copy(arena, task);
    value_put_text(arena, request, "name", context->account.name);
    value_put_number(arena, request, "user", context->account.user);
    value_put_number(arena, request, "group", context->account.group);
    value_put_number(arena, request, "own-group", context->account.primary_group);
    value_put_text(arena, request, "folder", context->folder);
    value_put_text(arena, request, "cgroup", context->cgroup);
    value_put_text(arena, request, "lock", context->lock);
    value_put(arena, request, "environment",
              value_from_strings(arena, &context->environment.entries));
    return json_text(arena, request);
}

bool helper_start(struct helper *helper, struct loop *loop, const struct job_context *context,
                  const struct value *task, struct error *error)
{
    /*
     * The job's environment travels as data, as it must not affect the child while it is
     * privileged.
     */
    SCOPED_ARENA(scratch);
    struct environment environment = variables_allowed(&scratch);
    environment_set(&scratch, &environment, HELPER_REQUEST_VARIABLE,
                    encode_request(&scratch, context, task));
    if (!helper->child.on_output) {
        helper->child.owner = helper;
        helper->child.on_message = store_reply;
    }
    const char *arguments[] = {os_program(), HELPER_COMMAND, NULL};
    if (!child_start(loop, &helper->child, &(struct command){arguments, &environment, "/"}, error))
        return false;
    double deadline = value_get_number(task, "deadline", 0);
    if (deadline > 0)
        child_set_deadline(&helper->child, deadline);
    return true;
}

const struct value *helper_finish(struct helper *helper, struct error *error)
{
    struct child *child = &helper->child;
    const char *last_line = capture_last_line(&child->output, helper->arena);
    const struct value *reply = child_succeeded(child) ? helper->reply : NULL;
    bool refused = WIFEXITED(child->wait_status) && WEXITSTATUS(child->wait_status) == STATUS_USAGE;
    if (child->timed_out)
        error_set(error, STATUS_MACHINE, "the helper process timed out");
    else if (!reply)
        error_set(error, refused ? STATUS_USAGE : STATUS_MACHINE, "%s",
                  *last_line ? last_line : spawn_describe_exit(helper->arena, child->wait_status));
    child_release(child);
    return reply;
}

const struct value *helper_run(struct arena *arena, struct loop *loop,
                               const struct job_context *context, const struct value *task,
                               struct error *error)
{
    struct helper helper = {.arena = arena};
    if (!helper_start(&helper, loop, context, task, error))
        return NULL;
    child_wait(&helper.child);
    return helper_finish(&helper, error);
}
