/* Finds a repository's matrix file, and guesses which of its keys say what. */
#include <strings.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/project/expand.h"
#include "matrix/project/settings.h"
#include "matrix/workflow/schema.h"
#include "matrix/workflow/workflow.h"
#include "orchestrator/init/detect.h"

#define IMAGE_KEYS "image container docker-image container-image"
#define RUNNER_KEYS "runner runs-on runs_on os"
#define OPTIONS_KEYS "container-options container_options docker-options options"
#define CPU_WORDS "cpu ubuntu-latest ubuntu-2 macos- windows-"

static const struct {
    const char *device, *words;
} accelerators[] = {
    {"cuda", "nvidia cuda v100 a10 h100 h200 b200"},
    {"hip", "rocm gfx mi2 mi3"},
    {"xpu", "intelgpu xpu"},
    {"tpu", "tpu"},
    {"metal", "metal"},
};

struct survey {
    struct arena *arena;
    struct strings *findings;
    struct combinations combinations;
    struct strings keys; /* that an expression can name with a dot, and hold no map */

    const char *platforms; /* the entries so far */
    bool *placed;          /* by cell: whether one of those holds for it */
    size_t unplaced;
};

static const char *find_matrix(struct survey *survey, const char *folder)
{
    static const char *const places[] = {".github", ".", ".github/*", "ci", ".ci"};
    struct arena *arena = survey->arena;
    struct strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        glob_paths(arena, folder, path_join(arena, places[i], "matrix.json"), false, &paths);
        glob_paths(arena, folder, path_join(arena, places[i], "matrix.y*ml"), false, &paths);
    }
    array_each (path, &paths) {
        struct error unfit;
        survey->combinations = (struct combinations){0};
        const struct value *matrix =
            document_load(arena, path_to_display(path_join(arena, folder, *path)), &unfit);
        if (matrix && workflow_is(matrix))
            continue;
        if (matrix && expand_matrix(arena, matrix, &survey->combinations, NULL, &unfit) &&
            (survey->combinations.count || error_at(&unfit, matrix->at, "every cell is excluded")))
            return *path;
        array_push(arena, survey->findings,
                   arena_format(arena, "a matrix that cannot be used: %s", unfit.message));
    }
    return NULL;
}

static bool is_ever_a_map(const struct survey *survey, const char *key)
{
    array_each (combination, &survey->combinations) {
        const struct value *value = value_get(combination->values, key);
        if (value && value->type == VALUE_MAP)
            return true;
    }
    return false;
}

static void list_keys(struct survey *survey)
{
    struct value *all = value_map(survey->arena);
    array_each (combination, &survey->combinations)
        value_put_all(survey->arena, all, combination->values);
    array_each (member, &all->members)
        if (schema_check_id(member->key, member->at, &(struct error){0}) &&
            !is_ever_a_map(survey, member->key))
            array_push(survey->arena, &survey->keys, member->key);
}

