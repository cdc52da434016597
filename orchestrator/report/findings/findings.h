/* The full report on one run. */
#pragma once

#include "orchestrator/report/section.h"

/* Calls report_start, and then adds every section. */
bool report_make(struct archive *archive, const struct report_request *request,
                 struct report *report, struct error *error);

/* Each adds its sections to the report. */
typedef void finder(struct report *report);
finder find_failures, find_absences, find_lost_tests, find_flaky_tests, find_quarantined_passes,
    find_expired_overrides, find_faulty_runners, find_comparisons, find_benchmark_changes,
    find_speed_ups, find_environment_changes, find_cells;
