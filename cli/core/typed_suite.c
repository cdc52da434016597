#include "cli/core/typed_suite.h"

#include "base/path.h"
#include "base/text.h"
#include "runners/suites/kinds.h"

/* A kind with no command line of its own takes the words as its files, when it is asked for. */
static bool recognise(struct invocation *invocation, struct suite *suite, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct strings names = {0};
    for (const struct suite_kind *const *kind = suite_kinds; *kind; kind++) {
        array_push(arena, &names, (*kind)->name);
        if (options->as ? !text_equal(options->as, (*kind)->name) : !(*kind)->from_command)
            continue;
        struct suite candidate = *suite;
        candidate.name = candidate.kind = (*kind)->name;
        if (!(*kind)->from_command)
            candidate.subjects = options->after_dashes;
        else if (!(*kind)->from_command(arena, &options->after_dashes, options->as != NULL,
                                        &candidate))
            continue;
        *suite = candidate;
        return true;
    }
    if (options->as && text_index(options->as, names.items) >= 0)
        error_set(error, STATUS_USAGE, "%s cannot be run as %s", options->after_dashes.items[0],
                  options->as);
    else
        error_choice(error, (struct position){.file = "--as"}, "kind", options->as ?: "",
                     names.items);
    return false;
}

/* It takes the name too, so that overrides match. */
static void inherit(struct arena *arena, const struct suite *model, struct suite *suite)
{
    suite->name = model->name;
    suite->at = model->at;
    suite->activate = model->activate;
    suite->settings = model->settings;
    suite->flags = model->flags;
    suite->libraries = model->libraries;
    suite->defines = model->defines;
    array_each (folder, &model->include)
        array_push(arena, &suite->include,
                   **folder == '$' ? *folder : path_join(arena, model->folder, *folder));
}

bool typed_suite_put(struct invocation *invocation, struct cell *cell, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct suite suite = {
        .folder =
            options->sent ? path_join(arena, cell->folder, options->command_folder ?: ".") : ".",
        .settings = cell->settings,
        .from_command_line = true,
    };
    suite.folder = path_absolute(arena, suite.folder);
    if (!recognise(invocation, &suite, error))
        return false;
    array_each (model, &cell->suites)
        if (!suite.at.file && text_equal(model->kind, suite.kind) &&
            !suite_kind_of(model)->one_test)
            inherit(arena, model, &suite);
    cell->suites = (struct suites){0};
    array_push(arena, &cell->suites, suite);
    return true;
}
