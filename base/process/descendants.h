/* Finding and ending processes by ancestry, never by name or user. */
#pragma once

#include "base/os.h"

/* The descendants of `root`, parents first, without those `kept` (may be NULL) and theirs. */
struct os_processes descendants_list(struct arena *arena, pid_t root,
                                     const struct os_processes *kept);

/* This process's descendants as they are now, to pass as `kept` later. */
struct os_processes descendants_snapshot(struct arena *arena);

/*
 * Kills this process's descendants, except those `kept` (may be NULL) and theirs, and waits a
 * bounded time for them to go. Returns those that were found running. Finds them all only in a
 * process that adopts orphans.
 */
struct os_processes descendants_kill(struct arena *arena, const struct os_processes *kept);

/* Kills only the descendants that have this "NAME=value" in their environment, and theirs. */
void descendants_kill_marked(const char *entry);
