/* This machine's own C and C++ compilers. */
#pragma once

#include "base/array.h"
#include "base/hash.h"

enum language { LANGUAGE_C, LANGUAGE_CXX };

/*
 * Starts a command line with the compiler that $CC or $CXX names, by default cc or c++, and the
 * options that keep its messages short. A missing compiler is STATUS_MACHINE.
 */
bool host_compiler_command(struct arena *arena, enum language language, struct strings *command,
                           struct error *error);

/* Adds a command line to a cache key, with what changes when its program is upgraded. */
void host_compiler_hash(const struct strings *command, struct hash *hash);

/* Adds the blank-separated `options` to a command line. */
void host_compiler_add(struct arena *arena, struct strings *command, const char *options);
