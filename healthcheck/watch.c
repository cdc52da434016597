#include "healthcheck/watch.h"

struct device_watch {
    struct arena *arena;
    struct loop *loop;
    const struct health_request *request;
};

struct device_watch *watch_start(struct arena *arena, struct loop *loop,
                                 const struct health_request *request, const struct health *health)
{
    (void)health;
    struct device_watch *watch = arena_new(arena, struct device_watch);
    *watch = (struct device_watch){arena, loop, request};
    return watch;
}

/* No back end reports events or counts, so only a probe can accuse a device. */
device_set watch_suspects(struct device_watch *watch, device_set devices)
{
    (void)watch;
    (void)devices;
    return 0;
}

bool watch_probe(struct device_watch *watch, int device, struct health *findings)
{
    struct health health = health_check(watch->arena, watch->loop, watch->request);
    bool fit = true;
    array_each (check, &health.checks) {
        if (check->status != CHECK_FAIL || (check->device >= 0 && check->device != device))
            continue;
        array_push(watch->arena, &findings->checks, *check);
        fit = false;
    }
    return fit;
}

void watch_stop(struct device_watch *watch)
{
    (void)watch;
}
