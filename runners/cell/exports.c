#include "runners/cell/exports.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum { LARGEST_FILE = 8 << 20 };

static const char *const file_variables[] = {"GITHUB_ENV", "GITHUB_PATH"};

bool exports_offer(struct arena *arena, const char *folder, struct environment *environment,
                   struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(file_variables); i++) {
        const char *path = path_join(arena, folder, file_variables[i]);
        if (!file_write(path, "", 0, error))
            return false;
        environment_set(arena, environment, file_variables[i], path);
    }
    return true;
}

/* Returns the next line and advances the cursor; NULL at the end. */
static char *next_line(struct arena *arena, const char **cursor)
{
    if (!**cursor)
        return NULL;
    size_t length = strcspn(*cursor, "\n");
    char *line = arena_copy(arena, *cursor, length);
    *cursor += length + ((*cursor)[length] == '\n');
    return line;
}

/* The lines up to one that is exactly `delimiter`; NULL if there is none. */
static const char *read_block(struct arena *arena, const char **cursor, const char *delimiter)
{
    struct strings lines = {0};
    for (const char *line; *delimiter && (line = next_line(arena, cursor));) {
        if (text_equal(line, delimiter))
            return text_join(arena, &lines, "\n");
        array_push(arena, &lines, line);
    }
    return NULL;
}

/* The messages quote no line, as it may hold a secret. */
static bool read_variables(struct arena *arena, const char *text, struct environment *environment,
                           struct error *error)
{
    for (char *line; (line = next_line(arena, &text));) {
        if (!*line)
            continue;
        char *equals = strchr(line, '=');
        char *block = strstr(line, "<<");
        char *split = block && (!equals || block < equals) ? block : equals;
        if (!split || split == line)
            return error_set(error, STATUS_FAILED,
                             "a line in GITHUB_ENV is neither NAME=VALUE nor NAME<<DELIMITER");
        const char *value = split == equals ? equals + 1 : read_block(arena, &text, block + 2);
        *split = '\0';
        if (!value)
            return error_set(error, STATUS_FAILED,
                             "the value of %s in GITHUB_ENV has no closing delimiter", line);
        environment_set(arena, environment, line, value);
    }
    return true;
}

static void read_path(struct arena *arena, const char *text, struct environment *environment)
{
    struct strings folders = text_split(arena, text, "\n");
    array_each (folder, &folders)
        environment_prepend(arena, environment, "PATH", *folder);
}

bool exports_read(struct arena *arena, const char *folder, struct environment *environment,
                  struct error *error)
{
    SCOPED_BUFFER(variables);
    SCOPED_BUFFER(path);
    if (!file_read(path_join(arena, folder, file_variables[0]), LARGEST_FILE, &variables, error) ||
        !file_read(path_join(arena, folder, file_variables[1]), LARGEST_FILE, &path, error) ||
        !read_variables(arena, buffer_text(&variables), environment, error))
        return false;
    read_path(arena, buffer_text(&path), environment);
    return true;
}

bool exports_write_snapshot(const char *path, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(bytes);
    struct environment environment = environment_inherited(&scratch);
    array_each (entry, &environment.entries)
        buffer_add(&bytes, *entry, strlen(*entry) + 1);
    return file_write(path, bytes.bytes, bytes.length, error);
}

bool exports_read_snapshot(struct arena *arena, const char *path, struct environment *environment,
                           struct error *error)
{
    static const char *const shells_own[] = {"_", "SHLVL", "PWD", "OLDPWD"};
    SCOPED_BUFFER(bytes);
    if (!file_exists(path))
        return error_set(error, STATUS_FAILED, "it left the shell, with exit or exec");
    if (!file_read(path, LARGEST_FILE, &bytes, error))
        return false;

    struct environment taken = {0};
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.bytes + at) + 1)
        array_push(arena, &taken.entries, arena_string(arena, bytes.bytes + at));
    for (size_t i = 0; i < COUNT_OF(shells_own); i++)
        environment_set(arena, &taken, shells_own[i], environment_get(environment, shells_own[i]));
    *environment = taken;
    return true;
}
