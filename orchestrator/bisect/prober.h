/* Where probes run: on this machine, or on the CI's runners. Each retries the machine's faults. */
#pragma once

#include "base/process/guardian.h"
#include "orchestrator/bisect/question.h"
#include "orchestrator/dispatch/follow.h"

struct prober {
    size_t width; /* how many it takes at a time */
    /* `folder` is the probe's own. If it was started there before, that may be picked up. */
    bool (*start)(struct prober *prober, struct probe *probe, const char *folder,
                  struct error *error);
    /* Waits until one that was started has ended. A stop request makes it fail. */
    struct probe *(*wait)(struct prober *prober, struct error *error);
};

struct local_runs {
    struct supervisor *supervisor;
    struct terminal *terminal;
    bool verbose;
    const char *root;         /* of the user's checkout */
    const char *folder;       /* the project's; or else the current one */
    const char *project_file; /* NULL for a command that runs without one */
    const char *event;        /* or NULL */
    struct strings inputs;    /* NAME=VALUE */
    struct strings command;   /* after --, if any */
    int machine_retries;
};

/* Runs `gridci test` in a new checkout of each commit. */
struct prober *prober_local(struct arena *arena, const struct question *question,
                            struct local_runs runs);

/* Runs the cell's set-up in the user's checkout, if any commit's has run. It is for a set-up that
 * installs into an environment, which would otherwise lead to a checkout that is gone. */
bool prober_local_restore(struct prober *prober, struct error *error);

struct remote_runs {
    const struct follower *model; /* each probe is followed by a copy of it */
    struct spec_request request;  /* all but the commit, the tests and the options */
    size_t width;
};

/* Dispatches a run for each commit. */
struct prober *prober_remote(struct arena *arena, const struct question *question,
                             struct remote_runs remote);
