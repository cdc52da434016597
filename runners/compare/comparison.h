/* A comparison in progress, as compare.c and conclude.c share it. */
#pragma once

#include "runners/compare/apart.h"
#include "runners/compare/measures.h"

struct comparison {
    struct run *run;
    struct old_commit commit;
    const char *name; /* of that, for messages */
    struct side old, new;
    struct apart apart;
    struct measures measures;

    bool old_is_set_up, new_is_set_up;
    bool is_warm;   /* both sides have run, and each its own code */
    double seconds; /* that the rounds took */
    /* The first of each side. One with no message is none. */
    struct problem old_trouble, new_trouble;
};

/* After the cell's suites: records the findings, and what follows from them. */
void comparison_conclude(struct comparison *comparison);
