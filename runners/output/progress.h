/* The counts so far and what is running: a live line on a screen, a line now and then in a log. */
#pragma once

#include "runners/output/state.h"

struct progress {
    struct run *run;
    struct timer tick;
    const char *activity; /* outside tests, such as a step's name */
    struct ARRAY_OF(const struct test *) running;
};

void progress_start(struct progress *progress, struct run *run);
void progress_on_event(struct progress *progress, const struct event *event);
void progress_stop(struct progress *progress);
