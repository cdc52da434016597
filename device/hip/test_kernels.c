/* The health check's kernels on `hip`, compiled by hiprtc for the current device. */
#include "device/test_kernels/interface.h"

#include "device/hip/api.h"

enum { BLOCKS = 2048 }; /* several for each compute unit of the largest */

static void *module;

static bool compile(struct arena *arena, char **code, struct error *error)
{
    if (!hiprtc_start(error))
        return device_error(error, CAUSE_UNSUPPORTED, "%s", error->message);
    void *program = NULL;
    size_t size = 0;
    int result = hiprtc.create(&program, test_kernel_source, "test_kernels.hip", 0, NULL, NULL);
    if (result == HIPRTC_OK)
        result = hiprtc.compile(program, 0, NULL);
    if (result == HIPRTC_OK)
        result = hiprtc.code_size(program, &size);
    if (result == HIPRTC_OK)
        return hiprtc.code(program, *code = arena_allocate(arena, size)) == HIPRTC_OK ||
               error_set(error, STATUS_MACHINE, "hiprtc gave no code");

    char *log = arena_allocate(arena, program && !hiprtc.log_size(program, &size) ? size + 1 : 1);
    if (size)
        hiprtc.log(program, log);
    return error_set(error, STATUS_MACHINE, "compiling the kernels: %s %s",
                     hiprtc.error_text(result), log);
}

static bool open_test_kernels(enum device_kind kind, struct test_kernel_facts *facts,
                              struct error *error)
{
    (void)kind;
    static struct arena code_arena; /* HIP may go on reading the code after it is loaded */
    char *code = NULL;
    *facts = (struct test_kernel_facts){.blocks = BLOCKS};
    return hip_open(0, error) && compile(&code_arena, &code, error) &&
           hip_check(hip.load_module(&module, code), "loading the kernels", error);
}

static bool free_memory(uint64_t *size, struct error *error)
{
    size_t left = 0, total;
    hip_result result = hip.memory_left(&left, &total);
    *size = left;
    return hip_check(result, "asking for the free memory", error);
}

static bool allocate(device_address *address, size_t size, struct error *error)
{
    return hip_check(hip.allocate(address, size), "allocating memory", error);
}

static void release(device_address address)
{
    hip.release(address);
}

static bool upload(device_address to, const void *from, size_t size, struct error *error)
{
    return hip_check(hip.upload(to, from, size), "copying to the device", error);
}

static bool download(void *to, device_address from, size_t size, struct error *error)
{
    return hip_check(hip.download(to, from, size), "copying from the device", error);
}

static bool launch(enum test_kernel kernel, unsigned blocks, struct test_kernel_arguments arguments,
                   struct error *error)
{
    void *function;
    void *pointers[] = TEST_KERNEL_ARGUMENT_POINTERS(arguments);
    hip_result result = hip.get_function(&function, module, test_kernel_names[kernel]);
    if (result == HIP_OK)
        result = hip.launch(function, blocks, 1, 1, TEST_KERNEL_BLOCK_THREADS, 1, 1, 0, NULL,
                            pointers, NULL);
    return hip_check(result ? result : hip.synchronize(), "running a kernel", error);
}

const struct test_kernels hip_test_kernels = {
    .open = open_test_kernels,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
};
