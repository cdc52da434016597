#include "base/glob.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

bool glob_match(const char *pattern, const char *text)
{
    const char *end = text + strlen(text);
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (*pattern == '?') {
            pattern++;
            unicode_next(&text, end);
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            unicode_next(&star_end, end);
            text = star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool glob_match_any(const struct strings *patterns, const char *text)
{
    array_each (pattern, patterns)
        if (glob_match(*pattern, text))
            return true;
    return false;
}

/* `reached[i]` says whether the pattern so far can end before `path[i]`. Matches its next item. */
static const char *advance(const char *pattern, const char *path, size_t length, bool *reached)
{
    size_t stars = strspn(pattern, "*");
    if (!stars) {
        for (size_t i = length; i; i--)
            reached[i] =
                reached[i - 1] && (*pattern == '?' ? path[i - 1] != '/' : path[i - 1] == *pattern);
        reached[0] = false;
        for (size_t i = 1; *pattern == '?' && i < length; i++)
            reached[i + 1] |= reached[i] && (path[i] & 0xC0) == 0x80;
        return pattern + 1;
    }
    bool folders = stars > 1 && pattern[stars] == '/';
    bool open = false;
    for (size_t i = 0; i < length; i++) {
        open = (open || reached[i]) && (stars > 1 || path[i] != '/');
        reached[i + 1] |= open && (!folders || path[i] == '/');
    }
    return pattern + stars + folders;
}

bool glob_match_path(const char *pattern, const char *path)
{
    while (text_starts_with(pattern, "./"))
        pattern += strlen("./");
    for (; text_starts_with(path, "../"); path += strlen("../"), pattern += strlen("../"))
        if (!text_starts_with(pattern, "../"))
            return false;

    SCOPED_ARENA(scratch);
    size_t length = strlen(path);
    bool *reached = arena_new_array(&scratch, bool, length + 1);
    reached[0] = true;
    while (*pattern && !text_equal(pattern, "/"))
        pattern = advance(pattern, path, length, reached);
    for (size_t i = 0; i < length; i++)
        if (reached[i] && path[i] == '/')
            return true;
    return reached[length];
}

struct search {
    struct arena *arena;
    const char *folder;
    bool hidden;
    struct strings *paths;
};

static bool lstat_in_folder(const struct search *search, const char *path, struct stat *status)
{
    SCOPED_ARENA(scratch);
    return lstat(path_join(&scratch, search->folder, path), status) == 0;
}

/* Adds the matches of the NULL-terminated `parts` below `path`. */
static void descend(const struct search *search, const char *path, const char *const *parts)
{
    struct stat status;
    SCOPED_ARENA(scratch);
    if (!*parts) {
        if (lstat_in_folder(search, path, &status))
            array_push(search->arena, search->paths, arena_string(search->arena, path));
        return;
    }
    if (!strpbrk(*parts, "*?[\\")) {
        descend(search, path_join(&scratch, path, *parts), parts + 1);
        return;
    }

    bool any_depth = text_equal(*parts, "**");
    if (any_depth && parts[1])
        descend(search, path, parts + 1);
    DIR *entries = opendir(path_join(&scratch, search->folder, path));
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") ||
            fnmatch(*parts, entry->d_name, search->hidden ? 0 : FNM_PERIOD) != 0)
            continue;
        const char *below = path_join(&scratch, path, entry->d_name);
        if (!any_depth || !parts[1])
            descend(search, below, parts + 1);
        if (any_depth && lstat_in_folder(search, below, &status) && S_ISDIR(status.st_mode))
            descend(search, below, parts);
    }
    closedir(entries);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void glob_paths(struct arena *arena, const char *folder, const char *pattern, bool hidden,
                struct strings *paths)
{
    struct strings parts = text_split(arena, pattern, "/");
    if (!parts.count)
        return;
    size_t first = paths->count;
    descend(&(struct search){arena, folder, hidden, paths}, *pattern == '/' ? "/" : ".",
            parts.items);
    if (paths->count > first)
        qsort(paths->items + first, paths->count - first, sizeof *paths->items, compare_paths);
}
