#include "results/files.h"

#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "results/formats.h"
#include "results/metrics/benchmarks.h"

#define BAZEL_RESULT "test.xml"
#define BAZEL_TRIES "test_attempts"

enum { LARGEST_FILE = 256 << 20 };

static bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* Links are not followed below the folder that was named: it may be somebody's artifact. */
static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static bool holds(struct arena *scratch, const char *folder, const char *name)
{
    return has_type(path_join(scratch, folder, name), S_IFREG);
}

static bool file_has(const char *folder, const char *name, const char *mark)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    return holds(&scratch, folder, name) &&
           file_read(path_join(&scratch, folder, name), LARGEST_FILE, &text, &(struct error){0}) &&
           strstr(buffer_text(&text), mark);
}

bool results_junit_is_of_a_report(const char *folder)
{
    return file_has(folder, FOLDER_JUNIT, "?>\n<testsuites name=\"gridci\" tests=");
}

/* pytest's plugins write a report.html too, and a report may be put beside another tool's JUnit. */
static bool holds_our_report(const char *folder)
{
    return file_has(folder, "report.html", "<title>gridci report</title>") &&
           results_junit_is_of_a_report(folder);
}

/* Any JSON may lie among results, and need not be sound. */
static bool holds_benchmarks(struct arena *scratch, const char *folder, const char *name)
{
    SCOPED_BUFFER(text);
    struct error ignored;
    const char *path = path_join(scratch, folder, name);
    if (!has_extension(name, ".json") || !has_type(path, S_IFREG) ||
        !file_read(path, LARGEST_FILE, &text, &ignored))
        return false;
    encoding_decode(&text, NULL);
    return benchmarks_are_in(buffer_text(&text));
}

static struct result_file *file_in(struct arena *arena, const char *folder, const char *below,
                                   const char *name)
{
    struct result_file *file = arena_new(arena, struct result_file);
    file->path = arena_string(arena, path_join(arena, folder, name));
    file->below = arena_string(arena, path_join(arena, below, name));
    return file;
}

/* Bazel keeps each try that failed in a folder beside the last one's test.xml. */
static struct strings find_earlier_tries(struct arena *arena, const char *folder)
{
    struct strings paths = {0};
    int count = 0;
    const char *tries = path_join(arena, folder, BAZEL_TRIES);
    while (has_type(tries, S_IFDIR) &&
           holds(arena, tries, arena_format(arena, "attempt_%d.xml", count + 1)))
        count++;
    for (; count; count--)
        array_push(arena, &paths, arena_format(arena, "%s/attempt_%d.xml", tries, count));
    return paths;
}

static void search(struct arena *arena, const char *top, const char *below,
                   struct result_files *files)
{
    /* These say the same, so one is read. The junit.xml beside a report repeats what lies below. */
    static const char *const copies[] = {FOLDER_JUNIT, FOLDER_JOURNAL, FOLDER_RESULT, NULL};
    SCOPED_ARENA(scratch);
    const char *folder = text_equal(below, ".") ? top : path_join(&scratch, top, below);
    const struct result_file *best = NULL;
    for (const char *const *name = copies + holds_our_report(folder); *name; name++) {
        if (!holds(&scratch, folder, *name))
            continue;
        struct result_file *file = file_in(arena, folder, below, *name);
        file->otherwise = best;
        best = file;
    }
    if (best)
        array_push(arena, files, *best);

