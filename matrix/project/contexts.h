/* What a project file's expressions see: `env`, `github`, `inputs`, and a `matrix` to fill in. */
#pragma once

#include "base/data/value.h"

/*
 * What started the run. For a project, a zeroed one is the job's event in Actions, and a dispatch
 * elsewhere. For a workflow it is its only event, if it has just one, on the ref that is checked
 * out.
 */
struct trigger {
    const char *event, *ref;
    struct strings inputs;      /* NAME=VALUE */
    struct strings set;         /* PATH=TEXT or PATH=@FILE */
    bool ignore_unknown_inputs; /* an input that the project does not declare is no error */
};

/* The keys of `github`; ends with NULL. */
extern const char *const contexts_github_keys[];

/* `folder` is the project's, and `declared` its `inputs` or NULL. */
struct value *contexts_make(struct arena *arena, const char *folder, const struct value *declared,
                            const struct trigger *trigger, struct error *error);

/* Refuses a name of --event that is none of GitHub's events. */
bool contexts_check_event(const char *name, struct error *error);

/* Sets the keys of `github` that follow from a full ref, such as refs/heads/main. */
void contexts_put_ref(struct arena *arena, struct value *keys, const char *ref);
