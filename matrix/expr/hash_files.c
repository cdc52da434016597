/* hashFiles: one digest for the workspace's files that its patterns select. */
#include <stdlib.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/tree.h"
#include "matrix/expr/unknown.h"

struct selection {
    struct arena *arena;
    const char *workspace;
    struct value *files;  /* from paths within the workspace to whether they are wanted */
    struct strings roots; /* what comes before the first wildcard of each pattern */
};

/* `path` from the workspace, with a slash before each part. NULL if it leads outside. */
static const char *within(const struct selection *selection, const char *path)
{
    if (*path == '/') {
        size_t length = strlen(selection->workspace);
        if (!text_starts_with(path, selection->workspace) ||
            (length > 1 && path[length] && path[length] != '/'))
            return NULL;
        path += length;
    }
    SCOPED_BUFFER(tidy);
    struct strings parts = text_split(selection->arena, path, "/");
    array_each (part, &parts) {
        if (text_equal(*part, ".."))
            return NULL;
        if (!text_equal(*part, "."))
            buffer_format(&tidy, "/%s", *part);
    }
    return buffer_keep(&tidy, selection->arena);
}

/* Adds the pattern's files, or with "!" takes them out. A folder stands for all that it holds. */
static void select_files(struct selection *selection, const char *line)
{
    struct arena *arena = selection->arena;
    size_t negations = strspn(line, "!");
    bool wanted = negations % 2 == 0;
    const char *pattern = within(selection, line + negations);
    if (!pattern || !line[negations] || *line == '#')
        return;
    const char *wildcard = strpbrk(pattern, "*?[");
    const char *end = wildcard ? wildcard : strchr(pattern, '\0');
    while (wildcard && *end != '/')
        end--;
    if (wanted)
        array_push(arena, &selection->roots, arena_copy(arena, pattern, (size_t)(end - pattern)));

    struct strings paths = {0};
    glob_paths(arena, selection->workspace, arena_format(arena, ".%s", pattern), true, &paths);
    glob_paths(arena, selection->workspace, arena_format(arena, ".%s/**", pattern), true, &paths);
    array_each (path, &paths) {
        const char *full = path_join(arena, selection->workspace, *path);
        if (file_exists(full) && !file_is_folder(full))
            value_put(arena, selection->files, arena_format(arena, "/%s", *path),
                      value_boolean(wanted));
    }
}

struct file {
    size_t root;
    const char *path;
};

/* The index of the outermost root that holds `path`. */
static size_t root_of(const struct strings *roots, const char *path)
{
    size_t best = 0;
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; i < roots->count; i++) {
        size_t length = strlen(roots->items[i]);
        if (length < shortest && text_starts_with(path, roots->items[i]) &&
            (path[length] == '/' || !path[length])) {
            best = i;
            shortest = length;
        }
    }
    return best;
}

/* The runner walks each root in turn, and enters a folder as soon as it finds it. */
static int compare_as_walked(const void *first, const void *second)
{
    const struct file *a = first;
    const struct file *b = second;
    if (a->root != b->root)
        return a->root < b->root ? -1 : 1;
    size_t i = 0;
    while (a->path[i] && a->path[i] == b->path[i])
        i++;
    return (a->path[i] == '/' ? 0 : (unsigned char)a->path[i]) -
           (b->path[i] == '/' ? 0 : (unsigned char)b->path[i]);
}

static const struct value *hash_selection(struct evaluation *evaluation,
                                          const struct selection *selection)
{
    struct ARRAY_OF(struct file) files = {0};
    array_each (file, &selection->files->members)
        if (file->value->boolean)
            array_push(selection->arena, &files,
                       {root_of(&selection->roots, file->key), file->key});
    if (!files.count)
        return value_string(evaluation->arena, "");
    qsort(files.items, files.count, sizeof *files.items, compare_as_walked);

    struct hash all = hash_start();
    array_each (file, &files) {
        struct hash one = hash_start();
        const char *path = path_join(selection->arena, selection->workspace, file->path + 1);
        if (!hash_add_file(&one, path, evaluation->error))
            return NULL;
        unsigned char digest[HASH_SIZE];
        hash_finish(&one, digest);
        hash_add(&all, digest, sizeof digest);
    }
    return value_string(evaluation->arena, hash_finish_hex(&all, evaluation->arena));
}

const struct value *expr_hash_files(struct evaluation *evaluation, const struct values *arguments)
{
    if (!evaluation->scope->workspace)
        return unknown_at(evaluation->arena, "hashFiles()");
    SCOPED_ARENA(scratch);
    struct selection selection = {&scratch, path_absolute(&scratch, evaluation->scope->workspace),
                                  value_map(&scratch)};
    selection.files->exact_keys = true;
    array_each (argument, arguments) {
        struct strings lines = text_split(&scratch, coerce_text(&scratch, *argument), "\r\n");
        array_each (line, &lines)
            select_files(&selection, text_trim(&scratch, *line));
    }
    return hash_selection(evaluation, &selection);
}
