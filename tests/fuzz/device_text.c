/* What a health check reads from the kernel, from drivers and from visibility variables. */
#include <stdlib.h>

#include "device/sysfs.h"
#include "healthcheck/model.h"
#include "healthcheck/nvidia/nvidia.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* The first line is the outer mask of each back end, and the rest is HIP's inner one. */
static void narrow_masks(struct arena *arena, const char *text)
{
    static const char *const outer_masks[] = {"ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
                                              "TPU_VISIBLE_CHIPS", "GRIDCI_OPENCL_DEVICES"};
    size_t line = strcspn(text, "\n");
    struct devices chosen = {(struct device[]){{0, .uuid = "GPU-0"}, {2, .uuid = "GPU-2"}}, 2};
    struct environment environment = {0};
    environment_set(arena, &environment, "HIP_VISIBLE_DEVICES", text + line + !!text[line]);
    for (size_t i = 0; i < COUNT_OF(outer_masks); i++)
        environment_set(arena, &environment, outer_masks[i], arena_copy(arena, text, line));
    for (const struct backend *const *backend = backends; *backend; backend++) {
        struct environment narrowed = environment_copy(arena, &environment);
        if ((*backend)->restrict_to)
            (*backend)->restrict_to(arena, &narrowed, &chosen);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    const char *text = arena_copy(&arena, bytes, length);
    uint64_t number;
    sysfs_field(text, "ue", &number);
    nvidia_xid_in(text, "0000:1b:00");
    narrow_masks(&arena, text);

    /* The model that a runner is labelled with must be one that its device then matches. */
    if (!model_matches(model_of(&arena, text), text))
        abort();
    return 0;
}
