#include "healthcheck/watch.h"

#include "base/text.h"
#include "healthcheck/probe.h"
#include "healthcheck/vendor.h"

struct device_watch {
    struct arena *arena;
    const struct health *health;
    struct probe watcher;               /* not running if the back end has no events or counters */
    struct checks events[MOST_DEVICES]; /* from the watcher, since each device's last probe */
    device_set unwatched;               /* since the watcher died; each is probed once for that */
};

struct device_watch *watch_start(struct arena *arena, struct loop *loop,
                                 const struct health_request *request, const struct health *health)
{
    struct device_watch *watch = arena_new(arena, struct device_watch);
    *watch = (struct device_watch){arena, health, {arena, loop, request, health->devices, true}};
    if (vendor_of(health->kind)->watch) {
        probe_ask(&watch->watcher, TASK_WATCH);
        probe_wait(&watch->watcher);
        watch->unwatched = watch->watcher.answer ? 0 : ~(device_set)0;
    }
    return watch;
}

static void poll_watcher(struct device_watch *watch)
{
    struct probe *watcher = &watch->watcher;
    if (!watcher->answer)
        return;
    if (watcher->child.running) {
        probe_ask(watcher, TASK_POLL);
        probe_wait(watcher);
    }
    /* The watcher can die of a lost device or of much else, so every device must be probed. */
    if (!watcher->answer || !watcher->child.running) {
        watcher->answer = NULL;
        watch->unwatched = ~(device_set)0;
        return;
    }
    array_each (check, &watcher->checks)
        if (check->status == CHECK_WARN || check->status == CHECK_FAIL)
            array_push(watch->arena, &watch->events[check->device], *check);
}

device_set watch_suspects(struct device_watch *watch, device_set devices)
{
    poll_watcher(watch);
    device_set suspects = watch->unwatched;
    for (int device = 0; device < MOST_DEVICES; device++)
        suspects |= (device_set)(watch->events[device].count > 0) << device;
    return suspects & devices;
}

const struct check *watch_find_fault(struct device_watch *watch)
{
    poll_watcher(watch);
    for (int device = 0; device < MOST_DEVICES; device++)
        array_each (check, &watch->events[device])
            if (check->status == CHECK_FAIL || check->transient)
                return check;
    return NULL;
}

static bool has_similar(const struct checks *checks, const struct check *check)
{
    array_each (other, checks)
        if (other->device == check->device && other->status >= check->status &&
            other->status != CHECK_NOT_CHECKED && text_equal(other->name, check->name))
            return true;
    return false;
}

enum device_health watch_probe(struct device_watch *watch, int device, struct health *findings)
{
    struct arena *arena = watch->arena;
    struct probe probe = {arena, watch->watcher.loop, watch->watcher.request,
                          .tests_running = true};
    struct probe *const probes[] = {&probe};
    array_push(arena, &probe.devices, watch->health->devices.items[device]);
    probe_run_all(probes, 1, TASK_CHECK);
    probe_end_all(probes, 1);
    poll_watcher(watch);

    bool faulted = false;
    array_each (check, &watch->events[device]) {
        array_push(arena, &findings->checks, *check);
        faulted = faulted || check->transient;
    }
    watch->events[device] = (struct checks){0};
    watch->unwatched &= ~((device_set)1 << device);
    array_each (check, &probe.checks)
        if (check->status == CHECK_FAIL ||
            (check->status == CHECK_WARN && !has_similar(&watch->health->checks, check) &&
             !has_similar(&findings->checks, check)))
            array_push(arena, &findings->checks, *check);

    if (health_failure(findings))
        return DEVICE_UNHEALTHY;
    return faulted ? DEVICE_RECOVERED : DEVICE_HEALTHY;
}

void watch_stop(struct device_watch *watch)
{
    child_kill(&watch->watcher.child);
    probe_end_all((struct probe *const[]){&watch->watcher}, 1);
}
