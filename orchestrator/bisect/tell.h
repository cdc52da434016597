/* What a bisection tells people as it goes. */
#pragma once

#include "orchestrator/bisect/bisect.h"

#define SAY(bisection, style, ...) terminal_print((bisection)->terminal, style, __VA_ARGS__)

/* `round` is 0 for the ends. */
void tell_round(const struct bisection *bisection, int round, const struct search_step *step);
void tell_probe(const struct bisection *bisection, const struct probe *probe);
void tell_branch(const struct bisection *bisection, const struct commit *merge,
                 const struct range *branch);

/* One line for a commit; and why it stands so, with where its results are. */
void tell_reading(const struct bisection *bisection, const char *commit,
                  const struct reading *reading);
void tell_evidence(const struct bisection *bisection, const struct standing *standing);

/* A commit's short id and subject. */
const char *tell_title(const struct bisection *bisection, const char *id);

/* Of failures: "2 of 15 attempts". */
const char *tell_rate(struct arena *arena, struct counts counts);

/* "good", "bad", "flaky" or "skipped". */
const char *reading_name(struct counts counts);
