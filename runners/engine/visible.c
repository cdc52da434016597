#include "runners/engine/visible.h"

#include <sys/param.h>

#include "base/text.h"

bool visible_has_own_mask(const struct run *run, const struct environment *environment)
{
    for (const char *const *mask = backend_masks; *mask; mask++)
        if (!text_equal(environment_get(environment, *mask) ?: "unset",
                        environment_get(&run->health_environment, *mask) ?: "unset"))
            return true;
    return false;
}

device_set visible_arrange(const struct run *run, const struct worker_queue *queue,
                           struct arena *arena, struct environment *environment)
{
    if (!queue->devices)
        return 0;
    const struct health *health = run->health;
    int count = (int)MIN(health->devices.count, MOST_DEVICES);
    int first = __builtin_ctzll(queue->devices);
    device_set others = queue->profile->sees_only_those ? 0 : ~(queue->devices | run->lost);
    const device_set in_turn[] = {queue->devices, others};

    struct devices shown = {0};
    device_set seen = 0;
    bool as_inherited = true;
    for (size_t turn = 0; turn < COUNT_OF(in_turn); turn++) {
        for (int step = 0; step < count; step++) {
            int device = (first + step) % count;
            if (!(in_turn[turn] >> device & 1))
                continue;
            as_inherited = as_inherited && device == (int)shown.count;
            seen |= (device_set)1 << device;
            array_push(arena, &shown, health->devices.items[device]);
        }
    }
    const struct backend *backend = backend_find(health->kind);
    if (backend->restrict_to && !(as_inherited && (int)shown.count == count) &&
        !visible_has_own_mask(run, environment))
        (backend->show_to_tests ?: backend->restrict_to)(arena, environment, &shown);
    return seen;
}
