#include "matrix/project/prepare.h"

#include <ctype.h>

#include "base/file.h"
#include "base/path.h"

static bool has_path(const char *text, const char *path)
{
    size_t length = strlen(path);
    for (; (text = strstr(text, path)); text += length)
        if (!isalnum((unsigned char)text[length]) && text[length] != '-' && text[length] != '_')
            return true;
    return false;
}

const struct value *prepare_read_values(struct arena *arena, const struct cell *cell)
{
    SCOPED_BUFFER(action);
    struct value *values = value_map(arena);
    const char *root = path_find_above(arena, cell->folder, ".git") ?: cell->folder;
    file_read(path_join(arena, root, PREPARE_FILE), SIZE_MAX, &action, &(struct error){0});
    array_each (member, &cell->matrix->members)
        if (has_path(buffer_text(&action), arena_format(arena, "(inputs.cell).%s", member->key)))
            value_put(arena, values, member->key, member->value);
    return values;
}
