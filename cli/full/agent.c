/* gridci agent */
#include "orchestrator/agent/agent.h"

#include <limits.h>

#include "base/data/document.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/core/command.h"
#include "healthcheck/health.h"
#include "matrix/expr/field.h"
#include "matrix/project/health_checks.h"
#include "orchestrator/agent/control.h"
#include "orchestrator/agent/hooks.h"

enum {
    DEFAULT_RECHECK = 5 * 60,
    DEFAULT_FIRST_RETRY = 5,
    MOST_LABELS = 80, /* GitHub takes 100, with those of the hardware */
    LONGEST_LABEL = 255,
};

enum action { ACTION_STATUS, ACTION_DRAIN, ACTION_CLEAR, ACTION_HOOKS };
static const char *const action_names[] = {"status", "drain", "clear", "hooks", NULL};

static const struct value *given(struct arena *arena, const char *option, const char *text)
{
    struct value *value = value_string(arena, text);
    value->at.file = option;
    return value;
}

static const char *absolute(struct arena *arena, const char *path)
{
    return path ? path_absolute(arena, path) : NULL;
}

/* The two settings of a project file that are about the machine. */
static bool read_config(struct arena *arena, struct agent *agent, struct error *error)
{
    static const enum setting_id wanted[] = {SETTING_HEALTH_LEVEL, SETTING_HEALTH_CHECKS};
    const struct value *root = document_load(arena, agent->config, error);
    if (!root)
        return false;
    struct settings settings = settings_defaults;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const struct setting *setting = &settings_table[wanted[i]];
        if (!settings_set(arena, &settings, setting, value_get(root, setting->name), error))
            return false;
    }
    if (settings_given(&settings, SETTING_HEALTH_LEVEL))
        agent->level = settings.health_level;
    agent->policies = settings.health_checks;
    if (!settings_given(&settings, wanted[0]) && !settings_given(&settings, wanted[1]))
        return error_at(error, root->at, "there is neither health-level nor health-checks here");
    return health_checks_validate(arena, agent->policies, &(struct steps){0}, error);
}

static bool read_options(struct invocation *invocation, struct agent *agent, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    *agent = (struct agent){
        .org = options->org,
        .token_file = absolute(arena, options->token_file),
        .token_command = options->token_command,
        .runner_group = 1,
        .gate_label = options->gate_label,
        .runner_dir = absolute(arena, options->runner_dir),
        .state_dir = absolute(arena, options->state_dir ?: AGENT_DEFAULT_STATE),
        .users = options->users,
        .on_change = options->on_change,
        .kind = options->settings.device,
        .model = options->settings.model,
        .config = absolute(arena, options->config),
        /* Test all memory only for the agent's own runners, as others may share their devices. */
        .level = options->gate_label || options->operands.count ? HEALTH_QUICK : HEALTH_MEMORY,
        .slot_size = 1,
        .probe_timeout = options->settings.timeout,
        .recheck = DEFAULT_RECHECK,
        .first_retry = DEFAULT_FIRST_RETRY,
        .verbose = options->verbose,
        .log = &invocation->terminal,
    };
    /* With commas too, as config.sh takes them. */
    array_each (list, &options->labels) {
        struct strings labels = text_split(arena, *list, ",");
        array_each (label, &labels)
            array_push(arena, &agent->labels, text_trim(arena, *label));
    }
    return (!agent->config || read_config(arena, agent, error)) &&
           field_count(arena, given(arena, "--devices-per-runner", options->devices_per_runner),
                       "the size of a slot", 1, MOST_DEVICES, &agent->slot_size, error) &&
           field_count(arena, given(arena, "--runner-group", options->runner_group), "a group's id",
                       1, INT_MAX, &agent->runner_group, error) &&
           field_duration(arena, given(arena, "--recheck", options->recheck), "the interval",
                          &agent->recheck, error) &&
           field_duration(arena, given(arena, "--back-off", options->back_off), "the pause",
                          &agent->first_retry, error);
}

static bool check_one_of(const char *first, const char *second, const char *names,
                         struct error *error)
{
    return !first != !second ||
           error_set(error, STATUS_USAGE, "give %s%s", names, first ? ", not both" : "");
}

