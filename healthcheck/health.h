/* Checks that this machine is healthy enough to test on. Only child processes use the devices. */
#pragma once

#include "base/process/environment.h"
#include "base/process/loop.h"
#include "base/terminal/terminal.h"
#include "device/backend.h"
#include "matrix/project/cell.h"

#define HEALTH_PROBE_COMMAND "_probe"

/* The agent names a file here, to which a job's checks write a device's wrong answer. */
#define HEALTH_FAULT_FILE_VARIABLE "GRIDCI_FAULT_FILE"

enum { HEALTH_DEFAULT_TIMEOUT = 60 };

enum check_status { CHECK_PASS, CHECK_WARN, CHECK_FAIL, CHECK_NOT_CHECKED };
extern const char *const check_status_names[];

struct check {
    const char *name;
    int device; /* its index, or -1 for a check of the machine */
    enum check_status status;
    const char *detail;
    const char *advice; /* unless it passed */
    double seconds;
    bool transient; /* may not recur in a new process */
};
struct checks ARRAY_OF(struct check);

struct health {
    enum device_kind kind; /* with `auto` resolved */
    bool absent;           /* the devices that were asked for are not here, rather than broken */
    bool has_excluded;     /* there are more, which failed their check and are hidden */
    struct devices devices;
    const char *driver;
    struct checks checks;
};

struct health_request {
    enum device_kind kind;
    int needed;
    const char *model; /* or NULL */
    double vram;       /* what a test needs, or 0 */
    enum health_level level;
    const struct value *policies; /* as matrix/project/health_checks.h reads them, or NULL */
    bool only_count;              /* find the devices, and check nothing else */
    bool wants_every_card;        /* still warn of any card that is not found */
    double timeout;               /* for each probe */
    const struct environment *environment;
};

/* What a cell with these settings asks for. */
struct health_request health_request_for(const struct settings *settings,
                                         const struct environment *environment);

/* Never fails: an error becomes a failed check. */
struct health health_check(struct arena *arena, struct loop *loop,
                           const struct health_request *request);

/*
 * If enough devices passed for the cell, hides the failed ones in `environment`, turns their
 * failures into warnings, and renumbers the others.
 */
void health_exclude_failed(struct arena *arena, struct health *health, const struct cell *cell,
                           struct environment *environment);

/* Adds a check, with the status that the project's `policies` give it. */
void checks_add(struct arena *arena, struct checks *checks, const struct value *policies,
                struct check check);

/* The first with that status, or NULL. */
const struct check *checks_find(const struct checks *checks, enum check_status status);

/* "NAME: DETAIL", or NULL if `check` is. */
const char *check_describe(struct arena *arena, const struct check *check);

/* The first check that failed, or NULL. */
const struct check *health_failure(const struct health *health);

/* "healthy", "degraded" or "unhealthy". */
const char *health_verdict(const struct health *health);

struct value *health_to_value(struct arena *arena, const struct health *health);
struct value *health_device_to_value(struct arena *arena, const struct device *device);
struct value *health_check_to_value(struct arena *arena, const struct check *check);

/* These copy what they keep. A NULL map is an empty one. */
struct health health_from_value(struct arena *arena, const struct value *map);
struct device health_device_from_value(struct arena *arena, const struct value *map);
struct check health_check_from_value(struct arena *arena, const struct value *map);

/* One line on the devices, then the checks: all of them, or only those that need attention. */
void health_print(const struct health *health, struct terminal *terminal, bool all_checks);

/* The main function of a probe's process; see probe.h. */
bool health_probe_main(const char *const *arguments, struct error *error);
