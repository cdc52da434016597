/* The health check's kernels on `opencl` and `xpu`. An address is a buffer's handle. */
#include "device/test_kernels/interface.h"

#include "device/opencl/api.h"

enum { BLOCKS_PER_UNIT = 8 };

static struct opencl_session session;
static void *program;

static void *buffer_at(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool open_test_kernels(enum device_kind kind, struct test_kernel_facts *facts,
                              struct error *error)
{
    if (!opencl_open(kind, 0, &session, error))
        return false;
    uint32_t units = 1;
    opencl.device_info(session.device, OPENCL_DEVICE_UNITS, sizeof units, &units, NULL);
    *facts = (struct test_kernel_facts){.blocks = units * BLOCKS_PER_UNIT};

    opencl_result result;
    const char *source = test_kernel_source;
    program = opencl.program_from_source(session.context, 1, &source, NULL, &result);
    if (result == OPENCL_OK)
        result = opencl.build(program, 1, &session.device, "", NULL, NULL);
    if (result != OPENCL_BUILD_FAILED)
        return opencl_check(result, "compiling the kernels", error);
    SCOPED_ARENA(scratch);
    return error_set(error, STATUS_MACHINE, "compiling the kernels: %s",
                     opencl_build_log(&scratch, &session, program));
}

static bool allocate(device_address *address, size_t size, struct error *error)
{
    opencl_result result;
    *address =
        (uintptr_t)opencl.create_buffer(session.context, OPENCL_READ_WRITE, size, NULL, &result);
    return opencl_check(result, "allocating memory", error);
}

static void release(device_address address)
{
    opencl.release_buffer(buffer_at(address));
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    return opencl_check(
        opencl.upload(session.queue, buffer_at(to), true, 0, size, from, 0, NULL, NULL),
        "copying to the device", error);
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    return opencl_check(
        opencl.download(session.queue, buffer_at(from), true, 0, size, to, 0, NULL, NULL),
        "copying from the device", error);
}

static bool launch(enum test_kernel kernel, unsigned blocks, struct test_kernel_arguments arguments,
                   struct error *error)
{
    void *pointers[] = TEST_KERNEL_ARGUMENT_POINTERS(arguments);
    const size_t sizes[] = {sizeof(void *), sizeof(void *), sizeof arguments.count,
                            sizeof arguments.seed, sizeof arguments.step};
    size_t threads = (size_t)blocks * TEST_KERNEL_BLOCK_THREADS;
    opencl_result result;
    void *handle = opencl.create_kernel(program, test_kernel_names[kernel], &result);
    for (uint32_t i = 0; i < COUNT_OF(pointers) && result == OPENCL_OK; i++)
        result = opencl.set_argument(handle, i, sizes[i], pointers[i]);
    if (result == OPENCL_OK)
        result = opencl.launch(session.queue, handle, 1, NULL, &threads, NULL, 0, NULL, NULL);
    if (result == OPENCL_OK)
        result = opencl.finish(session.queue);
    if (handle)
        opencl.release_kernel(handle);
    return opencl_check(result, "running a kernel", error);
}

const struct test_kernels opencl_test_kernels = {
    .open = open_test_kernels,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
};
