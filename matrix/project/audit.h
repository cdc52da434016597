/*
 * Where a project file lets text from the event or the inputs go. Anyone can write a pull request's
 * title, so such text may be tested, or put in a variable, and is never pasted into a command.
 * All of this goes by the file as it is written, whatever the event.
 */
#pragma once

#include "matrix/expr/flow.h"

struct audit {
    bool uses_github;
    struct exprs labels; /* that the file looks for on a pull request */
};

/* For a file whose structure is checked. Also refuses an unknown key of `github` or `inputs`. */
bool audit_project(struct arena *arena, const struct value *root, const struct value *contexts,
                   struct audit *audit, struct error *error);
