#include "results/metrics/benchmarks.h"

#include <math.h>

#include "base/data/json.h"
#include "base/text.h"

#define BLANKS " \t\r\n"

static benchmarks_reader *const readers[] = {google_benchmark_read, nvbench_read,
                                             pytest_benchmark_read};

const char *benchmarks_text(struct arena *arena, const struct value *map, const char *key)
{
    const char *text = value_get_text(map, key, "");
    return *text ? arena_string(arena, text) : NULL;
}

void benchmark_add(struct arena *arena, struct benchmark *benchmark, struct metric metric)
{
    if (isfinite(metric.value))
        array_push(arena, &benchmark->metrics, metric);
}

static bool has_key(const char *text, const char *key, char opening)
{
    for (const char *at = text; (at = strstr(at, key));) {
        at += strlen(key);
        at += strspn(at, BLANKS ":");
        if (*at == opening)
            return true;
    }
    return false;
}

bool benchmarks_are_in(const char *text)
{
    return has_key(text, "\"benchmarks\"", '[') &&
           (has_key(text, "\"nvbench\"", '{') || has_key(text, "\"machine_info\"", '{') ||
            has_key(text, "\"context\"", '{'));
}

static size_t string_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != '\0');
}

/* Adds the map that `text` starts with, and returns what follows. NaN and Infinity become null. */
static const char *take_document(const char *text, struct buffer *document)
{
    static const char *const numbers[] = {"NaN", "Infinity", "-Infinity"};
    for (int depth = 0; *text;) {
        size_t length = *text == '"' ? string_length(text) : 1;
        bool is_null = false;
        for (size_t i = 0; !is_null && i < COUNT_OF(numbers); i++)
            if ((is_null = text_starts_with(text, numbers[i])))
                length = strlen(numbers[i]);
        buffer_add(document, is_null ? "null" : text, is_null ? strlen("null") : length);
        depth += (*text == '{') - (*text == '}');
        text += length;
        if (!depth && text[-1] == '}')
            break;
    }
    return text + strspn(text, BLANKS);
}

bool benchmarks_read(struct arena *arena, const char *text, const char *path,
                     struct benchmarks *benchmarks, struct strings *others, struct error *error)
{
    while (*text) {
        SCOPED_ARENA(scratch);
        SCOPED_BUFFER(document);
        text = take_document(text, &document);
        const struct value *root = json_parse(&scratch, document.bytes, document.length,
                                              (struct position){.file = path}, error);
        if (!root)
            return false;
        bool known = false;
        for (size_t i = 0; !known && value_get(root, "benchmarks") && i < COUNT_OF(readers); i++)
            known = readers[i](arena, root, benchmarks);
        if (!known)
            array_push(arena, others, buffer_keep(&document, arena));
    }
    return true;
}
