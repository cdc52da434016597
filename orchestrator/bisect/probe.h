/* One run of the cell at one commit, and as much of its result as a bisection needs. */
#pragma once

#include "orchestrator/bisect/rates.h"
#include "results/run.h"

enum probe_state {
    PROBE_PENDING,
    PROBE_ENDED,
    PROBE_FAULTED, /* by the machine, at every retry */
};

struct probe_test {
    const char *id;
    struct counts counts;
    const char *message; /* of its last failure, or NULL */
    bool unstarted;      /* it failed without running, as when its file does not compile */
};
struct probe_tests ARRAY_OF(struct probe_test);

struct probe {
    const char *commit;
    int round;    /* 0 while ends are confirmed */
    int attempts; /* each test runs until it has passed that often, or failed that often */
    int seed; /* the same for all probes, as a test that it decides would seem not to be flaky */
    const char *only_test; /* in place of the question's tests, or NULL */
    double threshold;      /* for a comparison, or 0 */

    enum probe_state state;
    const char *problem;         /* what failed other than a test, or NULL */
    struct probe_tests tests;    /* those that passed or failed, by id */
    struct values against;       /* as in result.json */
    const char *foreign_file;    /* of the project's, but not the commit's, that it ran; or NULL */
    double seconds;              /* that one attempt at each of them takes */
    const char *results;         /* the run's address or the results folder; or NULL */
    const char *runner, *device; /* or NULL */
    const struct value *versions, *matrix; /* or NULL */
};
struct probes ARRAY_OF(struct probe *);

/* What a probe says of its commit. */
struct commit_verdict {
    struct counts counts; /* none if the commit is skipped */
    const char *reason;   /* for its failures, or for the skip; or NULL */
};

/* Ends the probe with the cell's results, which are copied. */
void probe_take_run(struct arena *arena, struct probe *probe, const struct matrix_run *run);

/* NULL if the test neither passed nor failed. */
const struct probe_test *probe_find_test(const struct probe *probe, const char *id);

/* "ID: MESSAGE". */
const char *probe_test_failure(struct arena *arena, const struct probe_test *test);

struct value *probe_to_value(struct arena *arena, const struct probe *probe);
struct probe *probe_from_value(struct arena *arena, const struct value *map);
