/*
 * The result of one try at a cell, as plain data. A running cell builds it by applying events
 * (event.h), and the readers of files.h fill in the same structure.
 */
#pragma once

#include "base/data/value.h"
#include "results/metrics/metric.h"

/* Their order is that of outcome_names and means nothing else: ask the predicates below. */
enum outcome {
    OUTCOME_PASSED,
    OUTCOME_SKIPPED,
    OUTCOME_FAILED,
    OUTCOME_TIMEOUT,
    OUTCOME_CRASHED,
    OUTCOME_DEVICE_FAULT,
    OUTCOME_OUT_OF_MEMORY,
    OUTCOME_MACHINE,
    OUTCOME_INTERRUPTED,
};

/* Why a failed attempt does not count against its test. */
enum excuse {
    EXCUSE_NONE,
    EXCUSE_CROWDED, /* it ran out of memory beside another worker */
    EXCUSE_KILLED,  /* by a SIGKILL that gridci did not send */
    EXCUSE_SHARED,  /* it shared a process, where its framework would have given it its own */
    EXCUSE_VICTIM,  /* another test had failed in its process, and it passed in a new one */
    EXCUSE_DEVICE,  /* its device turned out to be broken; the outcome becomes the machine's */
    EXCUSE_GUARDS,  /* it cannot run with guards, and passed without */
};

enum test_status {
    TEST_NOT_RUN,
    TEST_PASSED,
    TEST_FLAKY,
    TEST_FAILED,
    TEST_SKIPPED,
    TEST_STATUSES
};

enum cell_state {
    CELL_PASSED,
    CELL_FAILED,
    CELL_MACHINE,
    CELL_INTERRUPTED,
    CELL_MISSING, /* planned, but it left no result */
    CELL_NOT_RUN, /* left out on purpose, as on a machine without its devices */
};

enum blame { BLAME_CODE, BLAME_MACHINE };

/* Their names in files and messages; each list ends with NULL. */
extern const char *const outcome_names[];
extern const char *const excuse_names[];
extern const char *const test_status_names[];
extern const char *const cell_state_names[];
extern const char *const blame_names[];

/* Bit N stands for the device with index N. */
typedef uint64_t device_set;
enum { MOST_DEVICES = 64 };

/* The cases that its process had run before a test failed there, and not in a new one. */
struct predecessors {
    struct strings latest; /* the ids of the last few */
    const char *sequence;  /* a file in the results folder with them all, for --sequence; or NULL */
};

struct attempt {
    enum outcome outcome;
    double seconds;
    const char *message; /* one line on why, or NULL */
    const char *log;     /* a path within the results folder, or NULL */
    device_set devices;
    enum excuse excused;
    bool is_sample; /* a round of --keep-going, which a later pass does not make up for */
    const struct predecessors *predecessors; /* or NULL */
};
struct attempts ARRAY_OF(struct attempt);

/* What an attempt reports about its test, besides the outcome. */
struct test_details {
    const char *file;      /* where it failed, from its suite's folder; or NULL */
    int line;              /* or 0 */
    bool expected_failure; /* so although it is skipped, it ran */
    struct metrics metrics;
    const char *benchmark_error;    /* of the first of its benchmarks that had one; not stored */
    const struct value *properties; /* a map of strings that it recorded, or NULL */
};

struct test {
    const char *id;
    const char *suite; /* the name that its id starts with; NULL if it was read from a file */
    bool quarantined;
    enum test_status status; /* not run until its last attempt has ended */
    struct attempts attempts;
    struct test_details details;
};
struct tests ARRAY_OF(struct test *);

struct step_result {
    const char *phase; /* "setup", "activate" or "check" */
    const char *name;
    struct attempts attempts;
};

/* A reason for the cell not to pass, other than a failed test. */
struct problem {
    enum blame blame;
    const char *message;
    const char *log;     /* or NULL */
    bool is_usage_error; /* an option or a file is at fault, which exits 2 */
};
struct problems ARRAY_OF(struct problem);

struct tally {
    size_t of[TEST_STATUSES];
    size_t quarantined;       /* among the failed */
    size_t expected_failures; /* among the skipped */
};

/* What is known of the job that made one try at a cell. Zero is "unknown". */
struct job_facts {
    int attempt; /* from 1; of the tries at a cell, the highest counts */
    const char *runner;
    const char *url;
    double queue_seconds;
    double seconds;       /* for which it held the runner */
    double setup_seconds; /* of those, outside gridci; from the history, with the cell's steps */
};

/* Where a result says that it was made. Any of these may be NULL. */
struct run_origin {
    const char *key; /* the same for all tries at one run: on GitHub, the run's id */
    const char *branch;
    const char *commit;
    const char *url;
};

