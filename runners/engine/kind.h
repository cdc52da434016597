/*
 * The engine's interface for kinds of suite. A kind lists its cases, starts a process for some of
 * them, and turns that process's output into "case started" and "case ended". Deadlines, new
 * processes, reruns and blame are the engine's job, and the same for all kinds.
 */
#pragma once

#include <signal.h>

#include "base/process/child.h"
#include "healthcheck/health.h"
#include "matrix/project/cell.h"
#include "runners/engine/packing/slots.h"

/* The seeds of a cell's shards leave the same remainder when they are divided by this. */
enum { SHARED_SEEDS = 1000 };

/* How a worker gets its jobs. */
enum feeding {
    FEED_ONE,    /* one attempt of one job, judged by its exit status */
    FEED_BATCH,  /* all jobs at the start; its output gives each result */
    FEED_STREAM, /* a request for each job, answered as base/process/message.h says */
};

struct jobs ARRAY_OF(struct job *);

/* What a process holds while it runs, besides its devices, and what it waits for. */
struct claims {
    struct strings locks;
    bool serial;    /* nothing runs beside it */
    int processors; /* how many workers it counts as */
    struct demands slots;
    struct slot_pool *pool; /* where the slots come from */
    struct jobs after;      /* that must have ended first */
};

/* A test that is to run. */
struct job {
    const char *name; /* as the kind gave it; NULL in a suite of one test */
    struct test *test;
    const struct settings *settings;
    struct suite_run *suite;
    bool settled; /* it needs no further attempt */

    /* The kind may set these after suite_add. */
    void *detail;
    enum feeding feeding;
    const void *program;         /* only jobs with the same one share a process */
    const struct claims *claims; /* likewise; or NULL */
    const char *group;           /* neighbours with the same one share a worker; or NULL */
    bool fails_only_alone;       /* a failure in a shared process is judged again in its own */
    const char *file;            /* where it is defined or last failed; or NULL */
    int line;

    struct job_record *record; /* the engine's own */
};

struct suite_run {
    struct arena *arena; /* lasts as long as the run */
    const struct suite *suite;
    const struct settings *settings; /* with those from suite_set_defaults */
    struct environment environment;
    struct jobs jobs;
    bool only_listing; /* no test will run */
    bool sharded;
    int seed;         /* for the framework's random choices; see suite_use_seed */
    bool keeps_going; /* a test is repeated after a failure too */
    bool sanitized;   /* its workers run under compute-sanitizer */
    bool in_sequence; /* of --sequence, so in one process */
    bool rechecking;  /* the current attempts only explain failures, and are not recorded */

    /* The kind may set these within `list`. The run's own options are stronger. */
    int repeat;                        /* how often each test must pass */
    int most_failures;                 /* after which the run starts nothing more; 0 is no limit */
    size_t min_requests, max_requests; /* requests a stream holds, with its current one */
    size_t first_workers;       /* the most that start at once, if the kind adds more later */
    device_set avoided_devices; /* no worker starts on these, unless it needs more than the rest */
    void *state;

    struct suite_record *record; /* the engine's own */
};

/* A process that runs tests. */
struct worker {
    struct suite_run *suite;
    struct arena arena; /* lasts as long as the worker */
    struct environment environment;
    const char *folder; /* empty, and removed after it */
    enum feeding feeding;
    int number;             /* the lowest that no other living worker has */
    struct demands slots;   /* that it was given */
    struct capture *output; /* since its last case ended */

    /* The kind may set these. */
    int rounds; /* how often it runs each of its jobs, if more than once */
    void *state;
};

/* A rerun that the framework itself asks for. */
enum rerun { RERUN_NONE, RERUN_IN_THIS_PROCESS, RERUN_IN_NEW_PROCESS };

/* How a case ended. Its texts need last only as long as the call. */
struct ending {
    struct attempt attempt; /* its time is measured unless it is given */
    bool expected_failure;
    bool damaged;     /* the process must be replaced, whatever the outcome */
    bool has_unwound; /* it unwound from its timeout, so the process can go on */
    bool is_final;    /* another process might hide this failure, so it is not rerun */
    enum rerun rerun;
    const char *errors;  /* what it raised, to be searched in place of its output; or NULL */
    const char *metrics; /* the file that it wrote them to, if not its worker's */
    const struct value *properties;
};

