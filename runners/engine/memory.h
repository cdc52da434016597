/* `guards` and `sanitize`, for the processes of any kind of suite. */
#pragma once

#include "runners/engine/process.h"

/* Prepares whichever the suite or its jobs so far ask for, or notes why it cannot apply. */
void memory_prepare(struct suite_run *suite);

/* Whether tests with these settings run under either. */
bool memory_is_checked(const struct suite_run *suite, const struct settings *settings);

/* The worker's command line, with whatever it needs in its environment. */
const char *const *memory_wrap(struct process *process, const char *const *arguments);

/* Adds any finding to the ending of the current case or, outside one, of the process. */
void memory_judge(struct process *process, struct ending *ending);

/* The first adds an exited process's guard coverage to the suite's; the second reports the sum. */
void memory_count(const struct process *process);
void memory_finish(struct suite_run *suite);