    struct strings names = {0};
    struct strings tries = holds(&scratch, folder, BAZEL_RESULT) ? find_earlier_tries(arena, folder)
                                                                 : (struct strings){0};
    glob_paths(&scratch, folder, "*", true, &names);
    array_each (name, &names) {
        if (text_index(*name, copies) < 0 &&
            (has_extension(*name, ".xml") ? holds(&scratch, folder, *name)
                                          : holds_benchmarks(&scratch, folder, *name))) {
            struct result_file *file = file_in(arena, folder, below, *name);
            if (text_equal(*name, BAZEL_RESULT))
                file->earlier_tries = tries;
            array_push(arena, files, *file);
        } else if (has_type(path_join(&scratch, folder, *name), S_IFDIR) &&
                   !text_equal(*name, ".git") && !(tries.count && text_equal(*name, BAZEL_TRIES)) &&
                   !(holds(&scratch, folder, FOLDER_JOURNAL) &&
                     text_equal(*name, FOLDER_ARTIFACTS))) {
            search(arena, top, path_join(&scratch, below, *name), files);
        }
    }
}

bool results_find(struct arena *arena, const char *path, struct result_files *files,
                  struct error *error)
{
    if (!file_exists(path))
        return error_set(error, STATUS_USAGE, "there is no file or folder '%s'", path);
    if (file_is_folder(path))
        search(arena, path, ".", files);
    else
        array_push(arena, files, {path});
    return true;
}

static void complete(struct arena *arena, const struct buffer *text, struct cell_result *result)
{
    struct hash hash = hash_start();
    hash_add_text(&hash, result->name);
    hash_add(&hash, buffer_text(text), text->length);
    result->digest = hash_finish_hex(&hash, arena);
    if (result->state == CELL_PASSED && result->tally.of[TEST_FAILED] > result->tally.quarantined)
        result->state = CELL_FAILED;
    if (result->problems.count && !result->reason)
        result->reason = result->problems.items[0].message;
}

/* The values of a cell's matrix can be anything. */
static bool is_of_a_benchmark_tool(const char *text)
{
    return benchmarks_are_in(text) && !strstr(text, "\"verdict\":");
}

bool results_read_file(struct arena *arena, const struct result_file *file,
                       struct cell_results *results, struct error *error)
{
    SCOPED_BUFFER(text);
    struct stat status = {0};
    if (!file_read(file->path, LARGEST_FILE, &text, error))
        return false;
    stat(file->path, &status);
    struct cell_result *result = arena_new(arena, struct cell_result);
    result->started = (double)status.st_mtime;

    format_reader *read = format_read_junit;
    if (has_extension(file->path, ".json") || has_extension(file->path, ".jsonl")) {
        read = has_extension(file->path, ".json") ? format_read_result : format_read_journal;
        encoding_decode(&text, NULL);
        if (read == format_read_result && is_of_a_benchmark_tool(buffer_text(&text)))
            read = format_read_benchmarks;
    }
    if (read == format_read_junit || read == format_read_benchmarks)
        junit_name_by_place(arena, file, result);
    else
        result->folder = path_folder(arena, file->path);
    error->cause = 0;
    if (!read(arena, &text, file->path, result, error)) {
        struct result_file other = file->otherwise ? *file->otherwise : (struct result_file){0};
        other.name = file->name;
        return file->below && error->cause == FORMAT_UNRELATED &&
               (!other.path || results_read_file(arena, &other, results, error));
    }
    array_each (path, &file->earlier_tries) {
        struct cell_results earlier = {0};
        if (!results_read_file(arena, &(struct result_file){*path}, &earlier, error))
            return false;
        array_each (one, &earlier)
            junit_add_earlier_try(arena, *one, result);
    }
    complete(arena, &text, result);
    array_push(arena, results, result);
    return true;
}

bool results_read(struct arena *arena, const char *path, struct cell_results *results,
                  struct error *error)
{
    struct result_files files = {0};
    if (!results_find(arena, path, &files, error))
        return false;
    array_each (file, &files)
        if (!results_read_file(arena, file, results, error))
            return false;
    return true;
}

void results_seal(struct arena *arena, struct cell_result *result)
{
    SCOPED_BUFFER(text);
    struct error error;
    file_read(path_join(arena, result->folder, FOLDER_RESULT), LARGEST_FILE, &text, &error);
    complete(arena, &text, result);
}
