/* The variables that a job starts with. */
#pragma once

#include "base/process/environment.h"

/* The few of this process's variables that a job needs: paths, locale, proxies, visible devices. */
struct environment variables_allowed(struct arena *arena);

/* Whether a variable, as NAME or NAME=value, hides some of the machine's devices. */
bool variables_hides_devices(const char *entry);
