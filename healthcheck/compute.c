/* Kernels with known results. The expected values are computed here, in integers only. */
#include <math.h>

#include "base/clock.h"
#include "base/os.h"
#include "healthcheck/compute_test.h"

enum {
    QUICK_ROUNDS = 64,
    MOST_BURN_ROUNDS = 1 << 16,
    TENSOR_ROUNDS = 1024, /* few enough for the sums to be exact */
    MOST_LAUNCHES = 8,    /* to reach every multiprocessor */
    BURN_SECONDS = 10,
    MOST_UNITS = 1024,
    WARP = 32,
};
#define LONG_LAUNCH_SECONDS 0.02

struct compute_run {
    struct device_check *checker;
    enum test_kernel kernel;
    struct test_kernel_arguments arguments;
    uint32_t answers[TEST_KERNEL_BLOCK_THREADS]; /* every block gives the same */
    uint64_t *words;

    uint64_t compared, wrong;
    unsigned first_wrong_unit;
    bool reached[MOST_UNITS];
    unsigned reached_count;
};

static uint32_t mix(uint32_t x, uint32_t rounds)
{
    for (; rounds; rounds--) {
        x = x * 1664525 + 1013904223;
        x ^= (x >> 20) * ((x & 0xFFF) + 1) +
             (uint32_t)((uint64_t)(x >> 6) * ((x & 0x3FFFFFF) + 1) >> 13);
    }
    return x;
}

static uint32_t element(uint32_t index)
{
    return index * 2654435761U >> 28;
}

/* A lane holds two neighbouring columns of a row, and of the row eight below it. */
static uint32_t tensor_sums(uint32_t seed, uint32_t lane, uint32_t rounds)
{
    uint32_t x = 0;
    for (uint32_t held = 0; held < 4; held++) {
        uint32_t row = lane / 4 + held / 2 * 8;
        uint32_t column = lane % 4 * 2 + held % 2;
        uint32_t sum = 0;
        for (uint32_t k = 0; k < 8; k++)
            sum += element(seed + row * 8 + k) * element(seed + 128 + column * 8 + k);
        x = x * 31 + sum * rounds;
    }
    return x;
}

/* The seed is random, so that results left in memory by an earlier launch cannot pass. */
static void set_rounds(struct compute_run *test, uint32_t rounds)
{
    uint32_t seed = (uint32_t)os_random();
    test->arguments.seed = seed;
    test->arguments.step = rounds;
    for (uint32_t thread = 0; thread < TEST_KERNEL_BLOCK_THREADS; thread++)
        test->answers[thread] = test->kernel == TEST_KERNEL_MIX
                                    ? mix(seed + thread, rounds)
                                    : tensor_sums(seed, thread % WARP, rounds);
}

static bool begin(struct compute_run *test, uint32_t rounds, struct error *error)
{
    struct device_check *checker = test->checker;
    size_t count = (size_t)checker->facts.blocks * TEST_KERNEL_BLOCK_THREADS;
    test->words = arena_new_array(checker->arena, uint64_t, count);
    test->arguments.count = count;
    set_rounds(test, rounds);
    bool allocated =
        checker->test_kernels->allocate(&test->arguments.words, count * sizeof(uint64_t), error);
    test->arguments.report = test->arguments.words;
    return allocated;
}

static bool launch_and_compare(struct compute_run *test, struct error *error)
{
    const struct test_kernels *test_kernels = test->checker->test_kernels;
    size_t count = test->arguments.count;
    if (!test_kernels->launch(test->kernel, test->checker->facts.blocks, test->arguments, error) ||
        !test_kernels->download(test->words, test->arguments.words, count * sizeof(uint64_t),
                                error))
        return false;
    for (size_t i = 0; i < count; i++) {
        unsigned unit = (unsigned)(test->words[i] >> 32) % MOST_UNITS;
        bool right = (uint32_t)(test->words[i] ^ i) == test->answers[i % TEST_KERNEL_BLOCK_THREADS];
        if (!right && !test->wrong++)
            test->first_wrong_unit = unit;
        test->reached_count += !test->reached[unit];
        test->reached[unit] = true;
    }
    test->compared += count;
    return true;
}

static void report_results(struct compute_run *test, const char *when)
{
    struct device_check *checker = test->checker;
    unsigned units = checker->facts.multiprocessors;
    unsigned long long compared = test->compared;
    checker->test_kernels->release(test->arguments.words);
    if (test->wrong)
        device_check_report(
            checker, CHECK_FAIL, ADVICE_TO_RETIRE, "wrong answer: %llu of %llu results%s%s",
            (unsigned long long)test->wrong, compared, when,
            units ? arena_format(checker->arena, ", the first from multiprocessor %u",
                                 test->first_wrong_unit)
                  : "");
    else if (test->reached_count < units)
        device_check_report(checker, CHECK_NOT_CHECKED,
                            "see whether MPS limits this process to some of them",
                            "the results are right, but came from only %u of %u multiprocessors",
                            test->reached_count, units);
    else
        device_check_pass(
            checker, "%llu results%s are right%s", compared, when,
            units ? arena_format(checker->arena, ", from all %u multiprocessors", units) : "");
}

static bool check_all_multiprocessors(struct device_check *checker, enum test_kernel kernel,
                                      uint32_t rounds, struct error *error)
{
    struct compute_run test = {checker, kernel};
    if (!begin(&test, rounds, error))
        return false;
    int launches = 0;
    do {
        if (!launch_and_compare(&test, error))
            return false;
    } while (!test.wrong && test.reached_count < checker->facts.multiprocessors &&
             ++launches < MOST_LAUNCHES);
    report_results(&test, "");
    return true;
}

bool compute_check(struct device_check *checker, struct error *error)
{
    return check_all_multiprocessors(checker, TEST_KERNEL_MIX, QUICK_ROUNDS, error);
}

bool compute_check_tensor_cores(struct device_check *checker, struct error *error)
{
    if (checker->facts.has_tensor_cores)
        return check_all_multiprocessors(checker, TEST_KERNEL_TENSOR, TENSOR_ROUNDS, error);
    device_check_report(checker, CHECK_NOT_CHECKED,
                        "run a matrix product in the project's own checks",
                        "gridci has a kernel for them only from NVIDIA's sm_75 on");
    return true;
}

/* Launches get longer until the kernel takes more time than comparing its results. */
bool compute_burn(struct device_check *checker, struct error *error)
{
    struct compute_run test = {checker, TEST_KERNEL_MIX};
    double seconds = fmin(BURN_SECONDS, checker->time_limit);
    if (!begin(&test, QUICK_ROUNDS, error))
        return false;
    do {
        double started = clock_now();
        if (!launch_and_compare(&test, error))
            return false;
        if (clock_now() - started < LONG_LAUNCH_SECONDS && test.arguments.step < MOST_BURN_ROUNDS)
            set_rounds(&test, 2 * test.arguments.step);
    } while (!test.wrong && clock_now() - checker->began < seconds);
    report_results(&test,
                   arena_format(checker->arena, " in %s",
                                duration_text(checker->arena, clock_now() - checker->began)));
    return true;
}
