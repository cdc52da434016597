/* The variables that a job starts with. */
#pragma once

#include "base/environment.h"

/* The few of this process's variables that a job needs: paths, locale, proxies, visible devices. */
struct environment variables_plain(struct arena *arena);

/* Whether a variable, as NAME or NAME=value, hides some of the machine's devices. */
bool variables_hides_devices(const char *entry);

/* The lines of a runner's .env or .path; none if it is absent. */
bool variables_read_lines(struct arena *arena, const char *path, struct strings *lines,
                          struct error *error);

/*
 * Adds what the runner's .path and .env set, as the runner itself would. Call it as the job's user,
 * who may be able to put a link to any other file in their place.
 */
bool variables_add_runners(struct arena *arena, struct environment *environment,
                           const char *runner_dir, struct error *error);
