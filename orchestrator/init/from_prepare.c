/* The steps before a job's tests, as those of a composite action. */
#include <strings.h>

#include "base/data/yaml_write.h"
#include "base/text.h"
#include "orchestrator/init/generated.h"
#include "orchestrator/init/importer.h"

/* What GitHub runs a script with when no shell is named; `shell: bash` would add pipefail. */
#define DEFAULT_SHELL "bash -e {0}"

static bool checks_out_this_repository(const struct value *step)
{
    return text_starts_with(value_get_text(step, "uses", ""), "actions/checkout@") &&
           !value_get(value_get(step, "with"), "repository");
}

static bool differs_from(const struct value *value, const char *usual)
{
    return value && value->text && strcasecmp(value->text, usual) != 0;
}

/* Where only some cells or some commits are asked for, all cells get all of them. */
static void carry_checkout(struct importer *importer, const struct value *with)
{
    if (differs_from(value_get(with, "fetch-depth"), "1") ||
        differs_from(value_get(with, "fetch-tags"), "false"))
        importer->outcome->checkout |= WITH_HISTORY;
    if (differs_from(value_get(with, "lfs"), "false"))
        importer->outcome->checkout |= WITH_LFS;
    importer_omit_others(importer, with,
                         "submodules fetch-depth fetch-tags lfs persist-credentials",
                         "the checkout");
}

/* NULL if the step would mean something else without a part that cannot be carried. */
static const struct value *carry_step(struct importer *importer, const struct value *step)
{
    static const char *const keys[] = {"name", "id",   "if",    "continue-on-error",
                                       "uses", "with", "shell", "working-directory",
                                       "env",  "run",  NULL};
    struct arena *arena = importer->arena;
    const char *owner = importer_name_step(importer, step);
    bool is_script = value_get(step, "run");
    if (!is_script && !value_get(step, "uses")) {
        importer_omit(importer, step->at, "%s, which an action cannot have", owner);
        return NULL;
    }
    struct value *copy = value_map(arena);
    for (const char *const *key = keys; *key; key++) {
        const struct value *value =
            is_script ? importer_step_setting(importer, step, *key) : value_get(step, *key);
        if (is_script && !value && text_equal(*key, "shell"))
            value = value_string(arena, DEFAULT_SHELL);
        bool divisible = text_equal(*key, "with") || text_equal(*key, "env");
        const struct value *carried =
            (divisible ? carry_members : carry_value)(importer, TO_PREPARE, owner, *key, value);
        if (carried)
            value_put(arena, copy, *key, carried);
        else if (value && !divisible)
            return NULL;
    }
    importer_omit_others(importer, step,
                         "name id if continue-on-error uses with shell working-directory env run",
                         owner);
    return copy;
}

/* An action has no `env` of its own, so a first step sets them for the rest of the job. */
static void carry_variables(struct importer *importer, const struct value *env)
{
    struct arena *arena = importer->arena;
    const struct value *variables = carry_members(importer, TO_PREPARE, "the job", "env", env);
    if (!variables)
        return;
    struct strings names = value_keys(arena, variables);
    array_each (name, &names)
        *name = text_shell_quote(arena, *name);
    value_put_text(arena, importer->placeholders, "VARIABLES", yaml_text(arena, variables));
    value_put_text(arena, importer->placeholders, "VARIABLE_NAMES", text_join(arena, &names, " "));
}

void carry_prepare(struct importer *importer, const struct value *env)
{
    struct arena *arena = importer->arena;
    struct value *steps = value_list(arena);
    carry_variables(importer, env);
    for (size_t i = 0; i < importer->first_test; i++) {
        const struct value *step = importer->job->steps.items[i];
        if (checks_out_this_repository(step))
            carry_checkout(importer, value_get(step, "with"));
        else if ((step = carry_step(importer, step)))
            value_append(arena, steps, step);
    }
    size_t count = steps->items.count;
    if (!count)
        return;
    value_put_text(arena, importer->placeholders, "STEPS", yaml_text(arena, steps));
    array_push(arena, &importer->outcome->findings,
               arena_format(arena, "%zu step%s before the tests, now in the Prepare action", count,
                            text_plural(count)));
}
