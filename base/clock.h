/* Time, in seconds. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Seconds since some fixed moment; never goes back. */
double clock_now(void);

/* Reads "90", "500ms", "2 min", "1.5h" or "1m30s". False unless it is more than zero. */
bool duration_parse(const char *text, double *seconds);

/* For people: "12ms", "1.5s", "3m", "3m20s". duration_parse reads it back. */
char *duration_text(struct arena *arena, double seconds);
