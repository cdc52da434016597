/* Benchmarks choose a unit to suit the value, so one metric may come as 900 us and then as 1.8 ms.
 */
#pragma once

/* What to multiply a value in `from` by to have it in `to`; NaN if they measure different things.
 */
double units_factor(const char *from, const char *to);
