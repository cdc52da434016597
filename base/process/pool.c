#include "base/process/pool.h"

#include "base/clock.h"

struct place {
    struct pool_task *task; /* or NULL */
    double since;
};

static void finish(struct place *place)
{
    place->task->seconds = clock_now() - place->since;
    place->task->ended(place->task);
    place->task->failure = NULL;
    child_release(&place->task->child);
    place->task = NULL;
}

static void start(struct loop *loop, struct place *place, struct pool_task *task)
{
    struct error error;
    *place = (struct place){task, clock_now()};
    if (!child_start(loop, &task->child, &task->command, &error)) {
        task->failure = &error;
        finish(place);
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
    struct place *places = arena_new_array(&scratch, struct place, (size_t)most_at_once);
    for (size_t next = 0;; loop_step(loop)) {
        bool busy = false;
        for (struct place *place = places; place < places + most_at_once; place++) {
            if (place->task && !place->task->child.running)
                finish(place);
            while (!place->task && next < tasks->count && !loop->stop_requests)
                start(loop, place, tasks->items[next++]);
            if (place->task)
                child_apply_stop_requests(&place->task->child);
            busy = busy || place->task;
        }
        if (!busy)
            return;
    }
}
