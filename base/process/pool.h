/* Runs many children to completion, a few at a time. */
#pragma once

#include "base/process/child.h"

struct pool_task {
    /* Set by the owner, as are the child's owner and its callbacks other than on_exit. */
    struct command command;
    const struct value *request; /* the only one, for a child with on_message */
    double timeout;
    void (*ended)(struct pool_task *task); /* the child is released after it */
    struct child child;

    /* For `ended` to read. */
    const struct error *failure; /* if it could not start */
    double seconds;
};
struct pool_tasks ARRAY_OF(struct pool_task *);

/* Once the loop has been asked to stop, tasks that have not started never do. */
void pool_run(struct loop *loop, const struct pool_tasks *tasks, int most_at_once);
