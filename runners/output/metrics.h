/* The metrics that a test writes to a file: lines of JSON, or a benchmark tool's output. */
#pragma once

#include "runners/output/state.h"

#define METRICS_VARIABLE "GRIDCI_METRICS"
#define METRICS_FILE "metrics.jsonl"

/* Google Benchmark writes there unless an option says otherwise. */
#define GOOGLE_BENCHMARK_VARIABLE "BENCHMARK_OUT"
#define GOOGLE_BENCHMARK_FILE "google-benchmark.json"

/* For people: "9590 us +/- 4.2%", "0.0000414 TFLOP/s", "1.28x". */
const char *metrics_text(struct arena *arena, const struct metric *metric);

/* Prints nothing if it has none. */
void metrics_print(const struct test *test, struct terminal *terminal);

/*
 * Adds the file of the test `id` to `details`, if there is one, and removes it. Without `keep` it
 * only removes it.
 */
void metrics_read(struct run *run, const char *path, const char *id, bool keep,
                  struct test_details *details);
