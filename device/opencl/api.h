/* The part of OpenCL 1.2 that gridci uses, declared here so that no SDK is needed. */
#pragma once

#include "device/backend.h"

/* OpenCL has no variable that hides devices, so gridci has its own: indexes, with commas. */
#define OPENCL_VISIBLE_VARIABLE "GRIDCI_OPENCL_DEVICES"

typedef int32_t opencl_result;

enum {
    OPENCL_OK = 0,
    OPENCL_BUILD_FAILED = -11,
    OPENCL_MISALIGNED_SUB_BUFFER = -13,

    OPENCL_TYPE_CPU = 1 << 1,
    OPENCL_TYPE_GPU = 1 << 2,
    OPENCL_TYPE_ACCELERATOR = 1 << 3,

    OPENCL_PLATFORM_NAME = 0x0902,
    OPENCL_DEVICE_VENDOR_ID = 0x1001,
    OPENCL_DEVICE_UNITS = 0x1002,
    OPENCL_DEVICE_LARGEST_BUFFER = 0x1010,
    OPENCL_DEVICE_MEMORY = 0x101F,
    OPENCL_DEVICE_NAME = 0x102B,
    OPENCL_DRIVER_VERSION = 0x102D,
    OPENCL_DEVICE_VERSION = 0x102F,
    OPENCL_DEVICE_PLATFORM = 0x1031,
    OPENCL_DEVICE_BUS = 0x410F,

    OPENCL_QUEUE_PROFILING = 1 << 1,
    OPENCL_READ_WRITE = 1 << 0,
    OPENCL_BUFFER_REGION = 0x1220,

    OPENCL_PROGRAM_BINARY_SIZES = 0x1165,
    OPENCL_PROGRAM_BINARIES = 0x1166,
    OPENCL_PROGRAM_BUILD_LOG = 0x1183,

    OPENCL_KERNEL_ARGUMENT_COUNT = 0x1191,
    OPENCL_ARGUMENT_ADDRESS_SPACE = 0x1196,
    OPENCL_ARGUMENT_TYPE_NAME = 0x1198,
    OPENCL_SPACE_LOCAL = 0x119C,
    OPENCL_SPACE_PRIVATE = 0x119E,

    OPENCL_COMMAND_STARTED = 0x1282,
    OPENCL_COMMAND_ENDED = 0x1283,
};

struct opencl_bus {
    uint32_t domain, bus, device, function;
};

/* The last parameters of every clGet*Info function. */
#define OPENCL_INFO uint32_t what, size_t size, void *answer, size_t *length
/* The last parameters of every clEnqueue* function. */
#define OPENCL_EVENTS uint32_t wait_count, void *const *wait_for, void **event

