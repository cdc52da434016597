/* Xids, the driver's error numbers: what causes each, and finding them in the kernel's log. */
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/os.h"
#include "healthcheck/nvidia/nvidia.h"
#include "matrix/project/health_checks.h"

enum { HISTORY_HOURS = 24, FELL_OFF_THE_BUS = 79, FIRST_OF_NVLINK_5 = 144, LAST_OF_NVLINK_5 = 150 };

enum xid_source {
    XID_UNKNOWN, /* a probe decides */
    XID_APPLICATION,
    XID_HARDWARE,
    XID_CONTAINED, /* hardware, but the card stays if a probe passes */
};

static const struct xid {
    unsigned number;
    enum xid_source source;
    const char *meaning;
} xids[] = {
    {8, XID_APPLICATION, "the GPU stopped processing"},
    {11, XID_APPLICATION, "an invalid command buffer"},
    {13, XID_APPLICATION, "a graphics engine exception"},
    {25, XID_APPLICATION, "an illegal command buffer"},
    {31, XID_APPLICATION, "a page fault"},
    {32, XID_APPLICATION, "a corrupt command buffer"},
    {43, XID_APPLICATION, "an application's fault"},
    {45, XID_APPLICATION, "clean-up after another error"},
    {46, XID_HARDWARE, "the GPU stopped processing, and needs a reset"},
    {48, XID_HARDWARE, "a double-bit ECC error"},
    {54, XID_HARDWARE, "its auxiliary power is not connected"},
    {62, XID_HARDWARE, "a microcontroller halted"},
    {63, XID_UNKNOWN, "a row of memory is to be remapped"},
    {64, XID_HARDWARE, "a row of memory could not be remapped"},
    {68, XID_APPLICATION, "a video decoder's exception"},
    {69, XID_APPLICATION, "a graphics engine class error"},
    {74, XID_HARDWARE, "an NVLink error"},
    {FELL_OFF_THE_BUS, XID_HARDWARE, "the GPU has fallen off the bus"},
    {92, XID_UNKNOWN, "many corrected errors"},
    {XID_CONTAINED_ERROR, XID_CONTAINED, "a contained memory error"},
    {95, XID_HARDWARE, "an uncontained memory error"},
    {109, XID_HARDWARE, "a context switch timed out"},
    {110, XID_HARDWARE, "a security fault"},
    {119, XID_HARDWARE, "its firmware did not answer"},
    {120, XID_HARDWARE, "an error in its firmware"},
    {136, XID_HARDWARE, "a link failed to train"},
    {140, XID_HARDWARE, "an unrecovered ECC error"},
    {143, XID_HARDWARE, "the GPU failed to initialise"},
    {154, XID_UNKNOWN, "its recovery action has changed"},
    {155, XID_HARDWARE, "an NVLink error that needs a reset"},
    {156, XID_HARDWARE, "a part of the GPU is to be retired"},
    {158, XID_HARDWARE, "a fatal timeout"},
};

static struct xid look_up(unsigned number)
{
    for (size_t i = 0; i < COUNT_OF(xids); i++)
        if (xids[i].number == number)
            return xids[i];
    /* An event does not say whether it is fatal. After a fatal one the driver asks for a reset. */
    if (number >= FIRST_OF_NVLINK_5 && number <= LAST_OF_NVLINK_5)
        return (struct xid){number, XID_CONTAINED, "an NVLink 5 error"};
    return (struct xid){number, XID_UNKNOWN, "see NVIDIA's catalogue"};
}

static const char *name_of(struct arena *arena, unsigned number)
{
    return arena_format(arena, "xid-%u", number);
}

void nvidia_report_xid(struct device_check *checker, unsigned number)
{
    struct xid xid = look_up(number);
    const char *name = name_of(checker->arena, number);
    if ((xid.source == XID_APPLICATION && !value_get(checker->policies, name)) ||
        !device_check_begin(checker, name))
        return;
    const char *detail =
        arena_format(checker->arena, "Xid %u during the run: %s", number, xid.meaning);
    if (xid.source == XID_HARDWARE)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_RESET, "%s", detail);
    else if (xid.source == XID_CONTAINED)
        device_check_report_transient(checker, CHECK_WARN, "it can go on; reset it when it is idle",
                                      detail);
    else
        device_check_report(checker, CHECK_WARN,
                            "nothing, unless it keeps happening on this device", "%s", detail);
}

/* The lines are "NVRM: Xid (PCI:0000:1b:00): 79, ...", or "NVRM: GPU 0000:1b:00.0: GPU has...". */
unsigned nvidia_xid_in(const char *line, const char *slot)
{
    const char *mention = strstr(line, "NVRM: ") ? strcasestr(line, slot) : NULL;
    const char *number = mention ? strstr(mention, "): ") : NULL;
    if (number && strstr(line, "Xid ("))
        return (unsigned)strtoul(number + strlen("): "), NULL, 10);
    return mention && strstr(line, "fallen off the bus") ? FELL_OFF_THE_BUS : 0;
}

/* The card may have been reset since, so old Xids only warn. */
void nvidia_check_xids(struct device_check *checker, const struct nvml_device *device)
{
    (void)device;
    struct arena *arena = checker->arena;
    const char *bus = checker->device->bus;
    struct strings lines;
    if (!bus || !os_kernel_log(arena, HISTORY_HOURS * 3600, &lines)) {
        device_check_report(checker, CHECK_NOT_CHECKED,
                            "nothing; those that come during a run are seen without it",
                            "history unreadable: this user may not read the kernel's log");
        return;
    }
    const char *slot = arena_copy(arena, bus, strcspn(bus, "."));
    SCOPED_BUFFER(list);
    array_each (line, &lines) {
        struct xid xid = look_up(nvidia_xid_in(*line, slot));
        if ((xid.source != XID_HARDWARE && xid.source != XID_CONTAINED) ||
            strstr(*line, " Nonfatal ") ||
            health_checks_policy(checker->policies, name_of(arena, xid.number)) == CHECK_POLICY_OFF)
            continue;
        const char *entry = arena_format(arena, "Xid %u (%s)", xid.number, xid.meaning);
        if (!strstr(buffer_text(&list), entry))
            buffer_join(&list, ", ", entry);
    }
    device_check_report(
        checker, list.length ? CHECK_WARN : CHECK_PASS,
        "unless it has been reset since, reset it; if they come back, replace the card",
        "%s in the last %d hours", list.length ? list.bytes : "no hardware Xid", HISTORY_HOURS);
}
