/* Adding sections and findings to a report. */
#pragma once

#include "orchestrator/report/report.h"

/* Adds a section like `description` to the report. */
struct section *section_add(struct report *report, struct section description);
struct finding *finding_add(struct report *report, struct section *section, struct link link);
void finding_add_fact(struct report *report, struct finding *finding, struct fact fact);

/* For its heading, such as "2" or "5, from 2 causes". */
const char *section_size_text(struct arena *arena, const struct section *section);

/* Sorts stably, highest first: by the number at `key` in their data, or with NULL by weight. */
void section_sort(struct section *section, const char *key);

/* The cells and tests that a finding is about. A test is there once for each of its cells. */
struct extent {
    struct tracks tracks;
    struct ARRAY_OF(size_t) tests;
};
void extent_add(struct arena *arena, struct extent *extent, struct track *track, size_t test);
bool extent_has_track(const struct extent *extent, const struct track *track);

/* Puts `cells` and `tests` in the finding's data and facts. */
void extent_describe(struct report *report, const struct extent *extent, struct finding *finding);

struct value *tracks_to_value(struct arena *arena, const struct tracks *tracks);
struct value *run_to_value(const struct report *report, ptrdiff_t run);
const char *run_date(const struct report *report, ptrdiff_t run);

/* Such as "a, b and 3 more". */
const char *names_text(struct arena *arena, const struct values *names, size_t most);

/* A string as it is, and anything else as JSON. */
const char *value_as_text(struct arena *arena, const struct value *value);

/* The abbreviated id. */
const char *commit_short(struct arena *arena, const char *commit);

/* Rounds to six significant digits. */
double number_rounded(double number);
