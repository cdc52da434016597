/* The logs of a result, whether they lie in its folder or came in a JUnit file. */
#pragma once

#include "base/buffer.h"
#include "results/cell.h"

/* How much of each of a result's logs to take, so that together they come to about `budget`. */
size_t log_share(const struct cell_result *result, size_t budget);

/* Whether a log had its middle left out, by log_read or when it was saved. */
bool log_is_cut(const char *text);

/*
 * Adds about `size` bytes of the `log` of an attempt or a problem, made printable: its start and,
 * as errors come last, more of its end. A log outside the results folder is not read.
 */
void log_read(const struct cell_result *result, const char *log, size_t size, struct buffer *ends);
