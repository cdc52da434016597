/* The checks that read one vendor's devices instead of running kernels. Any member may be NULL. */
#pragma once

#include "healthcheck/device_check.h"

struct vendor {
    /* Adds a diagnosis to the error of a driver that did not start. May change the advice. */
    void (*explain)(struct device_check *checker, struct error *problem);

    /* Checks of the machine, whether or not devices were found. */
    void (*check_machine)(struct device_check *checker);

    /* Runs before the device is opened, and sets `alone`. */
    void (*before)(struct device_check *checker);

    /* Whether `alone` still holds, just before memory is allocated. */
    bool (*is_still_alone)(struct device_check *checker);

    /* Straight after the kernels, while the clocks and links are still up. */
    void (*after)(struct device_check *checker);

    /* TASK_WATCH and TASK_POLL. A transient warning is a fault that the device recovered from. */
    void (*watch)(struct device_check *checker);
    void (*poll_devices)(struct device_check *checker);
};

extern const struct vendor nvidia_vendor, amd_vendor, intel_vendor, tpu_vendor;

/* Never NULL. */
const struct vendor *vendor_of(enum device_kind kind);
