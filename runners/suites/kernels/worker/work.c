/* The worker: it opens the device once, and then runs case after case. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/message.h"
#include "runners/engine/helper.h"
#include "runners/output/metrics.h"
#include "runners/suites/kernels/children.h"
#include "runners/suites/kernels/worker/benchmark.h"
#include "runners/suites/kernels/worker/explain.h"
#include "runners/suites/kernels/worker/loader.h"

enum { ENTRY_SIZE = PATH_MAX + 32 }; /* of a variable whose value is a path */

/* What a benchmark took, in case it is another's baseline. */
struct timing {
    const struct gc_test_ *test;
    size_t number;
    double seconds;
};

/* What stays from case to case. */
struct worker_state {
    struct arena arena;
    struct loader loader;
    struct ARRAY_OF(struct timing) timings;
};

/* With setenv, every value would stay in memory, and each later call would search them. */
static void put_variable(char entry[static ENTRY_SIZE], const char *name, const char *value)
{
    snprintf(entry, ENTRY_SIZE, "%s=%s", name, value);
    putenv(entry);
}

/* A baseline that is timed only for another case reports no metrics. */
static void set_file_variables(const struct value *request, bool with_metrics)
{
    static char entries[3][ENTRY_SIZE];
    const char *folder = value_get_text(request, "folder", "");
    put_variable(entries[0], "TMPDIR", folder);
    put_variable(entries[1], "TEST_TMPDIR", folder);
    put_variable(entries[2], METRICS_VARIABLE,
                 with_metrics ? path_join(&session.arena, folder, METRICS_FILE) : "/dev/null");
}

/* `which` has the number and the kernels: it is the request, or its baseline. */
static const struct gc_test_ *prepare(struct worker_state *state, const struct value *request,
                                      const struct value *which, struct error *error)
{
    const struct gc_test_ *test = loader_find_test(&state->loader, request, error);
    if (!test)
        return NULL;
    session.options = (struct session_options){
        .executor = state->loader.executor,
        .architecture = value_get_text(request, "architecture", ""),
        .seed = (uint64_t)value_get_number(request, "seed", 0),
        .guards = value_get_number(request, "guards", 1) != 0,
        .sanitized = value_get_flag(request, "sanitized"),
        .relaunches = (int)value_get_number(request, "relaunches", 0),
        .devices = (int)value_get_number(request, "devices", 1),
        .timed = cases_find_clause(test, gc_benchmark_clause_) != NULL,
        .faulted_batch = (size_t)value_get_number(request, "faulted-batch", 0),
    };
    set_file_variables(request, which == request);
    return loader_bind_kernels(&state->loader, test, value_get(which, "kernels"), error) ? test
                                                                                         : NULL;
}

static void run(struct worker_state *state, const struct gc_test_ *test, const struct value *which)
{
    size_t number = (size_t)value_get_number(which, "number", 0);
    struct test_case test_case = cases_select(&session.arena, test, number);
    session_run(test, test_case.name, test_case.values);
    if (session.seconds > 0)
        array_push(&state->arena, &state->timings, {test, number, session.seconds});
}

static bool is_undamaged(void)
{
    return outcome_is_plain(session.outcome) && !session.damaged;
}

/* 0 if this worker has not timed it. */
static double seconds_of(const struct worker_state *state, const struct gc_test_ *test,
                         const struct value *which)
{
    array_each (timing, &state->timings)
        if (timing->test == test && (double)timing->number == value_get_number(which, "number", 0))
            return timing->seconds;
    return 0;
}

/*
 * Times are compared only within one process, so a baseline that this worker has not timed runs
 * now. Its own case reports any failure. Returns false if it damages the worker.
 */
static bool compare_with_baseline(struct worker_state *state, const struct gc_test_ *test,
                                  const struct value *request)
{
    const struct value *baseline = value_get(request, "baseline");
    double seconds = session.seconds;
    struct error error;
    if (seconds_of(state, test, baseline) == 0) {
        session_clear();
        if (!prepare(state, request, baseline, &error))
            return false;
        run(state, test, baseline);
    }
    set_file_variables(request, true);
    if (seconds_of(state, test, baseline) > 0)
        benchmark_write_speed_up(seconds, seconds_of(state, test, baseline), &error);
    return is_undamaged();
}

