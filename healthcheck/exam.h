/* Within a probe: what it has been asked, what it knows so far, and how it reports. */
#pragma once

#include "device/rig/rig.h"
#include "healthcheck/health.h"

struct exam {
    struct arena *arena;
    struct value *answer; /* to the task at hand */

    /* What was asked. */
    enum device_kind kind;
    struct devices devices;      /* with the supervisor's indexes */
    const struct device *device; /* that checks are reported of; NULL for the machine */
    const struct value *policies;
    int needed;
    double vram;
    double patience; /* the most that one check may spend waiting, or burning */
    bool deep;
    bool midway; /* tests may be using the device */

    /* What is known. */
    struct inventory inventory; /* as this process sees it */
    const struct rig *rig;      /* once it is open */
    struct rig_facts facts;
    bool alone;         /* nothing else is using the device, for certain */
    const char *shared; /* if not: why that is thought, or NULL if nobody can tell */
    bool crowded;       /* there is no room even to open it */
    bool failed;

    const char *check; /* the one that was begun last */
    double began;
};

/* Begins a check, which what is reported next belongs to. False if the project has it off. */
bool exam_begin(struct exam *exam, const char *name);

void exam_pass(struct exam *exam, const char *format, ...) PRINTF_LIKE(2);
void exam_report(struct exam *exam, enum check_status status, const char *advice,
                 const char *format, ...) PRINTF_LIKE(4);

/* For trouble that a new process may not meet. */
void exam_report_transient(struct exam *exam, enum check_status status, const char *advice,
                           const char *detail);

/* Reports a call of the rig that went wrong. */
void exam_report_error(struct exam *exam, const struct error *error);

/* For the loops that wait for a state to pass. False once the check has taken `seconds`. */
bool exam_wait(const struct exam *exam, double seconds);

/* Such as "512 MiB" or "79.2 GiB". */
const char *exam_size(const struct exam *exam, double bytes);
