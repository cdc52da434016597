/*
 * Processes that a suite needs before its tests, such as compilers and programs that list their
 * cases. They run as many at once as there are processors, each under the compile-timeout.
 */
#pragma once

#include "base/process/pool.h"
#include "runners/engine/kind.h"

struct helper {
    const char *name; /* for its log and messages */
    void *owner;

    /* Either a program of the user's, whose output `answer` gets too unless it is NULL, */
    struct command command;
    struct buffer *answer;
    bool is_part_of_suite; /* runs even after a failure, and may leave services running */
    /* or `gridci OWN_COMMAND`, which is sent one request and ends with helper_report. */
    const char *own_command;
    const struct value *request;
    void (*on_message)(struct helper *helper, const struct value *message);

    /* The result: interrupted if the run ended first. It has a log unless it passed. */
    struct attempt attempt;
    const char *output; /* the start of what a user's program printed */

    struct suite_run *suite;
    struct pool_task task;
    bool reported;
};
struct helpers ARRAY_OF(struct helper *);

void helpers_run_one(struct suite_run *suite, struct helper *helper);
void helpers_run(struct suite_run *suite, const struct helpers *helpers);

/* Whether a user's program passed. If not, the error says how it ended, and what it printed. */
bool helper_check(const struct helper *helper, struct error *error);

/* For gridci's own children: says how the work or the case ended. `message` may be NULL. */
void helper_report(enum outcome outcome, const char *message);

/* The outcome in such a report, or -1 for any other message. */
int helper_reported_outcome(const struct value *message);