/* A provisional outcome stands unless another follows, whatever becomes of this process. */
static void report(bool provisional)
{
    struct value *message = value_map(&session.arena);
    value_put_text(&session.arena, message, "outcome", outcome_names[session.outcome]);
    value_put_text(&session.arena, message, "message", session.message);
    value_put_text(&session.arena, message, "file", session.failed_at.file);
    if (session.failed_at.file)
        value_put_number(&session.arena, message, "line", session.failed_at.line);
    value_put_flag(&session.arena, message, "provisional", provisional);
    value_put_flag(&session.arena, message, "damaged", !is_undamaged());
    message_send(message);
}

/* False when the worker is to exit, as it must after a failure that has damaged it. */
static bool serve(struct worker_state *state, const struct value *request, bool is_next_case)
{
    /* Loading may compile, as it does PTX, so it comes before the case's own deadline starts. */
    struct error error;
    const struct gc_test_ *test = prepare(state, request, request, &error);
    if (!test) {
        session.outcome = outcome_of_error(&error);
        session.message = error.message;
        session.damaged = true;
        report(false);
        return false;
    }
    if (!is_next_case) {
        struct value *started = value_map(&session.arena);
        value_put(&session.arena, started, "started", value_boolean(true));
        message_send(started);
    }

    run(state, test, request);
    if (session.outcome == OUTCOME_PASSED && session.seconds > 0 &&
        value_get(request, "baseline")) {
        report(true);
        session.damaged = !compare_with_baseline(state, test, request);
        session.outcome = OUTCOME_PASSED;
        session.message = session.failed_at.file = NULL;
        report(false);
        return is_undamaged();
    }
    if (session.outcome == OUTCOME_DEVICE_FAULT) {
        report(true);
        explain_fault(request);
    }
    report(session.options.sanitized);
    return is_undamaged() && !session.options.sanitized;
}

/* Returning memory to the system after each case would double a small case's time. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

static void serve_all(struct worker_state *state)
{
    SCOPED_ARENA(whole_arena);
    const struct value *whole = &value_null; /* the last full request */
    keep_freed_memory();
    for (;;) {
        SCOPED_ARENA(arena);
        const struct value *received = message_receive(&arena);
        if (!received)
            return;
        bool is_next_case = !value_get(received, "library");
        struct value *request = value_copy(&arena, is_next_case ? whole : received);
        value_put_all(&arena, request, received);
        if (!serve(state, request, is_next_case))
            return;
        session_clear();
        if (!is_next_case) {
            struct arena previous = whole_arena;
            whole_arena = arena;
            arena = previous;
            whole = received;
        }
    }
}

/* The first process has printed all that the case prints. */
static bool rerun_to_explain(struct worker_state *state, const char *text, struct error *error)
{
    SCOPED_DESCRIPTOR(null_device) = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(null_device, STDOUT_FILENO);
    dup2(null_device, STDERR_FILENO);
    const struct value *request =
        json_parse(&state->arena, text, strlen(text), (struct position){0}, error);
    const struct gc_test_ *test = request ? prepare(state, request, request, error) : NULL;
    if (test)
        run(state, test, request);
    return error_set(error, STATUS_FAILED, "the case did not reach the same launch this time");
}

/* Another run's health check takes all of a device's memory for a moment. */
static bool open_with_retries(const struct executor *executor, struct error *error)
{
    enum { MOST_TRIES = 20, PAUSE_MICROSECONDS = 100000 };
    for (int tries = 1; !executor->open(0, error); tries++) {
        if (error->cause != CAUSE_OUT_OF_MEMORY || tries == MOST_TRIES)
            return false;
        usleep(PAUSE_MICROSECONDS);
    }
    return true;
}

bool kernels_work_main(const char *const *arguments, struct error *error)
{
    static struct worker_state state;
    if (!(state.loader.executor = executor_named(arguments[0], error)))
        return false;
    if (arguments[1])
        return rerun_to_explain(&state, arguments[1], error);
    if (open_with_retries(state.loader.executor, error))
        serve_all(&state);
    else if (message_receive(&state.arena))
        helper_report(OUTCOME_MACHINE, error->message);
    return true;
}
