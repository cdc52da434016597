#include "results/metrics/units.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"

/* The unit without its prefix, and how many of those it is. */
static const char *base_of(const char *unit, double *scale)
{
    static const struct {
        const char *name;
        double seconds;
    } times[] = {{"ps", 1e-12},     {"ns", 1e-9},   {"us", 1e-6}, {"\u00B5s", 1e-6},
                 {"\u03BCs", 1e-6}, {"usec", 1e-6}, {"ms", 1e-3}, {"msec", 1e-3},
                 {"sec", 1},        {"seconds", 1}, {"min", 60}};
    static const char prefixes[] = "KMGTP";
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        if (text_equal(unit, times[i].name)) {
            *scale = times[i].seconds;
            return "s";
        }
    }
    const char *prefix = *unit && unit[1] ? strchr(prefixes, *unit == 'k' ? 'K' : *unit) : NULL;
    bool binary = prefix && text_starts_with(unit + 1, "iB");
    *scale = prefix ? pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1)) : 1;
    unit += (prefix != NULL) + binary;
    return strcasecmp(unit, "bytes") == 0 ? "B" : unit;
}

double units_factor(const char *from, const char *to)
{
    double from_scale, to_scale;
    return text_equal(base_of(from, &from_scale), base_of(to, &to_scale)) ? from_scale / to_scale
                                                                          : NAN;
}
