/* Finds a repository's matrix file, and guesses which of its keys say what. */
#include <strings.h>

#include "base/document.h"
#include "base/glob.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/coerce.h"
#include "matrix/expand.h"
#include "matrix/settings.h"
#include "matrix/workflow/schema.h"
#include "orchestrator/init/survey.h"

struct survey {
    struct arena *arena;
    struct combinations combinations;
    struct strings keys; /* that an expression can name with a dot, and are not spoken for */
};

static const char *find_matrix(struct survey *survey, const char *folder)
{
    static const char *const patterns[] = {".github/matrix.*", "matrix.*", ".github/*/matrix.json",
                                           "ci/matrix.*", ".ci/matrix.*"};
    struct arena *arena = survey->arena;
    struct strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        glob_paths(arena, folder, patterns[i], false, &paths);
    array_each (path, &paths) {
        struct error unfit;
        survey->combinations = (struct combinations){0};
        const struct value *matrix = document_load(arena, path_join(arena, folder, *path), &unfit);
        if (matrix && expand_matrix(arena, matrix, &survey->combinations, NULL, &unfit) &&
            survey->combinations.count)
            return *path;
    }
    return NULL;
}

static void list_keys(struct survey *survey)
{
    struct value *all = value_map(survey->arena);
    array_each (combination, &survey->combinations)
        value_put_all(survey->arena, all, combination->values);
    array_each (member, &all->members)
        if (schema_check_id(member->key, member->at, &(struct error){0}))
            array_push(survey->arena, &survey->keys, member->key);
}

/* The first of the keys that is one of these words, which is then spoken for; or NULL. */
static const char *take_key(struct survey *survey, const char *words)
{
    struct strings wanted = text_split(survey->arena, words, " ");
    struct strings others = {0};
    const char *taken = NULL;
    array_each (word, &wanted)
        array_each (key, &survey->keys)
            if (!taken && strcasecmp(*key, *word) == 0)
                taken = *key;
    array_each (key, &survey->keys)
        if (*key != taken)
            array_push(survey->arena, &others, *key);
    survey->keys = others;
    return taken;
}

static const char *text_of(const struct survey *survey, size_t cell, const char *key)
{
    const struct value *value = value_get(survey->combinations.items[cell].values, key);
    return value ? coerce_text(survey->arena, value) : "";
}

/* How many different names the cells would have with `key` after those in `names`. */
static size_t count_names(const struct survey *survey, const char **names, const char *key)
{
    SCOPED_ARENA(scratch);
    struct value *seen = value_map(&scratch);
    for (size_t i = 0; i < survey->combinations.count; i++) {
        const char *name = arena_format(&scratch, "%s-%s", names[i], text_of(survey, i, key));
        value_put(&scratch, seen, name, &value_null);
    }
    return seen->members.count;
}

/* From few keys that tell the cells apart, as GitHub's own names would be cut short. Or NULL. */
static const char *suggest_name(const struct survey *survey)
{
    struct arena *arena = survey->arena;
    size_t total = survey->combinations.count;
    const char **names = arena_new_array(arena, const char *, total);
    for (size_t i = 0; i < total; i++)
        names[i] = "";
    SCOPED_BUFFER(template);
    for (size_t distinct = 0; distinct < total;) {
        const char *best = NULL;
        array_each (key, &survey->keys) {
            size_t count = count_names(survey, names, *key);
            best = count > distinct ? *key : best;
            distinct = count > distinct ? count : distinct;
        }
        if (!best)
            return NULL;
        for (size_t i = 0; i < total; i++)
            names[i] = arena_format(arena, "%s-%s", names[i], text_of(survey, i, best));
        buffer_join(&template, "-", arena_format(arena, "${{ matrix.%s }}", best));
    }
    return buffer_keep(&template, arena);
}

static bool names_devices(const struct survey *survey, const char *key)
{
    for (size_t i = 0; i < survey->combinations.count; i++)
        if (text_index(text_of(survey, i, key), device_kind_names) < 0)
            return false;
    return true;
}

/* Entries of `platforms` for the vendors that these keys, which may be NULL, mention. */
static const char *suggest_platforms(const struct survey *survey, const char *const keys[2])
{
    static const char *const hints[][2] = {
        {"nvidia", "cuda"}, {"cuda", "cuda"}, {"rocm", "hip"},    {"intelgpu", "xpu"},
        {"xpu", "xpu"},     {"tpu", "tpu"},   {"macos", "metal"},
    };
    bool *placed = arena_new_array(survey->arena, bool, survey->combinations.count);
    SCOPED_BUFFER(entries);
    for (int which = 0; which < 2; which++) {
        for (size_t hint = 0; keys[which] && hint < COUNT_OF(hints); hint++) {
            bool useful = false;
            for (size_t i = 0; i < survey->combinations.count; i++)
                if (!placed[i] && strcasestr(text_of(survey, i, keys[which]), hints[hint][0]))
                    useful = placed[i] = true;
            if (useful)
                buffer_format(&entries, "- if: contains(matrix.%s, '%s')\n  device: %s\n",
                              keys[which], hints[hint][0], hints[hint][1]);
        }
    }
    return buffer_keep(&entries, survey->arena);
}

void survey_matrix(struct arena *arena, const char *folder, struct value *blanks,
                   struct strings *findings)
{
    struct survey survey = {arena};
    const char *path = find_matrix(&survey, folder);
    if (!path) {
        value_put_text(arena, blanks, "NO_MATRIX", "yes");
        return;
    }
    size_t count = survey.combinations.count;
    array_push(arena, findings,
               arena_format(arena, "%s, with %zu cell%s", path, count, text_plural(count)));
    list_keys(&survey);
    const char *image = take_key(&survey, "image container docker-image container-image");
    const char *options = take_key(&survey, "container-options container_options docker-options");
    const char *runner = take_key(&survey, "runner runs-on runs_on os");
    value_put_text(arena, blanks, "MATRIX", json_text(arena, value_string(arena, path)));
    value_put_text(arena, blanks, "RUNNER", runner);
    value_put_text(arena, blanks, "IMAGE", image);
    value_put_text(arena, blanks, "OPTIONS", image ? options : NULL);
    value_put_text(arena, blanks, "NAME", suggest_name(&survey));

    const char *device = take_key(&survey, "device backend");
    const char *platforms = "";
    if (device && names_devices(&survey, device))
        device = arena_format(arena, "${{ matrix.%s }}", device);
    else
        device = *(platforms = suggest_platforms(&survey, (const char *[]){image, runner}))
                     ? "cpu"
                     : "auto";
    value_put_text(arena, blanks, "DEVICE", device);
    value_put_text(arena, blanks, "PLATFORMS", platforms);
}
