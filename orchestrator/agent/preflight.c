#include "orchestrator/agent/preflight.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/agent/helper/cgroup.h"
#include "orchestrator/agent/slot/slot.h"
#include "orchestrator/agent/state/isolation.h"
#include "orchestrator/agent/state/lock.h"
#include "orchestrator/agent/state/runner_dir.h"
#include "orchestrator/agent/state/variables.h"
#include "orchestrator/github/listing.h"

struct accounts ARRAY_OF(struct account);

static bool find_account(struct arena *arena, const char *name, struct account *account,
                         struct error *error)
{
    if (!name)
        *account = account_by_id(arena, geteuid(), getegid());
    else if (!account_by_name(arena, name, account, error))
        return false;
    if (account->user == 0)
        return error_set(error, STATUS_USAGE,
                         "jobs may not run as root; name their user with --user");
    return account->user == geteuid() || geteuid() == 0 ||
           error_set(error, STATUS_USAGE, "--user: only root can run jobs as %s", account->name);
}

/* With no user named, the one account is the agent's own. */
static bool find_accounts(struct arena *arena, const struct strings *users,
                          struct accounts *accounts, struct error *error)
{
    accounts->count = users->count ?: 1;
    accounts->items = arena_new_array(arena, struct account, accounts->count);
    for (size_t i = 0; i < accounts->count; i++)
        if (!find_account(arena, users->count ? users->items[i] : NULL, &accounts->items[i], error))
            return false;
    return true;
}

static bool lock_state_dir(struct arena *arena, const char *state_dir, struct error *error)
{
    struct stat status;
    if (!file_make_folders(state_dir, error) || stat(state_dir, &status) != 0)
        return error_set(error, STATUS_USAGE, "cannot make the folder %s: %s; see --state-dir",
                         state_dir, strerror(errno));
    if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(error, STATUS_USAGE,
                         "--state-dir: only the agent's user may own %s, or write to it",
                         state_dir);
    const char *lock = path_join(arena, state_dir, "agent.lock");
    if (lock_take(lock, LOCK_EXCLUSIVE, error))
        return true;
    return error->cause == EAGAIN &&
           error_set(error, STATUS_USAGE, "another agent, process %d, is using %s",
                     lock_holder(lock), state_dir);
}

static const char *listener_path(struct arena *arena, const struct agent *agent)
{
    return path_join(arena, agent->runner_dir, RUNNER_LISTENER);
}

static bool find_runner(struct arena *arena, const struct agent *agent, struct loop *loop,
                        const struct account *account, struct layout *layout, struct error *error)
{
    if (!agent->gate_label && !file_is_program(listener_path(arena, agent)))
        return error_set(error, STATUS_USAGE,
                         "--runner-dir: there is no program %s; unpack GitHub's runner there",
                         listener_path(arena, agent));
    struct job_context context = {*account, variables_allowed(arena)};
    const struct value *settings =
        helper_run(arena, loop, &context, helper_task_read_settings(arena, agent), error);
    layout->environment.entries = value_get_strings(arena, settings, "environment");
    layout->gated_runner = github_number(settings, "id");
    return settings || error_wrap(error, "--runner-dir, as read by %s", account->name);
}

static const char *docker_socket(const struct environment *environment)
{
    const char *host = environment_get(environment, "DOCKER_HOST");
    return host && text_starts_with(host, "unix://") ? host + strlen("unix://")
                                                     : "/var/run/docker.sock";
}

static bool reply_lists(const struct value *reply, const char *key, const char *word)
{
    SCOPED_ARENA(scratch);
    return word && text_index(word, value_get_strings(&scratch, reply, key).items) >= 0;
}

/* What a job's user must be able to read, or must not be able to read or change. */
enum { PATH_PROGRAM, PATH_STATE, PATH_RUNNER, PATH_DOCKER, PATH_TOKEN, PATH_COUNT };

static bool check_other_user(const struct agent *agent, const char *user,
                             const struct value *rights, const char *const *paths,
                             struct error *error)
{
    static const int trusted[] = {PATH_PROGRAM, PATH_STATE, PATH_TOKEN};
    if (reply_lists(rights, "readable", paths[PATH_TOKEN]))
        return error_set(error, STATUS_USAGE,
                         "jobs run as %s, who can read %s; let only root read it", user,
                         paths[PATH_TOKEN]);
    for (size_t i = 0; i < COUNT_OF(trusted); i++)
        if (reply_lists(rights, "replaceable", paths[trusted[i]]))
            agent_log(agent, -1, STYLE_YELLOW,
                      "warning: %s can change %s or a folder above it, so the token is not safe "
                      "from jobs",
                      user, paths[trusted[i]]);
    if (!agent->gate_label && reply_lists(rights, "replaceable", paths[PATH_RUNNER]))
        agent_log(agent, -1, STYLE_YELLOW,
                  "warning: %s can change %s or a folder above it, so one job can change the "
                  "runner of the next",
                  user, paths[PATH_RUNNER]);
    return true;
}

