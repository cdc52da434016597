/* What RESOURCE_GROUPS asks for, and the slots that there are to give. */
#pragma once

#include "runners/suites/ctest/entry.h"

enum { SLOTS_OF_A_DEVICE = 100 };

struct resources {
    struct slot_pool all;
    bool from_spec;
};

struct demands demands_of(struct arena *arena, const struct entry *entry);

/* Replaces the resources with those of a resource specification file. */
bool resources_read_spec(struct arena *arena, const char *path, struct resources *resources,
                         struct error *error);

/* Without a spec: for each type that is new, adds a resource for each of the cell's devices. */
void resources_provide(struct suite_run *suite, const struct demands *demands,
                       struct resources *resources);

/* Whether they would fit if nothing else held any slots. */
bool resources_could_suffice(const struct resources *resources, const struct demands *demands);

/* Sets CTEST_RESOURCE_GROUP_COUNT and the variables that go with it. */
void resources_set_variables(struct arena *arena, const struct demands *demands,
                             struct environment *environment);
