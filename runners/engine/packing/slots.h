/* Slots of named resources, as CTest's RESOURCE_GROUPS asks for them. */
#pragma once

#include "results/cell.h"

struct resource {
    const char *type;
    const char *id;
    double slots, taken;
    device_set device; /* the GPU that it stands for, or 0 */
};
struct slot_pool ARRAY_OF(struct resource *);

struct demand {
    size_t group;
    const char *type;
    double slots;
    struct resource *given; /* or NULL */
};
struct demands ARRAY_OF(struct demand);

/* Returns the demands with a resource given to each, or none if they do not all fit. */
struct demands slots_take(struct arena *arena, const struct slot_pool *pool, device_set lost,
                          const struct demands *demands);
void slots_return(const struct demands *taken);

/* Whether slots_take would succeed. */
bool slots_fit(const struct slot_pool *pool, device_set lost, const struct demands *demands);
