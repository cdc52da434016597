/* GitHub's list of self-hosted runners. */
#pragma once

#include "orchestrator/github/listing.h"

struct github_runner {
    int64_t id;
    const char *name;
    bool online, busy;
    struct strings labels;
};

struct github_runners ARRAY_OF(struct github_runner);

/* In these three, `org` is NULL for the runners of the site's repository. */
const char *github_runners_path(struct arena *arena, const struct github_site *site,
                                const char *org);
const char *github_runners_permission(const char *org);
bool github_list_runners(struct github *github, struct arena *arena, const char *org,
                         struct github_runners *runners, struct error *error);

struct github_runner github_read_runner(struct arena *arena, const struct value *object);

/* Ignores letter case, as GitHub does. */
bool github_has_label(const struct strings *labels, const char *label);

struct strings github_missing_labels(struct arena *arena, const struct github_runner *runner,
                                     const struct strings *wanted);
