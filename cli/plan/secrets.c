/* A plan is printed in logs and pasted into issues, so it hides what a test's log would. */
#include "runners/output/secrets.h"
#include "cli/plan/plan.h"

static void add_secrets_in(struct arena *arena, const struct cell *cell,
                           const struct value *variables, struct strings *secrets)
{
    struct environment environment = {0};
    environment_set_all(arena, &environment, variables);
    struct strings found = secrets_find(arena, &environment, &cell->secrets);
    array_each (secret, &found)
        array_push(arena, secrets, *secret);
}

/* Those in this process's environment, and in each `env` of the cell. */
static struct strings find_secrets(struct arena *arena, const struct cell *cell)
{
    struct environment inherited = environment_inherited(arena);
    struct strings secrets = secrets_find(arena, &inherited, &cell->secrets);
    add_secrets_in(arena, cell, cell->settings.env, &secrets);
    array_each (suite, &cell->suites)
        add_secrets_in(arena, cell, suite->settings.env, &secrets);
    array_each (override, &cell->overrides)
        add_secrets_in(arena, cell, override->layer.env, &secrets);
    return secrets;
}

/* A copy of `tree`, which may be NULL. */
static const struct value *hide_in(struct arena *arena, const struct strings *secrets,
                                   const struct value *tree)
{
    if (!tree)
        return NULL;
    struct value *copy = value_copy(arena, tree);
    if (copy->type == VALUE_STRING)
        copy->text = secrets_hide_text(arena, secrets, copy->text);
    array_each (item, &copy->items)
        *item = hide_in(arena, secrets, *item);
    array_each (member, &copy->members)
        member->value = hide_in(arena, secrets, member->value);
    return copy;
}

void plan_hide_secrets(struct arena *arena, struct cells *cells)
{
    array_each (cell, cells) {
        struct strings secrets = find_secrets(arena, cell);
        cell->settings.env = hide_in(arena, &secrets, cell->settings.env);
        cell->placement.container = hide_in(arena, &secrets, cell->placement.container);
        if (cell->build)
            cell->build->placement.container =
                hide_in(arena, &secrets, cell->build->placement.container);
        array_each (suite, &cell->suites) {
            suite->settings.env = hide_in(arena, &secrets, suite->settings.env);
            array_each (subject, &suite->subjects)
                *subject = secrets_hide_text(arena, &secrets, *subject);
        }
        array_each (override, &cell->overrides)
            override->layer.env = hide_in(arena, &secrets, override->layer.env);
    }
}
