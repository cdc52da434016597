#include "runners/output/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "results/journal.h"
#include "results/json.h"
#include "results/junit.h"
#include "runners/output/secrets.h"

#define LOG_PREFIX "logs/attempt-"
#define ARTIFACTS_MARK FOLDER_ARTIFACTS "/.gridci" /* shows that gridci made the folder */

/* Once the logs of a run come to this much, each further one keeps only short ends. */
enum { LOG_BUDGET = 32 << 20, SHORT_END_SIZE = 2 << 10 };
enum { PREDECESSORS_NAMED = 5, LEAST_ROOM = 16 << 10 };

/* The result is last: whoever finds it knows that the others are whole. */
static const struct report {
    const char *name;
    void (*write)(const struct cell_result *result, FILE *stream);
} reports[] = {
    {FOLDER_JUNIT, junit_write_cell},
    {FOLDER_RESULT, result_json_write},
};

const char *folder_private(struct arena *arena, const char *project_folder, const char *name,
                           struct error *error)
{
    const char *folder = path_join(arena, project_folder, ".gridci");
    const char *ignore = path_join(arena, folder, ".gitignore");
    if (!file_exists(ignore) &&
        !(file_make_folders(folder, error) && file_write(ignore, "*\n", 2, error)))
        return NULL;
    return path_join(arena, folder, name);
}

static bool remove_reports(const char *out, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct strings stale = {0};
    for (size_t i = COUNT_OF(reports); i--;)
        array_push(&scratch, &stale, reports[i].name);
    glob_paths(&scratch, out, LOG_PREFIX "[0-9]*.log", false, &stale);
    array_each (name, &stale)
        if (unlink(path_join(&scratch, out, *name)) != 0 && errno != ENOENT)
            return error_system(error, "cannot remove %s", path_join(&scratch, out, *name));
    const char *artifacts = path_join(&scratch, out, FOLDER_ARTIFACTS);
    return !file_exists(path_join(&scratch, out, ARTIFACTS_MARK)) || file_remove_tree(artifacts) ||
           error_system(error, "cannot remove %s", artifacts);
}

const char *folder_make_artifacts(struct run *run, struct error *error)
{
    const char *path = path_join(run->arena, run->folder->path, FOLDER_ARTIFACTS);
    if (file_exists(path)) {
        error_set(error, STATUS_USAGE, "%s is there already, and is not gridci's", path);
        return NULL;
    }
    return file_make_folders(path, error) &&
                   file_write(path_join(run->arena, run->folder->path, ARTIFACTS_MARK), "", 0,
                              error)
               ? path
               : NULL;
}

bool folder_forget(const char *out, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, out, FOLDER_JOURNAL);
    SCOPED_DESCRIPTOR(journal) = open(path, O_WRONLY | O_CLOEXEC);
    if (journal < 0 || flock(journal, LOCK_EX | LOCK_NB) != 0)
        return true; /* there was no run, or one is going on */
    return remove_reports(out, error) &&
           (unlink(path) == 0 || error_system(error, "cannot remove %s", path));
}

