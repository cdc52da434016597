/* Follows a cell's steps as the runner would, without running any. */
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/field.h"
#include "matrix/expr/supplied.h"
#include "matrix/expr/unknown.h"
#include "matrix/workflow/planner.h"

struct runner {
    struct site site;
    const struct value *env;            /* as the steps so far have left it */
    struct value *steps;                /* the context */
    const struct value *shell, *folder; /* from `defaults`, or NULL */
    bool in_container;
};

static const struct value *supplied(const struct site *site, const char *context)
{
    return value_get(site->planner->supplied, context);
}

/* Variables that are not known even by name may replace any of those before them. */
static const struct value *with_variables(const struct site *site, const struct value *env,
                                          const struct value *variables)
{
    struct arena *arena = site->planner->arena;
    struct value *merged =
        variables->unknown ? unknown_open_map(arena, "env") : value_copy(arena, env);
    merged->exact_keys = true;
    value_put_all(arena, merged, variables);
    return merged;
}

/* Any step can add a variable. An existing variable becomes unknown if a script exports it. */
static void forget_exports(struct runner *runner, const char *script)
{
    struct arena *arena = runner->site.planner->arena;
    bool exports = script && strstr(script, "GITHUB_ENV");
    if (runner->env->unknown && !exports)
        return;
    struct value *env = unknown_open_map(arena, "env");
    env->exact_keys = true;
    array_each (variable, &runner->env->members)
        if (!exports || !(strstr(script, arena_format(arena, "%s=", variable->key)) ||
                          strstr(script, arena_format(arena, "%s<<", variable->key))))
            value_put(arena, env, variable->key, variable->value);
    runner->env = env;
}

static void set_env_context(struct site *site, const struct value *env)
{
    struct arena *arena = site->planner->arena;
    value_put(arena, site->contexts, "env", supplied_merge(arena, env, supplied(site, "env")));
}

static void set_job_status(struct runner *runner, const char *status)
{
    struct site *site = &runner->site;
    struct arena *arena = site->planner->arena;
    struct value *expected = unknown_open_map(arena, "job");
    value_put_text(arena, expected, "status", status);
    const struct value *job = supplied_merge(arena, expected, supplied(site, "job"));
    value_put(arena, site->contexts, "job", job);
    site->success = unknown_equals(arena, value_get(job, "status"), "success");
    site->failure = unknown_equals(arena, value_get(job, "status"), "failure");
}

static const struct value *run_default(const struct site *site, const struct workflow_job *job,
                                       const char *key)
{
    const struct value *own = value_get(value_get(job->written, "defaults"), "run");
    const struct value *shared =
        value_get(value_get(site->frame->workflow->root, "defaults"), "run");
    const struct value *value =
        own ? unknown_member(site->planner->arena, site_evaluate(site, own), key) : NULL;
    return field_is_given(value) ? value : site_evaluate(site, value_get(shared, key));
}

static struct runner start(const struct site *outer, const struct workflow_job *job,
                           struct planned_cell *cell)
{
    struct arena *arena = outer->planner->arena;
    struct runner runner = {site_within(outer), value_map(arena), value_map(arena),
                            .in_container = cell->placement.container != NULL};
    struct site *site = &runner.site;
    site->reachability = outer->reachability == UNREACHABLE ? UNREACHABLE : MAYBE_REACHABLE;
    struct value *github = value_copy(arena, value_get(site->contexts, "github"));
    value_put_text(arena, github, "job", job->id);
    value_put(arena, site->contexts, "github", github);
    value_put(arena, site->contexts, "steps", runner.steps);
    value_put(arena, site->contexts, "runner",
              supplied_context(arena, site->planner->supplied, "runner"));
    set_job_status(&runner, "success");

    const struct value *owners[] = {site->frame->workflow->root, job->written};
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        runner.env =
            with_variables(site, runner.env, site_variables(site, value_get(owners[i], "env")));
    cell->env = runner.env;
    set_env_context(site, runner.env);
    runner.shell = run_default(site, job, "shell");
    runner.folder = run_default(site, job, "working-directory");
    return runner;
}

