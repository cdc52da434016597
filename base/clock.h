/* Time, in seconds. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Seconds since some fixed moment; never goes back. */
double clock_now(void);

/* The date and time in UTC, as "2026-01-02T03:04:05Z". */
char *clock_timestamp(struct arena *arena);

/* Reads "90", "500ms", "2 min", "1.5h" or "1m30s". False unless it is more than zero. */
bool duration_parse(const char *text, double *seconds);

/* For people: "12ms", "1.5s", "3m", "3m20s". duration_parse reads it back. */
char *duration_text(struct arena *arena, double seconds);
