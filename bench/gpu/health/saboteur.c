/*
 * Stands between gridci and the real libcuda.so.1, and spoils what happens on the real device in
 * the way that a file in the current folder is named for. Every other call goes straight through.
 */
#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

enum { PAGE = 2 << 20, LARGE = 1 << 26 };

static bool is_asked(const char *sabotage)
{
    return access(sabotage, F_OK) == 0;
}

/* One multiprocessor, the last, flips a bit of its answers. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    const char *store = strstr(image, "st.global.v2.u32");
    bool is_tensor = strstr(image, "mma.sync") != NULL;
    int count = 0;
    char *faulty = NULL;
    cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
    if (store && is_asked(is_tensor ? "tensor-core" : "multiprocessor") &&
        asprintf(&faulty, "%.*s setp.eq.u32 %%more, %%unit, %d; @%%more xor.b32 %%x, %%x, 1; %s",
                 (int)(store - (const char *)image), (const char *)image, count - 1, store) < 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUresult result = REAL(cuModuleLoadData)(module, faulty ? faulty : image);
    free(faulty);
    return result;
}

/* After each sweep of a large buffer, one bit near its end is put back to 0, or to 1. */
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **arguments, void **extra)
{
    CUresult result = REAL(cuLaunchKernel)(function, grid_x, grid_y, grid_z, block_x, block_y,
                                           block_z, shared, stream, arguments, extra);
    size_t size = 8 * *(size_t *)arguments[2];
    CUdeviceptr cell = *(CUdeviceptr *)arguments[0] + size - 3;
    unsigned char byte;
    if (result || size < LARGE || !(is_asked("stuck-at-0") || is_asked("stuck-at-1")) ||
        cuMemcpyDtoH(&byte, cell, 1))
        return result;
    byte = is_asked("stuck-at-1") ? byte | 4 : byte & ~4;
    return cuMemcpyHtoD(cell, &byte, 1);
}

/* A large buffer's first page and its last are the same page of the device. */
CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    if (size < LARGE || !is_asked("alias"))
        return REAL(cuMemAlloc_v2)(address, size);
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location = {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle ends, middle;
    if (cuMemCreate(&middle, size - 2 * PAGE, &kind, 0))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (cuMemCreate(&ends, PAGE, &kind, 0)) {
        cuMemRelease(middle);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    bool failed = cuMemAddressReserve(address, size, 0, 0, 0) ||
                  cuMemMap(*address, PAGE, 0, ends, 0) ||
                  cuMemMap(*address + PAGE, size - 2 * PAGE, 0, middle, 0) ||
                  cuMemMap(*address + size - PAGE, PAGE, 0, ends, 0) ||
                  cuMemSetAccess(*address, size, &access, 1);
    return failed ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}
