/* The checks that run something on a device and compare the result, for any back end with a rig. */
#pragma once

#include "healthcheck/exam.h"

/* Opens the device and puts it through them. False if an error cut that short. */
bool workout_run(struct exam *exam);

void workout_check_peers(struct exam *exam);

/*
 * The single checks, for an open rig. Each reports what it finds, or returns false with the error
 * that kept it from finding out.
 */
bool compute_check(struct exam *exam, struct error *error);
bool compute_burn(struct exam *exam, struct error *error);
bool compute_check_tensor_cores(struct exam *exam, struct error *error);
bool memory_check(struct exam *exam, struct error *error);
bool memory_check_bandwidth(struct exam *exam, struct error *error);
bool memory_check_copies(struct exam *exam, struct error *error);
bool memory_check_peers(struct exam *exam, struct error *error);

#define ADVICE_TO_RETIRE "take this device out of service: tests on it can pass or fail wrongly"
