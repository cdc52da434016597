#include "healthcheck/compute_test.h"

#include "healthcheck/vendor.h"

static const struct kernel_check {
    const char *name;
    bool (*run)(struct device_check *checker, struct error *error);
    bool is_deep;
    bool needs_own_memory; /* skipped for the CPU back end */
} tests[] = {
    {"compute", compute_check},
    {"copies", memory_check_copies, .needs_own_memory = true},
    {"memory", memory_check, .needs_own_memory = true},
    {"tensor-cores", compute_check_tensor_cores, .is_deep = true, .needs_own_memory = true},
    {"bandwidth", memory_check_bandwidth, .is_deep = true, .needs_own_memory = true},
    {"burn", compute_burn, .is_deep = true},
};

/* An error is reported under the current check. */
static bool open_test_kernels(struct device_check *checker)
{
    if (checker->test_kernels)
        return true;
    const struct test_kernels *test_kernels = backend_find(checker->kind)->test_kernels;
    struct error error;
    if (!test_kernels) {
        device_check_report(checker, CHECK_NOT_CHECKED, "run a kernel in the project's own checks",
                            "gridci never opens a %s, which only one process can have",
                            device_kind_names[checker->kind]);
    } else if (checker->out_of_memory) {
        device_check_report(checker, CHECK_NOT_CHECKED,
                            "check it again when more of its memory is free",
                            "opening it could take the last memory from what is using it");
    } else if (test_kernels->open(checker->kind, &checker->facts, &error)) {
        checker->test_kernels = test_kernels;
    } else {
        if (vendor_of(checker->kind)->explain)
            vendor_of(checker->kind)->explain(checker, &error);
        device_check_report_error(checker, &error);
    }
    return checker->test_kernels != NULL;
}

bool compute_test_run(struct device_check *checker)
{
    for (const struct kernel_check *test = tests; test < tests + COUNT_OF(tests); test++) {
        if ((test->is_deep && checker->level != HEALTH_DEEP) ||
            (test->needs_own_memory && checker->kind == DEVICE_CPU) ||
            !device_check_begin(checker, test->name))
            continue;
        struct error error;
        if (!open_test_kernels(checker))
            return false;
        /* After an error the context may be poisoned, and later checks would repeat the error. */
        if (!test->run(checker, &error)) {
            device_check_report_error(checker, &error);
            return false;
        }
    }
    return true;
}

void compute_test_check_peers(struct device_check *checker)
{
    struct error error;
    if (device_check_begin(checker, "peers") && open_test_kernels(checker) &&
        !memory_check_peers(checker, &error))
        device_check_report_error(checker, &error);
}
