/* What failures have in common. */
#pragma once

#include "orchestrator/report/finders.h"

/* The message without what differs from test to test: its own name, numbers and temporary paths. */
const char *cause_of(struct arena *arena, const char *message, const char *test_id);

/*
 * Says which matrix values the `failing` cells share that those `passing` the same tests lack,
 * as "only backend: cute". It says nothing if no one value and no two set them apart.
 */
void cause_describe_matrix(struct report *report, const struct tracks *failing,
                           const struct tracks *passing, struct finding *finding);
