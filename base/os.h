/* All that gridci needs beyond POSIX. Each system has its own os_*.c. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

/* "Linux" or "macOS". */
const char *os_name(void);

/* The path by which this program can be executed again. */
const char *os_program(void);

/* The processors that this process may use, within its affinity and its container's quota. */
int os_processor_count(void);
const char *os_processor_name(struct arena *arena);
uint64_t os_memory_size(void);

uint64_t os_random(void);

/* The memory that is available without swapping, within the container's limit. */
bool os_memory_available(uint64_t *size);

/* What the kernel has logged in the last `seconds`. False if this user may not read that. */
bool os_kernel_log(struct arena *arena, double seconds, struct strings *lines);

/* pipe(), with both ends closed on exec. */
bool os_pipe(int ends[2]);

/* Notes which of some files any process reads or executes. On macOS it notes none. */
struct os_watch {
    int descriptor;
    struct strings paths; /* by the kernel's number for each, from 1 */
};
struct os_watch os_watch_files(struct arena *arena, const struct strings *paths);

/* Returns those that were read. A zeroed or ended watch has none. */
struct strings os_end_watch(struct arena *arena, struct os_watch *watch);

/* Makes this process the parent of every descendant that loses its own. */
void os_adopt_orphans(void);

/* Asks for SIGCONT when the parent dies. */
void os_continue_when_orphaned(void);

/* Asks for SIGKILL when the parent dies. Safe after vfork. */
void os_die_with_parent(void);

/*
 * Whether the process was started with this "NAME=value"; absent if its environment cannot be read.
 * A process in the middle of an exec or an exit shows no variables at all.
 */
enum os_variable { OS_VARIABLE_ABSENT, OS_VARIABLE_PRESENT, OS_NO_VARIABLES };
enum os_variable os_find_variable(pid_t process, const char *entry);

struct os_process {
    pid_t id;
    pid_t parent;
    pid_t group;
    bool ended; /* and not yet waited for */
    const char *name;
};
struct os_processes ARRAY_OF(struct os_process);

/* Every process that this user can see. */
struct os_processes os_list_processes(struct arena *arena);
