/* The state of a probe's process, and the calls by which its checks report. */
#pragma once

#include "device/test_kernels/interface.h"
#include "healthcheck/health.h"

struct device_check {
    struct arena *arena;
    struct value *answer; /* to the current task */

    /* The request. */
    enum device_kind kind;
    struct devices devices;      /* with the supervisor's indexes */
    const struct device *device; /* being checked; NULL for the machine */
    const struct value *policies;
    int needed;
    double vram;
    double time_limit; /* the most that one check may spend waiting, or burning */
    enum health_level level;
    bool only_count, wants_every_card;
    bool tests_running; /* tests may be using the device */

    /* Found so far. */
    struct inventory inventory;              /* as this process sees it */
    const struct test_kernels *test_kernels; /* once it is open */
    struct test_kernel_facts facts;
    bool alone;         /* nothing else is using the device, for certain */
    const char *shared; /* if not alone: the evidence, or NULL if unknown */
    bool out_of_memory; /* too little is free even to open it */
    bool failed;

    const char *check; /* the current one */
    double began;
    double waiting_since; /* its first wait, or 0; clearing it starts the wait again */
};

/* Begins a check, to which the next reports belong. False if the project has turned it off. */
bool device_check_begin(struct device_check *checker, const char *name);

void device_check_pass(struct device_check *checker, const char *format, ...) PRINTF_LIKE(2);
void device_check_report(struct device_check *checker, enum check_status status, const char *advice,
                         const char *format, ...) PRINTF_LIKE(4);

/* For a problem that may not recur in a new process. */
void device_check_report_transient(struct device_check *checker, enum check_status status,
                                   const char *advice, const char *detail);

/* Reports a failed call to the test kernels. */
void device_check_report_error(struct device_check *checker, const struct error *error);

/* Sleeps briefly in a polling loop. False once `seconds` have passed since its first call. */
bool device_check_wait(struct device_check *checker, double seconds);

/* Such as "512 MiB" or "79.2 GiB". */
const char *device_check_size(const struct device_check *checker, double bytes);
