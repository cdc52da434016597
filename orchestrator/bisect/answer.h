/* What a bisection says as it goes and at its end, for people and as JSON. */
#pragma once

#include "orchestrator/bisect/bisect.h"
#include "orchestrator/bisect/past.h"

/* `round` is 0 for the ends. */
void answer_tell_round(const struct bisection *bisection, int round,
                       const struct search_step *step);
void answer_tell_probe(const struct bisection *bisection, const struct probe *probe);
void answer_tell_branch(const struct bisection *bisection, const struct commit *merge,
                        const struct range *branch);

/* `since` is what has changed since the good end passed; it matters only if that fails now. */
void answer_print(const struct bisection *bisection, const struct past_pass *since);
struct value *answer_to_value(const struct bisection *bisection, const struct past_pass *since);
