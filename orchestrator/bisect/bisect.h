/* A bisection from its question to its answer: rounds of probes, until the search wants no more. */
#pragma once

#include "orchestrator/bisect/prober.h"
#include "orchestrator/bisect/progress.h"
#include "orchestrator/bisect/range.h"
#include "orchestrator/bisect/search.h"
#include "orchestrator/bisect/symptom.h"

struct bisection {
    /* Set by the owner. */
    struct arena *arena;
    const struct checkout *checkout;
    const struct question *question;
    struct progress *progress;
    struct prober *prober;
    struct terminal *terminal;

    /* For the owner to read, also after a failure. */
    struct symptom symptom;
    enum search_state state;
    struct commits suspects;    /* oldest first */
    const struct commit *merge; /* that brought the suspects in from an older branch, or NULL */

    int faults_in_a_row;
};

/* `range` is that of the question. False if it had to stop; the record then lets it go on. */
bool bisect(struct bisection *bisection, const struct range *range, struct error *error);

/* What all the probes of a commit come to. `last` is NULL if none has ended. */
struct commit_summary {
    struct commit_verdict verdict;
    const struct probe *last;
    int probes;
};
struct commit_summary bisection_summarize(const struct bisection *bisection, const char *commit);

/* The rounds so far, without those that confirmed the ends. */
int bisection_rounds(const struct bisection *bisection);
