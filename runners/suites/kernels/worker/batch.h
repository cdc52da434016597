/* gc_wait: running the launches that have been queued, and looking at what they leave. */
#pragma once

#include "runners/suites/kernels/worker/session.h"

/* Adds the buffer to the queued batch, and places it on `device` unless it is placed already. */
void batch_add_buffer(struct call_site site, struct device_buffer *buffer, int device);

/* Gives the buffer's address, which any later launch may then use. */
device_address batch_expose(struct call_site site, struct device_buffer *buffer);

/* Sends what the devices lack, runs the launches, and fills each buffer's `fetched`. */
bool batch_run(const struct batch *batch, struct error *error);

/* After batch_run: the first guard violation, or NULL. */
const char *batch_find_violation(const struct batch *batch);
