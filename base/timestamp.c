#include "base/timestamp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double timestamp_parse(const char *text)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = strptime(rest + 1, "%H:%M:%S", &parts);
    if (!rest)
        return 0;
    double seconds = (double)timegm(&parts);
    if (*rest == '.') {
        double fraction = strtod(rest, NULL);
        seconds += fraction < 1 ? fraction : 0;
        rest += 1 + strspn(rest + 1, "0123456789");
    }
    struct tm zone = {0};
    if (strptime(rest, "%z", &zone))
        seconds -= (double)zone.tm_gmtoff;
    return fmax(seconds, 0);
}

char *timestamp_text(struct arena *arena, double seconds)
{
    char text[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return arena_string(arena, text);
}

char *timestamp_now(struct arena *arena)
{
    return timestamp_text(arena, (double)time(NULL));
}

char *timestamp_date(struct arena *arena, double seconds)
{
    const char *text = timestamp_text(arena, seconds);
    return arena_copy(arena, text, strcspn(text, "T"));
}
