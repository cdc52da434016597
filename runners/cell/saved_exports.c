#include "runners/cell/saved_exports.h"

#include "base/data/json.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/output/folder.h"

enum { LARGEST_FILE = 16 << 20 };

static const char *file_of(struct arena *arena, const struct run *run)
{
    struct hash hash = hash_start();
    hash_add_text(&hash, json_text(arena, run->cell->matrix));
    hash_add_text(&hash, run->options->is_contained ? "container" : "host");
    array_each (step, &run->cell->setup)
        hash_add_text(&hash, step->script);
    return arena_format(arena, "setup/%.16s", hash_finish_hex(&hash, arena));
}

void saved_exports_write(struct run *run, const struct environment *before)
{
    SCOPED_ARENA(arena);
    SCOPED_BUFFER(bytes);
    struct error ignored;
    if (!run->cell->setup.count || environment_is_github_actions())
        return;
    array_each (entry, &run->environment.entries) {
        if (text_index(*entry, before->entries.items) >= 0)
            continue;
        bool is_secret = run_hide_secrets(run, *entry) != *entry;
        buffer_add(&bytes, *entry, strcspn(*entry, is_secret ? "=" : ""));
        buffer_add_byte(&bytes, '\0');
    }
    const char *path = folder_private(&arena, run->cell->folder, file_of(&arena, run), &ignored);
    if (path && file_make_folders(path_folder(&arena, path), &ignored))
        file_write(path, buffer_text(&bytes), bytes.length, &ignored);
}

void saved_exports_restore(struct run *run)
{
    struct arena *arena = run->arena;
    SCOPED_BUFFER(bytes);
    struct error ignored;
    if (!run->cell->setup.count)
        return;
    const char *path = folder_private(arena, run->cell->folder, file_of(arena, run), &ignored);
    if (!path || !file_read(path, LARGEST_FILE, &bytes, &ignored))
        run_note(run, "--no-setup: this cell's set-up has not run here since it last changed");
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.bytes + at) + 1) {
        const char *entry = bytes.bytes + at;
        size_t length = strcspn(entry, "=");
        if (entry[length])
            environment_set(arena, &run->environment, arena_copy(arena, entry, length),
                            entry + length + 1);
        else if (!environment_get(&run->environment, entry))
            run_note(run, "--no-setup: set-up exported the secret %s, which was not kept", entry);
    }
}
