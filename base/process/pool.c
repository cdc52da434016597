#include "base/process/pool.h"

#include "base/clock.h"

struct slot {
    struct pool_task *task; /* or NULL */
    double since;
};

static void finish(struct slot *slot)
{
    slot->task->seconds = clock_now() - slot->since;
    slot->task->ended(slot->task);
    slot->task->failure = NULL;
    child_release(&slot->task->child);
    slot->task = NULL;
}

static void start(struct loop *loop, struct slot *slot, struct pool_task *task)
{
    struct error error;
    *slot = (struct slot){task, clock_now()};
    if (!child_start(loop, &task->child, &task->command, &error)) {
        task->failure = &error;
        finish(slot);
        return;
    }
    child_set_deadline(&task->child, task->timeout);
    if (task->request) {
        child_send(&task->child, task->request);
        child_end_input(&task->child);
    }
}

void pool_run(struct loop *loop, const struct pool_tasks *tasks, int most_at_once)
{
    SCOPED_ARENA(scratch);
    struct slot *slots = arena_new_array(&scratch, struct slot, (size_t)most_at_once);
    for (size_t next = 0;; loop_step(loop)) {
        bool busy = false;
        for (struct slot *slot = slots; slot < slots + most_at_once; slot++) {
            if (slot->task && !slot->task->child.running)
                finish(slot);
            while (!slot->task && next < tasks->count && !loop->stop_requests)
                start(loop, slot, tasks->items[next++]);
            if (slot->task)
                child_apply_stop_requests(&slot->task->child);
            busy = busy || slot->task;
        }
        if (!busy)
            return;
    }
}
