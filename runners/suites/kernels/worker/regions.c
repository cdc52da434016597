#include "runners/suites/kernels/worker/regions.h"

/* Other workers may need the memory, so the pool is small and a region is never much too large. */
enum { MOST_KEPT = 256 << 20, MOST_EXCESS = 4 << 20, MOST_REGIONS_KEPT = 128 };

struct pooled_region {
    struct region region;
    int device;
    bool fence; /* as it was asked for */
    bool in_use;
};

static struct arena arena;
static struct ARRAY_OF(struct pooled_region) entries;

static void release_idle(const struct executor *executor)
{
    size_t kept = 0;
    struct error ignored;
    array_each (entry, &entries) {
        if (entry->in_use)
            entries.items[kept++] = *entry;
        else if (executor->open(entry->device, &ignored))
            executor->release(&entry->region);
    }
    entries.count = kept;
}

static struct pooled_region *best_fit(int device, size_t size, bool fence)
{
    struct pooled_region *best = NULL;
    array_each (entry, &entries) {
        size_t room = entry->region.size;
        if (!entry->in_use && entry->device == device && entry->fence == fence && room >= size &&
            room - size <= MOST_EXCESS && (!best || room < best->region.size))
            best = entry;
    }
    return best;
}

static bool allocate(const struct executor *executor, struct pooled_region *entry, size_t size,
                     struct error *error)
{
    return executor->open(entry->device, error) &&
           executor->allocate(size, entry->fence, &entry->region, error);
}

bool regions_acquire(const struct executor *executor, int device, size_t size, bool fence,
                     struct region *region, struct error *error)
{
    struct pooled_region *idle = best_fit(device, size, fence);
    if (idle) {
        idle->in_use = true;
        *region = idle->region;
        return true;
    }
    struct pooled_region fresh = {.device = device, .fence = fence, .in_use = true};
    if (!allocate(executor, &fresh, size, error)) {
        if (error->cause != CAUSE_OUT_OF_MEMORY)
            return false;
        release_idle(executor);
        if (!allocate(executor, &fresh, size, error))
            return false;
    }
    array_push(&arena, &entries, fresh);
    *region = fresh.region;
    return true;
}

void regions_release_all(const struct executor *executor)
{
    size_t total = 0;
    array_each (entry, &entries) {
        entry->in_use = false;
        total += entry->region.size;
    }
    if (total > MOST_KEPT || entries.count > MOST_REGIONS_KEPT)
        release_idle(executor);
}
