/* How steps pass variables on to what comes after them. */
#pragma once

#include "base/process/environment.h"

/* Makes empty files in `folder`, and names them in GITHUB_ENV and GITHUB_PATH. */
bool exports_offer(struct arena *arena, const char *folder, struct environment *environment,
                   struct error *error);

/* Applies what a step wrote to those files, by GitHub's rules. A malformed one is STATUS_FAILED. */
bool exports_read(struct arena *arena, const char *folder, struct environment *environment,
                  struct error *error);

/* Writes this process's whole environment to a file. */
bool exports_write_snapshot(const char *path, struct error *error);

/* Replaces `environment` with such a file's, but for what the shell sets for its own use. */
bool exports_read_snapshot(struct arena *arena, const char *path, struct environment *environment,
                           struct error *error);
