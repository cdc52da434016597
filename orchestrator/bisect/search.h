/*
 * The search for the first bad commit, as a pure function from what is known to what comes next.
 * Each commit has a chance of being the one, given all attempts so far. So a result that a flaky
 * test has falsified is outweighed later, where plain bisection would be lost for good.
 */
#pragma once

#include "orchestrator/bisect/graph.h"

struct search {
    struct graph graph;
    size_t width;      /* how many commits can be tested at a time */
    int attempts;      /* at each commit, or 0 for as many as are needed; 1 trusts each result */
    int most_attempts; /* that one probe has time for */
};

enum search_state {
    SEARCH_CONFIRMING, /* these two have `probes` */
    SEARCH_NARROWING,
    SEARCH_FOUND,
    SEARCH_RANGE_LEFT,
    SEARCH_GOOD_FAILS,
    SEARCH_BAD_PASSES,
    SEARCH_TOO_RARE,    /* the bad end has failed, but not often enough to tell it from the good */
    SEARCH_END_SKIPPED, /* one of the ends cannot be tested */
};

struct search_step {
    enum search_state state;
    struct indexes suspects; /* in order; 99% certain to have the first bad commit */
    struct indexes probes;   /* the commits to test now */
    int attempts;            /* at each of them */
};

struct search_step search_next(struct arena *arena, const struct search *search);
