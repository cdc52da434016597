/* The setting `health-checks`: a policy for single checks, gridci's or the project's own. */
#pragma once

#include "matrix/project/cell.h"

enum check_policy {
    CHECK_POLICY_FAIL, /* a warning is a failure */
    CHECK_POLICY_WARN, /* a failure is a warning */
    CHECK_POLICY_OFF,
    CHECK_POLICY_DEFAULT,
};

/* `policies` is the setting's map, or NULL. A check such as xid-79 falls back on `xids`. */
enum check_policy health_checks_policy(const struct value *policies, const char *name);

/* For a cell that has all of the project's `checks`, whatever their `if`. */
bool health_checks_validate(struct arena *arena, const struct value *policies,
                            const struct steps *checks, struct error *error);
