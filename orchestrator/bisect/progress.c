#include "orchestrator/bisect/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

#define RECORD_FILE "bisect.json"

enum { FORMAT = 1, NAME_LENGTH = 12, LIFETIME = 7 * SECONDS_PER_DAY };

static void remove_old_records(struct arena *arena, const char *root)
{
    struct strings names = {0};
    glob_paths(arena, root, "*", false, &names);
    array_each (name, &names) {
        struct stat status;
        const char *folder = path_join(arena, root, *name);
        if (stat(folder, &status) == 0 && time(NULL) - status.st_mtime > LIFETIME)
            file_remove_tree(folder);
    }
}

/* One that is damaged, or of another version, costs only the time that it would have saved. */
static void load(struct progress *progress)
{
    struct arena *arena = progress->arena;
    SCOPED_BUFFER(text);
    struct error ignored;
    if (!file_read(path_join(arena, progress->folder, RECORD_FILE), SIZE_MAX, &text, &ignored))
        return;
    const struct value *map =
        json_parse(arena, buffer_text(&text), text.length, (struct position){0}, &ignored);
    if (value_get_number(map, "format", 0) != FORMAT || value_get_flag(map, "finished"))
        return;
    array_each (item, value_get_items(map, "probes")) {
        struct probe *probe = probe_from_value(arena, *item);
        if (probe->state != PROBE_FAULTED)
            array_push(arena, &progress->probes, probe);
    }
}

static void clear(const struct progress *progress)
{
    struct strings names = {0};
    glob_paths(progress->arena, progress->folder, "*", false, &names);
    array_each (name, &names)
        file_remove_tree(path_join(progress->arena, progress->folder, *name));
}

bool progress_open(struct arena *arena, const char *root, const struct value *question,
                   struct progress *progress, struct error *error)
{
    struct hash hash = hash_start();
    hash_add_text(&hash, json_text(arena, question));
    const char *folder =
        path_join(arena, root, arena_copy(arena, hash_finish_hex(&hash, arena), NAME_LENGTH));
    remove_old_records(arena, root);
    if (!file_make_folders(folder, error))
        return false;
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0) {
        descriptor_close(&lock);
        return errno == EWOULDBLOCK
                   ? error_set(error, STATUS_USAGE, "the same bisection is running already")
                   : error_system(error, "cannot lock %s", folder);
    }
    *progress = (struct progress){arena, folder, lock};
    load(progress);
    if (!progress->probes.count)
        clear(progress);
    return true;
}

bool progress_save(const struct progress *progress, struct error *error)
{
    SCOPED_ARENA(arena);
    struct value *probes = value_list(&arena);
    array_each (probe, &progress->probes)
        value_append(&arena, probes, probe_to_value(&arena, *probe));
    struct value *map = value_map(&arena);
    value_put_number(&arena, map, "format", FORMAT);
    value_put_flag(&arena, map, "finished", progress->finished);
    value_put(&arena, map, "probes", probes);
    const char *text = json_text(&arena, map);
    return file_write(path_join(&arena, progress->folder, RECORD_FILE), text, strlen(text), error);
}

void progress_close(struct progress *progress)
{
    if (progress->folder)
        descriptor_close(&progress->lock);
    progress->folder = NULL;
}

const char *progress_folder_of(const struct progress *progress, const struct probe *probe)
{
    int number = 1;
    for (struct probe **earlier = progress->probes.items; *earlier != probe; earlier++)
        number += text_equal((*earlier)->commit, probe->commit);
    return arena_format(progress->arena, number > 1 ? "%s/%.12s-%d" : "%s/%.12s", progress->folder,
                        probe->commit, number);
}
