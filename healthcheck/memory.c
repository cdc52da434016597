/* Patterns in a device's memory, and on their way to and from it. */
#include <sys/param.h>

#include "base/clock.h"
#include "base/os.h"
#include "healthcheck/compute_test.h"
#include "healthcheck/vendor.h"

enum {
    PAGE = 2 << 20,      /* what drivers allocate in */
    SAMPLE = 128 << 20,  /* more than any cache holds */
    SAMPLE_DIVISOR = 16, /* and no more than this part of what is free */
    COPY_SIZE = 1 << 20,
    TIMED_SIZE = 1 << 30,
    TIMED_SWEEPS = 10,
    WORD = sizeof(uint64_t),
};
#define LEAST_SHARE_OF_RATING 0.5 /* healthy devices reach from 0.7 to 0.95 */

struct region {
    device_address address;
    size_t size;
};

/* Regions that hold one run of the pattern between them. */
struct sweep {
    struct device_check *checker;
    struct ARRAY_OF(struct region) regions;
    uint64_t size;
    uint64_t seed;
    device_address report;
    uint64_t wrong_offset, wrong_bits; /* of a wrong word; no bits if there is none */
};

static uint64_t pattern(const struct sweep *sweep, uint64_t index)
{
    return (sweep->seed + index) * 0x9E3779B97F4A7C15;
}

static bool begin(struct device_check *checker, struct sweep *sweep, struct error *error)
{
    const uint64_t nothing[2] = {0};
    *sweep = (struct sweep){checker, .seed = os_random()};
    return checker->test_kernels->allocate(&sweep->report, sizeof nothing, error) &&
           checker->test_kernels->upload(sweep->report, nothing, sizeof nothing, error);
}

static bool add_region(struct sweep *sweep, size_t size, struct error *error)
{
    struct region region = {.size = size};
    if (!sweep->checker->test_kernels->allocate(&region.address, size, error))
        return false;
    array_push(sweep->checker->arena, &sweep->regions, region);
    sweep->size += size;
    return true;
}

/* Allocates as much of `wanted` as it can, in several regions if memory is fragmented. */
static bool allocate_up_to(struct sweep *sweep, uint64_t wanted, struct error *error)
{
    uint64_t margin = 0;
    while (wanted - sweep->size >= margin + PAGE) {
        uint64_t size = (wanted - sweep->size - margin) / PAGE * PAGE;
        if (add_region(sweep, size, error))
            margin = 0;
        else if (error->cause == CAUSE_OUT_OF_MEMORY)
            margin = MAX(2 * margin, PAGE);
        else
            return false;
    }
    return sweep->size || device_error(error, CAUSE_OUT_OF_MEMORY, "no memory is free to test");
}

static void end(struct sweep *sweep)
{
    array_each (region, &sweep->regions)
        sweep->checker->test_kernels->release(region->address);
    sweep->checker->test_kernels->release(sweep->report);
}

/* Does nothing once a word has differed. */
static bool run_step(struct sweep *sweep, enum test_kernel_sweep step, struct error *error)
{
    const struct test_kernels *test_kernels = sweep->checker->test_kernels;
    uint64_t offset = 0;
    array_each (region, &sweep->regions) {
        uint64_t report[2];
        struct test_kernel_arguments arguments = {
            region->address, sweep->report, region->size / WORD, sweep->seed + offset / WORD, step};
        if (sweep->wrong_bits)
            break;
        if (!test_kernels->launch(TEST_KERNEL_SWEEP, sweep->checker->facts.blocks, arguments,
                                  error) ||
            !test_kernels->download(report, sweep->report, sizeof report, error))
            return false;
        sweep->wrong_offset = offset + report[0] * WORD;
        sweep->wrong_bits = report[1];
        offset += region->size;
    }
    return true;
}

static const char *describe_fault(const struct sweep *sweep)
{
    return arena_format(sweep->checker->arena, "the word at offset %#llx is wrong in bits %#llx",
                        (unsigned long long)sweep->wrong_offset,
                        (unsigned long long)sweep->wrong_bits);
}

/* NULL if all the free memory may be taken. */
static const char *reason_for_sample(struct device_check *checker)
{
    const struct vendor *vendor = vendor_of(checker->kind);
    if (checker->tests_running)
        return "tests are running";
    if (checker->level == HEALTH_QUICK)
        return "the level is quick";
    if (checker->facts.shares_host_memory)
        return "it is the host's memory too";
    if (checker->alone && !vendor->is_still_alone(checker))
        return "another process has just opened the device";
    if (checker->alone)
        return NULL;
    return checker->shared ? checker->shared : "other users of the device cannot be detected";
}

