/* What a bisection has come to, for people and as JSON. */
#pragma once

#include "orchestrator/bisect/bisect.h"
#include "orchestrator/bisect/lookup.h"

/* `since` is what has changed since the good end passed, if it does not now; otherwise zeroed. */
void answer_print(const struct bisection *bisection, const struct known_pass *since);
struct value *answer_to_value(const struct bisection *bisection, const struct known_pass *since);
