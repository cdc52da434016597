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

/* Adds each of the `words` after a prefix, such as "-I". */
void host_compiler_add_each(struct arena *arena, struct strings *command, const char *prefix,
                            const struct strings *words);

/* Adds what changes when the file is replaced, without reading it. */
void host_compiler_hash_file(const char *path, struct hash *hash);

/* As spawn_tool, but all that the compiler prints is put in `*log`, in English. */
bool host_compiler_run(struct arena *arena, const struct strings *command, const char **log,
                       struct error *error);

/* The first error line of a log, or else its first line. */
const char *host_compiler_first_error(struct arena *arena, const char *log);
