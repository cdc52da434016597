/* hashFiles(): the SHA-256 of the SHA-256s of the files that its patterns select. */
#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/coerce.h"
#include "matrix/expr_tree.h"

/* Adds the pattern's files, or with "!" takes them out. A folder stands for all that it holds. */
static void select_files(struct arena *arena, const char *workspace, const char *pattern,
                         struct value *selected)
{
    bool wanted = *pattern != '!';
    pattern += !wanted;
    struct strings paths = {0};
    glob_paths(arena, workspace, pattern, true, &paths);
    glob_paths(arena, workspace, arena_format(arena, "%s/**", pattern), true, &paths);
    array_each (path, &paths) {
        const char *full = path_join(arena, workspace, *path);
        bool inside = text_starts_with(full, workspace) && !strstr(full, "/../");
        if (inside && file_exists(full) && !file_is_folder(full))
            value_put(arena, selected, full, value_boolean(wanted));
    }
}

const struct value *expr_hash_files(struct evaluation *evaluation, const struct values *arguments)
{
    SCOPED_ARENA(scratch);
    struct value *selected = value_map(&scratch);
    selected->exact_keys = true;
    const char *workspace = path_absolute(&scratch, evaluation->scope->workspace);
    array_each (argument, arguments) {
        struct strings lines = text_split(&scratch, coerce_text(&scratch, *argument), "\r\n");
        array_each (line, &lines) {
            const char *pattern = text_trim(&scratch, *line);
            if (pattern[*pattern == '!'])
                select_files(&scratch, workspace, pattern, selected);
        }
    }

    struct hash all = hash_start();
    array_each (file, &selected->members) {
        if (!file->value->boolean)
            continue;
        struct hash one = hash_start();
        if (!hash_add_file(&one, file->key, evaluation->error))
            return NULL;
        unsigned char digest[HASH_SIZE];
        hash_finish(&one, digest);
        hash_add(&all, digest, sizeof digest);
    }
    struct arena *arena = evaluation->arena;
    return value_string(arena, all.length ? hash_finish_hex(&all, arena) : "");
}
