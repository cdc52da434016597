/*
 * The page's data, which script/data.js reads: one JSON object, to which each call here adds its
 * keys. Runs, cells and tests are referred to by index.
 */
#pragma once

#include "base/buffer.h"
#include "orchestrator/report/page/page.h"

/* The size of the page at which each kind of data, in the order written, stops being added. */
enum {
    END_OF_FINDINGS = 800 * 1000,
    END_OF_RUNS = 2400 * 1000,
    END_OF_SERIES = 2800 * 1000,
    END_OF_TIMES = 3000 * 1000,
    END_OF_ATTEMPTS = 3900 * 1000,
    END_OF_LOGS = 4500 * 1000,
};

/* With no "<" in it, nothing that a test printed can end the script element. */
void data_add_json(struct buffer *page, const struct value *value);
void data_add_text(struct buffer *page, const char *text);

/* Starts an item of the list that is open at the end of the page; or adds a whole one. */
void data_start_item(struct buffer *page);
void data_add_item(struct buffer *page, const struct value *value);

/* Adds a map that is not empty, with an open list under `key`. The caller adds "]}". */
void data_open_item(struct buffer *page, const struct value *map, const char *key);

/* Adds the report's sections under `key`. */
void data_add_sections(const struct report *report, const char *key, struct buffer *page);

void data_add_tests(const struct report *report, const struct groups *groups, struct buffer *page);
void data_add_cells(const struct report *report, struct buffer *page);

/* Returns the oldest run that there was room for. */
ptrdiff_t data_add_runs(const struct report *report, struct buffer *page);

void data_add_series(const struct report *report, struct buffer *page);
void data_add_times(const struct timeline *timeline, ptrdiff_t oldest, struct buffer *page);

/* Every attempt's message comes before any log, and the newest of either before the older. */
void data_add_attempts(const struct report *report, ptrdiff_t oldest, struct buffer *page);