/* The command line that the runner puts a script's path into. */
static const struct value *command_for(const struct runner *runner, const struct value *shell)
{
    static const char *const names[] = {"bash", "sh", "python", "pwsh", NULL};
    static const char *const commands[] = {"bash --noprofile --norc -e -o pipefail {0}",
                                           "sh -e {0}", "python {0}", "pwsh -command \". '{0}'\""};
    struct arena *arena = runner->site.planner->arena;
    if (!field_is_given(shell))
        return value_string(arena, runner->in_container ? "sh -e {0}" : "bash -e {0}");
    int index = text_index(coerce_text(arena, shell), names);
    return index < 0 ? shell : value_string(arena, commands[index]);
}

static void fill_script(const struct runner *runner, struct planned_step *step)
{
    const struct site *site = &runner->site;
    const struct value *shell = site_evaluate(site, value_get(step->written, "shell"));
    const struct value *folder = site_evaluate(site, value_get(step->written, "working-directory"));
    step->script = site_evaluate(site, value_get(step->written, "run"));
    step->shell = command_for(runner, field_is_given(shell) ? shell : runner->shell);
    step->folder = field_is_given(folder) ? folder : runner->folder;
}

/* Adds the step to the `steps` context. A step fails only if --set says so. */
static void record_step(struct runner *runner, const struct planned_step *step, const char *id)
{
    struct arena *arena = runner->site.planner->arena;
    enum truth runs = unknown_truth(step->runs);
    const struct value *given_values = value_get(supplied(&runner->site, "steps"), id);
    const struct value *outcome = value_get(given_values, "outcome");
    if (!outcome)
        outcome = runs == TRUTH_MAYBE ? unknown_from(arena, &step->runs->unknown->awaited)
                                      : value_string(arena, runs ? "success" : "skipped");
    bool continues = step->may_fail && unknown_truth(step->may_fail) == TRUTH_YES &&
                     unknown_equals(arena, outcome, "failure")->boolean;

    struct value *expected = value_map(arena);
    value_put(arena, expected, "outputs",
              runs == TRUTH_NO
                  ? value_map(arena)
                  : unknown_open_map(arena, arena_format(arena, "steps.%s.outputs", id)));
    value_put(arena, expected, "outcome", outcome);
    value_put(arena, expected, "conclusion", continues ? value_string(arena, "success") : outcome);
    const struct value *entry = supplied_merge(arena, expected, given_values);
    value_put(arena, runner->steps, id, entry);
    if (unknown_equals(arena, value_get(entry, "conclusion"), "failure")->boolean)
        set_job_status(runner, "failure");
}

static struct planned_step plan_step(struct runner *runner, const struct value *written)
{
    struct site *site = &runner->site;
    struct arena *arena = site->planner->arena;
    struct planned_step step = {.written = written};
    set_env_context(site, runner->env);
    if (value_get(written, "env")) {
        step.env = site_variables(site, value_get(written, "env"));
        set_env_context(site, with_variables(site, runner->env, step.env));
    }
    step.runs = site_condition(site, value_get(written, "if"));
    bool may_run = unknown_truth(step.runs) != TRUTH_NO;

    /* The runner, too, shows a name as it is written if it cannot evaluate it. */
    struct site quiet = *site;
    quiet.reachability = UNREACHABLE;
    const char *name =
        coerce_text(arena, site_evaluate(&quiet, workflow_step_name(arena, written)));
    step.name = value_get(written, "name") ? name : arena_copy(arena, name, strcspn(name, "\r\n"));

    if (may_run)
        step.may_fail = site_evaluate(site, value_get(written, "continue-on-error"));
    if (may_run && site->planner->with_scripts)
        fill_script(runner, &step);
    if (field_is_given(value_get(written, "id")))
        record_step(runner, &step, value_get(written, "id")->text);
    if (may_run)
        forget_exports(runner, value_get_text(written, "run", NULL));
    return step;
}

void plan_steps(const struct site *site, const struct workflow_job *job, struct planned_cell *cell)
{
    struct runner runner = start(site, job, cell);
    array_each (written, &job->steps)
        array_push(site->planner->arena, &cell->steps, plan_step(&runner, *written));
    set_env_context(&runner.site, runner.env);
    cell->outputs = site_variables(&runner.site, value_get(job->written, "outputs"));
}
