/* One JUnit file for a whole run: a suite for each cell, and an error for each with no verdict. */
#pragma once

#include "base/buffer.h"
#include "orchestrator/history/matrix_run.h"

void merged_junit_add(const struct matrix_run *run, struct buffer *xml);
