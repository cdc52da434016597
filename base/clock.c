#include "base/clock.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "base/array.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, YEAR = 365 * 24 * HOUR };

static const struct unit {
    const char *names[6];
    double seconds;
} units[] = {
    {{"ms", "msec", "millisecond", "milliseconds"}, 0.001},
    {{"s", "sec", "secs", "second", "seconds"}, 1},
    {{"m", "min", "mins", "minute", "minutes"}, MINUTE},
    {{"h", "hr", "hrs", "hour", "hours"}, HOUR},
};

double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Steps over a unit and returns its seconds, or 0 if there is none. */
static double read_unit(const char **cursor)
{
    size_t length = 0;
    while (isalpha((unsigned char)(*cursor)[length]))
        length++;
    for (const struct unit *unit = units; unit < units + COUNT_OF(units); unit++) {
        for (const char *const *name = unit->names; *name; name++) {
            if (strlen(*name) == length && strncasecmp(*cursor, *name, length) == 0) {
                *cursor += length;
                return unit->seconds;
            }
        }
    }
    return 0;
}

bool duration_parse(const char *text, double *seconds)
{
    double total = 0;
    for (bool first = true; *(text += strspn(text, " ")); first = false) {
        char *end;
        double amount = strtod(text, &end);
        if (end == text || end != text + strspn(text, "0123456789."))
            return false;
        text = end + strspn(end, " ");
        double unit = first && !*text ? 1 : read_unit(&text);
        if (unit == 0)
            return false;
        total += amount * unit;
    }
    *seconds = total;
    return total > 0 && total <= YEAR;
}

char *duration_text(struct arena *arena, double seconds)
{
    if (seconds < 0.9995)
        return arena_format(arena, "%.0fms", seconds * 1000);
    if (seconds < MINUTE - 0.05)
        return arena_format(arena, "%gs", round(seconds * 10) / 10);

    bool hours = seconds >= HOUR;
    long parts = lround(hours ? seconds / MINUTE : seconds);
    if (parts % 60 == 0)
        return arena_format(arena, hours ? "%ldh" : "%ldm", parts / 60);
    return arena_format(arena, hours ? "%ldh%02ldm" : "%ldm%02lds", parts / 60, parts % 60);
}
