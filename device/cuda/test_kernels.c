/* The health check's kernels on `cuda`. They are PTX, so they need only the driver. */
#include "device/test_kernels/interface.h"

#include "device/cuda/driver.h"

enum { BLOCKS_PER_MULTIPROCESSOR = 8, OLDEST_WITH_MMA = 75 };

static const char kernels_ptx[] = {
#include "device/cuda/test_kernels.ptx.bytes"
};
static const char tensor_ptx[] = {
#include "device/cuda/tensor.ptx.bytes"
};

static int handle;
static void *context;

static int attribute_of(int device, int which)
{
    int value = 0;
    cuda.device_attribute(&value, which, device);
    return value;
}

static int attribute(int which)
{
    return attribute_of(handle, which);
}

static bool open_test_kernels(enum device_kind kind, struct test_kernel_facts *facts,
                              struct error *error)
{
    (void)kind;
    const char *doing = "opening the device";
    if (!cuda_check(cuda.device(&handle, 0), doing, error))
        return false;
    cuda_result result = cuda.retain_context(&context, handle);
    if (!cuda_check(result ? result : cuda.set_context(context), doing, error)) {
        int mode = attribute(CUDA_ATTRIBUTE_COMPUTE_MODE);
        if (result == CUDA_DEVICE_UNAVAILABLE && mode == CUDA_MODE_EXCLUSIVE)
            return device_error(error, CAUSE_BUSY, "%s; its compute mode is exclusive",
                                error->message);
        return mode == CUDA_MODE_PROHIBITED ? error_wrap(error, "its compute mode is prohibited")
                                            : false;
    }
    unsigned multiprocessors = (unsigned)attribute(CUDA_ATTRIBUTE_MULTIPROCESSORS);
    int capability = 10 * attribute(CUDA_ATTRIBUTE_CAPABILITY_MAJOR) +
                     attribute(CUDA_ATTRIBUTE_CAPABILITY_MINOR);
    *facts = (struct test_kernel_facts){
        .multiprocessors = multiprocessors,
        .blocks = multiprocessors * BLOCKS_PER_MULTIPROCESSOR,
        .has_tensor_cores = capability >= OLDEST_WITH_MMA,
        .shares_host_memory = attribute(CUDA_ATTRIBUTE_INTEGRATED),
        /* Data moves on both edges of the clock. */
        .rated_bandwidth = 2e3 * attribute(CUDA_ATTRIBUTE_MEMORY_KILOHERTZ) *
                           attribute(CUDA_ATTRIBUTE_MEMORY_BUS_BITS) / 8,
    };
    return true;
}

static bool free_memory(uint64_t *size, struct error *error)
{
    size_t left = 0, total;
    cuda_result result = cuda.memory_left(&left, &total);
    *size = left;
    return cuda_check(result, "asking for the free memory", error);
}

static bool allocate(device_address *address, size_t size, struct error *error)
{
    return cuda_check(cuda.allocate(address, size), "allocating memory", error);
}

static void release(device_address address)
{
    cuda.release(address);
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    return cuda_check(cuda.upload(to, from, size), "copying to the device", error);
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    return cuda_check(cuda.download(to, from, size), "copying from the device", error);
}

static bool find_kernel(enum test_kernel kernel, void **function, struct error *error)
{
    static void *kernels_module, *tensor_module;
    void **module = kernel == TEST_KERNEL_TENSOR ? &tensor_module : &kernels_module;
    const char *ptx = kernel == TEST_KERNEL_TENSOR ? tensor_ptx : kernels_ptx;
    cuda_result result = *module ? CUDA_OK : cuda.load_module(module, ptx);
    if (result == CUDA_NO_JIT_COMPILER || result == CUDA_JIT_DISABLED)
        return device_error(error, CAUSE_UNSUPPORTED,
                            "the driver's PTX compiler is missing or turned off (error %d)",
                            result);
    if (result == CUDA_OK)
        result = cuda.get_function(function, *module, test_kernel_names[kernel]);
    return cuda_check(result, "loading the kernels", error);
}

static bool launch(enum test_kernel kernel, unsigned blocks, struct test_kernel_arguments arguments,
                   struct error *error)
{
    void *function = NULL;
    void *pointers[] = TEST_KERNEL_ARGUMENT_POINTERS(arguments);
    if (!find_kernel(kernel, &function, error))
        return false;
    cuda_result result = cuda.launch(function, blocks, 1, 1, TEST_KERNEL_BLOCK_THREADS, 1, 1, 0,
                                     NULL, pointers, NULL);
    return cuda_check(result ? result : cuda.synchronize(), "running a kernel", error);
}

/* Without direct access the driver goes through the host, as it would for the tests. */
static bool copy_through_peer(device_address to, device_address from, size_t size, bool *direct,
                              struct error *error)
{
    const char *doing = "copying between devices";
    int peer, reachable = 0;
    void *peer_context;
    device_address on_peer;
    if (!cuda_check(cuda.device(&peer, 1), doing, error))
        return false;
    /* The probe of that device has it open. */
    if (attribute_of(peer, CUDA_ATTRIBUTE_COMPUTE_MODE) == CUDA_MODE_EXCLUSIVE)
        return device_error(error, CAUSE_UNSUPPORTED,
                            "the next device's compute mode is exclusive");
    bool copied =
        cuda_check(cuda.can_reach_peer(&reachable, handle, peer), doing, error) &&
        cuda_check(cuda.retain_context(&peer_context, peer), doing, error) &&
        cuda_check(cuda.set_context(peer_context), doing, error) &&
        allocate(&on_peer, size, error) &&
        (!reachable || cuda_check(cuda.enable_peer(context, 0), doing, error)) &&
        cuda_check(cuda.set_context(context), doing, error) &&
        (!reachable || cuda_check(cuda.enable_peer(peer_context, 0), doing, error)) &&
        cuda_check(cuda.copy_peer(on_peer, peer_context, from, context, size), doing, error) &&
        cuda_check(cuda.copy_peer(to, context, on_peer, peer_context, size), doing, error) &&
        cuda_check(cuda.synchronize(), doing, error);
    *direct = reachable;
    return copied;
}

const struct test_kernels cuda_test_kernels = {
    .open = open_test_kernels,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
    .copy_through_peer = copy_through_peer,
};
