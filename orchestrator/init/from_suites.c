/* A job's tests, and the scripts after them that could fail it, as suites. */
#include "base/data/yaml_write.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/project/audit.h"
#include "matrix/project/contexts.h"
#include "orchestrator/init/importer.h"
#include "orchestrator/init/script.h"

/* GitHub's limit for a job, which a script keeps; gridci's default is for one test. */
#define JOB_TIMEOUT "6h"

/* What a login shell has done already, and `conda activate` needs. */
#define CONDA_HOOK "eval \"$(conda shell.bash hook)\"\n"

/* A step whose expressions are rewritten. */
struct test_step {
    const struct value *written;
    bool runs_tests;
    struct script script;
    struct value *keys; /* that each of its suites has */
    struct value *env;
};
struct test_steps ARRAY_OF(struct test_step);

static const char *with_conda(struct arena *arena, const char *script)
{
    return strstr(script, "conda activate") ? arena_format(arena, CONDA_HOOK "%s", script) : script;
}

static bool is_bash(struct arena *arena, const char *shell)
{
    const char *program = arena_format(arena, "/%.*s", (int)strcspn(shell, " "), shell);
    return text_ends_with(program, "/bash") || text_ends_with(program, "/sh");
}

static bool is_login(struct arena *arena, const char *shell)
{
    struct strings words = text_split(arena, shell, " ");
    array_each (word, &words)
        if (text_equal(*word, "--login") || (strspn(*word, "-") == 1 && strchr(*word, 'l')))
            return true;
    return false;
}

static bool runs_after_failure(const struct value *step)
{
    const char *condition = value_get_text(step, "if", "");
    return strstr(condition, "always()") || strstr(condition, "failure()") ||
           strstr(condition, "cancelled()");
}

static bool carry_key(struct importer *importer, struct test_step *step, const char *owner,
                      const char *key, const char *new_key)
{
    const struct value *value = importer_step_setting(importer, step->written, key);
    const struct value *carried = carry_value(importer, TO_PROJECT, owner, key, value);
    if (carried)
        value_put(importer->arena, step->keys, new_key, carried);
    return carried || !value;
}

/* Whether a project file with these variables would accept the step's script and folder. */
static bool passes_audit(struct importer *importer, const struct test_step *step,
                         const struct value *variables)
{
    struct arena *arena = importer->arena;
    struct error error;
    struct value *root = value_copy(arena, step->keys);
    value_put(arena, root, "env", variables);
    value_put_text(arena, root, "run", step->script.text);
    const struct value *contexts = contexts_make(arena, importer->request->root, NULL,
                                                 &(struct trigger){.event = "push"}, &error);
    if (audit_project(arena, root, contexts, &(struct audit){0}, &error))
        return true;
    importer_omit(importer, step->written->at,
                  "%s, which pastes text that anyone can write into a command",
                  importer_name_step(importer, step->written));
    return false;
}

static bool read_step(struct importer *importer, struct test_step *step)
{
    struct arena *arena = importer->arena;
    const struct value *written = step->written;
    const char *owner = importer_name_step(importer, written);
    const struct value *shell = importer_step_setting(importer, written, "shell");
    if (shell && !is_bash(arena, coerce_text(arena, shell))) {
        importer_omit(importer, shell->at, "%s, whose shell is not bash", owner);
        return false;
    }
    if (shell && is_login(arena, coerce_text(arena, shell)))
        importer_omit(importer, shell->at, "the login shell: suites read no profile");
    const struct value *given = value_get(written, "env");
    struct importer within = *importer;
    within.step_env = given;
    const struct value *run =
        carry_value(&within, TO_PROJECT, owner, "run", value_get(written, "run"));
    if (!run || !carry_key(&within, step, owner, "if", "if") ||
        !carry_key(&within, step, owner, "working-directory", "working-directory") ||
        !carry_key(&within, step, owner, "continue-on-error", "quarantine"))
        return false;

    /* Tests are worth having without a variable. Any other script would only fail. */
    const struct value *env =
        (step->runs_tests ? carry_members : carry_value)(importer, TO_PROJECT, owner, "env", given);
    if (given && !env && !step->runs_tests)
        return false;
    step->script = script_read(arena, coerce_text(arena, run));
    value_put_all(arena, step->env, env ?: &value_null);
    value_put_all(arena, step->env, step->script.exports);
    if (strstr(step->script.text, "GITHUB_ENV") || strstr(step->script.text, "GITHUB_PATH"))
        importer_omit(importer, written->at, "what %s sets for later steps", owner);
    return true;
}

static struct test_steps read_steps(struct importer *importer, const struct value *variables)
{
    struct arena *arena = importer->arena;
    struct test_steps steps = {0};
    for (size_t i = importer->first_test; i < importer->job->steps.count; i++) {
        const struct value *written = importer->job->steps.items[i];
        bool tests =
            i == importer->first_test || script_runs_tests(value_get_text(written, "run", ""));
        struct test_step step = {written, tests, .keys = value_map(arena), .env = value_map(arena)};
        if (!value_get(written, "run") || (!tests && runs_after_failure(written))) {
            importer_omit(importer, written->at, "%s, which follows the tests",
                          importer_name_step(importer, written));
        } else if (read_step(importer, &step) && passes_audit(importer, &step, variables)) {
            array_push(arena, &steps, step);
        } else if (tests) {
            /* Without these tests the cell must not be green. */
            step.runs_tests = false;
            step.keys = value_map(arena);
            step.script = (struct script){
                .text = "echo \"Carry this step over from the workflow by hand.\" && false"};
            array_push(arena, &steps, step);
        }
    }
    return steps;
}