/* How a process ended. */
struct process_end {
    int wait_status;
    bool stopped;   /* by gridci */
    bool timed_out; /* which is why gridci stopped it */
    bool damaged;   /* before it exited, so its later output does not count */
    size_t cases;   /* that it had ended */
    size_t failures;
};

/* Only `name`, `list` and `start` are required. */
struct suite_kind {
    const char *name;
    enum feeding feeding; /* of its jobs, unless it sets another */
    bool one_test;        /* each suite is a single test, so neighbours may run side by side */
    bool parallel;        /* its rules are gridci's own, so `workers` is `auto` unless it is set */
    bool has_own_guards;

    /*
     * For `gridci test -- WORDS`: if the words are a command of this kind, fills in the suite as a
     * project file would. `forced` means that the user named the kind with --as. It runs nothing.
     */
    bool (*from_command)(struct arena *arena, const struct strings *words, bool forced,
                         struct suite *suite);

    /* Calls suite_add for each case. It may run helpers and workers. */
    bool (*list)(struct suite_run *suite, struct error *error);

    /* Called when a job's process is about to start. It may settle the job instead. */
    void (*admit)(struct job *job);

    /* Calls worker_spawn, after any changes to the worker's environment. */
    bool (*start)(struct worker *worker, struct error *error);

    /* A stream gets requests once it is worker_ready, and exits at the end of its input. */
    const struct value *(*request)(struct worker *worker, struct arena *arena, struct job *job);
    void (*on_message)(struct worker *worker, const struct value *message);

    /* Gets all output of any other worker, and adds what is the tests' own to its `output`. */
    void (*read)(struct worker *worker, const char *bytes, size_t length);

    /*
     * Called when a worker has exited. `ending` is the result of the case that it was in or,
     * outside a case, of the worker. The kind may still end cases, or change the ending.
     */
    void (*judge)(struct worker *worker, const struct process_end *end, struct ending *ending);

    /* Called when a worker's attempt at a job has been recorded. */
    void (*recorded)(struct job *job);

    /* Called once after `list`, however that went, when every worker has exited. */
    void (*finish)(struct suite_run *suite);
};

/* These are for `list`. Strings must last as long as the suite's arena. */

/* Adds the case `name`, NULL in a suite of one test. NULL if the user's choice leaves it out. */
struct job *suite_add(struct suite_run *suite, const char *name, void *detail);

/*
 * Adds a case regardless of --tests and shards: one that stands for cases which could not be
 * listed, or a fixture that selected cases need.
 */
struct job *suite_add_unlisted(struct suite_run *suite, const char *name);

/* Whether suite_add would add it. */
bool suite_wants(const struct suite_run *suite, const char *name);

/*
 * Applies settings from the framework's own options, such as pytest's --timeout, before any
 * suite_add. Those that the suite's entry or gridci's options set, as suite_overrides tells, win.
 */
void suite_set_defaults(struct suite_run *suite, const struct settings *layer);
bool suite_overrides(const struct suite_run *suite, enum setting_id id);

/*
 * Applies settings that a test declares itself, as with a marker. Only `overrides` win over them.
 */
void suite_declare(struct job *job, const struct settings *layer);

/* The files that the suite's patterns match, once each, spelled from its folder. */
struct strings suite_files(struct suite_run *suite);

/* How many workers the suite's settings and the machine's memory allow. */
int suite_count_workers(struct suite_run *suite);

/* Starts one more of them, as a stream with no job yet. NULL if there is no room for it. */
struct worker *suite_start_worker(struct suite_run *suite);

/*
 * As suite_devices, but also starts a worker if the devices are of this kind. A driver is slow to
 * start, so if the devices are not yet known, the worker starts while they are being listed.
 */
const struct health *suite_devices_with_worker(struct suite_run *suite, enum device_kind kind);

/* These are for any time. */

/* Records a complete attempt as the job's last, as when the test could not be built. */
void suite_settle(struct job *job, struct attempt attempt);

