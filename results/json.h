/* result.json, and the parts of it that the journal has too. */
#pragma once

#include <stdio.h>

#include "results/cell.h"

enum { RESULT_FORMAT = 1 };

void result_json_write(const struct cell_result *result, FILE *stream);

/* To the microsecond, which is all that the clock's reading means here. */
double result_json_seconds(double seconds);

/* Each part goes into a map that may have other keys, and comes out of one as a copy. */

/* The format, the cell, and where and when it ran. */
void result_json_put_start(struct arena *arena, struct value *map,
                           const struct cell_result *result);
bool result_json_get_start(struct arena *arena, const struct value *map, const char *path,
                           struct cell_result *result, struct error *error);

void result_json_put_attempt(struct arena *arena, struct value *map, const struct attempt *attempt);
struct attempt result_json_get_attempt(struct arena *arena, const struct value *map);

/* These are keys of an attempt. */
void result_json_put_predecessors(struct arena *arena, struct value *map,
                                  const struct predecessors *predecessors);

void result_json_put_details(struct arena *arena, struct value *map,
                             const struct test_details *details);
struct test_details result_json_get_details(struct arena *arena, const struct value *map);

void result_json_put_problem(struct arena *arena, struct value *map, const struct problem *problem);
struct problem result_json_get_problem(struct arena *arena, const struct value *map);

/* The keys `against` and `comparison`, in a map of their own; NULL if they are absent. */
const struct value *result_json_get_comparison(struct arena *arena, const struct value *map);

/* False if it lacks a name or a finite value. Lower is better unless it says otherwise. */
bool result_json_get_metric(struct arena *arena, const struct value *map, struct metric *metric);

/* NULL for a key that is absent, empty or of another type. */
const char *result_json_get_text(struct arena *arena, const struct value *map, const char *key);
const struct value *result_json_get_map(struct arena *arena, const struct value *map,
                                        const char *key);

/* A number that is whole and not negative; 0 for anything else. */
size_t result_json_get_count(const struct value *map, const char *key);
