#include "orchestrator/report/topics/cost.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/text.h"
#include "base/timestamp.h"

bool cost_parse_since(const struct archive *archive, const char *text, double *since,
                      struct error *error)
{
    static const char *const units[] = {"h", "d", "w", NULL};
    static const double lengths[] = {SECONDS_PER_DAY / 24.0, SECONDS_PER_DAY,
                                     7.0 * SECONDS_PER_DAY};
    SCOPED_ARENA(scratch);
    if ((*since =
             timestamp_parse(text) ?: timestamp_parse(arena_format(&scratch, "%sT00:00:00", text))))
        return true;
    char *end;
    double count = strtod(text, &end);
    int unit = text_index(end, units);
    if (unit < 0 || !(count > 0))
        return error_set(error, STATUS_USAGE,
                         "--since takes a time such as 30d, 2w or 12h, or a date, not '%.100s'",
                         text);
    double newest = 0;
    array_each (run, &archive->runs)
        newest = fmax(newest, fmin((*run)->started, (double)time(NULL)));
    /* Thirty days are thirty nightly runs, not thirty-one. */
    *since = fmax(newest - count * lengths[unit] + 1, 0);
    return true;
}
