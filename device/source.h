/* The translation unit that a back end compiles for a kernel source. */
#pragma once

#include "base/embedded.h"
#include "device/executor.h"

/* device/signature.h, which the unit needs. */
extern const char source_signature_header[];

/* By its extension; any that is not another form's is taken for CUDA C. */
enum source_form source_form_of(const char *path);
const char *source_form_name(enum source_form form);

/*
 * Includes `prelude`, then the user's file after its preamble, and ends with a line
 * `GRIDCI_EXPORT(index, entry)` for each entry. The prelude defines that macro.
 */
const char *source_unit(struct arena *arena, const struct kernel_source *source,
                        const char *prelude);

void source_hash_headers(struct hash *hash, const struct embedded_file *headers);

/* Whether a header is the CUDA toolkit's: right for a kernel to use, but only NVRTC has it. */
bool source_is_toolkit_header(const char *name);
