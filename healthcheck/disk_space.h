/* The room that is left where a run writes. */
#pragma once

#include "base/process/environment.h"

#define SHARED_MEMORY_FOLDER "/dev/shm"

enum room_unit { ROOM_BYTES, ROOM_INODES };

struct room {
    const char *folder; /* NULL, with `left` infinite, if no file system keeps a count */
    double left;
};

/* The folder with the least, among those that can be written. One that is yet to be made counts. */
struct room room_least(const struct strings *folders, enum room_unit unit);

/* Whether a name has been made or removed in it during about the last `seconds`. */
bool room_was_used(const char *folder, double seconds);

/* The home folder, and where compilers, installers and model hubs keep caches: often volumes. */
struct strings room_cache_folders(struct arena *arena, const struct environment *environment);
