/* A run's artifacts: listing them, and fetching several at a time into folders. */
#pragma once

#include "orchestrator/github/listing.h"

struct artifact {
    int64_t id;
    const char *name;
    const char *digest; /* "sha256:HEX", or NULL */
    double created;     /* in seconds since 1970, or 0 */
    bool expired;
};
struct artifacts ARRAY_OF(struct artifact);

/* Those of every attempt, oldest first. Two may have one name. */
bool artifacts_list(struct github *github, struct arena *arena, int64_t run,
                    struct artifacts *artifacts, struct error *error);

struct download {
    const struct artifact *artifact;
    const char *folder; /* appears whole or not at all; if it is there, nothing is fetched */

    const char *problem; /* why this artifact is of no use; NULL if it was fetched */
};
struct downloads ARRAY_OF(struct download);

/*
 * Fetches each one, checks it against its digest, and unpacks it as archive.h says. One that is no
 * zip becomes the only file in its folder. An artifact that is gone, damaged or too large has a
 * `problem`; false is for an interruption, a full disk, or a server that fails or refuses.
 */
bool artifacts_fetch(struct github *github, struct arena *arena, struct downloads *downloads,
                     struct error *error);
