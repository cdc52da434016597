#include "device/host_compiler.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/environment.h"
#include "base/text.h"

void host_compiler_add(struct arena *arena, struct strings *command, const char *options)
{
    struct strings words = text_split(arena, options, " \t");
    array_each (word, &words)
        array_push(arena, command, *word);
}

bool host_compiler_command(struct arena *arena, enum language language, struct strings *command,
                           struct error *error)
{
    bool is_c = language == LANGUAGE_C;
    const char *chosen = getenv(is_c ? "CC" : "CXX");
    host_compiler_add(arena, command, chosen ? chosen : "");
    if (!command->count)
        array_push(arena, command, is_c ? "cc" : "c++");

    char real[PATH_MAX];
    struct environment environment = environment_inherited(arena);
    const char *path = environment_find_program(arena, &environment, ".", command->items[0]);
    if (!path || !realpath(path, real))
        return error_set(error, STATUS_MACHINE,
                         "kernel tests need a %s compiler, and %s is not on the PATH",
                         is_c ? "C" : "C++", command->items[0]);
    command->items[0] = path;

    /* A slip within one of our macros would otherwise come with pages of their insides. */
    const char *name = strrchr(real, '/');
    if (strstr(name, "clang"))
        array_push(arena, command, "-fmacro-backtrace-limit=1");
    else if (strstr(name, "gcc") || strstr(name, "g++"))
        host_compiler_add(arena, command, "-ftrack-macro-expansion=0 -fmax-errors=10");
    return true;
}

void host_compiler_hash(const struct strings *command, struct hash *hash)
{
    array_each (word, command)
        hash_add_text(hash, *word);
    struct stat status = {0};
    stat(command->items[0], &status);
    hash_add(hash, &status.st_size, sizeof status.st_size);
    hash_add(hash, &status.st_mtime, sizeof status.st_mtime);
}