/* Member, symbol, result, parameters. Every handle is a `void *`. */
#define OPENCL_FUNCTIONS(X)                                                                        \
    X(platforms, "clGetPlatformIDs", opencl_result, uint32_t room, void **platforms,               \
      uint32_t *count)                                                                             \
    X(platform_info, "clGetPlatformInfo", opencl_result, void *platform, OPENCL_INFO)              \
    X(devices, "clGetDeviceIDs", opencl_result, void *platform, uint64_t types, uint32_t room,     \
      void **devices, uint32_t *count)                                                             \
    X(device_info, "clGetDeviceInfo", opencl_result, void *device, OPENCL_INFO)                    \
    X(create_context, "clCreateContext", void *, const intptr_t *properties, uint32_t count,       \
      void *const *devices, void *callback, void *owner, opencl_result *result)                    \
    X(create_queue, "clCreateCommandQueue", void *, void *context, void *device,                   \
      uint64_t properties, opencl_result *result)                                                  \
    X(finish, "clFinish", opencl_result, void *queue)                                              \
    X(create_buffer, "clCreateBuffer", void *, void *context, uint64_t flags, size_t size,         \
      void *host, opencl_result *result)                                                           \
    X(flush, "clFlush", opencl_result, void *queue)                                                \
    X(create_sub_buffer, "clCreateSubBuffer", void *, void *buffer, uint64_t flags, uint32_t kind, \
      const void *part, opencl_result *result)                                                     \
    X(fill, "clEnqueueFillBuffer", opencl_result, void *queue, void *buffer, const void *pattern,  \
      size_t pattern_size, size_t offset, size_t size, OPENCL_EVENTS)                              \
    X(release_buffer, "clReleaseMemObject", opencl_result, void *buffer)                           \
    X(upload, "clEnqueueWriteBuffer", opencl_result, void *queue, void *buffer, uint32_t blocking, \
      size_t offset, size_t size, const void *from, OPENCL_EVENTS)                                 \
    X(download, "clEnqueueReadBuffer", opencl_result, void *queue, void *buffer,                   \
      uint32_t blocking, size_t offset, size_t size, void *to, OPENCL_EVENTS)                      \
    X(program_from_source, "clCreateProgramWithSource", void *, void *context, uint32_t count,     \
      const char **texts, const size_t *lengths, opencl_result *result)                            \
    X(program_from_binary, "clCreateProgramWithBinary", void *, void *context, uint32_t count,     \
      void *const *devices, const size_t *lengths, const unsigned char **binaries,                 \
      opencl_result *each, opencl_result *result)                                                  \
    X(build, "clBuildProgram", opencl_result, void *program, uint32_t count, void *const *devices, \
      const char *options, void *callback, void *owner)                                            \
    X(program_info, "clGetProgramInfo", opencl_result, void *program, OPENCL_INFO)                 \
    X(build_info, "clGetProgramBuildInfo", opencl_result, void *program, void *device,             \
      OPENCL_INFO)                                                                                 \
    X(release_program, "clReleaseProgram", opencl_result, void *program)                           \
    X(create_kernel, "clCreateKernel", void *, void *program, const char *name,                    \
      opencl_result *result)                                                                       \
    X(release_kernel, "clReleaseKernel", opencl_result, void *kernel)                              \
    X(kernel_info, "clGetKernelInfo", opencl_result, void *kernel, OPENCL_INFO)                    \
    X(argument_info, "clGetKernelArgInfo", opencl_result, void *kernel, uint32_t index,            \
      OPENCL_INFO)                                                                                 \
    X(set_argument, "clSetKernelArg", opencl_result, void *kernel, uint32_t index, size_t size,    \
      const void *value)                                                                           \
    X(launch, "clEnqueueNDRangeKernel", opencl_result, void *queue, void *kernel,                  \
      uint32_t dimensions, const size_t *offset, const size_t *global, const size_t *local,        \
      OPENCL_EVENTS)                                                                               \
    X(event_timing, "clGetEventProfilingInfo", opencl_result, void *event, OPENCL_INFO)            \
    X(release_event, "clReleaseEvent", opencl_result, void *event)

#define OPENCL_MEMBER(member, symbol, result, ...) result (*member)(__VA_ARGS__);
extern struct opencl_api {
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
} opencl;

struct opencl_devices ARRAY_OF(void *);

/*
 * Loads the library and lists the visible devices of that kind; finding none is CAUSE_ABSENT.
 * DEVICE_XPU is Intel's GPUs. DEVICE_OPENCL is every GPU and accelerator or, with none, the CPUs.
 */
bool opencl_list(struct arena *arena, enum device_kind kind, struct opencl_devices *devices,
                 struct error *error);

/* A device's or its platform's text, such as OPENCL_DEVICE_NAME; "" if it has none. */
const char *opencl_device_text(struct arena *arena, void *device, uint32_t what);
const char *opencl_platform_name(struct arena *arena, void *device);

struct opencl_session {
    void *device;
    void *context;
    void *queue; /* in order, and with profiling */
};

/* Opens one of the devices that opencl_list gives, for the life of the process. */
bool opencl_open(enum device_kind kind, int index, struct opencl_session *session,
                 struct error *error);

/* What the compiler said of a program that was built, or failed to be. */
const char *opencl_build_log(struct arena *arena, const struct opencl_session *session,
                             void *program);

/* True for OPENCL_OK. Otherwise the error names the code and blames the code or the machine. */
bool opencl_check(opencl_result result, const char *doing, struct error *error);
