#include "healthcheck/missing.h"

#include <stdlib.h>

#include "base/text.h"
#include "device/sysfs.h"

static bool have_same(const char *folder, const char *other, const char *name)
{
    uint64_t number, others;
    return sysfs_number(folder, name, &number) && sysfs_number(other, name, &others) &&
           number == others;
}

/* A device of the same model, unless the card at `bus` is itself among them. */
static const struct device *find_same_model(struct device_check *checker, const char *bus)
{
    const char *folder = sysfs_pci_folder(checker->arena, bus);
    const struct device *other_card = NULL;
    array_each (device, &checker->inventory.devices) {
        if (!device->bus)
            continue;
        const char *other = sysfs_pci_folder(checker->arena, device->bus);
        if (strncmp(device->bus, bus, strcspn(bus, ".")) == 0)
            return NULL;
        if (have_same(folder, other, "vendor") && have_same(folder, other, "device"))
            other_card = device;
    }
    return other_card;
}

void missing_check_bus(struct device_check *checker)
{
    for (const char *const *mask = backend_masks; *mask; mask++)
        if (getenv(*mask))
            return;
    if (checker->kind == DEVICE_TPU || !device_check_begin(checker, "missing"))
        return;
    struct strings addresses = sysfs_list(checker->arena, SYSFS_PCI);
    array_each (bus, &addresses) {
        const struct device *other_card = find_same_model(checker, *bus);
        const char *folder = sysfs_pci_folder(checker->arena, *bus);
        /* A card bound to vfio-pci belongs to a virtual machine. */
        if (other_card &&
            !text_ends_with(sysfs_link(checker->arena, folder, "driver") ?: "", "vfio-pci"))
            device_check_report(checker, CHECK_WARN, "see what the kernel log says of it",
                                "the driver does not show the %s at %s", other_card->name, *bus);
    }
}
