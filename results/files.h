/* Reads what cells leave: result.json, a killed cell's journal, JUnit and benchmark files. */
#pragma once

#include "results/cell.h"

#define FOLDER_JOURNAL "events.jsonl"
#define FOLDER_RESULT "result.json"
#define FOLDER_JUNIT "junit.xml"
#define FOLDER_ARTIFACTS "artifacts" /* beside those; no results are looked for in it */

/*
 * Adds the results at `path`, which is a file, a results folder, or any folder with those below it.
 * A folder's result.json comes before its journal, and both before its junit.xml.
 * A damaged file is an error; finding nothing is not.
 */
bool results_read(struct arena *arena, const char *path, struct cell_results *results,
                  struct error *error);

/* The same in two steps, for those who want one result in memory at a time. */
struct result_file {
    const char *path;
    const char *below; /* its path from the folder that was searched; NULL if it was named itself */
    const char *name;  /* for the cell of another tool's file; NULL to name it after its place */
    const struct result_file *otherwise; /* to read if this turns out to be another tool's */
    struct strings earlier_tries;        /* JUnit files, the latest first */
};
struct result_files ARRAY_OF(struct result_file);

bool results_find(struct arena *arena, const char *path, struct result_files *files,
                  struct error *error);

/* Adds its result, or nothing if a search found it and it is some other tool's JSON or XML. */
bool results_read_file(struct arena *arena, const struct result_file *file,
                       struct cell_results *results, struct error *error);

/* Whether the folder has a junit.xml that junit_write_run made, which only repeats other files. */
bool results_junit_is_of_a_report(const char *folder);

/* The parts of its path that tell one run from another, such as "night-3"; "" if none does. */
const char *results_run_label(struct arena *arena, const struct result_file *file);

/* Makes the result of a cell that has just run what results_read would give for its folder. */
void results_seal(struct arena *arena, struct cell_result *result);
