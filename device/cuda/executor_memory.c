/* Device memory on `cuda`: regions that end at unmapped addresses, and copies that do not wait. */
#include <sys/param.h>

#include "device/cuda/executor.h"

enum { STAGING_SIZE = 1 << 20, LARGEST_STAGED = 256 << 10, MOST_DOWNLOADS = 64, CACHE_LINE = 64 };

/* A copy from ordinary memory waits for the device, which is most of what a small case costs. */
static struct {
    char *bytes; /* pinned */
    size_t used;
    struct download {
        void *to;
        const char *from;
        size_t size;
    } downloads[MOST_DOWNLOADS];
    size_t download_count;
} staging;

static struct cuda_allocation on_current_device(void)
{
    return (struct cuda_allocation){
        .type = CUDA_ALLOCATION_PINNED,
        .location = {CUDA_LOCATION_DEVICE, cuda_devices.current->handle},
    };
}

/* The size of the pages that can be mapped by hand; 0 where none can. */
static size_t page_size(void)
{
    int able = 0;
    size_t size = 0;
    struct cuda_allocation kind = on_current_device();
    cuda.device_attribute(&able, CUDA_ATTRIBUTE_VIRTUAL_MEMORY, kind.location.device);
    if (able && cuda.granularity)
        cuda.granularity(&size, &kind, CUDA_GRANULARITY_MINIMUM);
    return size;
}

/* For the region's own device, and every other that can reach it. */
static cuda_result grant_access(const struct region *region)
{
    struct cuda_access access[MOST_DEVICES];
    size_t count = 0;
    int own = cuda_devices.current->handle;
    for (int index = 0, handle; index < MOST_DEVICES && cuda.device(&handle, index) == CUDA_OK;
         index++) {
        int can = handle == own;
        if (!can)
            cuda.can_reach_peer(&can, handle, own);
        if (can)
            access[count++] =
                (struct cuda_access){{CUDA_LOCATION_DEVICE, handle}, CUDA_ACCESS_READ_WRITE};
    }
    return cuda.set_access(region->address, region->size, access, count);
}

static cuda_result map_pages(const struct region *region)
{
    unsigned long long pages;
    struct cuda_allocation kind = on_current_device();
    cuda_result result = cuda.create_pages(&pages, region->size, &kind, 0);
    if (result != CUDA_OK)
        return result;
    result = cuda.map(region->address, region->size, 0, pages, 0);
    cuda.release_pages(pages); /* the mapping keeps them */
    if (result == CUDA_OK && (result = grant_access(region)) != CUDA_OK)
        cuda.unmap(region->address, region->size);
    return result;
}

static size_t size_with_fence(const struct region *region)
{
    size_t page = page_size();
    return region->size + MAX(page, FENCE_SIZE); /* both are powers of two */
}

bool cuda_allocate_region(size_t size, bool fence, struct region *region, struct error *error)
{
    const char *doing = "allocating a buffer";
    size_t page = fence ? page_size() : 0;
    *region = (struct region){.size = page ? roundup(size, page) : size, .fenced = page != 0};
    if (!page)
        return cuda_check(cuda.allocate(&region->address, size), doing, error);

    if (!cuda_check(cuda.reserve_addresses(&region->address, size_with_fence(region), 0, 0, 0),
                    doing, error))
        return false;
    if (cuda_check(map_pages(region), doing, error))
        return true;
    cuda.release_addresses(region->address, size_with_fence(region));
    return false;
}

void cuda_release_region(const struct region *region)
{
    if (!region->fenced) {
        cuda.release(region->address);
        return;
    }
    cuda.unmap(region->address, region->size);
    cuda.release_addresses(region->address, size_with_fence(region));
}

/* NULL on failure. */
static char *stage(size_t size, struct error *error)
{
    if (!staging.bytes && !cuda_check(cuda.allocate_pinned((void **)&staging.bytes, STAGING_SIZE),
                                      "pinning memory for copies", error))
        return NULL;
    bool full = staging.used + size > STAGING_SIZE || staging.download_count == MOST_DOWNLOADS;
    if (full && !cuda_finish(error))
        return NULL;
    char *place = staging.bytes + staging.used;
    staging.used += roundup(size, CACHE_LINE);
    return place;
}

bool cuda_queue_upload(device_address to, const void *from, size_t size, struct error *error)
{
    const char *doing = "copying to the device";
    if (size > LARGEST_STAGED)
        return cuda_check(cuda.upload(to, from, size), doing, error);
    char *place = stage(size, error);
    return place &&
           cuda_check(cuda.upload_async(to, memcpy(place, from, size), size, NULL), doing, error);
}

/* A download follows a launch, so it may be the first call to report a kernel's fault. */
bool cuda_queue_download(void *to, device_address from, size_t size, struct error *error)
{
    const char *doing = "the kernel failed";
    if (size > LARGEST_STAGED)
        return cuda_check(cuda.download(to, from, size), doing, error);
    char *place = stage(size, error);
    if (!place)
        return false;
    staging.downloads[staging.download_count++] = (struct download){to, place, size};
    return cuda_check(cuda.download_async(place, from, size, NULL), doing, error);
}

static cuda_result wait_for_devices(void)
{
    cuda_result result = cuda.synchronize();
    if (cuda_devices.opened == 1)
        return result;
    for (int i = 0; i < MOST_DEVICES && result == CUDA_OK; i++)
        if (cuda_devices.all[i].context && cuda.set_context(cuda_devices.all[i].context) == CUDA_OK)
            result = cuda.synchronize();
    cuda.set_context(cuda_devices.current->context);
    return result;
}

bool cuda_finish(struct error *error)
{
    cuda_result result = wait_for_devices();
    for (size_t i = 0; result == CUDA_OK && i < staging.download_count; i++)
        memcpy(staging.downloads[i].to, staging.downloads[i].from, staging.downloads[i].size);
    staging.used = staging.download_count = 0;
    return cuda_check(result, "the kernel failed", error);
}
