/*
 * Keeps slots that share a user out of each other's folders and credentials, by giving each a group
 * of its own. Only that group may enter the slot's folder, and the kernel lets one process look
 * into another, by ptrace or through /proc, only if both their users and their groups are the same.
 */
#pragma once

#include "orchestrator/agent/state/layout.h"

/* Sets `primary_group` in the accounts that need one, or warns that it cannot. */
void isolation_assign_groups(const struct agent *agent, struct layout *layout);

/* Closes a slot's folder to all but its own group, or opens it if there is none. */
bool isolation_enforce(const struct agent *agent, const struct slot_plan *plan,
                       struct error *error);
