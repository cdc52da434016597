/* Runs kernels on `cuda`, through the driver API. */
#include "base/file.h"
#include "device/cuda/driver.h"
#include "device/cuda/nvrtc.h"

enum { LARGEST_MODULE = 1 << 30, SHARED_WITHOUT_ASKING = 48 << 10 };

static bool allocate(size_t size, device_address *address, struct error *error)
{
    return cuda_check(cuda.allocate(address, size), "allocating a buffer", error);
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

static bool launch(const struct kernel *kernel, const struct launch *launch, struct error *error)
{
    const unsigned *grid = launch->grid;
    const unsigned *block = launch->block;
    if (launch->shared > SHARED_WITHOUT_ASKING &&
        !cuda_check(cuda.set_function_attribute(kernel->function, CUDA_FUNCTION_MAX_DYNAMIC_SHARED,
                                                (int)launch->shared),
                    "asking for that much shared memory", error))
        return false;
    return cuda_check(cuda.launch(kernel->function, grid[0], grid[1], grid[2], block[0], block[1],
                                  block[2], launch->shared, NULL, launch->arguments, NULL),
                      "the launch was refused", error) &&
           cuda_check(cuda.synchronize(), "the kernel failed", error);
}

static bool find_kernel(void *module, const char *name, size_t index, struct kernel *kernel,
                        struct error *error)
{
    char signature[64];
    snprintf(signature, sizeof signature, "gridci_signature_%zu", index);
    device_address address;
    kernel->module = module;
    return cuda_check(cuda.get_function(&kernel->function, module, name), name, error) &&
           cuda_check(cuda.get_global(&address, NULL, module, signature), name, error) &&
           download(&kernel->signature, address, sizeof kernel->signature, error);
}

static bool load(const char *path, struct kernel *kernels, size_t count, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(file);
    struct strings names = {0};
    void *module;
    if (!file_read(path, LARGEST_MODULE, &file, error))
        return false;
    nvrtc_split_output(&scratch, &file, &names);
    if (names.count != count)
        return error_set(error, STATUS_MACHINE, "%s is damaged; remove it", path);
    if (!cuda_check(cuda.load_module(&module, buffer_text(&file)), "loading the kernel", error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!find_kernel(module, names.items[i], i, &kernels[i], error))
            return false;
    return true;
}

const struct executor cuda_executor = {
    .kind = DEVICE_CUDA,
    .open = cuda_open,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .identify = nvrtc_identify,
    .compile = nvrtc_compile,
    .load = load,
    .launch = launch,
};
