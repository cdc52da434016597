/*
 * Holds NVML open for a whole run. Events reach only those who registered before them, and without
 * persistence mode the counters start again whenever the last client has gone.
 */
#include "healthcheck/nvidia/nvidia.h"

enum { MOST_EVENTS = 4096 }; /* in one poll: a lost card can send them endlessly */

static struct watched {
    void *card;        /* NULL if NVML does not have it */
    unsigned instance; /* its id under MIG, or NVML_WHOLE_CARD */
    nvml_result last_result;
    unsigned long long uncorrected;
    bool had_contained_error;
} watched[MOST_DEVICES];
static void *events;

static nvml_result count_uncorrected(void *card, unsigned long long *count)
{
    return nvml_call(ecc_errors, card, NVML_ERRORS_UNCORRECTED, NVML_SINCE_DRIVER_LOADED, count);
}

void nvidia_watch(struct device_check *checker)
{
    if (nvml_start() != NVML_OK || nvml_call(create_events, &events) != NVML_OK)
        events = NULL;
    for (size_t i = 0; i < checker->devices.count; i++) {
        struct nvml_device device;
        if (nvml_find(&checker->devices.items[i], &device) != NVML_OK)
            continue;
        watched[i].card = device.card;
        if (!device.is_instance ||
            nvml_call(instance_id, device.instance, &watched[i].instance) != NVML_OK)
            watched[i].instance = NVML_WHOLE_CARD;
        watched[i].last_result = count_uncorrected(device.card, &watched[i].uncorrected);
        if (events)
            nvml_call(register_events, device.card, NVML_EVENT_XID, events);
    }
}

static bool is_of_other_instance(const struct watched *device, const struct nvml_event *event)
{
    return device->instance != NVML_WHOLE_CARD && event->gpu_instance != NVML_WHOLE_CARD &&
           event->gpu_instance != device->instance;
}

static void poll_events(struct device_check *checker)
{
    struct nvml_event event, last = {0};
    for (int count = 0;
         events && count < MOST_EVENTS && nvml_call(next_event, events, &event, 0) == NVML_OK;
         count++) {
        if (event.device == last.device && event.xid == last.xid &&
            event.gpu_instance == last.gpu_instance)
            continue;
        last = event;
        for (size_t i = 0; i < checker->devices.count; i++) {
            if (watched[i].card != event.device)
                continue;
            checker->device = &checker->devices.items[i];
            watched[i].had_contained_error |= event.xid == XID_CONTAINED_ERROR;
            if (!is_of_other_instance(&watched[i], &event))
                nvidia_report_xid(checker, (unsigned)event.xid);
        }
    }
}

static void poll_counters(struct device_check *checker, struct watched *device)
{
    unsigned long long count = device->uncorrected;
    nvml_result result = count_uncorrected(device->card, &count);
    if (result != NVML_OK && result != device->last_result && device_check_begin(checker, "nvml"))
        device_check_report(checker, nvml_is_hardware_fault(result) ? CHECK_FAIL : CHECK_WARN,
                            ADVICE_TO_RESET, "during the run, %s",
                            nvml_describe(checker->arena, result));

    /* A contained error is counted too, but it affected only one process. */
    if (result == NVML_OK && device->last_result == NVML_OK && count > device->uncorrected &&
        device_check_begin(checker, "ecc"))
        device_check_report(
            checker, device->had_contained_error ? CHECK_WARN : CHECK_FAIL, ADVICE_TO_RESET,
            "uncorrected errors rose from %llu to %llu during the run", device->uncorrected, count);
    *device = (struct watched){device->card, device->instance, result, count};
}

void nvidia_poll(struct device_check *checker)
{
    poll_events(checker);
    for (size_t i = 0; i < checker->devices.count; i++) {
        checker->device = &checker->devices.items[i];
        if (watched[i].card)
            poll_counters(checker, &watched[i]);
    }
}
