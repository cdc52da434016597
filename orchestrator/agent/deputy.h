/*
 * A child that becomes the job's user and does one task. Everything that touches a device or a
 * job's files is done this way, so it meets the permissions that a job would, and a link that a job
 * planted leads nowhere that the job could not have gone itself.
 */
#pragma once

#include "base/child.h"
#include "orchestrator/agent/account.h"
#include "orchestrator/agent/agent.h"

#define DEPUTY_COMMAND "_deputy"

/* The request is in the environment because it may hold a runner's credentials. */
#define DEPUTY_REQUEST_VARIABLE "GRIDCI_DEPUTY"

/* Where, and as whom, a deputy works. */
struct post {
    struct account account;
    struct environment environment;
    const char *folder; /* each of these three may be NULL */
    const char *cgroup;
    const char *lock; /* shared for as long as the deputy, or what it becomes, lives */
};

struct deputy {
    struct child child; /* the owner sets on_output for a task that makes no reply */
    struct arena *arena;
    const struct value *reply;
};

/* Replies as `gridci health --json` does. With a `needed` of 0 it only finds the devices. */
struct value *deputy_task_check(struct arena *arena, const struct agent *agent,
                                enum device_kind kind, int needed);

/* Replies with the "environment" that the runner's files give a job, and a gated one's "id". */
struct value *deputy_task_read_settings(struct arena *arena, const struct agent *agent);

/*
 * Replies with its "groups", and with those of the paths that are "readable", "writable" and
 * "replaceable": the last has all that this user could change by way of a folder above, too.
 */
struct value *deputy_task_inspect(struct arena *arena, const struct strings *paths);

/* Furnishes the post's folder from `runner_dir`, and becomes GitHub's runner there. */
struct value *deputy_task_listen(struct arena *arena, const char *runner_dir);

/* Removes what is in the folder. */
struct value *deputy_task_clear(struct arena *arena, const char *folder);

/* The deputy's `arena` must be set. */
bool deputy_start(struct deputy *deputy, struct loop *loop, const struct post *post,
                  const struct value *task, struct error *error);

/* Releases a deputy that has ended, and gives its reply or says why there is none. */
const struct value *deputy_finish(struct deputy *deputy, struct error *error);

/* Both of those, with child_wait between. */
const struct value *deputy_run(struct arena *arena, struct loop *loop, const struct post *post,
                               const struct value *task, struct error *error);

/* "NAME: DETAIL" of the first check that failed in such a reply, or NULL. */
const char *deputy_check_failure(struct arena *arena, const struct value *reply);

/* The child. */
bool deputy_main(const char *const *arguments, struct error *error);
