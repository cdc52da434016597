/*
 * The part of HIP and hiprtc that gridci uses, declared here so that no SDK is needed. It is the
 * same from ROCm 5 to 7, which hipDeviceProp_t and the numbers of attributes are not.
 */
#pragma once

#include "device/backend.h"

typedef int hip_result;

enum { HIP_OK = 0, HIP_NO_DEVICE = 100, HIPRTC_OK = 0 };

/* Member, symbol, result, parameters. A device's pointer is passed as a device_address. */
#define HIP_FUNCTIONS(X)                                                                           \
    X(init, "hipInit", hip_result, unsigned flags)                                                 \
    X(error_name, "hipGetErrorName", const char *, hip_result result)                              \
    X(version, "hipRuntimeGetVersion", hip_result, int *version)                                   \
    X(device_count, "hipGetDeviceCount", hip_result, int *count)                                   \
    X(device_name, "hipDeviceGetName", hip_result, char *name, int size, int device)               \
    X(device_memory, "hipDeviceTotalMem", hip_result, size_t *size, int device)                    \
    X(device_bus, "hipDeviceGetPCIBusId", hip_result, char *address, int size, int device)         \
    X(set_device, "hipSetDevice", hip_result, int device)                                          \
    X(synchronize, "hipDeviceSynchronize", hip_result, void)                                       \
    X(memory_left, "hipMemGetInfo", hip_result, size_t *free, size_t *total)                       \
    X(allocate, "hipMalloc", hip_result, device_address *address, size_t size)                     \
    X(release, "hipFree", hip_result, device_address address)                                      \
    X(upload, "hipMemcpyHtoD", hip_result, device_address to, const void *from, size_t size)       \
    X(download, "hipMemcpyDtoH", hip_result, void *to, device_address from, size_t size)           \
    X(load_module, "hipModuleLoadData", hip_result, void **module, const void *image)              \
    X(get_function, "hipModuleGetFunction", hip_result, void **function, void *module,             \
      const char *name)                                                                            \
    X(get_global, "hipModuleGetGlobal", hip_result, device_address *address, size_t *size,         \
      void *module, const char *name)                                                              \
    X(launch, "hipModuleLaunchKernel", hip_result, void *function, unsigned grid_x,                \
      unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,      \
      unsigned shared, void *stream, void **arguments, void **extra)                               \
    X(fill, "hipMemsetD8", hip_result, device_address to, unsigned char byte, size_t count)        \
    X(enable_peer, "hipDeviceEnablePeerAccess", hip_result, int peer, unsigned flags)              \
    X(create_stream, "hipStreamCreate", hip_result, void **stream)                                 \
    X(create_event, "hipEventCreate", hip_result, void **event)                                    \
    X(record_event, "hipEventRecord", hip_result, void *event, void *stream)                       \
    X(event_time, "hipEventElapsedTime", hip_result, float *milliseconds, void *start, void *end)

#define HIPRTC_FUNCTIONS(X)                                                                        \
    X(version, "hiprtcVersion", int, int *major, int *minor)                                       \
    X(error_text, "hiprtcGetErrorString", const char *, int result)                                \
    X(create, "hiprtcCreateProgram", int, void **program, const char *source, const char *name,    \
      int header_count, const char **headers, const char **header_names)                           \
    X(destroy, "hiprtcDestroyProgram", int, void **program)                                        \
    X(add_name, "hiprtcAddNameExpression", int, void *program, const char *name)                   \
    X(lowered_name, "hiprtcGetLoweredName", int, void *program, const char *name,                  \
      const char **lowered)                                                                        \
    X(compile, "hiprtcCompileProgram", int, void *program, int count, const char **options)        \
    X(log_size, "hiprtcGetProgramLogSize", int, void *program, size_t *size)                       \
    X(log, "hiprtcGetProgramLog", int, void *program, char *log)                                   \
    X(code_size, "hiprtcGetCodeSize", int, void *program, size_t *size)                            \
    X(code, "hiprtcGetCode", int, void *program, char *code)

#define HIP_MEMBER(member, symbol, result, ...) result (*member)(__VA_ARGS__);
extern struct hip_api {
    HIP_FUNCTIONS(HIP_MEMBER)
} hip;
extern struct hiprtc_api {
    HIPRTC_FUNCTIONS(HIP_MEMBER)
} hiprtc;

/* Loads and initialises the runtime. No library, or no device, is CAUSE_ABSENT. */
bool hip_start(struct error *error);

/* Starts the runtime, and makes that device the current one. */
bool hip_open(int index, struct error *error);

/* Loads the compiler, which needs no device. */
bool hiprtc_start(struct error *error);

/* True for HIP_OK. Otherwise the error names the code and blames the code or the machine. */
bool hip_check(hip_result result, const char *doing, struct error *error);
