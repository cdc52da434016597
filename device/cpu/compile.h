/* Compiles CUDA C into a shared library with the host's C++ compiler. */
#pragma once

#include "device/executor.h"

const char *cpu_identify(struct arena *arena, enum source_form form, struct hash *hash,
                         struct error *error);
bool cpu_compile(const struct kernel_source *source, const char *scratch, struct buffer *output,
                 struct error *error);
