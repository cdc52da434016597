/*
 * The installed files of a project that a side may use without loading them: static libraries and
 * programs, headers and scripts. No trace shows those, so they are watched.
 */
#pragma once

#include <time.h>

#include "base/process/environment.h"

/* Adds those that CMake has installed from that checkout to places outside it. */
void installed_add_from_cmake(struct arena *arena, const char *root, struct strings *paths);

struct installed_program {
    const char *path;
    const char *digest;
};
struct installed_programs ARRAY_OF(struct installed_program);

/* The programs on PATH outside that checkout that link into it, or were written since then. */
struct installed_programs installed_on_path(struct arena *arena,
                                            const struct environment *environment,
                                            struct timespec since, const char *root);

/* Adds those whose contents have changed. An installer may write a launcher again, unchanged. */
void installed_add_replaced(struct arena *arena, const struct installed_programs *programs,
                            struct strings *paths);
