/*
 * A helper process switches to the job's user and does one task. Every access to a device or to a
 * job's files goes through one, so it has a job's permissions, and a link that a job planted gives
 * no extra access.
 */
#pragma once

#include "base/process/child.h"
#include "healthcheck/health.h"
#include "orchestrator/agent/state/account.h"
#include "orchestrator/agent/state/config.h"

#define HELPER_COMMAND "_helper"

/* The request is in the environment because it may hold a runner's credentials. */
#define HELPER_REQUEST_VARIABLE "GRIDCI_HELPER"

/* Where, and as whom, a helper works. */
struct job_context {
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
 * Replies with the user's "groups", and with the paths that are "readable", "writable" and
 * "replaceable". The last includes those that the user could change through a parent folder.
 */
struct value *helper_task_inspect(struct arena *arena, const struct strings *paths);

/* Copies the runner from `runner_dir` into the context's folder, and executes it there. */
struct value *helper_task_listen(struct arena *arena, const char *runner_dir);

/* Removes what is in the folder. */
struct value *helper_task_clear(struct arena *arena, const char *folder);

/* The helper's `arena` must be set. */
bool helper_start(struct helper *helper, struct loop *loop, const struct job_context *context,
                  const struct value *task, struct error *error);

/* Releases a helper that has ended. Returns its reply, or NULL and the reason. */
const struct value *helper_finish(struct helper *helper, struct error *error);

/* helper_start, child_wait and helper_finish. */
const struct value *helper_run(struct arena *arena, struct loop *loop,
                               const struct job_context *context, const struct value *task,
                               struct error *error);

/* The main function of the helper process. */
bool helper_main(const char *const *arguments, struct error *error);