/* A run that was just killed holds the lock for a moment longer, while it cleans up. */
static bool lock(struct run *run, struct error *error)
{
    for (int tries = 0; tries < 10; tries++) {
        if (flock(run->folder->journal, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        loop_pause(run->loop, 0.05);
    }
    return error_set(error, STATUS_USAGE,
                     "another gridci is writing its results to %s; give this one its own --out",
                     run->folder->path);
}

/* So that a run which could save nothing does not first remove what the one before it saved. */
static bool has_room(const char *out, struct error *error)
{
    static const char zeros[LEAST_ROOM];
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, out, ".room");
    if (!file_write(path, zeros, sizeof zeros, error))
        return error_wrap(error, "no room for results");
    unlink(path);
    return true;
}

bool folder_open(struct run *run, const char *out, struct error *error)
{
    const char *path = path_join(run->arena, out, FOLDER_JOURNAL);
    if (!file_make_folders(out, error))
        return false;
    run->folder = arena_new(run->arena, struct results_folder);
    run->folder->path = out;
    run->folder->journal = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (run->folder->journal < 0)
        return error_system(error, "cannot write %s", path);
    if (lock(run, error) && has_room(out, error) && remove_reports(out, error) &&
        (ftruncate(run->folder->journal, 0) == 0 || error_system(error, "cannot write %s", path)))
        return true;
    descriptor_close(&run->folder->journal);
    return false;
}

bool folder_add_event(struct run *run, const struct event *event, struct error *error)
{
    struct results_folder *folder = run->folder;
    if (folder->journal_failed)
        return true;
    SCOPED_BUFFER(line);
    journal_add(&line, run->result, event);
    folder->journal_failed = !descriptor_write(folder->journal, line.bytes, line.length);
    return !folder->journal_failed ||
           error_system(error, "cannot write %s/%s", folder->path, FOLDER_JOURNAL);
}

bool folder_close(struct run *run, struct error *error)
{
    bool written = true;
    for (size_t i = 0; written && i < COUNT_OF(reports); i++) {
        struct tempfile tempfile;
        written = tempfile_open(&tempfile,
                                path_join(run->arena, run->folder->path, reports[i].name), error);
        if (written) {
            reports[i].write(run->result, tempfile.stream);
            written = tempfile_commit(&tempfile, error);
        }
    }
    descriptor_close(&run->folder->journal);
    return written;
}

static const char *save(struct run *run, const char *name, const struct buffer *text)
{
    SCOPED_ARENA(scratch);
    struct results_folder *folder = run->folder;
    struct error error;
    const char *log = arena_format(run->arena, LOG_PREFIX "%04zu-%s.log", ++folder->logs,
                                   text_slug(&scratch, name));
    const char *path = path_join(&scratch, folder->path, log);
    folder->log_bytes += text->length;
    if (file_make_folders(path_folder(&scratch, path), &error) &&
        file_write(path, text->bytes, text->length, &error))
        return log;
    if (!run->halted)
        run_fail(run, &error);
    return NULL;
}

const char *folder_save_log(struct run *run, const char *name, struct capture *output)
{
    const struct strings *secrets = &run->secrets;
    struct results_folder *folder = run->folder;
    struct capture_ends ends =
        capture_ends(output, folder->log_bytes < LOG_BUDGET ? CAPTURE_END_SIZE : SHORT_END_SIZE);
    secrets_trim_cut(secrets, &ends);
    SCOPED_BUFFER(text);
    secrets_hide(secrets, ends.head, ends.head_length, &text);
    if (ends.omitted)
        buffer_format(&text, "\n[... %" PRIu64 " bytes left out ...]\n", ends.omitted);
    secrets_hide(secrets, ends.tail, ends.tail_length, &text);
    return save(run, name, &text);
}

const struct predecessors *folder_save_sequence(struct run *run, const struct tests *before,
                                                const struct test *test)
{
    struct predecessors *predecessors = arena_new(run->arena, struct predecessors);
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < before->count; i++) {
        buffer_format(&text, "%s\n", before->items[i]->id);
        if (i + PREDECESSORS_NAMED >= before->count)
            array_push(run->arena, &predecessors->latest, before->items[i]->id);
    }
    buffer_format(&text, "%s\n", test->id);
    predecessors->sequence = save(run, arena_format(run->arena, "sequence %s", test->id), &text);
    return predecessors;
}

void folder_read_log(const struct run *run, const char *log, size_t end_size, struct buffer *text)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(whole);
    struct error error;
    const char *path = log ? path_join(&scratch, run->folder->path, log) : NULL;
    if (!path || !file_read(path, LOG_BUDGET, &whole, &error))
        return;
    if (whole.length <= 2 * end_size) {
        buffer_add(text, whole.bytes, whole.length);
        return;
    }
    buffer_add(text, whole.bytes, end_size);
    buffer_format(text, "\n[... more in %s ...]\n", path_to_display(path));
    buffer_add(text, whole.bytes + whole.length - end_size, end_size);
}
