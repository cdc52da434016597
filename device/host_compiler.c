#include "device/host_compiler.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/environment.h"
#include "base/process/spawn.h"
#include "base/text.h"

enum { LARGEST_LOG = 256 << 20 };

void host_compiler_add(struct arena *arena, struct strings *command, const char *options)
{
    struct strings words = text_split(arena, options, " \t");
    array_each (word, &words)
        array_push(arena, command, *word);
}

void host_compiler_add_each(struct arena *arena, struct strings *command, const char *prefix,
                            const struct strings *words)
{
    array_each (word, words)
        array_push(arena, command, arena_format(arena, "%s%s", prefix, *word));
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

    /* An error inside one of our macros would otherwise print pages of their expansion. */
    const char *name = path_name(real);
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
    host_compiler_hash_file(command->items[0], hash);
}

void host_compiler_hash_file(const char *path, struct hash *hash)
{
    struct stat status = {0};
    stat(path, &status);
    hash_add_text(hash, path);
    hash_add(hash, &status.st_size, sizeof status.st_size);
    hash_add(hash, &status.st_mtime, sizeof status.st_mtime);
}

bool host_compiler_run(struct arena *arena, const struct strings *command, const char **log,
                       struct error *error)
{
    const char *folder = getenv("TMPDIR");
    const char *path = arena_format(arena, "%s/compiler.log", folder ? folder : ".");
    struct strings shell = text_split(arena, "/bin/sh|-c|LC_ALL=C exec \"$@\" >\"$0\" 2>&1", "|");
    array_push(arena, &shell, path);
    host_compiler_add_each(arena, &shell, "", command);
    bool passed = spawn_tool(shell.items, error);

    SCOPED_BUFFER(text);
    struct error ignored;
    file_read(path, LARGEST_LOG, &text, &ignored);
    *log = buffer_keep(&text, arena);
    return passed;
}

const char *host_compiler_first_error(struct arena *arena, const char *log)
{
    struct strings lines = text_split(arena, log, "\n");
    array_each (line, &lines)
        if (strstr(*line, " error: ") || strstr(*line, " error #"))
            return path_to_display(*line);
    return lines.count ? lines.items[0] : "";
}
