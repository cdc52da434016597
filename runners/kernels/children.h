/* The three children of a kernel suite, and what passes between each and the supervisor. */
#pragma once

#include "base/error.h"

#define KERNELS_LIST_COMMAND "_kernels-list"
#define KERNELS_COMPILE_COMMAND "_kernels-compile"
#define KERNELS_WORK_COMMAND "_kernels-work"

/*
 * Compiles a test file, and lists its cases.
 *   request   {file, cache, defines: [NAME=VALUE], include: [folder]}
 *   messages  {library}, then for each case {case, test, number, modules: [{path, preamble,
 * entries}]}
 */
bool kernels_list_main(const char *const *arguments, struct error *error);

/*
 * Compiles one of those modules.
 *   request   {path, preamble, entries, cache, defines, include, device, architecture}
 *   message   {binary, compiler}
 */
bool kernels_compile_main(const char *const *arguments, struct error *error);

/*
 * Runs cases, on the kind of device that its argument names, until one fails.
 *   requests  {library, test, number, binaries: [path], folder}
 *   messages  {started}, then the case's outcome
 */
bool kernels_work_main(const char *const *arguments, struct error *error);
