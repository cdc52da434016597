#include "orchestrator/agent/slot/registry.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "orchestrator/agent/slot/token.h"

static const char *get_token(void *owner, struct arena *arena, struct error *error)
{
    const struct registry *registry = owner;
    return token_fetch(arena, registry->agent, registry->loop, error);
}

static bool open_client(struct registry *registry, struct error *error)
{
    const struct agent *agent = registry->agent;
    registry->github = (struct github){
        .site = agent->site,
        .loop = registry->loop,
        .owner = registry,
        .get_token = get_token,
        .token_source = agent->token_file ? "--token-file" : "--token-command",
        .tries = 1,
    };
    registry->open = github_open(&registry->github, error);
    if (!registry->open)
        github_close(&registry->github);
    return registry->open;
}

void registry_close(struct registry *registry)
{
    if (registry->open)
        github_close(&registry->github);
    registry->open = false;
}

double registry_rate_limit_wait(const struct registry *registry)
{
    return registry->github.quiet_until - clock_now();
}

static const struct value *call_api(struct registry *registry, struct arena *arena,
                                    const char *method, const char *rest, const struct value *body,
                                    struct error *error)
{
    const struct agent *agent = registry->agent;
    if (!registry->open && !open_client(registry, error))
        return NULL;
    /* The client would sleep until the limit ends, and the slot could not react meanwhile. */
    if (registry_rate_limit_wait(registry) > 0) {
        error_set(error, STATUS_MACHINE, "the token has reached a rate limit");
        return NULL;
    }
    struct github_call call = {
        .method = method,
        .path =
            arena_format(arena, "%s%s", github_runners_path(arena, &agent->site, agent->org), rest),
        .body = body,
        .needs = github_runners_permission(agent->org),
        .arena = arena,
    };
    return github_send(&registry->github, &call, error);
}

bool registry_test_token(struct registry *registry, struct error *error)
{
    SCOPED_ARENA(scratch);
    return call_api(registry, &scratch, "GET", "?per_page=1", NULL, error);
}

/* Leaves `*id` alone if there is none. */
static bool find_by_name(struct registry *registry, const char *name, int64_t *id,
                         struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *query = arena_format(&scratch, "?name=%s", http_escape(&scratch, name));
    const struct value *reply = call_api(registry, &scratch, "GET", query, NULL, error);
    array_each (runner, value_get_items(reply, "runners"))
        if (text_equal(value_get_text(*runner, "name", ""), name))
            *id = github_number(*runner, "id");
    return reply;
}

bool registry_remove(struct registry *registry, const char *name, int64_t id, struct error *error)
{
    SCOPED_ARENA(scratch);
    if (!id && !find_by_name(registry, name, &id, error))
        return false;
    if (!id || call_api(registry, &scratch, "DELETE", arena_format(&scratch, "/%" PRId64, id), NULL,
                        error))
        return true;
    if (error->cause == REGISTRY_BUSY)
        snprintf(error->message, sizeof error->message, "GitHub has a job for %s", name);
    return error->cause == REGISTRY_ABSENT;
}

const char *registry_register(struct registry *registry, struct arena *arena, const char *name,
                              const struct strings *labels, int64_t *id, struct error *error)
{
    struct value *body = value_map(arena);
    value_put_text(arena, body, "name", name);
    value_put_number(arena, body, "runner_group_id", registry->agent->runner_group);
    value_put(arena, body, "labels", value_from_strings(arena, labels));
    const struct value *reply =
        call_api(registry, arena, "POST", "/generate-jitconfig", body, error);
    if (!reply && error->cause == REGISTRY_NAME_TAKEN && registry_remove(registry, name, 0, error))
        reply = call_api(registry, arena, "POST", "/generate-jitconfig", body, error);

    *id = github_number(value_get(reply, "runner"), "id");
    const char *configuration = value_get_text(reply, "encoded_jit_config", NULL);
    if (reply && !configuration)
        error_set(error, STATUS_MACHINE, "the server gave no configuration for the runner");
    return configuration;
}

bool registry_get(struct registry *registry, struct arena *arena, int64_t id,
                  struct github_runner *runner, struct error *error)
{
    const struct value *reply =
        call_api(registry, arena, "GET", arena_format(arena, "/%" PRId64, id), NULL, error);
    *runner = github_read_runner(arena, reply);
    return reply;
}

bool registry_set_label(struct registry *registry, int64_t id, const char *label, bool present,
                        struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *labels = arena_format(&scratch, "/%" PRId64 "/labels", id);
    if (!present) {
        const char *path = arena_format(&scratch, "%s/%s", labels, http_escape(&scratch, label));
        return call_api(registry, &scratch, "DELETE", path, NULL, error) ||
               error->cause == REGISTRY_ABSENT;
    }
    struct value *list = value_list(&scratch);
    value_append(&scratch, list, value_string(&scratch, label));
    struct value *body = value_map(&scratch);
    value_put(&scratch, body, "labels", list);
    return call_api(registry, &scratch, "POST", labels, body, error);
}
