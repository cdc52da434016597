/* The results folder: one run at a time, its logs, and the reports written when it ends. */
#pragma once

#include "base/process/capture.h"
#include "runners/output/state.h"

struct results_folder {
    const char *path;
    int journal; /* open for appending, and locked */
    bool journal_failed;
    size_t logs;
    uint64_t log_bytes;
};

/* Locks the folder, and removes the files of an earlier run, and no others. */
bool folder_open(struct run *run, const char *path, struct error *error);

/* Removes an earlier run's results, so that they are not taken for those of a cell not run. */
bool folder_forget(const char *out, struct error *error);

/* Makes the folder within it for the files that the project wants kept, and gives its path. */
const char *folder_make_artifacts(struct run *run, struct error *error);

/* Appends to the journal. After one failure it writes nothing more, and returns true. */
bool folder_add_event(struct run *run, const struct event *event, struct error *error);

/* Writes the reports and unlocks the folder. */
bool folder_close(struct run *run, struct error *error);

/* Returns the log's path within the folder; NULL, with a problem, if it cannot be written. */
const char *folder_save_log(struct run *run, const char *name, struct capture *output);

/* Saves the ids of the cases that ran `before` a test in its worker, and its own. */
const struct predecessors *folder_save_sequence(struct run *run, const struct tests *before,
                                                const struct test *test);

/* Adds a saved log to `text`: whole, or its two ends if it is longer than two of `end_size`. */
void folder_read_log(const struct run *run, const char *log, size_t end_size, struct buffer *text);

/* The path of `name` in the project's .gridci folder, which is made to ignore itself in git. */
const char *folder_private(struct arena *arena, const char *project_folder, const char *name,
                           struct error *error);
