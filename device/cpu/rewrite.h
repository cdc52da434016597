/* What no macro can turn from CUDA C into C++. */
#pragma once

#include "base/buffer.h"

/*
 * Copies preprocessed source, keeping its lines. Outside system headers:
 * - an `asm` statement becomes a call that skips the test if it is ever reached;
 * - a `while` loop lets other threads run now and then, as it may be waiting for one;
 * - `extern __shared__ T name[]` (by now `extern thread_local`) becomes a pointer to the launch's
 *   dynamic shared memory.
 */
void rewrite_for_cpu(const char *source, struct buffer *output);
