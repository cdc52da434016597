/* The formats that results come in. */
#pragma once

#include "base/buffer.h"
#include "orchestrator/history/matrix_run.h"

/* The `cause` of an error for a well-formed file that holds something other than results. */
enum { FORMAT_UNRELATED = 1 };

/* Each fills in `result`, leaving its name and start alone if the text does not give them. */
typedef bool format_reader(struct arena *arena, const struct buffer *text, const char *path,
                           struct cell_result *result, struct error *error);
format_reader format_read_result, format_read_journal, format_read_junit;

/* What the first two share. `map` is a result.json, or the line of a journal with those keys. */
bool format_read_origin(struct arena *arena, const struct value *map, const char *path,
                        struct cell_result *result, struct error *error);
void format_read_health(struct arena *arena, const struct value *health,
                        struct cell_result *result);
void format_read_attempt(struct arena *arena, const struct value *map, struct test_result *test);
void format_read_problem(struct arena *arena, const struct value *map, struct cell_result *result);
void format_read_details(struct arena *arena, const struct value *map, struct test_result *test);

/* A length of time that can be added up: nothing negative, endless or NaN. */
double format_seconds(double seconds);
