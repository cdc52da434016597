/* The state of the card itself: its memory's errors and repairs, and its clocks. */
#include "base/buffer.h"
#include "healthcheck/nvidia/nvidia.h"

/* The first two are DCGM's limits. */
enum { MOST_REMAPPED_ROWS = 511, MOST_RETIRED_PAGES = 62, MOST_CORRECTED_ERRORS = 20000000 };

#define ADVICE_TO_REPLACE "replace the card: it has run out of ways to repair its memory"
#define ADVICE_TO_RESET_SOON "reset the GPU soon, which completes the repair"
#define SLOWDOWN_SECONDS 0.1 /* a change of clocks can show as one, for less than this */

void nvidia_check_inforom(struct device_check *checker, const struct nvml_device *device)
{
    if (nvidia_read_ok(checker, nvml_call(validate_inforom, device->card)))
        device_check_pass(checker, "its checksum is right");
}

/* Errors from before the run only warn; watcher.c fails a device whose count rises during it. */
void nvidia_check_ecc(struct device_check *checker, const struct nvml_device *device)
{
    unsigned long long corrected = 0, uncorrected = 0;
    if (!nvidia_read_ok(checker, nvml_call(ecc_errors, device->card, NVML_ERRORS_UNCORRECTED,
                                           NVML_SINCE_DRIVER_LOADED, &uncorrected)) ||
        !nvidia_read_ok(checker, nvml_call(ecc_errors, device->card, NVML_ERRORS_CORRECTED,
                                           NVML_SINCE_DRIVER_LOADED, &corrected)))
        return;
    device_check_report(checker,
                        uncorrected || corrected > MOST_CORRECTED_ERRORS ? CHECK_WARN : CHECK_PASS,
                        "reset the GPU when it is idle; if errors come back, replace the card",
                        "%llu uncorrected and %llu corrected errors since the driver loaded",
                        uncorrected, corrected);
}

static nvml_result count_retired(void *card, int cause, unsigned *count)
{
    nvml_result result = nvml_call(retired_pages, card, cause, count, NULL);
    return result == NVML_TOO_SMALL ? NVML_OK : result;
}

/* Cards before Ampere retire pages instead of remapping rows. */
static void check_retired_pages(struct device_check *checker, void *card)
{
    unsigned single_bit = 0, double_bit = 0;
    int pending = 0;
    if (!nvidia_read_ok(checker, nvml_call(retirement_pending, card, &pending)) ||
        !nvidia_read_ok(checker, count_retired(card, NVML_RETIRED_FOR_SINGLE_BITS, &single_bit)) ||
        !nvidia_read_ok(checker, count_retired(card, NVML_RETIRED_FOR_DOUBLE_BITS, &double_bit)))
        return;
    if (single_bit + double_bit > MOST_RETIRED_PAGES)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_REPLACE, "%u pages are retired",
                            single_bit + double_bit);
    else if (pending)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_RESET,
                            "a bad page is waiting to be retired");
    else
        device_check_pass(checker, "%u pages are retired", single_bit + double_bit);
}

void nvidia_check_remapping(struct device_check *checker, const struct nvml_device *device)
{
    unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;
    nvml_result result =
        nvml_call(remapped_rows, device->card, &corrected, &uncorrected, &pending, &failed);
    if (result == NVML_UNSUPPORTED && device->is_instance)
        device_check_report(checker, CHECK_NOT_CHECKED, "check the card when it has no instances",
                            "under MIG the driver does not report remapped rows");
    else if (result == NVML_UNSUPPORTED)
        check_retired_pages(checker, device->card);
    else if (!nvidia_read_ok(checker, result))
        return;
    else if (failed)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_REPLACE,
                            "a bad row could not be remapped");
    else if (uncorrected > MOST_REMAPPED_ROWS)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_REPLACE, "%u rows are remapped",
                            uncorrected);
    else if (pending)
        device_check_report(checker, CHECK_WARN, ADVICE_TO_RESET_SOON,
                            "a bad row is waiting to be remapped");
    else
        device_check_pass(checker, "%u rows are remapped", corrected + uncorrected);
}

