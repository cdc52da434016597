#include "orchestrator/report/findings/findings.h"

static finder *const finders[] = {
    find_failures,           find_absences,          find_lost_tests,          find_flaky_tests,
    find_quarantined_passes, find_expired_overrides, find_faulty_runners,      find_comparisons,
    find_benchmark_changes,  find_speed_ups,         find_environment_changes, find_cells,
};

bool report_make(struct archive *archive, const struct report_request *request,
                 struct report *report, struct error *error)
{
    if (!report_start(archive, request, report, error))
        return false;
    SCOPED_CHECKOUT(checkout);
    struct error no_repository;
    if (checkout_open(archive->arena, request->project_folder, &checkout, &no_repository))
        report->checkout = &checkout;
    for (size_t i = 0; i < COUNT_OF(finders); i++)
        finders[i](report);
    report->checkout = NULL;
    return true;
}
