/* Finds a repository's matrix file, and guesses its cells' names, runners and images. */
#include "base/data/document.h"
#include "base/data/json.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/workflow/workflow.h"
#include "orchestrator/init/detect.h"
#include "orchestrator/init/matrix_keys.h"

static const char *find_matrix(struct arena *arena, const char *folder, struct combinations *cells,
                               struct strings *findings)
{
    static const char *const places[] = {".github", ".", ".github/*", "ci", ".ci"};
    struct strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        glob_paths(arena, folder, path_join(arena, places[i], "matrix.json"), false, &paths);
        glob_paths(arena, folder, path_join(arena, places[i], "matrix.y*ml"), false, &paths);
    }
    array_each (path, &paths) {
        struct error invalid;
        *cells = (struct combinations){0};
        const struct value *matrix =
            document_load(arena, path_to_display(path_join(arena, folder, *path)), &invalid);
        if (matrix && workflow_is(matrix))
            continue;
        if (matrix && expand_matrix(arena, matrix, cells, NULL, &invalid) &&
            (cells->count || error_at(&invalid, matrix->at, "every cell is excluded")))
            return *path;
        array_push(arena, findings,
                   arena_format(arena, "a matrix that cannot be used: %s", invalid.message));
    }
    return NULL;
}

/* How many different names the cells would have with `key` after those in `names`. */
static size_t count_names(const struct matrix_keys *keys, const char **names, const char *key)
{
    SCOPED_ARENA(scratch);
    struct value *seen = value_map(&scratch);
    for (size_t i = 0; i < keys->cells.count; i++) {
        const char *name =
            arena_format(&scratch, "%s-%s", names[i], matrix_keys_text(keys, i, key));
        value_put(&scratch, seen, name, &value_null);
    }
    return seen->members.count;
}

/* A name made of few keys that tell the cells apart, as GitHub cuts long names short; or NULL. */
static const char *suggest_name(const struct matrix_keys *keys, const struct strings *candidates)
{
    struct arena *arena = keys->arena;
    size_t total = keys->cells.count;
    const char **names = arena_new_array(arena, const char *, total);
    for (size_t i = 0; i < total; i++)
        names[i] = "";
    SCOPED_BUFFER(template);
    for (size_t distinct = 0; distinct < total;) {
        const char *best = NULL;
        array_each (key, candidates) {
            size_t count = count_names(keys, names, *key);
            best = count > distinct ? *key : best;
            distinct = count > distinct ? count : distinct;
        }
        if (!best)
            return NULL;
        for (size_t i = 0; i < total; i++)
            names[i] = arena_format(arena, "%s-%s", names[i], matrix_keys_text(keys, i, best));
        buffer_join(&template, "-", arena_format(arena, "${{ matrix.%s }}", best));
    }
    return buffer_keep(&template, arena);
}

void detect_matrix(struct arena *arena, const char *folder, struct value *placeholders,
                   struct strings *findings)
{
    struct combinations cells = {0};
    const char *path = find_matrix(arena, folder, &cells, findings);
    if (!path) {
        value_put_text(arena, placeholders, "DEVICE", "${{ matrix.device }}");
        return;
    }
    array_push(
        arena, findings,
        arena_format(arena, "%s, with %zu cell%s", path, cells.count, text_plural(cells.count)));
    struct matrix_keys keys = matrix_keys_list(arena, &cells);
    const char *image = matrix_keys_find(&keys, IMAGE_KEYS);
    const char *options = matrix_keys_find(&keys, OPTIONS_KEYS);
    const char *runner = matrix_keys_find(&keys, RUNNER_KEYS);
    value_put_text(arena, placeholders, "MATRIX", json_text(arena, value_string(arena, path)));
    value_put_text(arena, placeholders, "RUNNER", runner);
    value_put_text(arena, placeholders, "IMAGE", image);
    value_put_text(arena, placeholders, "WHOLE_CONTAINER",
                   !image && matrix_keys_has_map(&keys, "container") ? "yes" : NULL);
    value_put_text(arena, placeholders, "OPTIONS", options);
    value_put_text(arena, placeholders, "PYTHON",
                   matrix_keys_find(&keys, "python-version python_version python"));

    /* An image or a runner is too long for a name. */
    struct strings naming = {0};
    array_each (key, &keys.names)
        if (*key != image && *key != runner && *key != options)
            array_push(arena, &naming, *key);
    value_put_text(arena, placeholders, "NAME", suggest_name(&keys, &naming));
    detect_devices(arena, &cells, NULL, placeholders, findings);
}
