/* A comparison in progress, as compare.c and conclude.c share it. */
#pragma once

#include "runners/compare/measures.h"
#include "runners/compare/separation.h"

struct comparison {
    struct run *run;
    struct old_commit commit;
    const char *name; /* of the old commit, for messages */
    struct side old, new;
    struct separation separation;
    struct measures measures;

    bool old_is_set_up, new_is_set_up;
    bool is_warm;   /* both sides have run, and each its own code */
    double seconds; /* that the rounds took */
    /* Each side's first problem; no message if it had none. */
    struct problem old_problem, new_problem;
};

/* After the cell's suites: records the findings, and what follows from them. */
void comparison_conclude(struct comparison *comparison);