/* A label goes into a URL's path, where "." and ".." would name the runner itself. */
static bool check_label(const char *option, const char *label, struct error *error)
{
    if (strlen(label) > LONGEST_LABEL)
        return error_set(error, STATUS_USAGE, "%s: '%.20s...' is longer than %d bytes", option,
                         label, LONGEST_LABEL);
    return (label[strspn(label, ". ")] && !strchr(label, ',')) ||
           error_set(error, STATUS_USAGE, "%s: '%s' cannot be a label", option, label);
}

static bool check_labels(const struct agent *agent, struct error *error)
{
    if (agent->gate_label && agent->labels.count)
        return error_set(error, STATUS_USAGE,
                         "--label is for runners that the agent starts, and not with --gate-label");
    if (agent->labels.count > MOST_LABELS)
        return error_set(error, STATUS_USAGE, "--label: at most %d", MOST_LABELS);
    array_each (label, &agent->labels)
        if (!check_label("--label", *label, error))
            return false;
    return !agent->gate_label || check_label("--gate-label", agent->gate_label, error);
}

static bool require_runner(const struct agent *agent, struct error *error)
{
    return agent->runner_dir ||
           error_set(error, STATUS_USAGE,
                     "give --runner-dir DIR, where GitHub's runner is unpacked");
}

static bool serve(struct invocation *invocation, struct agent *agent, struct error *error)
{
    const char *repo = invocation->options.repo;
    agent->probe_timeout = agent->probe_timeout ?: HEALTH_DEFAULT_TIMEOUT;
    return check_one_of(repo, agent->org, "--repo OWNER/NAME or --org NAME", error) &&
           require_runner(agent, error) &&
           check_one_of(agent->token_file, agent->token_command,
                        "--token-file FILE or --token-command COMMAND", error) &&
           check_labels(agent, error) &&
           github_find_site(invocation->arena, repo, NULL, &agent->site, error) &&
           agent_run(invocation->arena, agent, error);
}

static bool hooks(struct arena *arena, struct agent *agent, const struct strings *operands,
                  struct error *error)
{
    agent->probe_timeout = agent->probe_timeout ?: HOOK_DEFAULT_TIMEOUT;
    if (!operands->count)
        return require_runner(agent, error) && hooks_install(arena, agent, error);
    int hook = text_index(operands->items[0], hook_names);
    if (hook < 0)
        return error_choice(error, (struct position){0}, "hook", operands->items[0], hook_names);
    return hooks_run(arena, agent, (enum hook)hook, error);
}

static bool show_status(struct invocation *invocation, const struct agent *agent,
                        struct error *error)
{
    const struct value *status =
        control_status(invocation->arena, agent->state_dir, &invocation->terminal, error);
    return status && (!invocation->options.json || command_print_json(status, error));
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct strings *operands = &invocation->options.operands;
    struct agent agent;
    if (!read_options(invocation, &agent, error))
        return false;
    if (!operands->count)
        return serve(invocation, &agent, error);

    int action = text_index(operands->items[0], action_names);
    struct strings rest = {operands->items + 1, operands->count - 1};
    size_t most = action == ACTION_STATUS ? 0 : action == ACTION_HOOKS ? 1 : rest.count;
    if (rest.count > most)
        return error_set(error, STATUS_USAGE, "unexpected '%s'", rest.items[most]);
    switch (action) {
    case ACTION_STATUS:
        return show_status(invocation, &agent, error);
    case ACTION_DRAIN:
    case ACTION_CLEAR:
        return control_request(arena, agent.state_dir,
                               action == ACTION_DRAIN ? CONTROL_DRAIN : CONTROL_CLEAR, &rest,
                               &invocation->terminal, error) &&
               (!invocation->options.json || show_status(invocation, &agent, error));
    case ACTION_HOOKS:
        return hooks(arena, &agent, &rest, error);
    default:
        return error_choice(error, (struct position){0}, "action", operands->items[0],
                            action_names);
    }
}

const struct cli_command agent_command = {
    .name = "agent",
    .bit = FOR_AGENT,
    .operands = "[status | drain [SLOT...] | clear [SLOT...] | hooks]",
    .most_operands = 1 + MOST_DEVICES,
    .summary = "Keeps healthy self-hosted runners on this machine",
    .examples = "agent --repo OWNER/NAME --runner-dir /opt/runner --token-file token --user ci\n"
                "agent status\n"
                "agent drain 2\n"
                "agent hooks --runner-dir /home/ci/actions-runner --device cuda",
    .run = run,
};
