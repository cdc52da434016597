/*
 * The RAS counters of AMD's GPUs: a file for each block of the chip, named BLOCK_err_count or, from
 * MI300 on, aca_BLOCK. It has "ue: N" and "ce: N", and may have "de: N" for poisoned memory.
 */
#include "base/path.h"
#include "base/text.h"
#include "device/sysfs.h"
#include "healthcheck/vendor.h"

#define ADVICE_TO_RESET "reset the GPU (amd-smi reset) or reboot; if errors come back, replace it"

struct counts {
    bool known;
    unsigned long long uncorrected, corrected;
};

static struct counts at_start[MOST_DEVICES];

static struct counts read_counts(const struct device *device)
{
    SCOPED_ARENA(scratch);
    struct counts counts = {0};
    const char *folder = path_join(&scratch, sysfs_pci_folder(&scratch, device->bus), "ras");
    struct strings names = sysfs_list(&scratch, folder);
    array_each (name, &names) {
        if (!text_ends_with(*name, "_err_count") && !text_starts_with(*name, "aca_"))
            continue;
        uint64_t uncorrected, corrected, deferred = 0;
        const char *text = sysfs_text(&scratch, folder, *name);
        sysfs_field(text, "de", &deferred);
        if (sysfs_field(text, "ue", &uncorrected) && sysfs_field(text, "ce", &corrected))
            counts = (struct counts){true, counts.uncorrected + uncorrected + deferred,
                                     counts.corrected + corrected};
    }
    return counts;
}

static void after(struct device_check *checker)
{
    if (!device_check_begin(checker, "ras"))
        return;
    struct counts counts = read_counts(checker->device);
    if (counts.known)
        device_check_report(checker, counts.uncorrected ? CHECK_WARN : CHECK_PASS, ADVICE_TO_RESET,
                            "%llu uncorrected and %llu corrected errors since the driver loaded",
                            counts.uncorrected, counts.corrected);
    else
        device_check_report(checker, CHECK_NOT_CHECKED, "nothing; only cards with ECC count errors",
                            "the kernel shows no counters for this device");
}

static void watch(struct device_check *checker)
{
    array_each (device, &checker->devices)
        at_start[device->index] = read_counts(device);
}

static void poll_devices(struct device_check *checker)
{
    array_each (device, &checker->devices) {
        struct counts before = at_start[device->index];
        struct counts now = at_start[device->index] = read_counts(device);
        checker->device = device;
        if (before.known && now.uncorrected > before.uncorrected &&
            device_check_begin(checker, "ras"))
            device_check_report(checker, CHECK_FAIL, ADVICE_TO_RESET,
                                "uncorrected errors rose from %llu to %llu during the run",
                                before.uncorrected, now.uncorrected);
    }
}

const struct vendor amd_vendor = {.after = after, .watch = watch, .poll_devices = poll_devices};
