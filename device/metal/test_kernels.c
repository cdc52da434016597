/* The health check's kernels on `metal`. An address is a buffer that the host can read. */
#include "device/test_kernels/interface.h"

#include "device/metal/api.h"

enum { BLOCKS = 256, STORAGE_SHARED = 0, STATUS_COMPLETED = 4 };

static void *library, *queue;

static void *buffer_at(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool fail(const char *doing, void *failure, struct error *error)
{
    return error_set(error, STATUS_MACHINE, "%s: %s", doing,
                     metal_get_text(failure, "localizedDescription"));
}

static bool open_test_kernels(enum device_kind kind, struct test_kernel_facts *facts,
                              struct error *error)
{
    (void)kind;
    void *failure = NULL;
    *facts = (struct test_kernel_facts){.blocks = BLOCKS, .shares_host_memory = true};
    queue = metal_get(metal.device, "newCommandQueue");
    library = METAL_METHOD(void *, void *, void *, void **)(
        metal.device, metal.selector("newLibraryWithSource:options:error:"),
        metal_string(test_kernel_source), NULL, &failure);
    return (queue && library) || fail("compiling the kernels", failure, error);
}

static bool allocate(device_address *address, size_t size, struct error *error)
{
    *address = (uintptr_t)METAL_METHOD(void *, size_t, unsigned long)(
        metal.device, metal.selector("newBufferWithLength:options:"), size, STORAGE_SHARED);
    return *address || device_error(error, CAUSE_OUT_OF_MEMORY, "allocating memory: none is left");
}

static void release(device_address address)
{
    metal_get(buffer_at(address), "release");
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    (void)error;
    memcpy(metal_get(buffer_at(to), "contents"), from, size);
    return true;
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    (void)error;
    memcpy(to, metal_get(buffer_at(from), "contents"), size);
    return true;
}

static bool find_pipeline(enum test_kernel kernel, void **pipeline, struct error *error)
{
    static void *pipelines[TEST_KERNEL_TENSOR];
    void *failure = NULL;
    if (!pipelines[kernel]) {
        void *function =
            METAL_METHOD(void *, void *)(library, metal.selector("newFunctionWithName:"),
                                         metal_string(test_kernel_names[kernel]));
        pipelines[kernel] = METAL_METHOD(void *, void *, void **)(
            metal.device, metal.selector("newComputePipelineStateWithFunction:error:"), function,
            &failure);
    }
    *pipeline = pipelines[kernel];
    return *pipeline || fail("loading the kernels", failure, error);
}

static void encode(void *encoder, void *pipeline, unsigned blocks,
                   struct test_kernel_arguments arguments)
{
    void *pointers[] = TEST_KERNEL_ARGUMENT_POINTERS(arguments);
    const device_address buffers[] = {arguments.words, arguments.report};
    METAL_METHOD(void, void *)(encoder, metal.selector("setComputePipelineState:"), pipeline);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        METAL_METHOD(void, void *, size_t, size_t)
        (encoder, metal.selector("setBuffer:offset:atIndex:"), buffer_at(buffers[i]), 0, i);
    }
    for (size_t i = COUNT_OF(buffers); i < COUNT_OF(pointers); i++) {
        METAL_METHOD(void, void *, size_t, size_t)
        (encoder, metal.selector("setBytes:length:atIndex:"), pointers[i],
         pointers[i] == &arguments.step ? sizeof(uint32_t) : sizeof(uint64_t), i);
    }
    METAL_METHOD(void, struct metal_size, struct metal_size)
    (encoder, metal.selector("dispatchThreadgroups:threadsPerThreadgroup:"),
     (struct metal_size){blocks, 1, 1}, (struct metal_size){TEST_KERNEL_BLOCK_THREADS, 1, 1});
    metal_get(encoder, "endEncoding");
}

static bool launch(enum test_kernel kernel, unsigned blocks, struct test_kernel_arguments arguments,
                   struct error *error)
{
    void *pipeline;
    if (!find_pipeline(kernel, &pipeline, error))
        return false;
    void *commands = metal_get(queue, "commandBuffer");
    encode(metal_get(commands, "computeCommandEncoder"), pipeline, blocks, arguments);
    metal_get(commands, "commit");
    metal_get(commands, "waitUntilCompleted");
    return METAL_METHOD(unsigned long)(commands, metal.selector("status")) == STATUS_COMPLETED ||
           fail("running a kernel", metal_get(commands, "error"), error);
}

const struct test_kernels metal_test_kernels = {
    .open = open_test_kernels,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
};
