/* What is wrong at the bad end and not at the good one, and whether a probe shows it. */
#pragma once

#include "orchestrator/bisect/slowdown.h"

struct symptom_test {
    const char *id;
    const char *message; /* at the bad end */
    bool unstarted;      /* at the bad end alone, so that is no reason to skip a commit */
    bool may_be_absent;  /* as it is at the good end */
};
struct symptom_tests ARRAY_OF(struct symptom_test);

struct symptom {
    const struct question *question;
    const struct probes *probes;
    struct symptom_tests tests;      /* none until the bad end has failed */
    bool whole_cell;                 /* in place of tests: its build fails, say, or a gate */
    const struct slowdown *slowdown; /* in place of both, if the question is about a metric */
    struct strings old_failures;     /* tests that are left out, as they fail at the good end too */
};

struct symptom symptom_find(struct arena *arena, const struct question *question,
                            const struct probes *probes);

/* Whether two messages are the same but for their figures. Exit statuses are no figures. */
bool symptom_messages_match(const char *a, const char *b);

/* The counts are those of the test that did worst. */
struct commit_verdict symptom_read(struct arena *arena, const struct symptom *symptom,
                                   const struct probe *probe);
