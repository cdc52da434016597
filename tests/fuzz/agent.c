/* Any bytes, as each file that the agent reads and as a runner's configuration. */
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "orchestrator/agent/slot/jit_config.h"
#include "orchestrator/agent/state/labels.h"
#include "orchestrator/agent/state/layout.h"
#include "orchestrator/agent/state/record.h"
#include "orchestrator/agent/state/runner_dir.h"
#include "orchestrator/github/base64.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static char folder[] = "/tmp/gridci-fuzz-XXXXXX";

static void remove_folder(void)
{
    file_remove_tree(folder);
}

/* Each name is a link to the one input. */
static void make_folder(struct arena *arena)
{
    static const char *const names[] = {".env", ".path", ".runner", "layout.json",
                                        "slots/0/record.json"};
    struct error error;
    if (!mkdtemp(folder) || atexit(remove_folder) != 0 ||
        !file_make_folders(record_path(arena, folder, 0, ""), &error))
        abort();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (symlink(path_join(arena, folder, "input"), path_join(arena, folder, names[i])) != 0)
            abort();
}

static void read_files(struct arena *arena, const uint8_t *bytes, size_t length)
{
    struct error error;
    if (!file_exists(folder))
        make_folder(arena);
    if (!file_write(path_join(arena, folder, "input"), bytes, length, &error))
        abort();
    int64_t id;
    runner_dir_read_id(folder, &id, &error);
    runner_dir_add_variables(arena, &(struct environment){0}, folder, &error);
    struct record record = record_load(folder, 0);
    record_to_value(arena, &record);
    struct layout layout;
    if (layout_load(arena, folder, &layout, &error))
        array_each (plan, &layout.slots)
            environment_set_all(arena, &(struct environment){0}, plan->variables);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    read_files(&arena, bytes, length);
    labels_normalize(&arena, arena_copy(&arena, bytes, length));

    const char *encoded = base64_encode(&arena, bytes, length);
    size_t decoded_length;
    const char *decoded = base64_decode(&arena, encoded, &decoded_length);
    if (decoded_length != length || memcmp(decoded, bytes, length) != 0)
        abort();
    const char *files = arena_format(&arena, "{\".runner\": \"%s\"}", encoded);
    jit_config_without_updates(&arena, encoded);
    jit_config_without_updates(&arena, base64_encode(&arena, files, strlen(files)));
    return 0;
}
