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
        *account = account_numbered(arena, geteuid(), getegid());
    else if (!account_named(arena, name, account, error))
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

static bool take_state(struct arena *arena, const char *state_dir, struct error *error)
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
    if (lock_take(lock, LOCK_ALONE, error))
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
    struct post post = {*account, variables_plain(arena)};
    const struct value *settings =
        helper_run(arena, loop, &post, helper_task_read_settings(arena, agent), error);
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

static bool lists(const struct value *reply, const char *key, const char *word)
{
    SCOPED_ARENA(scratch);
    return word && text_index(word, value_get_strings(&scratch, reply, key).items) >= 0;
}

/* What a job's user must be able to read, or must not be able to read or change. */
enum { PLACE_PROGRAM, PLACE_STATE, PLACE_RUNNER, PLACE_DOCKER, PLACE_TOKEN, PLACE_COUNT };

static bool judge_other_user(const struct agent *agent, const char *user, const struct value *reach,
                             const char *const *places, struct error *error)
{
    static const int trusted[] = {PLACE_PROGRAM, PLACE_STATE, PLACE_TOKEN};
    if (lists(reach, "readable", places[PLACE_TOKEN]))
        return error_set(error, STATUS_USAGE,
                         "jobs run as %s, who can read %s; let only root read it", user,
                         places[PLACE_TOKEN]);
    for (size_t i = 0; i < COUNT_OF(trusted); i++)
        if (lists(reach, "replaceable", places[trusted[i]]))
            agent_log(agent, -1, STYLE_YELLOW,
                      "warning: %s can change %s or a folder above it, so the token is not safe "
                      "from jobs",
                      user, places[trusted[i]]);
    if (!agent->gate_label && lists(reach, "replaceable", places[PLACE_RUNNER]))
        agent_log(agent, -1, STYLE_YELLOW,
                  "warning: %s can change %s or a folder above it, so one job can change the "
                  "runner of the next",
                  user, places[PLACE_RUNNER]);
    return true;
}

/* Asks the system, as that user: modes alone do not tell of access lists and folders above. */
static bool inspect_account(struct arena *arena, const struct agent *agent, struct loop *loop,
                            const struct post *post, struct error *error)
{
    const char *user = post->account.name;
    const char *places[PLACE_COUNT] = {
        [PLACE_PROGRAM] = os_program(),
        [PLACE_STATE] = agent->state_dir,
        [PLACE_RUNNER] = agent->gate_label ? agent->runner_dir : listener_path(arena, agent),
        [PLACE_DOCKER] = docker_socket(&post->environment),
        [PLACE_TOKEN] = agent->token_file,
    };
    struct strings paths = {places, agent->token_file ? PLACE_COUNT : PLACE_TOKEN};
    const struct value *reach =
        helper_run(arena, loop, post, helper_task_inspect(arena, &paths), error);
    if (!reach)
        return false;

    for (int i = PLACE_PROGRAM; i <= PLACE_RUNNER; i++)
        if (!lists(reach, "readable", places[i]))
            return error_set(error, STATUS_USAGE, "jobs run as %s, who needs to read %s and cannot",
                             user, places[i]);
    if (lists(reach, "writable", places[PLACE_DOCKER]) || lists(reach, "groups", "docker"))
        agent_log(agent, -1, STYLE_YELLOW,
                  "warning: %s can reach Docker, so a job can take every GPU with --gpus all, "
                  "whatever its slot, and can become root and read the token",
                  user);
    if (post->account.user != geteuid())
        return judge_other_user(agent, user, reach, places, error);
    agent_log(agent, -1, STYLE_YELLOW,
              "warning: jobs run as %s, as the agent does, and can read its token; run it as "
              "root, with --user",
              user);
    return true;
}

/* Slots that are remembered do without this, so that one hung card cannot keep the others idle. */
static bool find_slots(struct arena *arena, const struct agent *agent, struct loop *loop,
                       const struct post *post, struct layout *layout, struct error *error)
{
    const struct value *task = helper_task_check(arena, agent, layout->kind, 0);
    const struct value *findings = helper_run(arena, loop, post, task, error);
    struct devices found = layout_read_devices(arena, findings);
    if (layout->kind == DEVICE_AUTO && found.count) {
        int kind = text_index(value_get_text(findings, "device", ""), device_kind_names);
        layout->kind = kind < 0 ? DEVICE_CPU : (enum device_kind)kind;
        if (layout->kind == DEVICE_CPU)
            return error_set(error, STATUS_MACHINE,
                             "%s sees no accelerator; for a runner without one, say --device cpu",
                             post->account.name);
    }
    array_each (check, &(value_get(findings, "checks") ?: &value_null)->items)
        if (text_equal(value_get_text(*check, "status", ""), "warn"))
            agent_log(agent, -1, STYLE_YELLOW, "warning: %s", value_get_text(*check, "detail", ""));
    layout_divide(arena, layout, agent, &found);
    if (layout->slots.count)
        return true;
    if (found.count)
        return error_set(error, STATUS_USAGE, "--devices-per-runner is %d, and there %s only %zu",
                         agent->slot_size, found.count == 1 ? "is" : "are", found.count);
    const char *failure = findings ? helper_check_failure(arena, findings) : NULL;
    if (failure)
        error_set(error, STATUS_MACHINE, "%s", failure);
    return error_wrap(error, "%s finds no device", post->account.name);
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

/* GitHub being down is no reason not to start; its refusing the token is. */
static bool try_token(const struct agent *agent, struct loop *loop, struct error *error)
{
    struct registry registry = {.agent = agent, .loop = loop};
    bool accepted = registry_try(&registry, error);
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
        !take_state(arena, agent->state_dir, error) ||
        !layout_load(arena, agent->state_dir, layout, error) ||
        !find_runner(arena, agent, loop, &accounts.items[0], layout, error))
        return false;

    struct post post = {.environment = layout->environment};
    array_each (account, &accounts) {
        post.account = *account;
        if (!inspect_account(arena, agent, loop, &post, error))
            return false;
    }
    if (!try_token(agent, loop, error) || !layout_agree(arena, layout, agent, error) ||
        !find_slots(arena, agent, loop, &post, layout, error) ||
        !assign_accounts(&accounts, layout, error) || !layout_save(layout, agent->state_dir, error))
        return false;
    separation_arrange(agent, layout);
    layout->cgroup = cgroup_own(arena);
    log_layout(arena, agent, layout);
    return true;
}
