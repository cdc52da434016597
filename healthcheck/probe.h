/*
 * The supervisor's side of a probe: a child that does one task at a time under a timeout, so that a
 * driver that hangs or crashes costs only the child. device_check.h is the child's side.
 */
#pragma once

#include "base/process/child.h"
#include "healthcheck/health.h"

enum probe_task {
    TASK_HOST,
    TASK_DISCOVER, /* answers with kind, devices, driver, advice, problem, absent and seconds */
    TASK_CHECK,    /* the first of its devices; answers with `free-memory` and `usable` */
    TASK_PEERS,    /* copies between the first and the second */
    TASK_WATCH,    /* starts to follow all its devices' events and counters */
    TASK_POLL,     /* reports what has changed since the last poll */
};
extern const char *const probe_task_names[];

struct probe {
    /* Set by the owner. */
    struct arena *arena;
    struct loop *loop;
    const struct health_request *request;
    struct devices devices; /* visible to it; if none, all that the request sees */
    bool tests_running;     /* tests may be using them */

    /* The result of the last task. */
    struct checks checks;
    const struct value *answer; /* NULL if it gave none; then a check named "probe" says why */

    struct child child;
    bool busy;
    const char *current_check; /* for the message if it dies */
};

/* Starts the child if it is not running. The task goes on while the caller does other things. */
void probe_ask(struct probe *probe, enum probe_task task);

/* Runs the loop until the task is over. */
void probe_wait(struct probe *probe);

/*
 * Runs a task on the probes in parallel, and waits. A probe whose failures are all transient is
 * retried in a new process, at most twice, and gets a warning if it then passes.
 */
void probe_run_all(struct probe *const *probes, size_t count, enum probe_task task);

/* Asks the children to exit, and waits, because the devices are not free until they have. */
void probe_end_all(struct probe *const *probes, size_t count);
