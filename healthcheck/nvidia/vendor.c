/* The order of NVML's checks, and the diagnosis of a driver that does not start. */
#include "healthcheck/vendor.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/library.h"
#include "base/text.h"
#include "device/cuda/driver.h"
#include "healthcheck/nvidia/nvidia.h"

static const struct nvml_check {
    const char *name;
    void (*run)(struct device_check *checker, const struct nvml_device *device);
    bool is_slow; /* so it runs only at the deep level, or if the project names it */
} nvml_checks[] = {
    {"pcie", nvidia_check_pcie},
    {"throttling", nvidia_check_throttling},
    {"clocks", nvidia_check_clocks},
    {"ecc", nvidia_check_ecc},
    {"remapping", nvidia_check_remapping},
    {"recovery", nvidia_check_recovery},
    {"inforom", nvidia_check_inforom, .is_slow = true},
    {"fabric", nvidia_check_fabric},
    {"nvlink", nvidia_check_nvlink},
    {"xids", nvidia_check_xids},
};

/* The probe's own device, if NVML has it. */
static struct nvml_device device;
static bool is_found;

bool nvidia_read_ok(struct device_check *checker, nvml_result result)
{
    if (result == NVML_OK)
        return true;
    const char *detail = nvml_describe(checker->arena, result);
    if (nvml_is_hardware_fault(result))
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_RESET, "%s", detail);
    else if (result == NVML_BAD_INFOROM)
        device_check_report(
            checker, CHECK_WARN,
            "the kernel checks decide whether it is usable; ask its vendor to reflash it", "%s",
            detail);
    else
        device_check_report(checker, CHECK_NOT_CHECKED,
                            result == NVML_UNSUPPORTED
                                ? "nothing; not every model has it"
                                : "see whether nvidia-smi -q shows it to this user",
                            "%s", detail);
    return false;
}

static void report_start(struct device_check *checker, nvml_result result)
{
    char version[96];
    if (result == NVML_NO_FUNCTION)
        device_check_report(
            checker, CHECK_NOT_CHECKED,
            "install the driver's libnvidia-ml.so.1, or give the container the utility "
            "capability",
            "without NVML no counter, state or event can be read");
    else if (result == NVML_NO_DRIVER || result == NVML_BLOCKED || result == NVML_WRONG_VERSION)
        device_check_report(
            checker, CHECK_FAIL,
            "this is the runner's set-up, not its hardware: reboot after a driver upgrade, "
            "and look at the cgroup's device filter",
            "%s", nvml_describe(checker->arena, result));
    else if (nvidia_read_ok(checker, result) &&
             nvidia_read_ok(checker, nvml_call(driver_version, version, sizeof version)))
        device_check_pass(checker, "driver %s", version);
}

/* How many CUDA should show; NVML also counts the cards that a mask hides. */
static size_t count_expected(struct device_check *checker, unsigned cards)
{
    const char *mask = getenv("CUDA_VISIBLE_DEVICES");
    return mask ? text_split(checker->arena, mask, ",").count : cards;
}

/* CUDA silently omits a dead card, which NVML still counts. */
static void check_machine(struct device_check *checker)
{
    unsigned cards = 0;
    if (!checker->inventory.devices.count || !device_check_begin(checker, "missing") ||
        nvml_start() != NVML_OK || nvml_call(device_count, &cards) != NVML_OK ||
        checker->inventory.devices.count >= count_expected(checker, cards))
        return;
    for (unsigned index = 0; index < cards; index++) {
        void *card;
        nvml_result result = nvml_call(device_at, index, &card);
        if (nvml_is_hardware_fault(result) || result == NVML_UNKNOWN)
            device_check_report(checker, CHECK_WARN, ADVICE_TO_RESET,
                                "GPU %u of the %u that nvidia-smi numbers cannot be used: %s",
                                index, cards, nvml_describe(checker->arena, result));
    }
}

static void before(struct device_check *checker)
{
    if (!device_check_begin(checker, "nvml"))
        return;
    nvml_result result = nvml_find(checker->device, &device);
    report_start(checker, result);
    is_found = result == NVML_OK;
    if (is_found)
        nvidia_check_occupancy(checker, &device);
}

static bool is_still_alone(struct device_check *checker)
{
    (void)checker;
    return nvidia_count_processes(&device) <= 1;
}

static void after(struct device_check *checker)
{
    for (size_t i = 0; is_found && i < COUNT_OF(nvml_checks); i++) {
        const struct nvml_check *check = &nvml_checks[i];
        bool is_wanted = !check->is_slow || checker->level == HEALTH_DEEP ||
                         value_get(checker->policies, check->name);
        if (is_wanted && device_check_begin(checker, check->name))
            check->run(checker, &device);
    }
}

static void describe_nodes(struct buffer *text)
{
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/nvidia-uvm"};
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        buffer_format(text, "; %s: %s", nodes[i],
                      access(nodes[i], R_OK | W_OK) == 0 ? "usable" : strerror(errno));
}

/* NVML ignores CUDA_VISIBLE_DEVICES, and often starts where CUDA does not. */
static void describe_nvml(struct device_check *checker, struct buffer *text)
{
    unsigned count = 0;
    nvml_result result = nvml_start();
    if (result == NVML_OK)
        result = nvml_call(device_count, &count);
    if (result != NVML_OK) {
        buffer_format(text, "; NVML: %s", nvml_describe(checker->arena, result));
        return;
    }
    buffer_format(text, "; NVML lists %u", count);
    if (!count)
        checker->inventory.advice = "this is the runner's set-up, not its hardware: if other users "
                                    "see the GPUs, suspect this one's cgroup device filter";
    void *card;
    const char *state = nvml_call(device_at, 0, &card) == NVML_OK
                            ? nvidia_fabric_state(checker->arena, card)
                            : NULL;
    buffer_format(text, "; fabric: %s", state ? state : "none");
}

static void explain(struct device_check *checker, struct error *problem)
{
    if (!cuda.init)
        return;
    SCOPED_BUFFER(text);
    const char *library = library_path((const void *)cuda.init);
    const char *mask = getenv("CUDA_VISIBLE_DEVICES");
    buffer_add_text(&text, problem->message);
    if (!strstr(problem->message, library))
        buffer_format(&text, "; library: %s", library);
    if (mask)
        buffer_format(&text, "; CUDA_VISIBLE_DEVICES is '%s'", mask);
    describe_nodes(&text);
    describe_nvml(checker, &text);
    snprintf(problem->message, sizeof problem->message, "%s", buffer_text(&text));
}

const struct vendor nvidia_vendor = {
    .explain = explain,
    .check_machine = check_machine,
    .before = before,
    .is_still_alone = is_still_alone,
    .after = after,
    .watch = nvidia_watch,
    .poll_devices = nvidia_poll,
};
