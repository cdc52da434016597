/*
 * The state folder, through which slots, later agents, hooks and the operator's commands meet:
 *
 *   agent.lock, layout.json
 *   slots/N/record.json     what the slot knows; only the holder of slot.lock writes it
 *           slot.lock       held by the slot's process
 *           deputy.lock     shared by its deputies, and so by its runner
 *           drain, clear    the operator's orders, as empty files
 *           wake            a FIFO: any byte makes the slot look at its orders
 *           job/            the present job's folder
 */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/value.h"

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

enum { WAKE_FOR_ORDERS = 'o', WAKE_FOR_CHECK = 'c' };

/* It owns no memory, so a slot's stays the same size for ever. */
struct record {
    enum slot_state state; /* as last announced */
    char since[32];
    enum activity activity;
    char note[300]; /* the job's name, or why it is waiting */
    int jobs;

    int failed_checks; /* since it was last in service; above 0, it is in quarantine */
    int clean_checks;  /* in a row, since then */
    char reason[600];

    bool registered;   /* GitHub may have its runner: set before asking, as a reply can be lost */
    int64_t runner_id; /* or 0 if that is not known */
    char cgroup[PATH_MAX];
};

#define RECORD_SET(field, text) snprintf(field, sizeof(field), "%s", text)

/* The path of one of a slot's files, or with "" of its folder. */
const char *record_path(struct arena *arena, const char *state_dir, int slot, const char *name);

/* A slot that has none yet gets a blank one. One that cannot be read is in quarantine. */
struct record record_load(const char *state_dir, int slot);
bool record_save(const struct record *record, const char *state_dir, int slot, struct error *error);
struct value *record_to_value(struct arena *arena, const struct record *record);

/* False if no slot is listening. */
bool record_wake(const char *state_dir, int slot, char why);

/*
 * POSIX locks, because one ends with its process, passes through exec but not fork, and names its
 * holder: a process id that cannot be stale. A process must not ask about a lock that it holds.
 */
enum lock_mode { LOCK_ALONE, LOCK_SHARED_THROUGH_EXEC };

/* Holds the lock until this process ends. If another has it, the error's cause is EAGAIN. */
bool lock_take(const char *path, enum lock_mode mode, struct error *error);

/* One of its holders; 0 if there is none, and -1 if this user may not know. */
pid_t lock_holder(const char *path);
