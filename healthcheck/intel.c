/*
 * An Intel GPU whose firmware cannot start is in survivability mode. No runtime lists it, so the
 * cards after it move up, and a runner's mask comes to mean a card that was not assigned to it.
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "device/sysfs.h"
#include "healthcheck/vendor.h"

enum { INTEL = 0x8086, DISPLAY_CLASS = 0x03 };

static bool is_assigned(struct arena *arena, size_t card)
{
    const char *mask = getenv("ZE_AFFINITY_MASK");
    struct strings entries = text_split(arena, mask ? mask : "", ", ");
    array_each (entry, &entries)
        if (strtoul(*entry, NULL, 10) == card)
            return true;
    return false;
}

static void check_machine(struct device_check *checker)
{
    if (!device_check_begin(checker, "survivability"))
        return;
    size_t cards = 0, broken = 0;
    struct strings addresses = sysfs_pci_devices(checker->arena, INTEL);
    array_each (bus, &addresses) {
        const char *folder = sysfs_pci_folder(checker->arena, *bus);
        uint64_t class;
        if (!sysfs_number(folder, "class", &class) || class >> 16 != DISPLAY_CLASS)
            continue;
        size_t card = cards++;
        /* Only root may read the file, but it is there only in that mode. */
        if (access(path_join(checker->arena, folder, "survivability_mode"), F_OK) != 0)
            continue;
        broken++;
        bool assigned = is_assigned(checker->arena, card);
        device_check_report(checker, assigned ? CHECK_FAIL : CHECK_WARN,
                            "flash its firmware again, and cycle the machine's power",
                            "card %zu (%s)%s is in survivability mode", card, *bus,
                            assigned ? ", which ZE_AFFINITY_MASK assigns," : "");
    }
    if (!cards)
        device_check_report(checker, CHECK_NOT_CHECKED, "a container needs to see /sys",
                            "the PCI bus shows no Intel GPU");
    else if (!broken)
        device_check_pass(checker, "no card is in survivability mode");
}

const struct vendor intel_vendor = {.check_machine = check_machine};
