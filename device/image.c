#include "device/image.h"

#include "base/file.h"

enum { LARGEST_IMAGE = 1 << 30 };

void image_write(const struct image *image, struct buffer *output)
{
    buffer_add(output, image->origin, strlen(image->origin) + 1);
    array_each (kernel, &image->kernels) {
        buffer_add(output, kernel->name, strlen(kernel->name) + 1);
        buffer_add(output, &kernel->signature, sizeof kernel->signature);
    }
    buffer_add(output, image->bytes, image->size);
}

bool image_read(struct arena *arena, const char *path, size_t count, struct image *image,
                struct error *error)
{
    SCOPED_BUFFER(file);
    if (!file_read(path, LARGEST_IMAGE, &file, error))
        return false;
    const char *bytes = buffer_text(&file);
    *image = (struct image){.origin = arena_string(arena, bytes)};
    size_t at = strlen(bytes) + 1;
    while (image->kernels.count < count && at < file.length) {
        struct image_kernel kernel = {arena_string(arena, bytes + at)};
        at += strlen(kernel.name) + 1 + sizeof kernel.signature;
        if (at <= file.length)
            memcpy(&kernel.signature, bytes + at - sizeof kernel.signature,
                   sizeof kernel.signature);
        array_push(arena, &image->kernels, kernel);
    }
    if (at > file.length || image->kernels.count < count)
        return error_set(error, STATUS_MACHINE, "%s was cut short", path);
    image->size = file.length - at;
    image->bytes = arena_copy(arena, bytes + at, image->size);
    return true;
}
