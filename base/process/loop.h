/*
 * The poll loop: descriptors, timers, ended processes and signals. A process has at most one.
 * Callers own what they register, and may add or remove anything from within a callback.
 */
#pragma once

#include <sys/queue.h>
#include <sys/types.h>

#include "base/error.h"

struct watch {
    int descriptor;
    short events; /* POLLIN or POLLOUT */
    void (*ready)(void *owner);
    void *owner;

    bool active, due;
    LIST_ENTRY(watch) link;
};

struct timer {
    void (*expired)(void *owner); /* NULL just to make loop_step return */
    void *owner;

    bool active;
    double when;
    LIST_ENTRY(timer) link;
};

struct exit_watch {
    pid_t process;
    void (*exited)(void *owner, int wait_status);
    void *owner;

    bool active;
    LIST_ENTRY(exit_watch) link;
};

struct loop {
    int stop_signal;   /* the first SIGINT, SIGTERM, SIGHUP or SIGQUIT, or 0 */
    int stop_requests; /* one for each of those, and any that the owner adds; two mean "now" */

    struct watch signals;
    struct timer pause;
    LIST_HEAD(, watch) watches;
    LIST_HEAD(, timer) timers;
    LIST_HEAD(, exit_watch) exits;
};

/* The signals that ask a run to stop; ends with 0. */
extern const int loop_stop_signals[];

/* Takes over this process's signals, so that children start with none ignored or blocked. */
bool loop_open(struct loop *loop, struct error *error);

/*
 * Waits until something happens, and calls back. Descriptors come first, then exits, then timers:
 * a process that finished in time is never late because this one was.
 */
void loop_step(struct loop *loop);

/* Keeps the loop going for that long, or until a stop is requested. */
void loop_pause(struct loop *loop, double seconds);

/* Adding a watch twice, or removing it twice, is harmless. */
void loop_watch(struct loop *loop, struct watch *watch);
void loop_unwatch(struct watch *watch);

/* A timer fires once. Setting one that is running moves it. */
void loop_set_timer(struct loop *loop, struct timer *timer, double seconds);
void loop_cancel_timer(struct timer *timer);

void loop_watch_exit(struct loop *loop, struct exit_watch *watch);
void loop_unwatch_exit(struct exit_watch *watch);

/* Makes a closed pipe or a limit on files' size an error of the write. loop_open does it too. */
void loop_ignore_write_signals(void);
