/*
 * How many workers `auto` means on a GPU. Processes are time-sliced there, and a switch costs more
 * than a small case. So a suite starts with one worker a device, and gets more if its cases turn
 * out slow, as they are when their references take long to compute.
 */
#pragma once

#include "runners/engine/kind.h"

/* Zeroed, it adds none. */
struct workers {
    size_t started;
    size_t left, ended; /* of the cases that can run side by side */
    double seconds;     /* that those took */
};

/* Call it once the jobs have been added. It does nothing if the suite has set a number. */
void workers_begin(struct workers *workers, struct suite_run *suite, size_t devices);

void workers_note_case(struct workers *workers, const struct job *job, double seconds);
