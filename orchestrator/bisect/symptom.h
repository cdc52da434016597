/* What is wrong at the bad end and not at the good one, and whether a probe shows it. */
#pragma once

#include "orchestrator/bisect/probe.h"

struct symptom_test {
    const char *id;
    bool unstarted;     /* at the bad end too, so that is no reason to skip a commit */
    bool may_be_absent; /* as it is at the good end */
};

struct symptom {
    struct ARRAY_OF(struct symptom_test) tests; /* none until the bad end has failed */
    bool whole_cell;             /* no test fails, but the cell does: its build, say, or a gate */
    struct strings old_failures; /* tests that are left out, as they fail at the good end too */
};

/* `any_test` says that the user named none, so that a cell may be bad without a failed test. */
struct symptom symptom_find(struct arena *arena, const struct probes *probes, const char *good,
                            const char *bad, bool any_test);

struct reading {
    struct counts counts; /* those of the test that did worst; none if the commit is skipped */
    const char *reason;   /* for its failures, or for the skip; otherwise NULL */
};

struct reading symptom_read(struct arena *arena, const struct symptom *symptom,
                            const struct probe *probe);
