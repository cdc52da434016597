/* A process under the loop's supervision: its output is captured and its deadline enforced. */
#pragma once

#include "base/process/capture.h"
#include "base/process/loop.h"
#include "base/process/message.h"
#include "base/process/spawn.h"

struct child {
    /* Set by the owner before child_start; each is optional. */
    void *owner;
    /* With this set the child uses the protocol of message.h, and reads what child_send writes. */
    void (*on_message)(struct child *child, const struct value *message);
    /* Without on_message: gets its output, which is then not captured. */
    void (*on_output)(struct child *child, const char *bytes, size_t length);
    /* Called at the deadline, in place of child_stop. */
    void (*on_deadline)(struct child *child);
    /* Called last, after all output and messages. May release and free the child. */
    void (*on_exit)(struct child *child);
    /* The child's background processes are left running, as a setup step's services are. */
    bool leaves_services;
    /* These may be set at any time: the process in its group that does its work, behind any
     * wrapper, and the signal that asks it to end, if that is not SIGTERM. */
    pid_t main_process;
    int stop_signal;

    /* For the owner to read. */
    struct capture output;
    bool running, ended; /* neither, if it never started */
    bool stopping;       /* child_stop was called, or the deadline passed */
    bool timed_out;      /* the deadline passed */
    bool leaked;         /* it left processes in its group, which were killed */
    int wait_status;
    char still_running[200]; /* what else was running in its group when the deadline passed */

    struct loop *loop;
    struct watch reading, writing;
    struct exit_watch exit;
    struct timer deadline, escalation;
    struct message_reader messages;
    struct buffer unsent;
    bool input_ends;
    bool killed;
    bool draining; /* it has exited, but something that it started may have more to print */
};

/* On failure nothing is left to release, and no callback comes. */
bool child_start(struct loop *loop, struct child *child, const struct command *command,
                 struct error *error);

/* Stops the child that many seconds from now, in place of any earlier deadline. */
void child_set_deadline(struct child *child, double seconds);

/* Clears `timed_out`, for a child that has recovered after on_deadline. */
void child_clear_timeout(struct child *child);

void child_send(struct child *child, const struct value *request);

/* Closes its input once everything has been sent. */
void child_end_input(struct child *child);

/*
 * Asks the child's group to end, and after a grace period kills it and all that descends from it.
 * A child that survives SIGKILL is abandoned, so on_exit is always called.
 */
void child_stop(struct child *child);

/* child_stop without the grace period. */
void child_kill(struct child *child);

/* Runs the loop until the child has ended. A stop signal stops it; a second one kills it. */
void child_wait(struct child *child);

/* Applies the loop's stop requests to one child, for owners that run the loop themselves. */
void child_apply_stop_requests(struct child *child);

/* Whether the child exited with 0, and was not stopped. */
bool child_succeeded(const struct child *child);

/* For a child that has ended, or was never started. */
void child_release(struct child *child);
