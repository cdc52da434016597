/* The checks that run a kernel and compare its results, on any back end with test kernels. */
#pragma once

#include "healthcheck/device_check.h"

/* Opens the device and runs the checks. False if an error stopped them. */
bool compute_test_run(struct device_check *checker);

void compute_test_check_peers(struct device_check *checker);

/*
 * The individual checks, for an open device. Each reports its finding, or returns false and the
 * error that stopped it.
 */
bool compute_check(struct device_check *checker, struct error *error);
bool compute_burn(struct device_check *checker, struct error *error);
bool compute_check_tensor_cores(struct device_check *checker, struct error *error);
bool memory_check(struct device_check *checker, struct error *error);
bool memory_check_bandwidth(struct device_check *checker, struct error *error);
bool memory_check_copies(struct device_check *checker, struct error *error);
bool memory_check_peers(struct device_check *checker, struct error *error);

#define ADVICE_TO_RETIRE "take this device out of service: tests on it can pass or fail wrongly"
