/* Starting a process. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/process/environment.h"

struct command {
    const char *const *arguments; /* NULL-terminated; the first is looked up in PATH */
    const struct environment *environment;
    const char *folder;    /* absolute, or NULL for the current one */
    bool dies_with_parent; /* even if the parent is killed */
};

/*
 * Starts the command in a process group of its own, reading `input` (-1 for /dev/null) and writing
 * both of its streams to `output`. A command that cannot be executed is STATUS_FAILED; a system
 * that is out of processes or memory is STATUS_MACHINE.
 */
bool spawn(const struct command *command, int input, int output, pid_t *process,
           struct error *error);

/* Starts the command in this process's group and with its descriptors, and so its terminal. */
bool spawn_attached(const struct command *command, pid_t *process, struct error *error);

/* Runs the command attached, but adds its stdout to `output`. Any failure is STATUS_MACHINE. */
bool spawn_read(const struct command *command, struct buffer *output, struct error *error);

/*
 * Runs a tool to its end with this process's environment, output and group, and so under this
 * process's deadline: for gridci's own children, not for the supervisor. A tool that is missing
 * or killed is STATUS_MACHINE; one that exits with other than 0 is STATUS_FAILED.
 */
bool spawn_tool(const char *const *arguments, struct error *error);

/* Such as "exit status 2" or "killed by SIGSEGV". */
const char *spawn_describe_exit(struct arena *arena, int wait_status);

/* Such as "SIGSEGV"; NULL for a number that is no signal that ends a process. */
const char *spawn_signal_name(int number);
