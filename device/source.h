/* The translation unit that a back end compiles for a kernel source. */
#pragma once

#include "base/embedded.h"
#include "device/executor.h"

extern const char source_signature_header[], source_c_library_header[], source_driver_header[],
    source_assert_header[];

/* clang-format off */
/* For every back end's list of headers. Its prelude has what kernels need of CUDA's runtime. */
#define SOURCE_RUNTIME_HEADERS                                                                     \
    {"gridci/signature.h", source_signature_header},                                               \
    {"cuda_runtime.h", ""}, {"cuda_runtime_api.h", ""}, {"vector_types.h", ""},    \
    {"device_functions.h", ""}, {"device_launch_parameters.h", ""},                                \
    {"assert.h", source_assert_header}, {"cassert", source_assert_header},                         \
    {"cuda.h", source_driver_header}

/* For a compiler with no C library. Its prelude includes the first, and has the integer types. */
#define SOURCE_C_LIBRARY_HEADERS                                                                   \
    {"gridci/c_library.cuh", source_c_library_header},                                             \
    {"float.h", ""}, {"cfloat", ""}, {"limits.h", ""}, {"climits", ""},                            \
    {"math.h", ""}, {"cmath", ""}, {"stddef.h", ""}, {"cstddef", ""},                              \
    {"stdint.h", ""}, {"cstdint", ""}, {"stdio.h", ""}, {"cstdio", ""},                            \
    {"stdlib.h", ""}, {"cstdlib", ""}, {"string.h", ""}, {"cstring", ""}, {"stdbool.h", ""}
/* clang-format on */

/* By its extension; any that is not another form's is taken for CUDA C. */
enum source_form source_form_of(const char *path);
const char *source_form_name(enum source_form form);

/* The preamble, and a line that includes the user's file. */
const char *source_inclusion(struct arena *arena, const struct kernel_source *source);

/*
 * Includes `prelude`, then the user's file after its preamble, and ends with a line
 * `GRIDCI_EXPORT_KIND(index, name)` for each entry. The prelude defines those macros.
 */
const char *source_unit(struct arena *arena, const struct kernel_source *source,
                        const char *prelude);

bool source_has(const struct kernel_source *source, enum gridci_kind kind);

/* The first of its flags that matches one of the blank-separated patterns, or NULL. */
const char *source_find_flag(const struct kernel_source *source, const char *patterns);

void source_hash_headers(struct hash *hash, const struct embedded_file *headers);

/* Whether a header is NVIDIA's, MPI's or PyTorch's: valid, but available only on `cuda`. */
bool source_is_toolkit_header(const char *name);
