/* Compiling OpenCL C for the first device of a kind; otherwise as in device/executor.h. */
#pragma once

#include "device/executor.h"

const char *opencl_identify(enum device_kind kind, struct arena *arena, struct hash *hash,
                            struct error *error);

/* Writes an image with signatures, which a program that is made from a binary may not know. */
bool opencl_compile(enum device_kind kind, const struct kernel_source *source,
                    struct buffer *output, struct error *error);
