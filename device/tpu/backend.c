#include "device/tpu/backend.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "device/sysfs.h"

#define MASK "TPU_VISIBLE_CHIPS"

enum { GOOGLE = 0x1AE0 }; /* which also makes the disks and network cards of its cloud */

static const struct generation {
    uint16_t device, subsystem; /* a subsystem of 0 stands for any */
    const char *name;
    unsigned gibibytes;
} generations[] = {
    {0x27, 0x4E, "v2", 16}, {0x27, 0x4F, "v3", 32}, {0x5E, 0, "v4", 32},  {0x63, 0, "v5e", 16},
    {0x62, 0, "v5p", 95},   {0x6F, 0, "v6e", 32},   {0x76, 0, "7x", 192},
};

static const struct generation *identify(const char *folder)
{
    uint64_t device = 0, subsystem = 0;
    sysfs_number(folder, "device", &device);
    sysfs_number(folder, "subsystem_device", &subsystem);
    for (const struct generation *each = generations; each < generations + COUNT_OF(generations);
         each++)
        if (each->device == device && (!each->subsystem || each->subsystem == subsystem))
            return each;
    return NULL;
}

/* A 7x has two functions, whose addresses differ after the dot. */
static struct devices list_chips(struct arena *arena)
{
    struct devices chips = {0};
    struct strings addresses = sysfs_pci_devices(arena, GOOGLE);
    array_each (bus, &addresses) {
        const struct generation *generation = identify(sysfs_pci_folder(arena, *bus));
        if (!generation ||
            (chips.count && !strncmp(chips.items[chips.count - 1].bus, *bus, strcspn(*bus, "."))))
            continue;
        struct device chip = {
            .vendor = "google",
            .name = arena_format(arena, "TPU %s", generation->name),
            .bus = *bus,
            .architecture = generation->name,
            .memory = (uint64_t)generation->gibibytes << 30,
        };
        array_push(arena, &chips, chip);
    }
    return chips;
}

static bool discover(struct arena *arena, struct inventory *inventory, struct error *error)
{
    struct devices chips = list_chips(arena);
    const char *mask = getenv(MASK);
    size_t count = mask && *mask ? text_split(arena, mask, ", ").count : chips.count;
    for (size_t index = 0; index < count; index++) {
        size_t place = strtoul(backend_mask_entry(arena, mask, (int)index), NULL, 10);
        if (place >= chips.count)
            break;
        chips.items[place].index = (int)index;
        array_push(arena, &inventory->devices, chips.items[place]);
    }
    inventory->advice = "check " MASK " and the type of this TPU VM; a container needs to see /sys";
    return inventory->devices.count ||
           device_error(error, CAUSE_ABSENT, "the PCI bus has %zu TPU%s, and none is visible",
                        chips.count, text_plural(chips.count));
}

/* Up to v4 a chip has a driver of its own; later ones go through VFIO. */
const char *tpu_node(struct arena *arena, const char *bus)
{
    const char *folder = sysfs_pci_folder(arena, bus);
    struct strings own = sysfs_list(arena, path_join(arena, folder, "accel"));
    if (own.count)
        return path_join(arena, "/dev", own.items[0]);
    const char *group = sysfs_link(arena, folder, "iommu_group");
    return group ? path_join(arena, "/dev/vfio", path_name(group)) : NULL;
}

/* Each process is made a slice of its own, laid out as a host's chips are. */
static void restrict_to(struct arena *arena, struct environment *environment,
                        const struct devices *chosen)
{
    size_t rows = chosen->count < 4 ? 1 : 2;
    environment_set(arena, environment, MASK,
                    backend_narrow_mask(arena, environment_get(environment, MASK), chosen));
    environment_set(arena, environment, "TPU_CHIPS_PER_PROCESS_BOUNDS",
                    arena_format(arena, "%zu,%zu,1", rows, chosen->count / rows));
    environment_set(arena, environment, "TPU_PROCESS_BOUNDS", "1,1,1");
    environment_set(arena, environment, "ALLOW_MULTIPLE_LIBTPU_LOAD", "true");
}

static bool is_likely(void)
{
    return access("/dev/accel0", F_OK) == 0 || access("/dev/vfio", F_OK) == 0;
}

const struct backend tpu_backend = {
    .kind = DEVICE_TPU,
    .is_likely = is_likely,
    .discover = discover,
    .restrict_to = restrict_to,
};
