/* What a bisection tells people as it goes. */
#pragma once

#include "orchestrator/bisect/bisect.h"

#define SAY(bisection, style, ...) terminal_print((bisection)->terminal, style, __VA_ARGS__)

/* `round` is 0 for the ends. */
void display_round(const struct bisection *bisection, int round, const struct search_step *step);
void display_probe(const struct bisection *bisection, const struct probe *probe);
void display_branch(const struct bisection *bisection, const struct commit *merge,
                    const struct range *branch);

/* One line for a commit; and why it stands so, with where its results are. */
void display_verdict(const struct bisection *bisection, const char *commit,
                     const struct commit_verdict *verdict);
void display_evidence(const struct bisection *bisection, const struct commit_summary *summary);

/* A commit's short id and subject. */
const char *display_title(const struct bisection *bisection, const char *id);

/* Of failures: "2 of 15 attempts". */
const char *display_rate(struct arena *arena, struct counts counts);

/* "good", "bad", "flaky" or "skipped". */
const char *verdict_name(struct counts counts);
