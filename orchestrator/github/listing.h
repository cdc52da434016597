/* Lists that come in pages, and the fields that their items share. */
#pragma once

#include <inttypes.h>

#include "orchestrator/github/client.h"

struct github_listing {
    const char *path;              /* it may have a query, though none about paging */
    const char *key;               /* of the list within each page, such as "jobs" */
    const char *needs, *not_found; /* as for a call */

    /* Each of these ends a list that has the newest first; 0 for no such end. */
    size_t most;
    int64_t after_id; /* only the items with a larger id are wanted */
};

/* Adds the items of every page, each once. It waits as github_send does. */
bool github_list(struct github *github, struct arena *arena, const struct github_listing *listing,
                 struct values *items, struct error *error);

/* The whole number at `key`, or 0. */
int64_t github_number(const struct value *object, const char *key);

/* The `run_attempt` of a run or a job; 0 if it has none. */
int github_attempt(const struct value *object);

/* The time at `key` in seconds since 1970, or 0 if it is not set. */
double github_time(const struct value *object, const char *key);