/* Prepares an attempt that no worker made, and saves `output` unless it passed. */
void suite_complete(struct suite_run *suite, struct attempt *attempt, const char *name,
                    struct capture *output);

/* How many more times `repeat` wants the job to run; at least 1. */
int job_count_rounds(const struct job *job);

/* Whether the job's failure, or its flakiness, counts against the cell. */
bool job_is_red(const struct job *job);

/* suite_stop ends the run early, as a framework may ask. After that nothing more starts. */
void suite_stop(struct suite_run *suite);
bool suite_is_over(const struct suite_run *suite);

/* The loop that the suite's own children run under. suite_wait takes one step of it. */
struct loop *suite_loop(struct suite_run *suite);
void suite_wait(struct suite_run *suite);

/* The cell's devices, listed now if the health check was off. NULL if that halted the run. */
const struct health *suite_devices(struct suite_run *suite);

/* An empty folder that is gone when the run ends, at the latest. */
const char *suite_make_folder(struct suite_run *suite, struct arena *arena, struct error *error);
void suite_remove_folder(struct suite_run *suite, const char *folder);

/* Whether such a folder is unchanged, so that it can be reused. */
bool suite_folder_is_untouched(const char *folder);

/* The path of `name` in the project's .gridci folder. */
const char *suite_private_path(struct suite_run *suite, const char *name, struct error *error);

/* Records that something other than a test went wrong: "suite 'NAME': WHAT: why". */
void suite_problem(struct suite_run *suite, const char *what, const struct attempt *attempt,
                   bool is_usage_error);
void suite_fail(struct suite_run *suite, const struct error *error);

/* These change no verdict. */
void suite_note(struct suite_run *suite, const char *format, ...) PRINTF_LIKE(2);
void suite_version(struct suite_run *suite, const char *name, const char *version);
void suite_quote(struct suite_run *suite, const char *text);

/* Of all the settings that are suggested, the cell ends with the one that would save most. */
void suite_suggest(struct suite_run *suite, double saved_seconds, const char *advice);

/* Returns `seed`, and adds it to the commands that repeat a test. */
int suite_use_seed(struct suite_run *suite);

/* Writes the suite's results as JUnit, in place of a framework's own; NULL writes nothing. */
void suite_write_junit(struct suite_run *suite, const char *path);

/* Starts the process, in the suite's folder unless `folder` names another (absolute) one. */
bool worker_spawn(struct worker *worker, const char *const *arguments, const char *folder,
                  struct error *error);

/* Before worker_spawn: lets the worker's background processes run until the suite ends. */
void worker_leave_services(struct worker *worker);

/* The first of the jobs that it has been given and has not ended, and the next; or NULL. */
struct job *worker_first_job(const struct worker *worker);
struct job *worker_next_job(const struct job *job);

/* Counts those, and the jobs that are queued for it. */
size_t worker_count_jobs(const struct worker *worker);

/* The job whose case it is in, or NULL. */
struct job *worker_current_job(const struct worker *worker);

/* Names the process, within the worker's group, that unwinds its current case on these signals. */
enum { WORKER_TIMEOUT_SIGNAL = SIGXCPU, WORKER_STOP_SIGNAL = SIGINT };
void worker_set_main_process(struct worker *worker, pid_t process);

/* Gives a case that has caught the timeout signal this long to end. */
void worker_let_unwind(struct worker *worker, double seconds);

/*
 * worker_detach takes a worker that has had no job out of scheduling, and leaves it running for the
 * kind's own use. worker_wait ends its input, and returns when it has exited.
 */
void worker_detach(struct worker *worker);
void worker_wait(struct worker *worker);

void worker_send(struct worker *worker, const struct value *request);
void worker_ready(struct worker *worker);

/* Replaces the engine's deadline, until the next case starts or ends. */
void worker_set_deadline(struct worker *worker, double seconds);

/* False if the job is not this worker's, or if the worker's results no longer count. */
bool worker_case_started(struct worker *worker, struct job *job);
void worker_case_ended(struct worker *worker, const struct ending *ending);

/* Stops the worker and ignores how it exits. Its jobs are requeued, with no attempt recorded. */
void worker_discard(struct worker *worker);