/* The activation command that every step starts with, in the project's folder; or NULL. */
static const char *common_activation(const struct importer *importer,
                                     const struct test_steps *steps)
{
    const char *activation = NULL;
    array_each (step, steps) {
        const char *own = step->script.activation;
        if (!own || !text_equal(own, activation ?: own) ||
            value_get(step->keys, "working-directory"))
            return NULL;
        activation = own;
    }
    return text_equal(importer->path_to_root, ".") ? activation : NULL;
}

static const char *unused_name(struct arena *arena, const struct value *suites,
                               const struct value *step)
{
    const char *given = value_get_text(step, "name", "tests");
    const char *base = text_slug(arena, arena_copy(arena, given, strcspn(given, "$")));
    struct strings taken = {0};
    array_each (suite, &suites->items)
        array_push(arena, &taken, value_get_text(*suite, "name", ""));
    const char *name = base;
    for (int number = 2; text_index(name, taken.items) >= 0; number++)
        name = arena_format(arena, "%s-%d", base, number);
    return name;
}

static void add_suite(struct importer *importer, struct value *suites, const struct test_step *step,
                      const struct value *kind)
{
    struct arena *arena = importer->arena;
    struct value *suite = value_map(arena);
    value_put_text(arena, suite, "name", unused_name(arena, suites, step->written));
    value_put_all(arena, suite, step->keys);
    const char *folder =
        path_join(arena, importer->path_to_root, value_get_text(suite, "working-directory", "."));
    if (!text_equal(importer->path_to_root, "."))
        value_put_text(arena, suite, "working-directory", folder);
    if (step->env->members.count)
        value_put(arena, suite, "env", step->env);
    value_put_all(arena, suite, kind);
    value_append(arena, suites, suite);
}

static void add_script(struct importer *importer, struct value *suites,
                       const struct test_step *step)
{
    struct arena *arena = importer->arena;
    const char *owner = importer_name_step(importer, step->written);
    const struct value *minutes = value_get(step->written, "timeout-minutes");
    struct value *kind = value_map(arena);
    value_put_text(arena, kind, "timeout",
                   minutes && minutes->type == VALUE_NUMBER
                       ? arena_format(arena, "%sm", coerce_text(arena, minutes))
                       : JOB_TIMEOUT);
    value_put_text(arena, kind, "run", with_conda(arena, step->script.text));
    add_suite(importer, suites, step, kind);
    if (step->runs_tests)
        array_push(arena, &importer->outcome->findings,
                   arena_format(arena,
                                "%s, kept as a script, which counts as one test; for a result per "
                                "test, make it a `pytest`, `ctest`, `gtest` or `catch2` suite",
                                owner));
}

/* The job's variables that the project file can hold, except those that Prepare may change. */
static struct value *job_variables(const struct importer *importer, const struct value *env)
{
    struct arena *arena = importer->arena;
    struct importer quiet = *importer;
    quiet.outcome = &(struct from_outcome){0};
    const char *prepare = value_get_text(importer->placeholders, "STEPS", "");
    const struct value *carried = carry_members(&quiet, TO_PROJECT, "", "", env) ?: &value_null;
    struct value *variables = value_map(arena);
    array_each (member, &carried->members)
        if (!strstr(prepare, "GITHUB_ENV") ||
            !strstr(prepare, arena_format(arena, "%s=", member->key)))
            value_put(arena, variables, member->key, member->value);
    return variables;
}

void carry_suites(struct importer *importer, const struct value *env)
{
    struct arena *arena = importer->arena;
    struct value *variables = job_variables(importer, env);
    struct test_steps steps = read_steps(importer, variables);
    if (steps.count == 1 && !strstr(yaml_text(arena, steps.items->env), "env.")) {
        value_put_all(arena, variables, steps.items->env);
        steps.items->env = value_map(arena);
    }
    if (variables->members.count)
        value_put(arena, importer->settings, "env", variables);

    const char *activation = common_activation(importer, &steps);
    if (activation)
        value_put_text(arena, importer->settings, "activate", with_conda(arena, activation));

    struct value *suites = value_list(arena);
    array_each (step, &steps) {
        if (!step->script.calls.count || (step->script.activation && !activation)) {
            add_script(importer, suites, step);
            continue;
        }
        array_each (call, &step->script.calls)
            add_suite(importer, suites, step, *call);
        importer_omit_others(importer, step->written,
                             "name id if continue-on-error shell working-directory env run",
                             importer_name_step(importer, step->written));
    }
    value_put_text(arena, importer->placeholders, "SUITES", yaml_text(arena, suites));
}
