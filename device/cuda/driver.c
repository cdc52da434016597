#include "device/cuda/driver.h"

#include "base/library.h"

struct cuda_driver cuda;

#define SYMBOL(member, symbol, older, ...) {symbol, offsetof(struct cuda_driver, member), older},
#define OPTIONAL(member, symbol, older, ...)                                                       \
    {symbol, offsetof(struct cuda_driver, member), older, true},
static const struct symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL) CUDA_OPTIONAL_FUNCTIONS(OPTIONAL)};

/* Errors that the code under test causes. Any other is the machine's fault. */
static const struct error_code {
    cuda_result code;
    enum device_cause cause;
} user_errors[] = {
    {1, CAUSE_OTHER},         /* CUDA_ERROR_INVALID_VALUE */
    {2, CAUSE_OUT_OF_MEMORY}, /* CUDA_ERROR_OUT_OF_MEMORY */
    {200, CAUSE_OTHER},       /* CUDA_ERROR_INVALID_IMAGE */
    {209, CAUSE_OTHER},       /* CUDA_ERROR_NO_BINARY_FOR_GPU */
    {218, CAUSE_OTHER},       /* CUDA_ERROR_INVALID_PTX */
    {300, CAUSE_OTHER},       /* CUDA_ERROR_INVALID_SOURCE */
    {500, CAUSE_OTHER},       /* CUDA_ERROR_NOT_FOUND */
    {700, CAUSE_FAULT},       /* CUDA_ERROR_ILLEGAL_ADDRESS */
    {701, CAUSE_OTHER},       /* CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES */
    {702, CAUSE_FAULT},       /* CUDA_ERROR_LAUNCH_TIMEOUT */
    {710, CAUSE_FAULT},       /* CUDA_ERROR_ASSERT */
    {714, CAUSE_FAULT},       /* CUDA_ERROR_HARDWARE_STACK_ERROR */
    {715, CAUSE_FAULT},       /* CUDA_ERROR_ILLEGAL_INSTRUCTION */
    {716, CAUSE_FAULT},       /* CUDA_ERROR_MISALIGNED_ADDRESS */
    {717, CAUSE_FAULT},       /* CUDA_ERROR_INVALID_ADDRESS_SPACE */
    {718, CAUSE_FAULT},       /* CUDA_ERROR_INVALID_PC */
    {719, CAUSE_FAULT},       /* CUDA_ERROR_LAUNCH_FAILED */
    {720, CAUSE_OTHER},       /* CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE */
    {721, CAUSE_FAULT},       /* CUDA_ERROR_TENSOR_MEMORY_LEAK */
    {912, CAUSE_OTHER},       /* CUDA_ERROR_INVALID_CLUSTER_SIZE */
};

static const struct start_failure {
    cuda_result code;
    bool absent;
    const char *advice;
} start_failures[] = {
    {3, false, "a library that is preloaded may have started CUDA before a fork; check LD_PRELOAD"},
    {34, true, "this is the toolkit's link-time stub; take its folder off the library path"},
    {46, false, "see whether nvidia-smi shows an exclusive or prohibited compute mode"},
    {100, true,
     "check CUDA_VISIBLE_DEVICES (empty hides all), the container's --gpus option and any cgroup "
     "device filter"},
    {802, false, "on a machine with NVSwitch, start the Fabric Manager that matches the driver"},
    {803, false,
     "libcuda and the kernel module differ: remove a cuda-compat copy from the image, or reboot "
     "after an upgrade"},
    {804, false, "this card cannot use cuda-compat; remove it, or update the driver"},
    {999, false, "check that nvidia_uvm is loaded and that /dev/nvidia-uvm can be opened"},
};

bool cuda_check(cuda_result result, const char *doing, struct error *error)
{
    if (result == CUDA_OK)
        return true;
    const char *name = NULL;
    const char *text = NULL;
    cuda.error_name(result, &name);
    cuda.error_text(result, &text);
    if (name && text)
        error_set(error, STATUS_MACHINE, "%s: %s (%s, %d)", doing, text, name, result);
    else
        error_set(error, STATUS_MACHINE, "%s: CUDA error %d", doing, result);
    for (size_t i = 0; i < COUNT_OF(user_errors); i++)
        if (user_errors[i].code == result)
            device_error(error, user_errors[i].cause, "%s", error->message);
    return false;
}

bool cuda_start(const char **advice, struct error *error)
{
    *advice = "install the NVIDIA driver, or start the container with --gpus all and the compute "
              "capability";
    void *library = library_open((const char *const[]){"libcuda.so.1", NULL}, error);
    if (!library)
        return device_error(error, CAUSE_ABSENT, "no NVIDIA driver: libcuda.so.1 cannot be loaded");
    *advice = "update the NVIDIA driver";
    if (!library_bind(library, symbols, COUNT_OF(symbols), &cuda, error))
        return false;

    cuda_result result = cuda.init(0);
    if (cuda_check(result, library_path((const void *)cuda.init), error))
        return true;
    error->status = STATUS_MACHINE;
    *advice = "see what nvidia-smi and the kernel log say of the driver";
    for (size_t i = 0; i < COUNT_OF(start_failures); i++) {
        if (start_failures[i].code == result) {
            *advice = start_failures[i].advice;
            error->cause = start_failures[i].absent ? CAUSE_ABSENT : CAUSE_OTHER;
        }
    }
    return false;
}
