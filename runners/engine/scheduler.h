/*
 * What to do next, as a pure function of what waits and what runs. It starts no process, reads no
 * clock and changes nothing; engine.c carries its actions out.
 */
#pragma once

#include <sys/queue.h>

#include "runners/engine/job.h"

enum sharing {
    SHARING_FREELY,      /* its process may run other jobs as well */
    SHARING_OWN_PROCESS, /* a new one, which runs nothing else */
    SHARING_NOTHING,     /* nor does any other run beside it */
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
    WORKER_DAMAGED,  /* it is on its way out, and nothing that it says counts any more */
    WORKER_GONE,
};

/* A worker, as far as the scheduler knows it. */
struct seat {
    enum worker_state state;
    const struct profile *profile;
    enum sharing sharing;
    device_set devices; /* that it works on; it may see more */
    bool has_had_jobs;
    struct job_list sent;    /* that the process knows of */
    struct job_list reserve; /* that are meant for it, and that another stream may take over */
    TAILQ_ENTRY(seat) link;
};

struct machine {
    int devices;
    device_set lost;
    device_set single;           /* that admit only one process at a time */
    double memory[MOST_DEVICES]; /* that is free on each; 0 if nobody knows */
    bool is_host;                /* whose memory counts only against what tests have stated */
};

struct schedule {
    TAILQ_HEAD(, chunk) waiting;
    TAILQ_HEAD(, seat) seats;
    struct machine machine;
    bool over; /* nothing more is to start */
};

struct action {
    enum action_type {
        ACTION_WAIT,
        ACTION_START,   /* a worker for `chunk`, on `devices` */
        ACTION_ADOPT,   /* `chunk` becomes the reserve of `seat` */
        ACTION_STEAL,   /* the reserve of `victim`, from `job` on, becomes that of `seat` */
        ACTION_FEED,    /* `seat` is sent the first job of its reserve */
        ACTION_CLOSE,   /* `seat` gets no more */
        ACTION_TOO_FEW, /* `chunk` wants more devices than the machine has */
        ACTION_LOST,    /* or than are left of them */
    } type;
    struct chunk *chunk;
    struct seat *seat, *victim;
    struct job *job;
    device_set devices;
};

struct action scheduler_next(const struct schedule *schedule);

/* Whether a worker for this chunk has room now: ACTION_START, or one of the reasons why not. */
struct action scheduler_place(const struct schedule *schedule, struct chunk *chunk);
