/* The three children of a kernel suite, and what passes between each and the supervisor. */
#pragma once

#include "base/error.h"

#define KERNELS_LIST_COMMAND "_kernels-list"
#define KERNELS_COMPILE_COMMAND "_kernels-compile"
#define KERNELS_WORK_COMMAND "_kernels-work"

/*
 * Compiles a test file, and lists its cases. `kernels` is as variant.h has it, and is left out
 * where it is the same as the last one.
 *   request   {file, cache, defines: [NAME=VALUE], include: [folder]}
 *   messages  {binary, fresh}, then for each test {line, architectures, devices, timed}
 *             and for each of its cases {case, kernels, baseline}
 */
bool kernels_list_main(const char *const *arguments, struct error *error);

/*
 * Compiles kernels from one file.
 *   request   {path, preamble, entries: [{entry, kind}], cache, defines, include, flags, libraries,
 *             compiler, device, architecture}
 *   message   {binary, fresh, compiler, note}
 */
bool kernels_compile_main(const char *const *arguments, struct error *error);

/*
 * Runs cases, on the kind of device that its first argument names, until one damages it. A second
 * argument is the one request of a process that explain.h describes.
 *   requests  {library, test, number, kernels: [{binary, count, index}], baseline: {number,
 *             kernels}, folder, architecture, seed, guards, relaunches, devices, sanitized}
 *             or a next case: {number, folder}, the rest being as before
 *   messages  {started}, but not for a next case,
 *             then {outcome, message, file, line, provisional, damaged}
 * After a provisional outcome, the worker sends another or exits.
 */
bool kernels_work_main(const char *const *arguments, struct error *error);
