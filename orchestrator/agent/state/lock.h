/*
 * fcntl locks. They end with their process, survive exec but not fork, and report a holder's
 * process id that cannot be stale. A process must not query a lock that it holds.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum lock_mode { LOCK_EXCLUSIVE, LOCK_SHARED_THROUGH_EXEC };

/* Holds the lock until this process ends. If another has it, the error's cause is EAGAIN. */
bool lock_take(const char *path, enum lock_mode mode, struct error *error);

/* One of its holders; 0 if there is none, and -1 if this user may not know. */
pid_t lock_holder(const char *path);
