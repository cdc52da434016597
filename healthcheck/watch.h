/* Monitors the devices while tests run, to tell a device's fault from a test's. */
#pragma once

#include "healthcheck/health.h"

struct device_watch;

/*
 * `health` is what `request` found, and both outlive the watch. It runs the loop until the watcher
 * has its first counts, so that no error of a test's first moments is taken for an old one.
 */
struct device_watch *watch_start(struct arena *arena, struct loop *loop,
                                 const struct health_request *request, const struct health *health);

/*
 * The four below run the loop, so they are not for its callbacks.
 *
 * Which of these devices have had events or counts, since they were last probed, that point at the
 * device and not at a test. It runs nothing on them.
 */
device_set watch_suspects(struct device_watch *watch, device_set devices);

/* The first such event or count that is a device's fault for certain, or NULL. */
const struct check *watch_find_fault(struct device_watch *watch);

enum device_health {
    DEVICE_UNHEALTHY,
    DEVICE_HEALTHY,
    DEVICE_RECOVERED, /* healthy now, but its fault ended what was running on it */
};

/*
 * Probes one device from a new process, while tests may be using it. Adds to `findings` the
 * warnings and failures that the health check did not have.
 */
enum device_health watch_probe(struct device_watch *watch, int device, struct health *findings);

void watch_stop(struct device_watch *watch);
