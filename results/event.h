/* All that happens in a cell, as one ordered stream. A result changes in no other way. */
#pragma once

#include "results/cell.h"

enum event_type {
    EVENT_CELL_STARTED,     /* start: the cell, and where and when it runs */
    EVENT_HEALTH,           /* value */
    EVENT_VERSIONS,         /* value: a map, which is added to those so far */
    EVENT_STEP_STARTED,     /* phase, name; and again, for a retry */
    EVENT_STEP_ENDED,       /* phase, name, attempt, again */
    EVENT_SUITE_STARTED,    /* name */
    EVENT_SUITE_LISTED,     /* name, listed, count of those left to other shards */
    EVENT_ATTEMPT_STARTED,  /* test */
    EVENT_ATTEMPT_ENDED,    /* test, attempt, details, again */
    EVENT_TEST_EXCUSED,     /* test, index of its attempt, attempt.excused */
    EVENT_TEST_EXPLAINED,   /* test, index, count, attempt.message or attempt.predecessors */
    EVENT_TEST_CONCLUDED,   /* test, whose promised attempt will not come */
    EVENT_SUITE_ENDED,      /* name */
    EVENT_COMPARED,         /* value */
    EVENT_PROBLEM,          /* problem */
    EVENT_PROBLEMS_EXCUSED, /* those so far are the machine's */
    EVENT_NOTE,             /* name: the text */
    EVENT_CELL_ENDED,       /* signal, untested */
};

/* Beside each type above are the members that it uses. What they point at must last. */
struct event {
    enum event_type type;
    double time; /* in seconds from the start */

    const struct cell_result *start;
    const struct value *value;
    const char *phase, *name;
    struct tests listed; /* new ones, with no attempt */
    struct test *test;
    struct attempt attempt;
    struct test_details details;
    bool again;    /* another attempt follows this one, or for a step's start, came before it */
    bool in_doubt; /* the test may be a victim, so the console shows it later */
    size_t count, index;
    struct problem problem;
    int signal;
    bool untested;
};

void event_apply(struct arena *arena, struct cell_result *result, const struct event *event);
