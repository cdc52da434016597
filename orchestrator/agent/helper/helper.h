/*
 * A child that becomes the job's user and does one task. Everything that touches a device or a
 * job's files is done this way, so it meets the permissions that a job would, and a link that a job
 * planted leads nowhere that the job could not have gone itself.
 */
#pragma once

#include "base/process/child.h"
#include "orchestrator/agent/state/account.h"
#include "orchestrator/agent/state/config.h"

#define HELPER_COMMAND "_helper"

/* The request is in the environment because it may hold a runner's credentials. */
#define HELPER_REQUEST_VARIABLE "GRIDCI_HELPER"

/* Where, and as whom, a helper works. */
struct post {
    struct account account;
    struct environment environment;
    const char *folder; /* each of these three may be NULL */
    const char *cgroup;
    const char *lock; /* shared for as long as the helper, or what it becomes, lives */
};

struct helper {
    struct child child; /* the owner sets on_output for a task that makes no reply */
    struct arena *arena;
    const struct value *reply;
};

/* Replies as `gridci health --json` does. With a `needed` of 0 it only finds the devices. */
struct value *helper_task_check(struct arena *arena, const struct agent *agent,
                                enum device_kind kind, int needed);

/*
 * Replies once it is watching the devices, and again when its input has ended: with any "fault"
 * that it has seen, or that is written in `fault_file`.
 */
struct value *helper_task_watch(struct arena *arena, const struct agent *agent,
                                enum device_kind kind, const char *fault_file);

/* Replies with the "environment" that the runner's files give a job, and a gated one's "id". */
struct value *helper_task_read_settings(struct arena *arena, const struct agent *agent);

/*
 * Replies with its "groups", and with those of the paths that are "readable", "writable" and
 * "replaceable": the last has all that this user could change by way of a folder above, too.
 */
struct value *helper_task_inspect(struct arena *arena, const struct strings *paths);

/* Furnishes the post's folder from `runner_dir`, and becomes GitHub's runner there. */
struct value *helper_task_listen(struct arena *arena, const char *runner_dir);

/* Removes what is in the folder. */
struct value *helper_task_clear(struct arena *arena, const char *folder);

/* The helper's `arena` must be set. */
bool helper_start(struct helper *helper, struct loop *loop, const struct post *post,
                  const struct value *task, struct error *error);

/* Releases a helper that has ended, and gives its reply or says why there is none. */
const struct value *helper_finish(struct helper *helper, struct error *error);

/* Both of those, with child_wait between. */
const struct value *helper_run(struct arena *arena, struct loop *loop, const struct post *post,
                               const struct value *task, struct error *error);

/* "NAME: DETAIL" of the first check that failed in such a reply, or NULL. */
const char *helper_check_failure(struct arena *arena, const struct value *reply);

/* The child. */
bool helper_main(const char *const *arguments, struct error *error);
