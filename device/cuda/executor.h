/* What the files of the `cuda` executor share; each function is as in device/executor.h. */
#pragma once

#include "device/cuda/driver.h"
#include "device/executor.h"

struct cuda_device {
    void *context; /* NULL until it is opened */
    int handle;
    void *streams[MOST_STREAMS];
    void *events[2];
    device_address cache_wipe;
};

extern struct cuda_devices {
    struct cuda_device all[MOST_DEVICES];
    struct cuda_device *current;
    int opened;
} cuda_devices;

/* executor_memory.c */
bool cuda_allocate_region(size_t size, bool fence, struct region *region, struct error *error);
void cuda_release_region(const struct region *region);
bool cuda_queue_upload(device_address to, const void *from, size_t size, struct error *error);
bool cuda_queue_download(void *to, device_address from, size_t size, struct error *error);
bool cuda_finish(struct error *error);

/* executor_module.c */
const char *cuda_identify(struct arena *arena, enum source_form form, struct hash *hash,
                          struct error *error);
bool cuda_compile(const struct kernel_source *source, const char *scratch, struct buffer *output,
                  struct error *error);
bool cuda_load(const char *path, struct kernel *kernels, size_t count, struct error *error);
