/*
 * All that a kind of suite sees of the engine. A kind lists its cases, starts a process for some of
 * them, and turns what that says into "case started" and "case ended". Deadlines, new processes,
 * reruns and blame are the engine's, and the same for all. A new kind is a file and a line in
 * runners/suites/kinds.c.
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
    FEED_ONE,    /* it is one attempt of one job, judged by how it exits */
    FEED_BATCH,  /* it is given them all as it starts, and its output says how each one went */
    FEED_STREAM, /* it is sent a request for each, and answers as base/process/message.h says */
};

struct jobs ARRAY_OF(struct job *);

/* What a process holds while it runs, besides its devices, and what it waits for. */
struct claims {
    struct strings locks;
    bool serial;    /* nothing runs beside it */
    int processors; /* how many workers it counts as */
    struct demands slots;
    struct slot_pool *pool; /* that those come from */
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
    const char *group;           /* neighbours with the same one are not parted; or NULL */
    bool fails_only_alone;       /* a failure in a shared process is judged again in its own */
    const char *file;            /* where it is, or has just failed; or NULL */
    int line;

    struct job_record *record; /* the engine's own */
};

struct suite_run {
    struct arena *arena; /* lasts as long as the run */
    const struct suite *suite;
    const struct settings *settings; /* the suite's, with what suite_adopt has added */
    struct environment environment;
    struct jobs jobs;
    bool only_listing; /* no test will run */
    bool sharded;
    int seed;         /* for whatever the kind would leave to chance; see suite_use_seed */
    bool keeps_going; /* a test is repeated after a failure too */
    bool sanitized;   /* its workers run under compute-sanitizer */
    bool in_sequence; /* of --sequence, so in one process */
    bool trying;      /* the attempts that are being made only explain failures, and are not kept */

    /* The kind may set these within `list`. The run's own options are stronger. */
    int repeat;                   /* how often each test must pass */
    int most_failures;            /* after which the run starts nothing more; 0 is no limit */
    size_t least_lead, most_lead; /* how many requests a stream holds, its current one included */
    size_t first_workers; /* the most that its jobs are dealt to, if it starts more by itself */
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

/* The framework's own wish to run a failed test again. */
enum rerun { RERUN_NONE, RERUN_IN_THIS_PROCESS, RERUN_IN_NEW_PROCESS };

/* How a case ended. Its texts need last only as long as the call. */
struct ending {
    struct attempt attempt; /* its time is measured unless it is given */
    bool expected_failure;
    bool damaged;     /* the process is unfit for more, though the outcome does not say so */
    bool has_unwound; /* from its timeout, so that alone does not damage the process */
    bool is_final;    /* another process might not show this failure, so it gets no other try */
    enum rerun rerun;
    const char *errors;  /* what it raised, to be searched in place of its output; or NULL */
    const char *metrics; /* the file that it wrote them to, if not its worker's */
    const struct value *properties;
};

/* How a process ended. */
struct process_end {
    int wait_status;
    bool stopped;   /* by gridci */
    bool timed_out; /* which was why */
    bool damaged;   /* before that, so nothing that it has said or done since then counts */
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
     * For `gridci test -- WORDS`: if they are this kind's, fills in the suite as a project file
     * would have. With `insisted` the user has said that they are. It runs nothing.
     */
    bool (*from_command)(struct arena *arena, const struct strings *words, bool insisted,
                         struct suite *suite);

    /* Calls suite_add for each case. It may run helpers and workers. */
    bool (*list)(struct suite_run *suite, struct error *error);

    /* Called when a job's process is about to start. It may settle the job instead. */
    void (*admit)(struct job *job);

    /* Calls worker_spawn, after any changes to the worker's environment. */
    bool (*start)(struct worker *worker, struct error *error);

    /* A stream gets requests once it is worker_ready, and exits at the end of its input. */
    const struct value *(*request)(struct worker *worker, struct arena *arena, struct job *job);
    void (*hear)(struct worker *worker, const struct value *message);

    /* Gets all output of any other worker, and adds what is the tests' own to its `output`. */
    void (*read)(struct worker *worker, const char *bytes, size_t length);

