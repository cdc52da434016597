/* The free space where a run writes. */
#pragma once

#include "base/process/environment.h"

#define SHARED_MEMORY_FOLDER "/dev/shm"

enum space_unit { SPACE_BYTES, SPACE_INODES };

struct space {
    const char *folder; /* NULL, with `left` infinite, if no file system keeps a count */
    double left;
};

/* The writable folder with the least free space. A missing folder counts as its parent. */
struct space space_least(const struct strings *folders, enum space_unit unit);

/* Whether a file has been created or removed in the folder in about the last `seconds`. */
bool space_was_used(const char *folder, double seconds);

/* The home folder, and where compilers, installers and model hubs keep caches: often volumes. */
struct strings space_cache_folders(struct arena *arena, const struct environment *environment);
