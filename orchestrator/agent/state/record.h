/*
 * The state folder, shared by slots, later agents, hooks and the operator's commands:
 *
 *   agent.lock, layout.json
 *   slots/N/record.json     the slot's state, hidden from jobs; written under slot.lock
 *           slot.lock       held by the slot's process
 *           deputy.lock     shared by its helpers, and so by its runner
 *           drain, clear    the operator's requests, as empty files
 *           wake            a FIFO: any byte makes the slot look for those two
 *           label-off       an empty file, for hooks to see that the gate label is off
 *           job/            the current job's folder
 */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/data/value.h"

/* A job that an earlier release started may hold this lock, so the name cannot change. */
#define RECORD_HELPER_LOCK "deputy.lock"

enum slot_state { SLOT_HEALTHY, SLOT_QUARANTINED, SLOT_DRAINED };
extern const char *const slot_state_names[];

enum activity {
    ACTIVITY_STOPPED,
    ACTIVITY_WAITING,
    ACTIVITY_CHECKING,
    ACTIVITY_IDLE,
    ACTIVITY_BUSY,
    ACTIVITY_LABEL_ON,
    ACTIVITY_LABEL_OFF,
};
extern const char *const activity_names[];

enum { WAKE_FOR_REQUEST = 'o', WAKE_FOR_CHECK = 'c' };

/* Has no pointers, so a slot's memory does not grow however long it runs. */
struct record {
    enum slot_state state; /* as last logged */
    char since[32];
    enum activity activity;
    char note[300]; /* the job's name, or why it is waiting */
    int jobs;

    int failed_checks; /* since it was last in service; above 0, it is in quarantine */
    int clean_checks;  /* in a row, since then */
    char reason[600];
    unsigned faulty_jobs; /* one bit a job, the newest lowest: a device faulted */
    double held_until;    /* no check before this time, in seconds since 1970 */

    bool registered;   /* set before the request, as its reply can be lost */
    int64_t runner_id; /* or 0 if that is not known */
    char cgroup[PATH_MAX];
    char short_path[32]; /* the link in /tmp that is the job's TMPDIR */
};

#define RECORD_SET(field, text) snprintf(field, sizeof(field), "%s", text)

/* The path of one of a slot's files, or with "" of its folder. */
const char *record_path(struct arena *arena, const char *state_dir, int slot, const char *name);

/* A missing record is blank. An unreadable one puts the slot in quarantine. */
struct record record_load(const char *state_dir, int slot);
bool record_save(const struct record *record, const char *state_dir, int slot, struct error *error);

void record_end_quarantine(struct record *record);

/* The fields that `gridci agent status` shows. */
struct value *record_to_value(struct arena *arena, const struct record *record);

/* False if no slot is listening. */
bool record_wake(const char *state_dir, int slot, char why);