    /*
     * Called when a worker has exited, with what that amounts to for the case that it was in or,
     * outside one, for the worker. It may still end cases, or change the ending.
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
 * Adds a case whatever tests and shard were chosen: one that stands for several which could not be
 * listed, or a fixture that chosen ones need.
 */
struct job *suite_add_unlisted(struct suite_run *suite, const char *name);

/* Whether suite_add would add it. */
bool suite_wants(const struct suite_run *suite, const char *name);

/*
 * Before any suite_add: settings from the framework's own options, such as pytest's --timeout.
 * They yield to the suite's entry and to gridci's options, of which suite_insists tells.
 */
void suite_adopt(struct suite_run *suite, const struct settings *layer);
bool suite_insists(const struct suite_run *suite, enum setting_id id);

/* Settings that a test declares itself, as by a marker. They yield only to `overrides`. */
void suite_declare(struct job *job, const struct settings *layer);

/* The files that the suite's patterns match, once each, spelled from its folder. */
struct strings suite_files(struct suite_run *suite);

/* How many workers the suite's settings and the machine's memory allow. */
int suite_count_workers(struct suite_run *suite);

/* Starts one more of them, as a stream with no job yet. NULL if there is no room for it. */
struct worker *suite_start_worker(struct suite_run *suite);

/*
 * As suite_devices, but if they are of this kind a worker is started too. Starting a driver takes
 * long, so where the devices have yet to be looked for, the two go on together.
 */
const struct health *suite_devices_with_worker(struct suite_run *suite, enum device_kind kind);

/* These are for any time. */

/* Records a complete attempt as the job's last, as when the test could not be built. */
void suite_settle(struct job *job, struct attempt attempt);

/* Makes an attempt that no worker has made fit to keep, and saves `output` unless it passed. */
void suite_complete(struct suite_run *suite, struct attempt *attempt, const char *name,
                    struct capture *output);

/* How often it is yet to run, for `repeat`; at least once. */
int job_count_rounds(const struct job *job);

/* Whether the job's failure, or its flakiness, counts against the cell. */
bool job_is_red(const struct job *job);

/* Whether to start nothing more, and a framework's own word that it is so. */
void suite_stop(struct suite_run *suite);
bool suite_is_over(const struct suite_run *suite);

/* The loop that the suite's own children run under. suite_wait takes one step of it. */
struct loop *suite_loop(struct suite_run *suite);
void suite_wait(struct suite_run *suite);

/* The cell's devices, looked for now if the health check was off. NULL has halted the run. */
const struct health *suite_devices(struct suite_run *suite);

/* An empty folder that is gone when the run ends, at the latest. */
const char *suite_make_folder(struct suite_run *suite, struct arena *arena, struct error *error);
void suite_remove_folder(struct suite_run *suite, const char *folder);

/* Whether such a folder is still as it was made, so that it can serve again as it is. */
bool suite_folder_is_untouched(const char *folder);

/* The path of `name` in the project's .gridci folder. */
const char *suite_private_path(struct suite_run *suite, const char *name, struct error *error);

/* Records that something other than a test went wrong: "suite 'NAME': WHAT: why". */
void suite_problem(struct suite_run *suite, const char *what, const struct attempt *attempt,
                   bool wrong_call);
void suite_fail(struct suite_run *suite, const struct error *error);

/* These change no verdict. */
void suite_note(struct suite_run *suite, const char *format, ...) PRINTF_LIKE(2);
void suite_version(struct suite_run *suite, const char *name, const char *version);
void suite_quote(struct suite_run *suite, const char *text);

/* Of all the settings that are suggested, the cell ends with the one that would save most. */
void suite_suggest(struct suite_run *suite, double saved_seconds, const char *advice);

/* Gives `seed`, and puts it in the commands that repeat a test. */
int suite_use_seed(struct suite_run *suite);

/* Writes the suite's results as JUnit, in place of a framework's own; NULL writes nothing. */
void suite_write_junit(struct suite_run *suite, const char *path);

/* Starts the process, in the suite's folder unless `folder` names another (absolute) one. */
bool worker_spawn(struct worker *worker, const char *const *arguments, const char *folder,
                  struct error *error);

/* Before that: what it starts in the background may go on until the suite ends. */
void worker_leave_services(struct worker *worker);

/* The first of the jobs that it has been given and has not ended, and the next; or NULL. */
struct job *worker_first_job(const struct worker *worker);
struct job *worker_next_job(const struct job *job);

/* Those, and the ones that it is yet to be sent. */
size_t worker_count_jobs(const struct worker *worker);

/* The job whose case it is in, or NULL. */
struct job *worker_current_job(const struct worker *worker);

/* Names the process, within the worker's, that unwinds the case it is in at these signals. */
enum { WORKER_TIMEOUT_SIGNAL = SIGXCPU, WORKER_STOP_SIGNAL = SIGINT };
void worker_heeds_signals(struct worker *worker, pid_t process);

/* Gives a case that has heeded the first of them that long to end. */
void worker_let_unwind(struct worker *worker, double seconds);

/*
 * Makes a worker that has had no job a process of the kind's own, which takes no room and is left
 * running. The second ends its input, and returns when it has gone.
 */
void worker_step_aside(struct worker *worker);
void worker_wait(struct worker *worker);

void worker_send(struct worker *worker, const struct value *request);
void worker_ready(struct worker *worker);

/* In place of the deadline that the engine has set, until the next case starts or ends. */
void worker_set_deadline(struct worker *worker, double seconds);

/* False if it is not the worker's job, or nothing that the worker does counts any more. */
bool worker_case_started(struct worker *worker, struct job *job);
void worker_case_ended(struct worker *worker, const struct ending *ending);

/* Blames nobody for however the process ends now. Its jobs go back to wait, with no attempt. */
void worker_dismiss(struct worker *worker);
