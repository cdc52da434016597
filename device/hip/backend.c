/* Finds `hip` devices. HIP says which are visible, and the kernel's topology what they are. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "device/hip/api.h"
#include "device/hip/topology.h"

#define ADVICE_FOR_CONTAINERS                                                                      \
    "a container needs --device /dev/kfd --device /dev/dri, and the user the group that owns them"

static bool describe(struct arena *arena, int index, const struct devices *topology,
                     struct devices *devices, struct error *error)
{
    const char *doing = arena_format(arena, "asking about device %d", index);
    char name[256] = "", bus[32] = "";
    size_t memory;
    if (!hip_check(hip.device_name(name, sizeof name, index), doing, error) ||
        !hip_check(hip.device_bus(bus, sizeof bus, index), doing, error) ||
        !hip_check(hip.device_memory(&memory, index), doing, error))
        return false;

    /* The partitions of one card may differ in the function, the address's last digit, alone. */
    struct device device = {.bus = arena_string(arena, bus), .architecture = "unknown"};
    array_each (node, topology) {
        if (strcasecmp(node->bus, bus) == 0)
            device = *node;
        else if (strncasecmp(node->bus, bus, strcspn(bus, ".")) == 0)
            device.architecture = node->architecture;
    }
    device.index = index;
    device.vendor = "amd";
    device.name = *name ? arena_string(arena, name) : device.architecture;
    device.memory = memory;
    array_push(arena, devices, device);
    return true;
}

static bool discover(struct arena *arena, struct inventory *inventory, struct error *error)
{
    struct devices topology = topology_list(arena);
    inventory->advice =
        "check ROCR_VISIBLE_DEVICES and HIP_VISIBLE_DEVICES; " ADVICE_FOR_CONTAINERS;
    if (!hip_start(error)) {
        if (!hip.init)
            inventory->advice = "install ROCm 5 to 7, or set ROCM_PATH to its folder";
        return device_error(error, (enum device_cause)error->cause,
                            "%s; the kernel lists %zu AMD GPU%s; /dev/kfd: %s", error->message,
                            topology.count, text_plural(topology.count),
                            access("/dev/kfd", R_OK | W_OK) == 0 ? "usable" : strerror(errno));
    }
    int version, count;
    if (!hip_check(hip.version(&version), "asking for HIP's version", error) ||
        !hip_check(hip.device_count(&count), "counting the devices", error))
        return false;
    inventory->driver =
        arena_format(arena, "HIP %d.%d", version / 10000000, version / 100000 % 100);
    for (int index = 0; index < count; index++)
        if (!describe(arena, index, &topology, &inventory->devices, error))
            return false;
    return true;
}

/*
 * HIP's mask indexes the devices that ROCr's leaves. The choice goes in ROCr's, which all tools
 * obey.
 */
static void restrict_to(struct arena *arena, struct environment *environment,
                        const struct devices *chosen)
{
    static const char *const hip_masks[] = {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"};
    const char *outer = environment_get(environment, "ROCR_VISIBLE_DEVICES");
    const char *inner = NULL;
    for (size_t i = 0; i < COUNT_OF(hip_masks); i++) {
        if (!inner || !*inner)
            inner = environment_get(environment, hip_masks[i]);
        environment_set(arena, environment, hip_masks[i], NULL);
    }

    struct strings entries = {0}, places = {0};
    array_each (device, chosen) {
        const char *entry = backend_mask_entry(arena, inner, device->index);
        if (!text_starts_with(entry, "GPU-"))
            entry = backend_mask_entry(arena, outer, (int)strtol(entry, NULL, 10));
        array_push(arena, &places, arena_format(arena, "%zu", entries.count));
        array_push(arena, &entries, entry);
    }
    environment_set(arena, environment, "ROCR_VISIBLE_DEVICES", text_join(arena, &entries, ","));
    environment_set(arena, environment, "HIP_VISIBLE_DEVICES", text_join(arena, &places, ","));
}

static bool is_likely(void)
{
    return access("/dev/kfd", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

extern const struct test_kernels hip_test_kernels;

const struct backend hip_backend = {
    .kind = DEVICE_HIP,
    .is_likely = is_likely,
    .discover = discover,
    .restrict_to = restrict_to,
    .test_kernels = &hip_test_kernels,
};
