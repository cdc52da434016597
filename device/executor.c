#include "device/executor.h"

#include "base/text.h"

extern const struct executor cuda_executor, hip_executor, xpu_executor, opencl_executor,
    cpu_executor;

static const struct executor *const executors[] = {&cuda_executor, &hip_executor, &xpu_executor,
                                                   &opencl_executor, &cpu_executor};

const struct executor *executor_named(const char *name, struct error *error)
{
    for (size_t i = 0; name && i < COUNT_OF(executors); i++)
        if (text_equal(device_kind_names[executors[i]->kind], name))
            return executors[i];
    error_set(error, STATUS_FAILED, "kernel tests cannot run on %s", name ? name : "no device");
    return NULL;
}

bool launches_overlap(const struct launches *launches)
{
    array_each (launch, launches)
        if (launch->stream != launches->items->stream || launch->device != launches->items->device)
            return true;
    return false;
}
