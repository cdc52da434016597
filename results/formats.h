/* The formats that results come in. files.h picks among them. */
#pragma once

#include "base/buffer.h"
#include "results/files.h"

/* The `cause` of an error for a well-formed file that holds something other than results. */
enum { FORMAT_UNRELATED = 1 };

/* Each fills in `result`, leaving its name and start alone if the text does not give them. */
typedef bool format_reader(struct arena *arena, const struct buffer *text, const char *path,
                           struct cell_result *result, struct error *error);
format_reader format_read_result, format_read_journal, format_read_junit, format_read_benchmarks;

/* Adds the bytes of a JUnit file as UTF-8 that XML allows, without a declaration. */
bool junit_decode(const struct buffer *bytes, const char *path, struct buffer *text,
                  struct error *error);

/* Sets the name, and the shard if the file is one of several parts. */
void junit_name_by_place(struct arena *arena, const struct result_file *file,
                         struct cell_result *result);

/* Puts the failures of an earlier try, which had a file of its own, before a result's attempts. */
void junit_add_earlier_try(struct arena *arena, const struct cell_result *earlier,
                           struct cell_result *result);

/* Clamps a duration so that sums stay valid: never negative, infinite or NaN. */
double format_seconds(double seconds);