/* The first of these words that is a key, as the matrix spells it; or NULL. */
static const char *find_key(const struct survey *survey, const char *words)
{
    struct strings wanted = text_split(survey->arena, words, " ");
    array_each (word, &wanted)
        array_each (key, &survey->keys)
            if (strcasecmp(*key, *word) == 0)
                return *key;
    return NULL;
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
static const char *suggest_name(const struct survey *survey, const struct strings *keys)
{
    struct arena *arena = survey->arena;
    size_t total = survey->combinations.count;
    const char **names = arena_new_array(arena, const char *, total);
    for (size_t i = 0; i < total; i++)
        names[i] = "";
    SCOPED_BUFFER(template);
    for (size_t distinct = 0; distinct < total;) {
        const char *best = NULL;
        array_each (key, keys) {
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

/* As contains(matrix.KEY, word) has it. */
static bool mentions(const struct survey *survey, size_t cell, const char *key, const char *word)
{
    const struct value *value = value_get(survey->combinations.items[cell].values, key);
    if (!value || value_is_scalar(value))
        return strcasestr(text_of(survey, cell, key), word) != NULL;
    array_each (item, &value->items)
        if (coerce_equal(*item, value_string(survey->arena, word)))
            return true;
    return false;
}

/* Adds an entry of `platforms` for each word that tells the device of a cell that had none yet. */
static void place(struct survey *survey, const char *key, const char *device, const char *words)
{
    struct strings hints = text_split(survey->arena, words, " ");
    array_each (word, &hints) {
        size_t before = survey->unplaced;
        for (size_t i = 0; i < survey->combinations.count; i++) {
            if (!survey->placed[i] && mentions(survey, i, key, *word)) {
                survey->placed[i] = true;
                survey->unplaced--;
            }
        }
        /* It goes first, since the last entry that holds decides. */
        if (survey->unplaced < before)
            survey->platforms =
                arena_format(survey->arena, "- {if: \"contains(matrix.%s, '%s')\", device: %s}\n%s",
                             key, *word, device, survey->platforms);
    }
}

/*
 * Guesses devices from the words in the values of `keys`, the most telling first. A cell gets the
 * CPU only on such a word: taken for granted, that would leave a GPU unchecked and unused.
 */
static void suggest_platforms(struct survey *survey, const struct strings *keys)
{
    survey->platforms = "";
    survey->unplaced = survey->combinations.count;
    survey->placed = arena_new_array(survey->arena, bool, survey->unplaced);
    array_each (key, keys)
        for (size_t i = 0; i < COUNT_OF(accelerators); i++)
            place(survey, *key, accelerators[i].device, accelerators[i].words);
    array_each (key, keys)
        place(survey, *key, "cpu", CPU_WORDS);
    if (survey->unplaced)
        array_push(survey->arena, survey->findings,
                   arena_format(survey->arena, "no sign of the device in %zu cell%s, so it is auto",
                                survey->unplaced, text_plural(survey->unplaced)));
}

static bool has_any(struct arena *arena, const char *text, const char *words)
{
    struct strings hints = text_split(arena, words, " ");
    array_each (word, &hints)
        if (strcasestr(text, *word))
            return true;
    return false;
}

const char *survey_device_at(struct arena *arena, const char *place)
{
    for (size_t i = 0; i < COUNT_OF(accelerators); i++)
        if (has_any(arena, place, accelerators[i].words))
            return accelerators[i].device;
    return has_any(arena, place, CPU_WORDS) && !has_any(arena, place, "gpu") ? "cpu" : NULL;
}

void survey_devices(struct arena *arena, const struct combinations *combinations,
                    const char *common, struct value *blanks, struct strings *findings)
{
    struct survey survey = {arena, findings, *combinations};
    list_keys(&survey);
    const char *named = find_key(&survey, "device backend");
    const char *device = named && names_devices(&survey, named)
                             ? arena_format(arena, "${{ matrix.%s }}", named)
                             : common;
    value_put_text(arena, blanks, "DEVICE", device ?: "auto");
    if (device)
        return;

    /* An image or a runner tells a cell's device best. */
    const char *image = find_key(&survey, IMAGE_KEYS);
    const char *runner = find_key(&survey, RUNNER_KEYS);
    struct strings telling = {0};
    if (image)
        array_push(arena, &telling, image);
    if (runner)
        array_push(arena, &telling, runner);
    array_each (key, &survey.keys)
        if (*key != image && *key != runner && *key != find_key(&survey, OPTIONS_KEYS))
            array_push(arena, &telling, *key);
    suggest_platforms(&survey, &telling);
    value_put_text(arena, blanks, "PLATFORMS", survey.platforms);
}

void survey_matrix(struct arena *arena, const char *folder, struct value *blanks,
                   struct strings *findings)
{
    struct survey survey = {arena, findings};
    const char *path = find_matrix(&survey, folder);
    if (!path) {
        value_put_text(arena, blanks, "DEVICE", "${{ matrix.device }}");
        return;
    }
    size_t count = survey.combinations.count;
    array_push(arena, findings,
               arena_format(arena, "%s, with %zu cell%s", path, count, text_plural(count)));
    list_keys(&survey);
    const char *image = find_key(&survey, IMAGE_KEYS);
    const char *options = find_key(&survey, OPTIONS_KEYS);
    const char *runner = find_key(&survey, RUNNER_KEYS);
    value_put_text(arena, blanks, "MATRIX", json_text(arena, value_string(arena, path)));
    value_put_text(arena, blanks, "RUNNER", runner);
    value_put_text(arena, blanks, "IMAGE", image);
    value_put_text(arena, blanks, "WHOLE_CONTAINER",
                   !image && is_ever_a_map(&survey, "container") ? "yes" : NULL);
    value_put_text(arena, blanks, "OPTIONS", options);
    value_put_text(arena, blanks, "PYTHON",
                   find_key(&survey, "python-version python_version python"));

    /* An image or a runner is too long for a name. */
    struct strings naming = {0};
    array_each (key, &survey.keys)
        if (*key != image && *key != runner && *key != options)
            array_push(arena, &naming, *key);
    value_put_text(arena, blanks, "NAME", suggest_name(&survey, &naming));
    survey_devices(arena, &survey.combinations, NULL, blanks, findings);
}
