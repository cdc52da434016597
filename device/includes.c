#include "device/includes.h"

#include <limits.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum { LARGEST_FILE = 1 << 30 };

const char *const includes_variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", NULL};

struct scan {
    struct arena *arena;
    struct strings folders;
    struct includes *found;
};

/* A compiler looks for a linked file's neighbours beside the link, so that is not followed. */
static void add_file(struct scan *scan, const char *folder, const char *spelling)
{
    char real[PATH_MAX];
    const char *path = path_join(scan->arena, folder, spelling);
    if (!file_exists(path) || file_is_folder(path) ||
        !realpath(path_folder(scan->arena, path), real))
        return;
    path = path_join(scan->arena, real, path_name(path));
    array_each (file, &scan->found->files)
        if (text_equal(file->path, path) && text_equal(file->spelling, spelling))
            return;
    array_push(scan->arena, &scan->found->files, {spelling, path});
}

static bool starts_its_line(const char *text, const char *mark)
{
    while (mark > text && strchr(" \t", mark[-1]))
        mark--;
    return mark == encoding_skip_mark(text) || strchr("\r\n", mark[-1]);
}

/* Every place where the header exists counts, not only the first. */
static void add_header(struct scan *scan, const char *folder, const char *name)
{
    if (text_index(name, scan->found->names.items) < 0)
        array_push(scan->arena, &scan->found->names, name);
    add_file(scan, folder, name);
    array_each (other, &scan->folders)
        add_file(scan, *other, name);
}

static void follow(struct scan *scan, const char *folder, const char *text, const char *mark)
{
    const char *directive = mark + 1 + strspn(mark + 1, " \t");
    if (!text_starts_with(directive, "include"))
        return;
    directive += strlen("include");
    const char *start = directive + strspn(directive, " \t");
    if (*start != '"' && *start != '<') {
        scan->found->incomplete |= starts_its_line(text, mark);
        return;
    }
    add_header(scan, folder, arena_copy(scan->arena, start + 1, strcspn(start + 1, "\">\n")));
}

static bool scan_file(struct scan *scan, size_t index, struct error *error)
{
    SCOPED_BUFFER(contents);
    struct included *file = &scan->found->files.items[index];
    if (!file_read(file->path, LARGEST_FILE, &contents, error))
        return false;
    const char *text = file->text = buffer_keep(&contents, scan->arena);
    file->length = contents.length;

    const char *folder = path_folder(scan->arena, file->path);
    for (const char *mark = strchr(text, '#'); mark; mark = strchr(mark + 1, '#'))
        follow(scan, folder, text, mark);
    return true;
}

static void add_folders(struct scan *scan, const struct strings *folders)
{
    array_each (folder, folders)
        array_push(scan->arena, &scan->folders, *folder);
}

bool includes_find(struct arena *arena, const char *path, const struct strings *forced,
                   const struct strings *folders, struct includes *includes, struct error *error)
{
    struct scan scan = {arena, .found = includes};
    add_folders(&scan, folders);
    for (const char *const *name = includes_variables; *name; name++) {
        const char *list = getenv(*name);
        struct strings listed = text_split(arena, list ? list : "", ":");
        add_folders(&scan, &listed);
    }

    *includes = (struct includes){0};
    add_file(&scan, ".", path);
    if (!includes->files.count)
        return error_set(error, STATUS_FAILED, "%s does not exist", path_to_display(path));
    array_each (name, forced)
        add_header(&scan, ".", *name);
    for (size_t i = 0; i < includes->files.count; i++)
        if (!scan_file(&scan, i, error))
            return false;
    return true;
}

/* Returns the end of the word at `text`. */
static const char *read_word(const char *text, struct buffer *word)
{
    for (; *text && !strchr(" \t\n", *text) && !text_starts_with(text, "\\\n"); text++) {
        if (text_starts_with(text, "\\ ") || text_starts_with(text, "\\#") ||
            text_starts_with(text, "$$"))
            text++;
        buffer_add_byte(word, *text);
    }
    return text;
}

void includes_read_rule(struct arena *arena, const char *path, const char *scratch,
                        struct strings *files)
{
    SCOPED_BUFFER(rule);
    struct error ignored;
    const char *text =
        file_read(path, LARGEST_FILE, &rule, &ignored) ? strstr(buffer_text(&rule), ": ") : NULL;
    while (text && *text) {
        SCOPED_BUFFER(word);
        text = read_word(text + 1, &word);
        if (word.length && !text_starts_with(word.bytes, scratch))
            array_push(arena, files, buffer_keep(&word, arena));
    }
}
