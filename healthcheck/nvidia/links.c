/* How a card is connected. Models differ by design, so it is only compared with itself. */
#include <math.h>

#include "base/buffer.h"
#include "healthcheck/nvidia/nvidia.h"
#include "matrix/project/health_checks.h"

enum { FABRIC_SECONDS = 3 };

/* Clouds often give a card half its lanes, so only a link at a quarter or less is a fault. */
#define LEAST_SHARE_OF_PCIE 0.25
#define WAKING_SECONDS 0.1

enum check_status nvidia_status_of_link(const struct device_check *checker)
{
    return checker->needed > 1 ? CHECK_FAIL : CHECK_WARN;
}

void nvidia_check_pcie(struct device_check *checker, const struct nvml_device *device)
{
    unsigned generation = 0, best_generation = 0, width = 0, best_width = 0;
    if (!checker->test_kernels) {
        device_check_report(checker, CHECK_NOT_CHECKED, "see why no kernel ran",
                            "the link of an idle card is slow by design");
        return;
    }
    if (checker->facts.shares_host_memory) {
        device_check_report(checker, CHECK_NOT_CHECKED, "nothing; it is in no slot",
                            "an integrated GPU reports a link that it does not use");
        return;
    }
    if (!nvidia_read_ok(checker, nvml_call(pcie_best_generation, device->card, &best_generation)) ||
        !nvidia_read_ok(checker, nvml_call(pcie_best_width, device->card, &best_width)))
        return;
    bool slow;
    do {
        if (!nvidia_read_ok(checker, nvml_call(pcie_generation, device->card, &generation)) ||
            !nvidia_read_ok(checker, nvml_call(pcie_width, device->card, &width)))
            return;
        slow = width && ldexp(width, (int)generation) <=
                            LEAST_SHARE_OF_PCIE * ldexp(best_width, (int)best_generation);
    } while (slow && device_check_wait(checker, WAKING_SECONDS));
    device_check_report(checker, slow ? CHECK_WARN : CHECK_PASS, "reseat the card and its riser",
                        "generation %u x%u, of %u x%u", generation, width, best_generation,
                        best_width);
}

static unsigned count_links_up(void *card, unsigned links)
{
    unsigned count = 0;
    for (unsigned link = 0; link < links; link++) {
        int up = 0;
        count += nvml_call(link_state, card, link, &up) == NVML_OK && up;
    }
    return count;
}

/* How many are up on the next card, if it is of the same model; otherwise 0. */
static unsigned count_next_cards_links(const struct device_check *checker, unsigned links)
{
    const struct device *other_card =
        checker->devices.count > 1 ? &checker->devices.items[1] : NULL;
    struct nvml_device found;
    if (!other_card || strcmp(other_card->name, checker->device->name) != 0 ||
        nvml_find(other_card, &found) != NVML_OK)
        return 0;
    return count_links_up(found.card, links);
}

/*
 * Cards that use a bridge are linked in pairs, if at all. The others are all linked by their board.
 */
static bool takes_a_bridge(const char *name)
{
    static const char *const marks[] = {"PCIe", "NVL", "RTX", "Quadro", "TITAN", "A30", "A40"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasestr(name, marks[i]))
            return true;
    return false;
}

/* A card with no bridge has every link down, which is a fault only if the project needs them. */
void nvidia_check_nvlink(struct device_check *checker, const struct nvml_device *device)
{
    bool needed = health_checks_policy(checker->policies, checker->check) == CHECK_POLICY_FAIL;
    unsigned links;
    nvml_result result = nvml_read_field(device->card, NVML_FIELD_LINK_COUNT, &links);
    if (result == NVML_UNSUPPORTED && needed)
        links = 0;
    else if (!nvidia_read_ok(checker, result))
        return;

    unsigned up = count_links_up(device->card, links);
    bool is_unbridged = !up && takes_a_bridge(checker->device->name);
    unsigned next_cards = is_unbridged ? 0 : count_next_cards_links(checker, links);
    if (up < next_cards)
        device_check_report(checker, CHECK_WARN,
                            "reset it, or reseat any bridge; collectives will be slow",
                            "%u links are up, and %u on device %d", up, next_cards,
                            checker->devices.items[1].index);
    else
        device_check_report(
            checker, needed && !up ? CHECK_FAIL : CHECK_PASS,
            "the project needs NVLink: look at the bridge, or at this runner's labels",
            "%u of %u links are up", up, links);
}

