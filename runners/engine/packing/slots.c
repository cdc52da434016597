#include "runners/engine/packing/slots.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

/* Bin packing is NP-hard. Demands that need a longer search are treated as not fitting. */
enum { MOST_TRIES = 1000000 };

struct packing {
    const struct slot_pool *pool;
    device_set lost;
    size_t tries;
};

/* The resource with the most free slots below `limit`. Equally free ones need not be tried. */
static struct resource *emptiest(const struct packing *packing, const struct demand *demand,
                                 double limit)
{
    struct resource *best = NULL;
    array_each (each, packing->pool) {
        struct resource *resource = *each;
        double room = resource->slots - resource->taken;
        if (room >= demand->slots && room < limit && !(resource->device & packing->lost) &&
            text_equal(resource->type, demand->type) && (!best || room > best->slots - best->taken))
            best = resource;
    }
    return best;
}

static bool pack(struct packing *packing, struct demand *demand, size_t count)
{
    if (!count)
        return true;
    for (double limit = INFINITY;
         packing->tries++ < MOST_TRIES && (demand->given = emptiest(packing, demand, limit));) {
        limit = demand->given->slots - demand->given->taken;
        demand->given->taken += demand->slots;
        if (pack(packing, demand + 1, count - 1))
            return true;
        demand->given->taken -= demand->slots;
    }
    demand->given = NULL;
    return false;
}

static int largest_first(const void *left, const void *right)
{
    const struct demand *a = left;
    const struct demand *b = right;
    if (a->slots != b->slots)
        return a->slots > b->slots ? -1 : 1;
    return (a->group > b->group) - (a->group < b->group);
}

struct demands slots_take(struct arena *arena, const struct slot_pool *pool, device_set lost,
                          const struct demands *demands)
{
    struct demands taken = {0};
    array_append(arena, &taken, demands);
    if (taken.count)
        qsort(taken.items, taken.count, sizeof *taken.items, largest_first);
    return pack(&(struct packing){pool, lost}, taken.items, taken.count) ? taken
                                                                         : (struct demands){0};
}

void slots_return(const struct demands *taken)
{
    array_each (demand, taken)
        demand->given->taken -= demand->slots;
}

bool slots_fit(const struct slot_pool *pool, device_set lost, const struct demands *demands)
{
    SCOPED_ARENA(scratch);
    struct demands taken = slots_take(&scratch, pool, lost, demands);
    slots_return(&taken);
    return taken.count == demands->count;
}
