/* Running users' shell commands, and reading how a process ended. */
#pragma once

#include "base/process/child.h"
#include "results/cell.h"

enum { SHELL_SKIP_STATUS = 77 }; /* Automake's convention */

/* The command line for a script: bash with -e and pipefail, or sh -e where there is no bash. */
struct strings shell_command(struct arena *arena, const struct environment *environment,
                             const char *script);

/*
 * The result of an attempt that is a whole process, which had `timeout` seconds. A process that
 * gridci signalled never passes, whatever its exit status.
 */
struct attempt shell_judge(struct arena *arena, struct child *child, double timeout);

/* The result for a process that passed its deadline, however it ended. */
struct attempt shell_timeout(struct arena *arena, const struct child *child, double timeout);

/* The result for work that ended in this error, which may be a back end's. */
enum outcome outcome_of_error(const struct error *error);
struct attempt attempt_from_error(struct arena *arena, const struct error *error);