static nvml_result read_fabric(void *card, struct nvml_fabric *fabric)
{
    *fabric = (struct nvml_fabric){NVML_VERSION_OF(struct nvml_fabric, 2)};
    return nvml_call(fabric, card, fabric);
}

static const char *describe_fabric(struct arena *arena, const struct nvml_fabric *fabric)
{
    if (fabric->state != NVML_FABRIC_DONE)
        return fabric->state == NVML_FABRIC_NOT_STARTED ? "not started" : "in progress";
    return fabric->status ? arena_format(arena, "failed with error %d", fabric->status) : "done";
}

const char *nvidia_fabric_state(struct arena *arena, void *card)
{
    struct nvml_fabric fabric;
    return read_fabric(card, &fabric) == NVML_OK && fabric.state != NVML_FABRIC_NONE
               ? describe_fabric(arena, &fabric)
               : NULL;
}

static void report_fabric_health(struct device_check *checker, unsigned mask)
{
    static const struct {
        int at;
        const char *text;
        bool breaks_traffic;
    } flags[] = {
        {NVML_FABRIC_DEGRADED_AT, "its bandwidth is degraded"},
        {NVML_FABRIC_REROUTING_AT, "a route is being recovered"},
        {NVML_FABRIC_BAD_ROUTE_AT, "a route is unhealthy", true},
        {NVML_FABRIC_TIMED_OUT_AT, "it is recovering from an access that timed out"},
    };
    SCOPED_BUFFER(text);
    unsigned configuration = mask >> NVML_FABRIC_CONFIGURATION_AT & NVML_FABRIC_CONFIGURATION_MASK;
    bool broken = configuration > NVML_FABRIC_CONFIGURATION_RIGHT;
    if (broken)
        buffer_format(&text, "its configuration is wrong (code %u)", configuration);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if ((mask >> flags[i].at & NVML_FABRIC_FLAG_MASK) != NVML_FABRIC_FLAG_TRUE)
            continue;
        buffer_join(&text, ", ", flags[i].text);
        broken = broken || flags[i].breaks_traffic;
    }
    if (text.length)
        device_check_report(checker, broken ? nvidia_status_of_link(checker) : CHECK_WARN,
                            "see Fabric Manager's log, and the fabric's health in nvidia-smi -q",
                            "it has joined the fabric, but %s", buffer_text(&text));
    else
        device_check_pass(checker, "it has joined the fabric");
}

void nvidia_check_fabric(struct device_check *checker, const struct nvml_device *device)
{
    struct nvml_fabric fabric;
    do {
        if (!nvidia_read_ok(checker, read_fabric(device->card, &fabric)))
            return;
    } while (fabric.state != NVML_FABRIC_NONE && fabric.state != NVML_FABRIC_DONE &&
             device_check_wait(checker, FABRIC_SECONDS));

    if (fabric.state == NVML_FABRIC_NONE)
        device_check_pass(checker, "it is on no NVSwitch fabric");
    else if (fabric.state == NVML_FABRIC_DONE && !fabric.status)
        report_fabric_health(checker, fabric.health);
    else
        device_check_report(
            checker, CHECK_FAIL,
            "restart Fabric Manager (nvidia-fabricmanager), in the driver's own version",
            "joining the fabric: %s", describe_fabric(checker->arena, &fabric));
}
