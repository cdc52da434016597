/* What a project file's expressions see: `env`, `github`, `inputs`, and a `matrix` to fill in. */
#pragma once

#include "base/data/value.h"

/* What started the run. A zeroed one is the job's event in Actions, and a dispatch elsewhere. */
struct occasion {
    const char *event, *ref;
    struct strings inputs; /* NAME=VALUE */
    struct strings set;    /* github.PATH=TEXT or github.PATH=@FILE */
    bool other_inputs;     /* those that the project does not declare are no mistake */
};

/* The keys of `github`; ends with NULL. */
extern const char *const contexts_github_keys[];

/* `folder` is the project's, and `declared` its `inputs` or NULL. */
struct value *contexts_make(struct arena *arena, const char *folder, const struct value *declared,
                            const struct occasion *occasion, struct error *error);

/* Refuses a name of --event that is none of GitHub's events. */
bool contexts_check_event(const char *name, struct error *error);

/* Sets the keys of `github` that follow from a full ref, such as refs/heads/main. */
void contexts_put_ref(struct arena *arena, struct value *keys, const char *ref);
