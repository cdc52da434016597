/*
 * The supervisor's end of a probe: a child that does one task at a time under a deadline, so that
 * a driver which hangs or crashes costs only the child. device_check.h is the other end.
 */
#pragma once

#include "base/process/child.h"
#include "healthcheck/health.h"

enum probe_task {
    TASK_HOST,
    TASK_DISCOVER, /* answers with kind, devices, driver, advice, problem, absent and seconds */
    TASK_EXAMINE,  /* the first of its devices; answers with `free-memory` and `usable` */
    TASK_PEERS,    /* copies between the first and the second */
    TASK_WATCH,    /* starts to follow all its devices' events and counters */
    TASK_REVIEW,   /* reports what they have shown since it last did */
};
extern const char *const probe_task_names[];

struct probe {
    /* Set by the owner. */
    struct arena *arena;
    struct loop *loop;
    const struct health_request *request;
    struct devices devices; /* all that it is shown; with none it sees what the request does */
    bool midway;            /* tests may be using them */

    /* What came of the last task. */
    struct checks checks;
    const struct value *answer; /* NULL if it gave none; then a check named "probe" says why */

    struct child child;
    bool busy;
    const char *doing; /* the check that it began last */
};

/* Starts the child if it is not running. The task goes on while the caller does other things. */
void probe_ask(struct probe *probe, enum probe_task task);

/* Runs the loop until the task is over. */
void probe_wait(struct probe *probe);

/*
 * Has the probes do a task side by side, and waits for them. One whose every failure is transient
 * does it again in a new process, a bounded number of times, and then has a warning that says so.
 */
void probe_run_all(struct probe *const *probes, size_t count, enum probe_task task);

/* Lets the children go, and waits until they have: only then are the devices free again. */
void probe_end_all(struct probe *const *probes, size_t count);
