/* A process under the loop's supervision: its output is captured and its deadline enforced. */
#pragma once

#include "base/process/capture.h"
#include "base/process/loop.h"
#include "base/process/message.h"
#include "base/process/spawn.h"

struct child {
    /* Set by the owner before child_start; each is optional. */
    void *owner;
    /* With this set the child speaks as message.h says, and its input is what child_send writes. */
    void (*on_message)(struct child *child, const struct value *message);
    /* For a child that does not speak: gets its output, which is then not captured. */
    void (*on_output)(struct child *child, const char *bytes, size_t length);
    /* Called at the deadline, in place of child_stop. */
    void (*on_deadline)(struct child *child);
    /* The last call, after all output and messages. It may release and free the child. */
    void (*on_exit)(struct child *child);
    /* What it starts in the background goes on after it, as a set-up step's services do. */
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
    bool lingers; /* it has exited, but something that it started may have more to print */
};

/* On failure nothing is left to release, and no callback comes. */
bool child_start(struct loop *loop, struct child *child, const struct command *command,
                 struct error *error);

/* Stops the child that many seconds from now, in place of any earlier deadline. */
void child_set_deadline(struct child *child, double seconds);

/* For one that has come back from a deadline that its on_deadline heard of. */
void child_clear_timeout(struct child *child);

void child_send(struct child *child, const struct value *request);

/* Closes its input once everything has been sent. */
void child_end_input(struct child *child);

/*
 * Asks the child's group to end, and after a short grace kills it and all that descends from it.
 * One that even this does not end is given up on, so on_exit always comes.
 */
void child_stop(struct child *child);

/* The same without the grace. */
void child_kill(struct child *child);

/* Runs the loop until the child has ended. A stop signal stops it; a second one kills it. */
void child_wait(struct child *child);

/* Applies the loop's stop requests to one child, for owners that run the loop themselves. */
void child_apply_stop_requests(struct child *child);

/* Whether it exited with 0 of its own accord. */
bool child_succeeded(const struct child *child);

/* For a child that has ended, or was never started. */
void child_release(struct child *child);
