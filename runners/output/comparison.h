/* Formats a result's comparison with another commit, for every kind of output. */
#pragma once

#include "base/data/value.h"
#include "base/terminal/terminal.h"

enum { COMPARISON_COLUMNS = 7 };
extern const char *const comparison_headings[COMPARISON_COLUMNS];

struct comparison_row {
    const char *texts[COMPARISON_COLUMNS];
    const struct value *entry; /* of `against`, `only-old` or `only-new` */
    enum style style;
};
struct comparison_rows ARRAY_OF(struct comparison_row);

/* One for each metric: the worse first, then the better, those of one side, and the rest. */
struct comparison_rows comparison_rows(struct arena *arena, const struct value *comparison);

/* Such as "; 2 metrics not judged": those of one side, or without an interval. Or else "". */
const char *comparison_unjudged(struct arena *arena, const struct value *comparison);

/* Such as "against main (1a2b3c4), 8 rounds in 9s: 1 worse, 2 unclear; geometric mean 1.012". */
const char *comparison_headline(struct arena *arena, const struct value *comparison);

/* A ratio as a change: "+3.1%". */
const char *comparison_percent(struct arena *arena, double ratio);

/* Without `whole`, a long table is cut where the findings end. */
void comparison_print(const struct value *comparison, bool whole, struct terminal *terminal);
