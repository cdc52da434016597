/*
 * A mock for libcuda.so.1, which runs only the health check's kernels. Besides the properties
 * of state.h and silicon.h:
 *
 *   name, memory, used          `used` is what other processes hold
 *   init_error, open_error, load_error, launch_error     a code for that call to return
 *   compute_mode, integrated, memory_kilohertz
 *   bad_upload, bad_download, bad_peer_copy
 */
#include "device/cuda/driver.h"
#include "tests/mocks/silicon.h"

enum { NO_DEVICE = 100, BAD_DEVICE = 101, NOT_SUPPORTED = 801, UNKNOWN = 999 };

static int visible[64], visible_count, current;
static pid_t starter;
static size_t allocated;

static void *pointer(device_address address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static int unless_lost(void)
{
    return state_number(current, "lost", 0) ? UNKNOWN : CUDA_OK;
}

static size_t memory_left(void)
{
    return (size_t)(state_number(current, "memory", 0) - state_number(current, "used", 0)) -
           allocated;
}

int unsupported(void)
{
    return NOT_SUPPORTED;
}

int cuInit(unsigned flags)
{
    (void)flags;
    state_reach(MACHINE, "init");
    if (starter)
        return starter == getpid() ? CUDA_OK : 3; /* CUDA does not survive a fork */
    int error = (int)state_fault(MACHINE, "init_error");
    if (error)
        return error;
    visible_count = state_visible(getenv("CUDA_VISIBLE_DEVICES"), visible);
    starter = visible_count ? getpid() : 0;
    return visible_count ? CUDA_OK : NO_DEVICE;
}

int cuGetErrorName(int result, const char **name)
{
    *name = result == UNKNOWN ? "CUDA_ERROR_UNKNOWN" : "CUDA_ERROR";
    return CUDA_OK;
}

int cuGetErrorString(int result, const char **text)
{
    *text = result == NO_DEVICE ? "no CUDA-capable device is detected" : "an error";
    return CUDA_OK;
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return CUDA_OK;
}

int cuDeviceGetCount(int *count)
{
    *count = visible_count;
    return CUDA_OK;
}

int cuDeviceGet(int *device, int index)
{
    *device = visible[index];
    return index < visible_count ? CUDA_OK : BAD_DEVICE;
}

int cuDeviceGetName(char *name, int size, int device)
{
    char text[TEXT_SIZE] = "";
    state_text(text, device, "name");
    snprintf(name, (size_t)size, "%s", text);
    return CUDA_OK;
}

int cuDeviceGetUuid_v2(unsigned char uuid[16], int device)
{
    memset(uuid, 0x11, 16);
    uuid[0] = (unsigned char)device;
    return CUDA_OK;
}

int cuDeviceGetPCIBusId(char *address, int size, int device)
{
    snprintf(address, (size_t)size, "0000:%02X:00.0", 0x1A + device);
    return CUDA_OK;
}

int cuDeviceTotalMem_v2(size_t *size, int device)
{
    *size = (size_t)state_number(device, "memory", 0);
    return CUDA_OK;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    const long long values[256] = {
        [CUDA_ATTRIBUTE_MULTIPROCESSORS] = MULTIPROCESSORS,
        [CUDA_ATTRIBUTE_INTEGRATED] = state_number(device, "integrated", 0),
        [CUDA_ATTRIBUTE_COMPUTE_MODE] = state_number(device, "compute_mode", 0),
        [CUDA_ATTRIBUTE_MEMORY_KILOHERTZ] = state_number(device, "memory_kilohertz", 1),
        [CUDA_ATTRIBUTE_MEMORY_BUS_BITS] = 1 << 20,
        [CUDA_ATTRIBUTE_CAPABILITY_MAJOR] = state_number(device, "capability_major", 9),
    };
    *value = (int)values[attribute];
    return CUDA_OK;
}

/* For the life of this process, unless another has the device. */
static bool claim(int device)
{
    char path[PATH_MAX];
    int file = open(state_path(path, device, "owner"), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return lockf(file, F_TLOCK, 0) == 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    static int contexts[64];
    state_log("open", device, 0);
    if (state_number(device, "compute_mode", 0) == CUDA_MODE_EXCLUSIVE && !claim(device))
        return CUDA_DEVICE_UNAVAILABLE;
    contexts[device] = device;
    *context = &contexts[device];
    return (int)state_fault(device, "open_error");
}

int cuCtxSetCurrent(void *context)
{
    current = *(int *)context;
    return unless_lost();
}

int cuCtxSynchronize(void)
{
    return unless_lost();
}

int cuMemGetInfo_v2(size_t *left, size_t *total)
{
    *left = memory_left();
    return cuDeviceTotalMem_v2(total, current);
}

/* As on a real card, the last few pages that are said to be free cannot be allocated. */
int cuMemAlloc_v2(device_address *address, size_t size)
{
    *address = size + (5 << 20) > memory_left() ? 0 : (uintptr_t)silicon_allocate(current, size);
    allocated += *address ? size : 0;
    return *address ? CUDA_OK : CUDA_NO_MEMORY;
}

int cuMemFree_v2(device_address address)
{
    allocated -= silicon_release(pointer(address));
    return CUDA_OK;
}

/* Small copies are spared, so that only the check of copies meets the fault. */
static int copy(char *to, const char *from, size_t size, const char *fault)
{
    memcpy(to, from, size);
    if (size >= 1 << 20 && state_number(current, fault, 0))
        to[size / 2] ^= 4;
    return unless_lost();
}

int cuMemcpyHtoD_v2(device_address to, const void *from, size_t size)
{
    return copy(pointer(to), from, size, "bad_upload");
}

int cuMemcpyDtoH_v2(void *to, device_address from, size_t size)
{
    return copy(to, pointer(from), size, "bad_download");
}

int cuDeviceCanAccessPeer(int *can, int device, int peer)
{
    *can = device != peer;
    return CUDA_OK;
}

int cuCtxEnablePeerAccess(void *context, unsigned flags)
{
    return *(int *)context == current || flags ? BAD_DEVICE : CUDA_OK;
}

/* A bad one is dropped without a word, as behind a PCIe switch with ACS on. */
int cuMemcpyPeer(device_address to, void *to_context, device_address from, void *from_context,
                 size_t size)
{
    if (!state_number(*(int *)to_context, "bad_peer_copy", 0))
        memcpy(pointer(to), pointer(from), size);
    return to_context == from_context ? BAD_DEVICE : CUDA_OK;
}

int cuModuleLoadData(void **module, const void *image)
{
    *module = (void *)image;
    return (int)state_fault(current, "load_error");
}

/* Only the health check's kernels can run here, and those come through the call above. */
int cuModuleLoadDataEx(void **module, const void *image, unsigned count, int *options,
                       void **values)
{
    (void)count, (void)options, (void)values;
    int error = cuModuleLoadData(module, image);
    return error ? error : NOT_SUPPORTED;
}

int cuModuleGetFunction(void **function, void *module, const char *name)
{
    *function = (void *)name;
    return strncmp(name, "rig_", 4) == 0 && strstr(module, name) ? CUDA_OK : NOT_SUPPORTED;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                   void *stream, void **arguments, void **extra)
{
    if (!grid_x || block_x != 256 || grid_y * grid_z * block_y * block_z != 1 || shared || stream ||
        extra)
        return NOT_SUPPORTED;
    int error = (int)state_fault(current, "launch_error");
    if (!error)
        silicon_launch(current, function, arguments);
    return error;
}
