#include "orchestrator/init/named_workflows.h"

#include <stdlib.h>

#include "base/data/document.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/github/contract.h"

#define FILE_START ".github/workflows/gridci-"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { LONGEST_NAME = 40 };

/* The names that are refused would clash with the files or caches of other workflows. */
static bool is_name(const char *name)
{
    static const char *const taken[] = {"test", "nightly", "retry", NULL};
    return strspn(name, LETTERS) && !name[strspn(name, LETTERS "0123456789_-")] &&
           strlen(name) <= LONGEST_NAME && text_index(name, taken) < 0 &&
           !text_ends_with(name, "-nightly") && !strstr(name, "history") &&
           !strstr(name, "timings");
}

static bool is_generated(const char *path)
{
    SCOPED_BUFFER(text);
    return document_read_text(path, &text, &(struct error){0}) &&
           strstr(buffer_text(&text), "gridci init --update tells edits");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool named_workflows_find(struct arena *arena, const char *root, const char *added,
                          struct strings *names, struct value *placeholders, struct error *error)
{
    if (added && !is_name(added))
        return error_set(error, STATUS_USAGE,
                         "--name must be a short word of lower-case letters, digits, - and _ that "
                         "gridci's own files do not use, such as bench; not '%.100s'",
                         added);
    struct strings files = {0};
    glob_paths(arena, root, FILE_START "*.yml", false, &files);
    array_each (file, &files) {
        const char *rest = *file + strlen(FILE_START);
        const char *name = arena_copy(arena, rest, strlen(rest) - strlen(".yml"));
        if (is_name(name) && is_generated(path_join(arena, root, *file)))
            array_push(arena, names, name);
    }
    if (added && text_index(added, names->items) < 0)
        array_push(arena, names, added);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);

    SCOPED_BUFFER(others);
    array_each (name, names)
        buffer_format(&others, ", gridci %s, gridci %s nightly", *name, *name);
    value_put_text(arena, placeholders, "OTHERS", buffer_keep(&others, arena));
    return true;
}

void named_workflows_fill(struct arena *arena, const char *name, struct value *placeholders)
{
    const char *prefix = name ? arena_format(arena, "gridci-%s", name) : "gridci";
    value_put_text(arena, placeholders, "FIRST", name ? NULL : "yes");
    value_put_text(arena, placeholders, "WORKFLOW",
                   name ? arena_format(arena, "gridci %s", name) : "gridci");
    value_put_text(arena, placeholders, "PREFIX", prefix);
    value_put_text(arena, placeholders, "TEST_FILE",
                   name ? arena_format(arena, "%s.yml", prefix) : CONTRACT_WORKFLOW);
}
