/* Where a file that a side has loaded comes from. Paths are absolute, and without links. */
#pragma once

#include <time.h>

#include "base/process/environment.h"
#include "matrix/project/cell.h"

/* A virtual environment holds what the project depends on, so it is no part of a checkout. */
bool origin_is_checkout(struct arena *arena, const char *path, const char *root);

/* Whether it is in a folder where CMake builds that checkout. */
bool origin_is_cmake_build(struct arena *arena, const char *path, const char *root);

/* Whether a program is installed: in the system, a prefix or an environment, on PATH, or here. */
bool origin_is_tool(struct arena *arena, const char *path, const struct environment *environment);

/* Whether it is a package in site-packages that has the name of one of the project's. */
bool origin_is_installed_copy(struct arena *arena, const char *path, const struct cell *cell,
                              const char *root);

/* The files that `cmake --install` has installed from that checkout, but not dependencies. */
struct strings origin_list_installed(struct arena *arena, const char *root);

/* Whether it is a library with the name of the checkout's CMake project, and not the system's. */
bool origin_is_own_library(struct arena *arena, const char *path, const char *root);

/* A digest in its path marks a cache that goes by content. */
bool origin_has_digest(const char *path);

/* Whether it was written after that moment. */
bool origin_is_since(const char *path, struct timespec moment);