/* Tests access as that user, because modes do not show ACLs or the rights to parent folders. */
static bool inspect_account(struct arena *arena, const struct agent *agent, struct loop *loop,
                            const struct job_context *context, struct error *error)
{
    const char *user = context->account.name;
    const char *paths[PATH_COUNT] = {
        [PATH_PROGRAM] = os_program(),
        [PATH_STATE] = agent->state_dir,
        [PATH_RUNNER] = agent->gate_label ? agent->runner_dir : listener_path(arena, agent),
        [PATH_DOCKER] = docker_socket(&context->environment),
        [PATH_TOKEN] = agent->token_file,
    };
    struct strings list = {paths, agent->token_file ? PATH_COUNT : PATH_TOKEN};
    const struct value *rights =
        helper_run(arena, loop, context, helper_task_inspect(arena, &list), error);
    if (!rights)
        return false;

    for (int i = PATH_PROGRAM; i <= PATH_RUNNER; i++)
        if (!reply_lists(rights, "readable", paths[i]))
            return error_set(error, STATUS_USAGE, "jobs run as %s, who needs to read %s and cannot",
                             user, paths[i]);
    if (reply_lists(rights, "writable", paths[PATH_DOCKER]) ||
        reply_lists(rights, "groups", "docker"))
        agent_log(agent, -1, STYLE_YELLOW,
                  "warning: %s can reach Docker, so a job can take every GPU with --gpus all, "
                  "whatever its slot, and can become root and read the token",
                  user);
    if (context->account.user != geteuid())
        return check_other_user(agent, user, rights, paths, error);
    agent_log(agent, -1, STYLE_YELLOW,
              "warning: jobs run as %s, as the agent does, and can read its token; run it as "
              "root, with --user",
              user);
    return true;
}

/* Saved slots start even if the probe fails, so that one hung card does not idle the others. */
static bool find_slots(struct arena *arena, const struct agent *agent, struct loop *loop,
                       const struct job_context *context, struct layout *layout,
                       struct error *error)
{
    const struct value *task = helper_task_check(arena, agent, layout->kind, 0);
    const struct value *findings = helper_run(arena, loop, context, task, error);
    struct health health = health_from_value(arena, findings);
    size_t found = health.devices.count;
    if (layout->kind == DEVICE_AUTO && found) {
        layout->kind = health.kind;
        if (layout->kind == DEVICE_CPU)
            return error_set(error, STATUS_MACHINE,
                             "%s sees no accelerator; for a runner without one, say --device cpu",
                             context->account.name);
    }
    array_each (check, &health.checks)
        if (check->status == CHECK_WARN)
            agent_log(agent, -1, STYLE_YELLOW, "warning: %s", check->detail);
    layout_divide(arena, layout, agent, &health.devices);
    if (layout->slots.count)
        return true;
    if (found)
        return error_set(error, STATUS_USAGE, "--devices-per-runner is %d, and there %s only %zu",
                         agent->slot_size, found == 1 ? "is" : "are", found);
    if (health_failure(&health))
        error_set(error, STATUS_MACHINE, "%s", check_describe(arena, health_failure(&health)));
    return error_wrap(error, "%s finds no device", context->account.name);
}

static bool assign_accounts(const struct accounts *accounts, struct layout *layout,
                            struct error *error)
{
    if (accounts->count != 1 && accounts->count < layout->slots.count)
        return error_set(error, STATUS_USAGE, "--user: give one for all slots, or %zu, not %zu",
                         layout->slots.count, accounts->count);
    array_each (plan, &layout->slots)
        plan->account = accounts->items[accounts->count == 1 ? 0 : plan->number];
    return true;
}

/* The agent starts while GitHub is down, but not if GitHub refuses the token. */
static bool try_token(const struct agent *agent, struct loop *loop, struct error *error)
{
    struct registry registry = {.agent = agent, .loop = loop};
    bool accepted = registry_test_token(&registry, error);
    registry_close(&registry);
    if (!accepted && error->status != STATUS_USAGE)
        agent_log(agent, -1, STYLE_YELLOW, "warning: %s", error->message);
    return accepted || error->status != STATUS_USAGE;
}

static void log_layout(struct arena *arena, const struct agent *agent, const struct layout *layout)
{
    array_each (plan, &layout->slots)
        agent_log(agent, plan->number, STYLE_PLAIN, "%zu x %s, as %s%s%s", plan->devices.count,
                  plan->model, plan->account.name, agent->gate_label ? "" : ", labelled ",
                  agent->gate_label ? "" : text_join(arena, &plan->labels, " "));
    if (!layout->cgroup)
        agent_log(agent, -1, STYLE_PLAIN,
                  "cgroups cannot be made here; a job's processes are found by ancestry alone");
}

bool preflight(struct arena *arena, const struct agent *agent, struct loop *loop,
               struct layout *layout, struct error *error)
{
    struct accounts accounts = {0};
    if (!find_accounts(arena, &agent->users, &accounts, error) ||
        !lock_state_dir(arena, agent->state_dir, error) ||
        !layout_load(arena, agent->state_dir, layout, error) ||
        !find_runner(arena, agent, loop, &accounts.items[0], layout, error))
        return false;

    struct job_context context = {.environment = layout->environment};
    array_each (account, &accounts) {
        context.account = *account;
        if (!inspect_account(arena, agent, loop, &context, error))
            return false;
    }
    if (!try_token(agent, loop, error) || !layout_match_options(arena, layout, agent, error) ||
        !find_slots(arena, agent, loop, &context, layout, error) ||
        !assign_accounts(&accounts, layout, error) || !layout_save(layout, agent->state_dir, error))
        return false;
    isolation_assign_groups(agent, layout);
    layout->cgroup = cgroup_own(arena);
    log_layout(arena, agent, layout);
    return true;
}
