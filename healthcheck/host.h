/* The checks of the machine itself: its disks, shared memory and memory. */
#pragma once

#include "healthcheck/exam.h"

void host_check(struct exam *exam);
