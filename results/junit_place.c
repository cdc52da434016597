/* A JUnit file does not name its cell, so its place does: "h100.xml", "night-3/h100/junit.xml". */
#include "results/formats.h"

#include <regex.h>
#include <strings.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Such as "run-12", "monday" or "2026-01-02". A bare number may be a version or a shard. */
static bool names_a_run(const char *part)
{
    static const char *const words[] = {"run",      "night",   "nightly",   "day",      "build",
                                        "monday",   "tuesday", "wednesday", "thursday", "friday",
                                        "saturday", "sunday",  NULL};
    SCOPED_ARENA(scratch);
    const char *word = arena_copy(&scratch, part, strcspn(part, "-_0123456789"));
    const char *number = part + strlen(word);
    /* As pytest-benchmark saves them: "0001_1a2b3c4_20260102_030405". */
    bool is_saved = glob_match("0???_*_2???????_??????*", part);
    return timestamp_parse(part) || is_saved ||
           (text_index(word, words) >= 0 && !number[strspn(number, "-_0123456789")]);
}

static bool names_no_cell(const char *part)
{
    static const char *const plain[] = {"junit",       "report",  "reports",
                                        "result",      "results", "test-results",
                                        "test_detail", "output",  NULL};
    return text_index(part, plain) >= 0 || names_a_run(part);
}

/* Drops the extension, and any UUID or hexadecimal suffix, which would differ every night. */
static const char *stem_of(struct arena *arena, const char *name)
{
    const char *dot = strrchr(name, '.');
    char *stem = arena_copy(arena, name,
                            dot && (strcasecmp(dot, ".xml") == 0 || strcasecmp(dot, ".json") == 0)
                                ? (size_t)(dot - name)
                                : strlen(name));
    regex_t random;
    regmatch_t match;
    if (regcomp(&random, "[-_.]([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,})$",
                REG_EXTENDED | REG_ICASE) != 0)
        out_of_memory();
    if (regexec(&random, stem, 1, &match, 0) == 0 && match.rm_so)
        stem[match.rm_so] = '\0';
    regfree(&random);
    return stem;
}

static struct strings parts_of(struct arena *arena, const char *path)
{
    struct strings parts = text_split(arena, path_absolute(arena, path), "/");
    parts.items[parts.count - 1] = stem_of(arena, parts.items[parts.count - 1]);
    return parts;
}

const char *results_run_label(struct arena *arena, const struct result_file *file)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(label);
    struct strings parts = parts_of(&scratch, file->path);
    array_each (part, &parts)
        if (names_a_run(*part))
            buffer_join(&label, "/", *part);
    return buffer_keep(&label, arena);
}

void junit_name_by_place(struct arena *arena, const struct result_file *file,
                         struct cell_result *result)
{
    struct strings parts = parts_of(arena, file->path);
    const char **last = &parts.items[parts.count - 1];
    /* Maven and Gradle write a file for each class. */
    if (text_starts_with(*last, "TEST-"))
        result->shard = *last + strlen("TEST-");

    /* The folder that holds it counts only if nothing below the one that was named does. */
    size_t depth = file->below ? text_split(arena, file->below, "/").count : 1;
    SCOPED_BUFFER(name);
    for (const char **part = last + 1 - depth; part <= last - (result->shard != NULL); part++)
        if (!names_no_cell(*part))
            buffer_join(&name, "/", *part);
    /* The files of a folder that is given one name are the parts of that cell. */
    if (file->name && file->below && name.length && !result->shard)
        result->shard = buffer_keep(&name, arena);
    if (!name.length && parts.count > 1 && !names_no_cell(last[-1]))
        buffer_add_text(&name, last[-1]);
    result->name = file->name ?: name.length ? buffer_keep(&name, arena) : "junit";
}
