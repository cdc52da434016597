/*
 * Decides what to do next, as a pure function of the waiting jobs and the running workers. It
 * starts no process, reads no clock and changes nothing; engine.c performs its actions.
 */
#pragma once

#include <sys/queue.h>

#include "runners/engine/job.h"

enum sharing {
    SHARING_FREELY,      /* its process may run other jobs as well */
    SHARING_OWN_PROCESS, /* a new one, which runs nothing else */
    SHARING_NOTHING,     /* likewise, and no other worker runs meanwhile */
};

/* Jobs with one profile that are meant for one process, in order. */
struct chunk {
    const struct profile *profile;
    enum sharing sharing;
    struct job_list jobs;
    TAILQ_ENTRY(chunk) link;
};

enum worker_state {
    WORKER_UNPLACED, /* started before the devices were known; nothing that it does counts yet */
    WORKER_STARTING, /* a stream that cannot take requests yet */
    WORKER_OPEN,     /* a stream that can */
    WORKER_CLOSED,   /* it has all the jobs that it will get */
    WORKER_DAMAGED,  /* it is exiting, and its results no longer count */
    WORKER_GONE,
};

/* What the scheduler knows of a worker: its state, and the jobs that are assigned to it. */
struct worker_queue {
    enum worker_state state;
    const struct profile *profile;
    enum sharing sharing;
    device_set devices; /* that it works on; it may see more */
    bool is_used;
    struct job_list sent;    /* that the process knows of */
    struct job_list reserve; /* not yet sent, so another stream may steal them */
    TAILQ_ENTRY(worker_queue) link;
};

struct machine {
    int devices;
    device_set lost;
    device_set single;           /* that admit only one process at a time */
    double memory[MOST_DEVICES]; /* free bytes on each; 0 if unknown */
    bool is_host;                /* then memory limits only the tests that set `vram` */
};

struct schedule {
    TAILQ_HEAD(, chunk) waiting;
    TAILQ_HEAD(, worker_queue) queues;
    struct machine machine;
    bool over; /* nothing more is to start */
};

struct action {
    enum action_type {
        ACTION_WAIT,
        ACTION_START,   /* a worker for `chunk`, on `devices` */
        ACTION_ADOPT,   /* `chunk` becomes the reserve of `queue` */
        ACTION_STEAL,   /* the reserve of `victim`, from `job` on, becomes that of `queue` */
        ACTION_FEED,    /* `queue` is sent the first job of its reserve */
        ACTION_CLOSE,   /* `queue` gets no more */
        ACTION_TOO_FEW, /* `chunk` wants more devices than the machine has */
        ACTION_LOST,    /* or more than are still healthy */
    } type;
    struct chunk *chunk;
    struct worker_queue *queue, *victim;
    struct job *job;
    device_set devices;
};

struct action scheduler_next(const struct schedule *schedule);

/* Whether a worker for this chunk has room now: ACTION_START, or one of the reasons why not. */
struct action scheduler_place(const struct schedule *schedule, struct chunk *chunk);
