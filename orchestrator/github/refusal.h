/* What a call's failure means: whether to wait and try again, and what to tell the user. */
#pragma once

#include "orchestrator/github/client.h"

/* Fills the call's error from its exchange, which has ended without success. */
void refusal_explain(struct github_call *call);

/* How long a rate limit asks this call to wait; negative if the reply is no rate limit. */
double refusal_rate_limit(const struct github_call *call);