bool memory_check(struct device_check *checker, struct error *error)
{
    struct sweep sweep;
    uint64_t left = checker->device->memory;
    if (!begin(checker, &sweep, error) ||
        (checker->test_kernels->free_memory && !checker->test_kernels->free_memory(&left, error)))
        return false;
    if (checker->test_kernels->free_memory)
        value_put_number(checker->arena, checker->answer, "free-memory", (double)left);

    const char *reason = reason_for_sample(checker);
    uint64_t wanted = reason ? MAX(MIN(left / SAMPLE_DIVISOR, SAMPLE), PAGE) : left;
    if (!allocate_up_to(&sweep, wanted, error) || !run_step(&sweep, SWEEP_WRITE, error) ||
        !run_step(&sweep, SWEEP_COMPARE_AND_INVERT, error) ||
        !run_step(&sweep, SWEEP_COMPARE_INVERSE, error))
        return false;
    end(&sweep);

    const char *size = device_check_size(checker, (double)sweep.size);
    if (sweep.wrong_bits)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_RETIRE, "in %s, %s", size,
                            describe_fault(&sweep));
    else if (reason)
        device_check_pass(checker, "a sample of %s holds its patterns; only a sample, as %s", size,
                          reason);
    else
        device_check_pass(checker, "%s of the %s that is free holds its patterns", size,
                          device_check_size(checker, (double)left));
    return true;
}

bool memory_check_bandwidth(struct device_check *checker, struct error *error)
{
    double rating = checker->facts.rated_bandwidth;
    const char *reason = rating == 0 ? "the device states no rating" : reason_for_sample(checker);
    if (reason) {
        device_check_report(checker, CHECK_NOT_CHECKED, "it is measured on idle NVIDIA cards", "%s",
                            reason);
        return true;
    }
    struct sweep sweep;
    double best = 0;
    if (!begin(checker, &sweep, error) || !allocate_up_to(&sweep, TIMED_SIZE, error))
        return false;
    for (int i = 0; i < TIMED_SWEEPS; i++) {
        double started = clock_now();
        if (!run_step(&sweep, SWEEP_WRITE, error) ||
            !run_step(&sweep, SWEEP_COMPARE_AND_INVERT, error))
            return false;
        best = MAX(best, 3 * (double)sweep.size / (clock_now() - started));
    }
    end(&sweep);
    if (sweep.wrong_bits)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_RETIRE, "%s", describe_fault(&sweep));
    else
        device_check_report(
            checker, best < LEAST_SHARE_OF_RATING * rating ? CHECK_WARN : CHECK_PASS,
            "look at its memory clock and its cooling; timings on it mean little",
            "%.0f GB/s, which is %.0f%% of its rating", best / 1e9, 100 * best / rating);
    return true;
}

/* The device compares the upload and the host the download, so each direction is tested. */
bool memory_check_copies(struct device_check *checker, struct error *error)
{
    struct sweep sweep;
    if (!begin(checker, &sweep, error) || !add_region(&sweep, COPY_SIZE, error))
        return false;
    device_address address = sweep.regions.items[0].address;
    uint64_t *words = arena_allocate(checker->arena, COPY_SIZE);
    for (size_t i = 0; i < COPY_SIZE / WORD; i++)
        words[i] = pattern(&sweep, i);
    if (!checker->test_kernels->upload(address, words, COPY_SIZE, error) ||
        !run_step(&sweep, SWEEP_COMPARE_AND_INVERT, error) ||
        !checker->test_kernels->download(words, address, COPY_SIZE, error))
        return false;
    end(&sweep);

    const char *direction = sweep.wrong_bits ? "to" : "from";
    for (size_t i = 0; i < COPY_SIZE / WORD && !sweep.wrong_bits; i++) {
        sweep.wrong_offset = i * WORD;
        sweep.wrong_bits = words[i] ^ ~pattern(&sweep, i);
    }
    if (sweep.wrong_bits)
        device_check_report(checker, CHECK_FAIL, ADVICE_TO_RETIRE, "after a copy %s the device, %s",
                            direction, describe_fault(&sweep));
    else
        device_check_pass(checker, "%s arrives intact each way",
                          device_check_size(checker, COPY_SIZE));
    return true;
}

bool memory_check_peers(struct device_check *checker, struct error *error)
{
    struct sweep sent, received;
    bool direct = false;
    if (!begin(checker, &sent, error) || !add_region(&sent, COPY_SIZE, error) ||
        !begin(checker, &received, error) || !add_region(&received, COPY_SIZE, error))
        return false;
    received.seed = sent.seed;
    if (!run_step(&sent, SWEEP_WRITE, error) ||
        !checker->test_kernels->copy_through_peer(received.regions.items[0].address,
                                                  sent.regions.items[0].address, COPY_SIZE, &direct,
                                                  error) ||
        !run_step(&received, SWEEP_COMPARE_AND_INVERT, error))
        return false;
    end(&sent);
    end(&received);

    int peer = checker->devices.items[1].index;
    if (received.wrong_bits)
        device_check_report(
            checker, CHECK_FAIL,
            "look at the IOMMU's and the PCIe switches' ACS settings, and at any NVLink "
            "bridge",
            "after copies to device %d and back, %s", peer, describe_fault(&received));
    else
        device_check_pass(checker, "copies to device %d and back, %s, arrive intact", peer,
                          direct ? "directly" : "through the host");
    return true;
}
