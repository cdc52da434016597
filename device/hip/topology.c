#include "device/hip/topology.h"

#include "base/path.h"
#include "device/sysfs.h"

#define NODES "/sys/class/kfd/kfd/topology/nodes"

static unsigned long long property(const char *properties, const char *key)
{
    uint64_t number;
    return sysfs_field(properties, key, &number) ? number : 0;
}

struct devices topology_list(struct arena *arena)
{
    struct devices devices = {0};
    struct strings nodes = sysfs_list(arena, NODES);
    array_each (node, &nodes) {
        const char *properties = sysfs_text(arena, path_join(arena, NODES, *node), "properties");
        unsigned long long target = property(properties, "gfx_target_version");
        unsigned long long place = property(properties, "location_id");
        unsigned long long id = property(properties, "unique_id");
        if (!target)
            continue; /* a CPU, or a GPU that this container may not look at */
        struct device device = {
            .uuid = id ? arena_format(arena, "GPU-%016llx", id) : NULL,
            .bus = arena_format(arena, "%04llx:%02llx:%02llx.%llx", property(properties, "domain"),
                                place >> 8 & 0xFF, place >> 3 & 0x1F, place & 7),
            /* 90010 is gfx90a. */
            .architecture = arena_format(arena, "gfx%llu%llx%llx", target / 10000,
                                         target / 100 % 100, target % 100),
        };
        array_push(arena, &devices, device);
    }
    return devices;
}
