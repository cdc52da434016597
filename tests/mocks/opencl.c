/*
 * A mock for libOpenCL.so.1 with Intel's driver, which honours ZE_AFFINITY_MASK. It has the
 * properties of state.h and silicon.h, and `name`, `memory`, and `type` as CL_DEVICE_TYPE.
 */
#include "device/opencl/api.h"
#include "tests/mocks/silicon.h"

enum { NOT_FOUND = -1, BAD_VALUE = -30 };

static int handles[64], current;
static uint64_t arguments[5];

int unsupported(void)
{
    return BAD_VALUE;
}

int clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count)
{
    *platforms = handles;
    *count = room > 0;
    return OPENCL_OK;
}

int clGetDeviceIDs(void *platform, uint64_t types, uint32_t room, void **devices, uint32_t *count)
{
    int visible[64];
    int visible_count = platform ? state_visible(getenv("ZE_AFFINITY_MASK"), visible) : 0;
    *count = 0;
    for (int device = 0; device < 64 && *count < room; device++) {
        handles[device] = device;
        for (int i = 0; i < visible_count; i++)
            if (visible[i] == device && types & (uint64_t)state_number(device, "type", 4))
                devices[(*count)++] = &handles[device];
    }
    return *count ? OPENCL_OK : NOT_FOUND;
}

static int reply(const void *value, size_t value_size, size_t size, void *answer, size_t *length)
{
    if (length)
        *length = value_size;
    if (answer && size < value_size)
        return BAD_VALUE;
    if (answer)
        memcpy(answer, value, value_size);
    return OPENCL_OK;
}

int clGetPlatformInfo(void *platform, OPENCL_INFO)
{
    (void)platform;
    return what == OPENCL_PLATFORM_NAME ? reply("Intel", 6, size, answer, length) : BAD_VALUE;
}

int clGetDeviceInfo(void *handle, OPENCL_INFO)
{
    int device = *(int *)handle;
    char name[TEXT_SIZE] = "";
    state_text(name, device, "name");
    switch (what) {
    case OPENCL_DEVICE_NAME:
        return reply(name, strlen(name) + 1, size, answer, length);
    case OPENCL_DEVICE_VENDOR_ID:
        return reply(&(uint32_t){0x8086}, 4, size, answer, length);
    case OPENCL_DEVICE_MEMORY:
        return reply(&(long long){state_number(device, "memory", 0)}, 8, size, answer, length);
    case OPENCL_DEVICE_BUS:
        return reply(&(struct opencl_bus){.bus = 0x1A + (uint32_t)device}, 16, size, answer,
                     length);
    default:
        return BAD_VALUE;
    }
}

static void *succeed(const void *handle, int *result)
{
    *result = OPENCL_OK;
    return (void *)handle;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): OpenCL fixes these signatures */

void *clCreateContext(void *properties, uint32_t count, int **devices, void *callback, void *owner,
                      int *result)
{
    current = **devices;
    state_log("open", current, 0);
    return succeed(*devices, result);
}

void *clCreateCommandQueue(void *context, void *device, uint64_t properties, int *result)
{
    return succeed(device, result);
}

void *clCreateProgramWithSource(void *context, uint32_t count, const char **texts, size_t *lengths,
                                int *result)
{
    return succeed(*texts, result);
}

void *clCreateKernel(void *program, const char *name, int *result)
{
    return succeed(name, result);
}

void *clCreateBuffer(void *context, uint64_t flags, size_t size, void *host, int *result)
{
    return succeed(silicon_allocate(current, size), result);
}

int clReleaseMemObject(void *buffer)
{
    silicon_release(buffer);
    return OPENCL_OK;
}

int clEnqueueWriteBuffer(void *queue, char *buffer, uint32_t blocking, size_t offset, size_t size,
                         const void *from)
{
    memcpy(buffer + offset, from, size);
    return OPENCL_OK;
}

int clEnqueueReadBuffer(void *queue, char *buffer, uint32_t blocking, size_t offset, size_t size,
                        void *to)
{
    memcpy(to, buffer + offset, size);
    return OPENCL_OK;
}

int clSetKernelArg(void *kernel, uint32_t index, size_t size, const void *value)
{
    memcpy(&arguments[index], value, size);
    return OPENCL_OK;
}

int clEnqueueNDRangeKernel(void *queue, const char *kernel)
{
    void *pointers[] = {arguments, arguments + 1, arguments + 2, arguments + 3, arguments + 4};
    silicon_launch(current, kernel, pointers);
    return OPENCL_OK;
}

/* NOLINTEND(misc-unused-parameters) */

int clBuildProgram(void)
{
    return OPENCL_OK;
}

int clFinish(void)
{
    return OPENCL_OK;
}
