/* What starts a run, and the contexts that follow from it: github, inputs, vars and secrets. */
#pragma once

#include "matrix/project/contexts.h"
#include "matrix/workflow/workflow.h"

/* What a repository says. Each is NULL where it says nothing. */
struct repository {
    const char *name;   /* OWNER/REPOSITORY */
    const char *ref;    /* in full, such as refs/heads/main */
    const char *commit; /* that the ref is at */
};

struct workflow_options {
    struct trigger trigger;
    bool with_scripts; /* also evaluate each step's script, shell and folder */

    /* Describes the repository around `folder`. Called only if an expression needs it. */
    struct repository (*describe)(struct arena *arena, const char *folder, const char *ref);
};

/* `supplied` is what supplied_read made of the trigger's `set`. */
struct value *trigger_contexts(struct arena *arena, const struct workflow *workflow,
                               const struct workflow_options *options, const struct value *supplied,
                               struct warnings *warnings, struct error *error);

/* Refuses a map of strings that GitHub would refuse as the inputs of a dispatch of `workflow`. */
bool trigger_check_dispatch(struct arena *arena, const struct workflow *workflow,
                            const struct value *given, struct error *error);
