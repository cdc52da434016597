/* The steps from CUDA C to C++ that macros cannot do. */
#pragma once

#include "base/buffer.h"

/*
 * Copies preprocessed source, keeping its lines. __global__ and the like are dropped. In the user's
 * files, which are those outside the system's folders and `own_folder`:
 * - an `asm` statement with instructions becomes a call that skips the test if it is ever reached;
 * - a `while` loop lets other threads run now and then, as it may be waiting for one;
 * - `extern __shared__ T name[]` (by now `extern thread_local`) refers to the launch's dynamic
 *   shared memory, and another __shared__ array must fit a block's static one;
 * - a kernel with __launch_bounds__ first checks the size of its block.
 */
void rewrite_for_cpu(const char *source, const char *own_folder, struct buffer *output);
