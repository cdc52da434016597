#include "orchestrator/github/artifacts.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/github/archive.h"

#define DIGEST_PREFIX "sha256:"

enum { MOST_AT_ONCE = 8, DOWNLOAD_SIZE_LIMIT = 512 << 20, TRIES_FOR_A_MATCH = 3 };

/* One of the places that downloads pass through. */
struct download_slot {
    struct download *download; /* NULL when it is free */
    struct github_call call;
    struct arena arena;
    int tries;
};

static int by_id(const void *left, const void *right)
{
    const struct artifact *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

bool artifacts_list(struct github *github, struct arena *arena, int64_t run,
                    struct artifacts *artifacts, struct error *error)
{
    struct github_listing listing = {
        .path = github_path(github, arena, "/actions/runs/%" PRId64 "/artifacts", run),
        .key = "artifacts",
        .needs = "actions: read",
    };
    struct values items = {0};
    if (!github_list(github, arena, &listing, &items, error))
        return false;
    array_each (item, &items)
        array_push(arena, artifacts,
                   {
                       .id = github_number(*item, "id"),
                       .name = value_get_text(*item, "name", ""),
                       .digest = value_get_text(*item, "digest", NULL),
                       .created = github_time(*item, "created_at"),
                       .expired = (value_get(*item, "expired") ?: &value_null)->boolean,

                   });
    if (artifacts->count)
        qsort(artifacts->items, artifacts->count, sizeof *artifacts->items, by_id);
    return true;
}

static bool check_digest(struct download_slot *slot, struct error *error)
{
    const char *digest = slot->download->artifact->digest;
    if (!digest || !text_starts_with(digest, DIGEST_PREFIX))
        return true;
    struct hash hash = hash_start();
    if (!hash_add_file(&hash, slot->call.save_as, error))
        return false;
    if (strcasecmp(hash_finish_hex(&hash, &slot->arena), digest + strlen(DIGEST_PREFIX)) == 0)
        return true;
    error_set(error, STATUS_MACHINE, "it does not match its digest");
    error->cause = ARCHIVE_INVALID;
    return false;
}

static bool keep_as_file(struct download_slot *slot, const char *folder, struct error *error)
{
    const char *name = slot->download->artifact->name;
    if (strchr(name, '/') || !name[strspn(name, ".")] || strlen(name) > NAME_MAX)
        name = "artifact";
    return file_make_folders(folder, error) &&
           (rename(slot->call.save_as, path_join(&slot->arena, folder, name)) == 0 ||
            error_system(error, "cannot write in %s", folder));
}

static bool put_in_place(struct download_slot *slot, struct error *error)
{
    const char *folder = slot->download->folder;
    const char *draft = arena_format(&slot->arena, "%s.unpacked", slot->call.save_as);
    bool placed = archive_is_zip(slot->call.save_as)
                      ? archive_unpack(slot->call.save_as, draft, error)
                      : keep_as_file(slot, draft, error);
    /* Another gridci may have been quicker, and be reading there now. */
    placed = placed && (rename(draft, folder) == 0 || file_is_folder(folder) ||
                        error_system(error, "cannot make %s", folder));
    file_remove_tree(draft);
    return placed;
}

static bool start_download(struct github *github, struct download_slot *slot,
                           struct download *download, struct error *error)
{
    *slot = (struct download_slot){.download = download};
    struct arena *arena = &slot->arena;
    slot->call = (struct github_call){
        .path = github_path(github, arena, "/actions/artifacts/%" PRId64 "/zip",
                            download->artifact->id),
        .save_as = arena_format(arena, "%s.%" PRIx64 ".part", download->folder, os_random()),
        .size_limit = DOWNLOAD_SIZE_LIMIT,
        .needs = "actions: read",
        .arena = arena,
    };
    github_start(github, &slot->call);
    return file_make_folders(path_folder(arena, download->folder), error);
}

static void free_slot(struct download_slot *slot)
{
    if (!slot->download)
        return;
    github_abandon(&slot->call);
    unlink(slot->call.save_as);
    arena_release(&slot->arena);
    slot->download = NULL;
}

/* Whether no later try, on any machine, would get more out of the artifact. */
static bool is_permanent(const struct download_slot *slot, const struct error *error)
{
    if (slot->call.reply)
        return error->cause == ARCHIVE_INVALID;
    return error->cause == 404 || error->cause == 410 || error->cause == GITHUB_TOO_LARGE;
}

/* Deals with a call that has ended: the slot is then free, or trying again. */
static bool finish_call(struct github *github, struct arena *arena, struct download_slot *slot,
                        struct error *error)
{
    const char *name = slot->download->artifact->name;
    struct error problem = slot->call.error;
    bool intact = slot->call.reply && check_digest(slot, &problem);
    if (slot->call.reply && !intact && ++slot->tries < TRIES_FOR_A_MATCH) {
        github_start(github, &slot->call);
        return true;
    }
    if (!intact || !put_in_place(slot, &problem)) {
        if (!is_permanent(slot, &problem)) {
            *error = problem;
            return error_wrap(error, "the artifact %s", name);
        }
        slot->download->problem = arena_format(arena, "the artifact %s: %s", name, problem.message);
    }
    free_slot(slot);
    return true;
}

static bool run_slots(struct github *github, struct arena *arena, struct downloads *downloads,
                      struct download_slot slots[MOST_AT_ONCE], struct error *error)
{
    int stop_requests = github->loop->stop_requests;
    for (size_t started = 0; github->loop->stop_requests == stop_requests;
         loop_step(github->loop)) {
        bool busy = false;
        for (struct download_slot *slot = slots; slot < slots + MOST_AT_ONCE; slot++) {
            if (slot->download && !slot->call.running && !finish_call(github, arena, slot, error))
                return false;
            while (started < downloads->count && file_is_folder(downloads->items[started].folder))
                started++;
            if (!slot->download && started < downloads->count &&
                !start_download(github, slot, &downloads->items[started++], error))
                return false;
            busy |= slot->download != NULL;
        }
        if (!busy)
            return true;
    }
    return github_interrupted(error);
}

bool artifacts_fetch(struct github *github, struct arena *arena, struct downloads *downloads,
                     struct error *error)
{
    struct download_slot slots[MOST_AT_ONCE] = {0};
    bool fetched = run_slots(github, arena, downloads, slots, error);
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        free_slot(&slots[i]);
    return fetched;
}
