/* Streams on the CPU. They take turns, so that a kernel can wait for one on another stream. */
#pragma once

#include "device/executor.h"

/* Returns when all have ended. */
bool streams_run(const struct launches *launches, struct error *error);
