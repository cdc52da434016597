/*
 * Two texts that go with a result's test list (test_list.h), and so need not say which test each
 * entry is for. One has the time of every test that ran, the other the reason of every skip.
 */
#pragma once

#include "orchestrator/history/test_list.h"

/* Adds a time as two letters, which are accurate to 0.15% from 10 microseconds to eleven days. */
void test_times_encode(struct buffer *text, double seconds);

/* Sets the `seconds` of the tests that have a verdict among the `count` marks. */
void test_times_decode(const char *text, const char *marks, size_t count, double *seconds);

/* Adds runs of the skipped tests' `reasons`, which are rows of `texts` or 0: "120:7 1:0 ". */
void test_skips_encode(struct buffer *text, const char *marks, size_t count,
                       const int64_t *reasons);

/* Sets the `reasons` of the skipped tests. */
void test_skips_decode(const char *text, const char *marks, size_t count, int64_t *reasons);
