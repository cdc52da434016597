#include "healthcheck/workout.h"

#include "healthcheck/vendor.h"

static const struct exercise {
    const char *name;
    bool (*run)(struct exam *exam, struct error *error);
    bool is_deep;
    bool needs_own_memory; /* it says nothing of the host's processors */
} exercises[] = {
    {"compute", compute_check},
    {"copies", memory_check_copies, .needs_own_memory = true},
    {"memory", memory_check, .needs_own_memory = true},
    {"tensor-cores", compute_check_tensor_cores, .is_deep = true, .needs_own_memory = true},
    {"bandwidth", memory_check_bandwidth, .is_deep = true, .needs_own_memory = true},
    {"burn", compute_burn, .is_deep = true},
};

/* What goes wrong is reported under the check that was begun. */
static bool open_rig(struct exam *exam)
{
    if (exam->rig)
        return true;
    const struct rig *rig = backend_find(exam->kind)->rig;
    struct error error;
    if (!rig) {
        exam_report(exam, CHECK_NOT_CHECKED, "run a kernel in the project's own checks",
                    "gridci never opens a %s, which only one process can have",
                    device_kind_names[exam->kind]);
    } else if (exam->crowded) {
        exam_report(exam, CHECK_NOT_CHECKED, "check it again when more of its memory is free",
                    "opening it could take the last memory from what is using it");
    } else if (rig->open(exam->kind, &exam->facts, &error)) {
        exam->rig = rig;
    } else {
        if (vendor_of(exam->kind)->explain)
            vendor_of(exam->kind)->explain(exam, &error);
        exam_report_error(exam, &error);
    }
    return exam->rig != NULL;
}

bool workout_run(struct exam *exam)
{
    for (const struct exercise *exercise = exercises; exercise < exercises + COUNT_OF(exercises);
         exercise++) {
        if ((exercise->is_deep && !exam->deep) ||
            (exercise->needs_own_memory && exam->kind == DEVICE_CPU) ||
            !exam_begin(exam, exercise->name))
            continue;
        struct error error;
        if (!open_rig(exam))
            return false;
        /* After an error the context may be ruined, and the others would only repeat it. */
        if (!exercise->run(exam, &error)) {
            exam_report_error(exam, &error);
            return false;
        }
    }
    return true;
}

void workout_check_peers(struct exam *exam)
{
    struct error error;
    if (exam_begin(exam, "peers") && open_rig(exam) && !memory_check_peers(exam, &error))
        exam_report_error(exam, &error);
}
