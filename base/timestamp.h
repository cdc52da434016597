/* Dates and times, as seconds since 1970. */
#pragma once

#include "base/arena.h"

enum { SECONDS_PER_DAY = 24 * 60 * 60 };

/* Reads ISO 8601, as "2026-01-02T03:04:05.6+01:00"; with no zone, UTC. 0 if it is not that. */
double timestamp_parse(const char *text);

/* "2026-01-02", and "2026-01-02T03:04:05Z". */
char *timestamp_date(struct arena *arena, double seconds);
char *timestamp_text(struct arena *arena, double seconds);

/* timestamp_text of the current time. */
char *timestamp_now(struct arena *arena);
