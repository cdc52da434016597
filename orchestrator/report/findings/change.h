/* What happened between two runs: the commits, and all else that differed. */
#pragma once

#include "orchestrator/report/section.h"

struct difference {
    const char *name;
    const char *from, *to;
};
struct differences ARRAY_OF(struct difference);

/* Adds the difference, unless it is a duplicate, a side is unknown, or the sides are equal. */
void change_add_difference(struct arena *arena, struct differences *differences,
                           struct difference difference);

/* Adds, unless they are there, the versions, device models and matrix values that differ. */
void change_add_differences(struct arena *arena, const struct square *before,
                            const struct square *after, struct differences *differences);

struct value *differences_to_value(struct arena *arena, const struct differences *differences);
struct value *commit_to_value(struct arena *arena, const struct commit *commit);

/* The run's commit; NULL unless it is hexadecimal, as it comes from an untrusted file. */
const char *change_commit_of(const struct report *report, ptrdiff_t run);

/* The last run in which something was as before, and the first in which it was not. */
struct change {
    ptrdiff_t before, after;
    const char *before_key, *after_key; /* in JSON, and with spaces for people: "last-good" */
    const struct tracks *tracks;        /* on which it showed */
};

/* Puts the two runs, `commits` and `differences` in the finding's data and facts. */
void change_describe(struct report *report, const struct change *change, struct finding *finding);

/* The command that runs the square's cell; NULL if gridci did not. */
const char *change_test_command(const struct report *report, const struct square *square);

/* Adds the command that bisects the linked test or metric, if the change has several commits. */
void change_suggest_bisect(struct report *report, const struct change *change,
                           struct finding *finding);

/* Adds the command that repeats the failure which the finding links to. */
void change_suggest_repeat(struct report *report, struct finding *finding);
