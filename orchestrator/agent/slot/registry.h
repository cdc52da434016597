/*
 * Registers and removes runners at GitHub. Each call is tried once, as slots do their own back-off.
 */
#pragma once

#include "orchestrator/agent/state/config.h"
#include "orchestrator/github/runners.h"

/* The causes of errors. */
enum {
    REGISTRY_ABSENT = 404,
    REGISTRY_NAME_TAKEN = 409,
    REGISTRY_BUSY = 422, /* that runner has a job */
};

/* Opened on first use, and must not move after that. */
struct registry {
    const struct agent *agent;
    struct loop *loop;

    struct github github;
    bool open;
};

/* Whether the token may see the runners. */
bool registry_test_token(struct registry *registry, struct error *error);

/* Registers a runner for one job, in place of any with that name, and returns its configuration. */
const char *registry_register(struct registry *registry, struct arena *arena, const char *name,
                              const struct strings *labels, int64_t *id, struct error *error);

/* Removes the runner by id, or by name if `id` is 0. An absent runner is no error. */
bool registry_remove(struct registry *registry, const char *name, int64_t id, struct error *error);

bool registry_get(struct registry *registry, struct arena *arena, int64_t id,
                  struct github_runner *runner, struct error *error);
bool registry_set_label(struct registry *registry, int64_t id, const char *label, bool present,
                        struct error *error);

/* The seconds until a rate limit ends; 0 or less if there is none. */
double registry_rate_limit_wait(const struct registry *registry);

void registry_close(struct registry *registry);
