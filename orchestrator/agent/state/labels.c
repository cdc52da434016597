#include "orchestrator/agent/state/labels.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "healthcheck/model.h"
#include "orchestrator/github/runners.h"

void labels_add(struct arena *arena, struct strings *labels, const char *label)
{
    if (label && *label && !github_has_label(labels, label))
        array_push(arena, labels, label);
}

const char *labels_normalize(struct arena *arena, const char *text)
{
    char *lower = arena_string(arena, text);
    for (unsigned char *c = (unsigned char *)lower; *c; c++)
        *c = isalnum(*c) || strchr("._", *c) ? (unsigned char)tolower(*c) : ' ';
    struct strings words = text_split(arena, lower, " ");
    return text_join(arena, &words, "-");
}

/* "NVIDIA A100-SXM4-80GB" gives a100-sxm4-80gb. */
static const char *full_model(struct arena *arena, const struct device *device)
{
    const char *const noise[] = {"r", "tm", device->vendor, NULL};
    struct strings words = text_split(arena, labels_normalize(arena, device->name), "-");
    struct strings model = {0};
    array_each (word, &words)
        if (text_index(*word, noise) < 0)
            array_push(arena, &model, *word);
    return text_join(arena, &model, "-");
}

static struct strings labels_of_device(struct arena *arena, enum device_kind kind,
                                       const struct device *device)
{
    struct strings labels = {0};
    labels_add(arena, &labels, device->vendor);
    labels_add(arena, &labels, labels_normalize(arena, model_of(arena, device->name)));
    labels_add(arena, &labels, full_model(arena, device));
    /* AMD's "gfx942:sramecc+:xnack-" ends in modes that the machine can change. */
    const char *architecture = device->architecture;
    labels_add(
        arena, &labels,
        labels_normalize(arena, arena_copy(arena, architecture, strcspn(architecture, ":"))));
    if (device->memory)
        labels_add(arena, &labels,
                   arena_format(arena, "%s-%.0fgib", kind == DEVICE_CPU ? "ram" : "vram",
                                (double)device->memory / (1 << 30)));
    return labels;
}

/* Spelled as config.sh spells them. A just-in-time runner gets no labels by default. */
static void add_system(struct arena *arena, struct strings *labels)
{
    static const char *const spellings[][2] = {
        {"darwin", "macos"}, {"x86_64", "x64"}, {"aarch64", "arm64"}};
    struct utsname system = {0};
    uname(&system);
    const char *facts[] = {system.sysname, system.machine};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const char *label = labels_normalize(arena, facts[i]);
        for (size_t k = 0; k < COUNT_OF(spellings); k++)
            if (text_equal(label, spellings[k][0]))
                label = spellings[k][1];
        labels_add(arena, labels, label);
    }
}

struct strings labels_of_hardware(struct arena *arena, enum device_kind kind,
                                  const struct devices *devices)
{
    struct strings labels = {0};
    add_system(arena, &labels);
    labels_add(arena, &labels, device_kind_names[kind]);

    /* A slot of mixed devices gets only the labels that they all have. */
    struct strings candidates = labels_of_device(arena, kind, &devices->items[0]);
    array_each (label, &candidates) {
        bool shared = true;
        array_each (device, devices) {
            struct strings own = labels_of_device(arena, kind, device);
            shared = shared && github_has_label(&own, *label);
        }
        labels_add(arena, &labels, shared ? *label : NULL);
    }
    if (kind != DEVICE_CPU)
        labels_add(arena, &labels, arena_format(arena, "gpus-%zu", devices->count));
    return labels;
}