void nvidia_check_recovery(struct device_check *checker, const struct nvml_device *device)
{
    static const char *const actions[] = {
        [NVML_RECOVERY_RESET] = "reset the GPU",
        [NVML_RECOVERY_REBOOT] = "reboot the machine",
        [NVML_RECOVERY_DRAIN_PEERS] = "end all traffic between this GPU and the others",
        [NVML_RECOVERY_DRAIN_AND_RESET] = "let its work end, then reset the GPU",
        [NVML_RECOVERY_IMEX_DOMAIN] =
            "recover its IMEX domain, which joins it to other machines' GPUs",
    };
    unsigned action;
    if (!nvidia_read_ok(checker,
                        nvml_read_field(device->card, NVML_FIELD_RECOVERY_ACTION, &action)))
        return;
    bool is_of_peers = action == NVML_RECOVERY_DRAIN_PEERS || action == NVML_RECOVERY_IMEX_DOMAIN;
    if (action == NVML_RECOVERY_NONE)
        device_check_pass(checker, "the driver asks for no recovery action");
    else
        device_check_report(checker, is_of_peers ? nvidia_status_of_link(checker) : CHECK_FAIL,
                            action < COUNT_OF(actions) ? actions[action]
                                                       : "see what nvidia-smi -q calls it",
                            "the driver asks for recovery action %u", action);
}

/* An idle card, a power cap and clocks that were set on purpose are no trouble. */
void nvidia_check_throttling(struct device_check *checker, const struct nvml_device *device)
{
    static const struct {
        unsigned bit;
        const char *text;
    } slowdowns[] = {
        {NVML_SLOWED_BY_HARDWARE, "hardware slowdown"},
        {NVML_SLOWED_BY_DRIVER_FOR_HEAT, "software thermal slowdown"},
        {NVML_SLOWED_FOR_HEAT, "hardware thermal slowdown"},
        {NVML_SLOWED_BY_POWER_BRAKE, "power brake"},
    };
    unsigned long long lasting = 0;
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++)
        lasting |= slowdowns[i].bit;
    do {
        unsigned long long reasons = 0;
        if (!nvidia_read_ok(checker, nvml_call(slowdowns, device->card, &reasons)))
            return;
        lasting &= reasons;
    } while (lasting && device_check_wait(checker, SLOWDOWN_SECONDS));

    SCOPED_BUFFER(text);
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++)
        if (lasting & slowdowns[i].bit)
            buffer_join(&text, ", ", slowdowns[i].text);
    device_check_report(checker, lasting ? CHECK_WARN : CHECK_PASS,
                        "look at its cooling and its power supply; timings on it mean little", "%s",
                        lasting ? buffer_text(&text)
                                : "neither heat nor the power supply slows it");
}

static void add_clock(struct buffer *text, void *card, int which, const char *name)
{
    unsigned now, best;
    if (nvml_call(clock, card, which, &now) == NVML_OK &&
        nvml_call(best_clock, card, which, &best) == NVML_OK)
        buffer_format(text, "%s%s at %u of %u MHz", text->length ? "; " : "", name, now, best);
}

/* These settings are deliberate and never fail, but they explain why a card's timings differ. */
void nvidia_check_clocks(struct device_check *checker, const struct nvml_device *device)
{
    SCOPED_BUFFER(text);
    unsigned limit, usual;
    unsigned long long reasons = 0;
    nvml_result result = nvml_call(power_limit, device->card, &limit);
    if (result == NVML_OK)
        buffer_format(&text, "power limit %u W", limit / 1000);
    if (result == NVML_OK && nvml_call(default_power_limit, device->card, &usual) == NVML_OK &&
        usual != limit)
        buffer_format(&text, ", where the default is %u W", usual / 1000);
    add_clock(&text, device->card, NVML_MULTIPROCESSOR_CLOCK, "multiprocessors");
    add_clock(&text, device->card, NVML_MEMORY_CLOCK, "memory");
    if (!text.length) {
        nvidia_read_ok(checker, result);
        return;
    }
    nvml_call(slowdowns, device->card, &reasons);
    if (reasons & NVML_SLOWED_BY_CLOCK_SETTING)
        buffer_add_text(&text, "; held down by a clock setting");
    if (reasons & NVML_SLOWED_BY_POWER_LIMIT)
        buffer_add_text(&text, "; held down by the power limit");
    device_check_pass(checker, "%s", buffer_text(&text));
}
