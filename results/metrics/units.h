/* Converts units: a benchmark may report one metric as 900 us, and later as 1.8 ms. */
#pragma once

/* The factor from unit `from` to unit `to`; NaN if they measure different things. */
double units_factor(const char *from, const char *to);
