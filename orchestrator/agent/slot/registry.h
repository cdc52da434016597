/* GitHub's list of self-hosted runners. Each call is tried once: slots do their own backing off. */
#pragma once

#include "orchestrator/agent/state/config.h"
#include "orchestrator/github/runners.h"

/* The causes of errors. */
enum {
    REGISTRY_ABSENT = 404,
    REGISTRY_NAME_TAKEN = 409,
    REGISTRY_BUSY = 422, /* that runner has a job */
};

/* It opens itself when it is first used, and must not move after that. */
struct registry {
    const struct agent *agent;
    struct loop *loop;

    struct github github;
    bool open;
};

/* Whether the token may see the runners. */
bool registry_try(struct registry *registry, struct error *error);

/* Registers a runner for one job, in place of any with that name, and returns its configuration. */
const char *registry_enroll(struct registry *registry, struct arena *arena, const char *name,
                            const struct strings *labels, int64_t *id, struct error *error);

/* By its id, or by its name if that is 0. It is no error if there is no such runner. */
bool registry_remove(struct registry *registry, const char *name, int64_t id, struct error *error);

bool registry_get(struct registry *registry, struct arena *arena, int64_t id,
                  struct github_runner *runner, struct error *error);
bool registry_set_label(struct registry *registry, int64_t id, const char *label, bool present,
                        struct error *error);

/* How much longer a rate limit forbids any call; 0 or less if none does. */
double registry_hold(const struct registry *registry);

void registry_close(struct registry *registry);
