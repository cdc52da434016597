/* Compiles CUDA C to a cubin with NVRTC. */
#pragma once

#include "base/buffer.h"
#include "device/executor.h"

const char *nvrtc_identify(struct arena *arena, struct hash *hash, struct error *error);

/* The output is each entry's linker name on a line, a NUL, and the cubin. */
bool nvrtc_compile(const struct kernel_source *source, const char *scratch, const char *output,
                   struct error *error);

/* Takes the names off the front of such an output, leaving the cubin. */
void nvrtc_split_output(struct arena *arena, struct buffer *output, struct strings *names);
