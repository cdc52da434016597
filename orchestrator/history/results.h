/* Reading what cells leave behind: result.json, the journal of a killed cell, and JUnit files. */
#pragma once

#include "orchestrator/history/matrix_run.h"

/*
 * Adds the results at `path`, which is a file, a results folder, or any folder with those below it.
 * A folder's result.json comes before its journal, and both before its JUnit files.
 * A damaged file is an error; finding nothing is not.
 */
bool results_read(struct arena *arena, const char *path, struct cell_results *results,
                  struct error *error);
