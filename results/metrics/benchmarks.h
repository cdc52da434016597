/* The JSON that benchmark tools write. A further tool is a file, and a line in benchmarks.c. */
#pragma once

#include "base/data/value.h"
#include "results/metrics/metric.h"

struct benchmark {
    const char *name;
    const char *error;   /* that it reported, or NULL */
    const char *skipped; /* why, or NULL */
    struct metrics metrics;
};

/* The texts are NULL where the tool does not say. */
struct benchmarks {
    struct ARRAY_OF(struct benchmark) list;
    const char *tool, *version;
    const char *date, *host, *device, *commit;
};

/* Whether the text looks like one of those files, even a damaged one. It is quick. */
bool benchmarks_are_in(const char *text);

/*
 * Adds those of a text that may hold several documents, one after another. It copies what it keeps.
 * `others` gets the documents that are no tool's.
 */
bool benchmarks_read(struct arena *arena, const char *text, const char *path,
                     struct benchmarks *benchmarks, struct strings *others, struct error *error);

/* For the tools' own files. Each is false if the document is not that tool's. */
typedef bool benchmarks_reader(struct arena *arena, const struct value *root,
                               struct benchmarks *benchmarks);
benchmarks_reader google_benchmark_read, nvbench_read, pytest_benchmark_read;

/* A copy of the string at `key`, or NULL. */
const char *benchmarks_text(struct arena *arena, const struct value *map, const char *key);

/* Ignores a metric whose value is not finite. */
void benchmark_add(struct arena *arena, struct benchmark *benchmark, struct metric metric);
