#include "device/cpu/streams.h"

#include <errno.h>
#include <pthread.h>

#include "device/cpu/grid.h"

/*
 * Each stream has a thread only so that it has its own __shared__ variables, which are
 * thread-local. Whichever has the turn holds the lock, so no two ever run at once.
 */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    int turn;
    bool busy[MOST_STREAMS];
    bool failed;
    const struct launches *launches;
    struct error *error;
} streams = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void pass_turn(void)
{
    for (int tries = 0; tries < MOST_STREAMS; tries++)
        if (streams.busy[streams.turn = (streams.turn + 1) % MOST_STREAMS])
            break;
    pthread_cond_broadcast(&streams.turn_passed);
}

static void await_turn(int stream)
{
    while (streams.turn != stream)
        pthread_cond_wait(&streams.turn_passed, &streams.lock);
}

static bool yield_stream(void)
{
    int stream = streams.turn;
    pass_turn();
    await_turn(stream);
    return !streams.failed;
}

static void *run_stream(void *its_busy_flag)
{
    int stream = (int)((bool *)its_busy_flag - streams.busy);
    pthread_mutex_lock(&streams.lock);
    await_turn(stream);
    array_each (launch, streams.launches)
        if (launch->stream == stream && !streams.failed)
            streams.failed = !grid_launch(launch, yield_stream, streams.error);
    streams.busy[stream] = false;
    pass_turn();
    pthread_mutex_unlock(&streams.lock);
    return NULL;
}

static bool run_side_by_side(const struct launches *launches, struct error *error)
{
    pthread_t threads[MOST_STREAMS];
    size_t count = 0;
    pthread_mutex_lock(&streams.lock);
    streams.launches = launches;
    streams.error = error;
    streams.failed = false;
    streams.turn = launches->items->stream;
    array_each (launch, launches) {
        bool *busy = &streams.busy[launch->stream];
        if (*busy || streams.failed)
            continue;
        errno = pthread_create(&threads[count], NULL, run_stream, busy);
        *busy = !errno || error_system(error, "cannot start a thread for a stream");
        streams.failed = !*busy;
        count += *busy;
    }
    pthread_mutex_unlock(&streams.lock);
    while (count)
        pthread_join(threads[--count], NULL);
    return !streams.failed;
}

bool streams_run(const struct launches *launches, struct error *error)
{
    if (launches_overlap(launches))
        return run_side_by_side(launches, error);
    array_each (launch, launches)
        if (!grid_launch(launch, NULL, error))
            return false;
    return true;
}
