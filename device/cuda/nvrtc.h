/* Compiles CUDA C to a cubin with NVRTC. */
#pragma once

#include "device/executor.h"

const char *nvrtc_identify(struct arena *arena, struct hash *hash, struct error *error);

/* Writes an image, as device/image.h has it. */
bool nvrtc_compile(const struct kernel_source *source, struct buffer *output, struct error *error);
