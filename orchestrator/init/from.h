/* `gridci init --from`: one job of a workflow, as a project file and a Prepare action. */
#pragma once

#include "base/data/value.h"

struct from_request {
    const char *workflow;
    const char *job;     /* its id; NULL for the one that tests the most cells */
    const char *root;    /* the repository's, absolute */
    const char *project; /* the project file's path from there */
    const char *branch;  /* whose pushes the new workflow tests, in quotes */
};

/* Something that was not carried over. */
struct omission {
    int line;
    const char *what;
};
struct omissions ARRAY_OF(struct omission);

struct from_outcome {
    const char *project, *prepare; /* the text of the two files */
    unsigned checkout;             /* the WITH_ flags of generated.h */
    struct strings findings;
    struct omissions omissions; /* in the order of the workflow */
};

bool from_workflow(struct arena *arena, const struct from_request *request,
                   struct from_outcome *outcome, struct error *error);
