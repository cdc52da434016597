/* A compiled module as the GPUs' back ends keep it: its kernels, and then the driver's bytes. */
#pragma once

#include "device/executor.h"

struct image_kernel {
    const char *name;                  /* as the driver knows it */
    struct gridci_signature signature; /* zeroed, unless the compile step could tell */
};

struct image {
    const char *origin; /* the user's own file if the bytes are that, and otherwise "" */
    struct ARRAY_OF(struct image_kernel) kernels;
    const char *bytes; /* aligned for any type, and followed by a NUL */
    size_t size;
};

void image_write(const struct image *image, struct buffer *output);

/* Reads a file that image_write filled, which must have `count` kernels. */
bool image_read(struct arena *arena, const char *path, size_t count, struct image *image,
                struct error *error);