/*
 * A one-off run tests something other than its branch does: a working tree, another commit, or with
 * other options. It gets a branch of its own, by a name that git does not allow.
 */
#define ONE_OFF_BRANCH "one-off "

/* The branches to which `dispatch --worktree` pushes. */
#define TEMPORARY_BRANCH "gridci-worktree/"

enum { LARGEST_SEED = 999999999 };

struct cell_result {
    const char *name;
    const char *shard;          /* such as "2/4", or NULL */
    const struct value *matrix; /* or NULL */
    enum cell_state state;
    const char *reason; /* why it did not pass, where its tests do not tell; or NULL */
    struct job_facts job;
    bool superseded; /* by another try */
    bool optional;   /* whatever came of it, the run does not fail for it */

    /* The rest is known only of a try that left a result. */
    const char *digest; /* of the file that it was read from */
    const char *folder; /* that holds its logs; NULL if an attempt's `log` is the text itself */
    struct run_origin origin;
    double started;             /* in seconds since 1970 */
    int seed;                   /* from which its suites took theirs, or 0 */
    struct strings options;     /* of gridci test, that changed how its tests ran */
    int signal;                 /* that interrupted it, or 0 */
    bool partial;               /* it was not meant to run every test, or did not get as far */
    bool foreign;               /* another tool made it */
    bool untested;              /* it tested nothing, which is for the whole run to judge */
    size_t elsewhere;           /* tests that it left to other shards */
    const struct value *health; /* or NULL */
    const char *device;         /* the model, or NULL */
    int gpus;
    const struct value *versions; /* or NULL */
    struct ARRAY_OF(struct step_result) steps;
    struct tests tests;
    struct tally tally; /* of `tests`, also where the history has left them out */
    struct problems problems;
    struct strings notes;
    const struct value *comparison; /* with another commit, as its keys in result.json; or NULL */

    int64_t row, test_list, failures; /* in the history, if that is where it comes from */
};
struct cell_results ARRAY_OF(struct cell_result *);

/* Whether the test ran to its end without failing. */
static inline bool outcome_is_clean(enum outcome outcome)
{
    return outcome == OUTCOME_PASSED || outcome == OUTCOME_SKIPPED;
}

/* Whether it counts against the code. */
static inline bool outcome_is_failure(enum outcome outcome)
{
    return !outcome_is_clean(outcome) && outcome != OUTCOME_MACHINE &&
           outcome != OUTCOME_INTERRUPTED;
}

/* Whether it is one of the three that a test gives itself, by returning or by exiting. */
static inline bool outcome_is_plain(enum outcome outcome)
{
    return outcome_is_clean(outcome) || outcome == OUTCOME_FAILED;
}

static inline bool attempt_counts_against(const struct attempt *attempt)
{
    return outcome_is_failure(attempt->outcome) && !attempt->excused;
}

/* Its message, or else its outcome. */
const char *attempt_reason(const struct attempt *attempt);

/* The id without its suite's name, unless that is all of it. */
const char *test_name(const struct test *test);

/* NULL if it has no attempt. */
const struct attempt *test_last_attempt(const struct test *test);

/* The attempt that makes a test failed or flaky; NULL for any other test. */
const struct attempt *test_last_failure(const struct test *test);

size_t test_count_failures(const struct test *test);

/* The time of its last attempt, or 0. */
double test_seconds(const struct test *test);

/* The status that its attempts give it, if there is no further one. */
enum test_status test_conclude(const struct test *test);

void test_add_attempt(struct arena *arena, struct test *test, struct attempt attempt);

/* `change` is 1 to count the test, and -1 to take it out again. */
void tally_count(struct tally *tally, const struct test *test, int change);

/* Counts the tests of one suite. */
struct tally tally_of_suite(const struct cell_result *result, const char *suite);

/* Whether any of them ran, and says something of the code. */
bool tally_has_tested(const struct tally *tally);

/* Such as "2 failed, 40 passed". */
const char *tally_text(struct arena *arena, const struct tally *tally);

/* Sets `health`, and what follows from it. */
void cell_result_set_health(struct cell_result *result, const struct value *health);

/* Ranks states by how urgently they need attention; a failure of the code is highest. */
int cell_state_severity(enum cell_state state);

/* Derives the state from its signal, tests and problems. */
enum cell_state cell_result_decide(const struct cell_result *result);

/* The 4 of shard "2/4". 0 if it is no shard, or a part with some other kind of name. */
size_t cell_result_shards(const struct cell_result *result);

/* "name", or "name (2/4)" for a shard. */
const char *cell_result_title(struct arena *arena, const struct cell_result *result);
