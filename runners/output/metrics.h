/* Measurements that a test hands in, as lines of JSON in a file of its temporary folder. */
#pragma once

#include "runners/output/state.h"

#define METRICS_VARIABLE "GRIDCI_METRICS"
#define METRICS_FILE "metrics.jsonl"

/* For people: "9590 us +/- 4.2%", "0.0000414 TFLOP/s", "1.28x". */
const char *metrics_text(struct arena *arena, const struct metric *metric);

/* One line with all of them, if it has any. */
void metrics_print(const struct test *test, struct terminal *terminal);

/* Consumes the file of the test `id`, if there is one. Without `keep` it gives nothing. */
struct metrics metrics_read(struct run *run, const char *path, const char *id, bool keep);
