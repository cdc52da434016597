/* Keeps an eye on the devices while tests run, to tell their faults from the tests'. */
#pragma once

#include "healthcheck/health.h"

/* Bit N stands for the device with index N. */
typedef uint64_t device_set;

struct device_watch;

/* `health` is what `request` found, and both outlive the watch. It does not delay the caller. */
struct device_watch *watch_start(struct arena *arena, struct loop *loop,
                                 const struct health_request *request, const struct health *health);

/*
 * The two below run the loop, so they are not for its callbacks.
 *
 * Which of these devices have had events or counts, since this was last asked of them, that point
 * at the device and not at a test. It runs nothing on them.
 */
device_set watch_suspects(struct device_watch *watch, device_set devices);

/*
 * Probes one device from a new process, while tests may be using it. Adds to `findings` the checks
 * that did not pass, and returns whether the device is fit to go on with.
 */
bool watch_probe(struct device_watch *watch, int device, struct health *findings);

void watch_stop(struct device_watch *watch);
