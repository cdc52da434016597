/* What to dispatch: the workflow, the ref and the inputs, checked before anything is sent. */
#pragma once

#include "base/terminal/terminal.h"
#include "orchestrator/github/client.h"

struct spec_request {
    const char *folder;    /* in the user's checkout, if there is one */
    const char *workflow;  /* NULL for gridci's own */
    const char *ref;       /* NULL for the branch that is checked out, or the default one */
    struct strings fields; /* NAME=VALUE */
    struct strings tests;
    struct strings cells; /* their ids; none for all */
    const char *options;  /* for the cells, as JSON; NULL or "" for none */
    bool changes_shards;
};

struct dispatch_spec {
    const char *workflow; /* its file's name */
    const char *ref;
    const char *commit; /* at which the server has the ref; "" if that is not known */
    const struct value *inputs;
    const char *nonce_input; /* one that the run's name shows and the user left free, or NULL */
    bool takes_cells;        /* chosen cells of a given commit can be sent again */
};

/* Warns on `terminal` of what the checkout has that the run will not see. */
bool spec_prepare(struct github *github, struct arena *arena, const struct spec_request *request,
                  struct terminal *terminal, struct dispatch_spec *spec, struct error *error);

/* A list of cells' ids as the workflow's input takes it. */
const char *spec_cells_input(struct arena *arena, const struct strings *cells);

/* What those inputs have the run test in place of its ref; "" if nothing. */
const char *spec_other_commit(const struct value *inputs);
