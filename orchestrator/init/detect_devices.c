/* Guesses each cell's device from the words in its values. */
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/project/settings.h"
#include "orchestrator/init/detect.h"
#include "orchestrator/init/matrix_keys.h"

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

static bool names_devices(const struct matrix_keys *keys, const char *key)
{
    for (size_t i = 0; i < keys->cells.count; i++)
        if (text_index(matrix_keys_text(keys, i, key), device_kind_names) < 0)
            return false;
    return true;
}

/* Works like the expression contains(matrix.KEY, word). */
static bool mentions(const struct matrix_keys *keys, size_t cell, const char *key, const char *word)
{
    const struct value *value = value_get(keys->cells.items[cell].values, key);
    if (!value || value_is_scalar(value))
        return strcasestr(matrix_keys_text(keys, cell, key), word) != NULL;
    array_each (item, &value->items)
        if (coerce_equal(*item, value_string(keys->arena, word)))
            return true;
    return false;
}

struct platforms {
    const char *text; /* the entries so far, as YAML */
    bool *has_device; /* by cell: whether an entry matches it */
    size_t unmatched;
};

/* Adds an entry for each word that matches a cell without a device. */
static void add_platforms(const struct matrix_keys *keys, const char *key, const char *device,
                          const char *words, struct platforms *platforms)
{
    struct strings hints = text_split(keys->arena, words, " ");
    array_each (word, &hints) {
        size_t before = platforms->unmatched;
        for (size_t i = 0; i < keys->cells.count; i++) {
            if (!platforms->has_device[i] && mentions(keys, i, key, *word)) {
                platforms->has_device[i] = true;
                platforms->unmatched--;
            }
        }
        /* The new entry goes first, since the last entry that matches wins. */
        if (platforms->unmatched < before)
            platforms->text =
                arena_format(keys->arena, "- {if: \"contains(matrix.%s, '%s')\", device: %s}\n%s",
                             key, *word, device, platforms->text);
    }
}

/* The keys that may show the device. An image or a runner shows it best, and so comes first. */
static struct strings rank_keys(const struct matrix_keys *keys)
{
    const char *image = matrix_keys_find(keys, IMAGE_KEYS);
    const char *runner = matrix_keys_find(keys, RUNNER_KEYS);
    const char *options = matrix_keys_find(keys, OPTIONS_KEYS);
    struct strings ranked = {0};
    if (image)
        array_push(keys->arena, &ranked, image);
    if (runner)
        array_push(keys->arena, &ranked, runner);
    array_each (key, &keys->names)
        if (*key != image && *key != runner && *key != options)
            array_push(keys->arena, &ranked, *key);
    return ranked;
}

/* The CPU is never the default, since that would leave a GPU unchecked and unused. */
static struct platforms guess_platforms(const struct matrix_keys *keys)
{
    size_t count = keys->cells.count;
    struct platforms platforms = {"", arena_new_array(keys->arena, bool, count), count};
    struct strings ranked = rank_keys(keys);
    array_each (key, &ranked)
        for (size_t i = 0; i < COUNT_OF(accelerators); i++)
            add_platforms(keys, *key, accelerators[i].device, accelerators[i].words, &platforms);
    array_each (key, &ranked)
        add_platforms(keys, *key, "cpu", CPU_WORDS, &platforms);
    return platforms;
}

static bool has_any(struct arena *arena, const char *text, const char *words)
{
    struct strings hints = text_split(arena, words, " ");
    array_each (word, &hints)
        if (strcasestr(text, *word))
            return true;
    return false;
}

const char *detect_device_in(struct arena *arena, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(accelerators); i++)
        if (has_any(arena, text, accelerators[i].words))
            return accelerators[i].device;
    return has_any(arena, text, CPU_WORDS) && !has_any(arena, text, "gpu") ? "cpu" : NULL;
}

void detect_devices(struct arena *arena, const struct combinations *combinations,
                    const char *common, struct value *placeholders, struct strings *findings)
{
    struct matrix_keys keys = matrix_keys_list(arena, combinations);
    const char *named = matrix_keys_find(&keys, "device backend");
    const char *device = named && names_devices(&keys, named)
                             ? arena_format(arena, "${{ matrix.%s }}", named)
                             : common;
    value_put_text(arena, placeholders, "DEVICE", device ?: "auto");
    if (device)
        return;
    struct platforms platforms = guess_platforms(&keys);
    value_put_text(arena, placeholders, "PLATFORMS", platforms.text);
    if (platforms.unmatched)
        array_push(arena, findings,
                   arena_format(arena, "no sign of the device in %zu cell%s, so it is auto",
                                platforms.unmatched, text_plural(platforms.unmatched)));
}
