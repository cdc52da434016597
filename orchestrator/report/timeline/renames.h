/*
 * A cell keeps its history when a version in its name is bumped. A version is a number with a dot
 * in it, or one that follows a word such as "cu", "py" or "rocm": "3.12" and "cu130", but not
 * "h100" or "f16". A name continues another that differs only in versions and was last run
 * before it began. Of several, the one with most versions in common wins; a tie joins none.
 */
#pragma once

#include "orchestrator/report/timeline/timeline.h"

/* Moves the squares of each former name into its successor, and takes it out of `tracks`. */
void renames_join(struct tracks *tracks);
