#include "matrix/expr/supplied.h"

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/text.h"
#include "matrix/expr/unknown.h"

enum { DEPTH_LIMIT = 50 };

static const struct position option = {.file = "--set"};

/* The contexts that can be supplied, and the fewest parts in a path into each. */
static const char *const contexts[] = {"github", "inputs", "vars",  "secrets", "env",
                                       "runner", "job",    "needs", "steps",   NULL};
static const size_t fewest_parts[] = {2, 2, 2, 2, 2, 2, 2, 3, 3};

static bool check_path(const struct strings *parts, const char *path, struct error *error)
{
    static const char *const job_fields[] = {"outputs", "result", NULL};
    static const char *const step_fields[] = {"outputs", "outcome", "conclusion", NULL};
    int context = text_index(parts->items[0], contexts);
    if (context < 0)
        return error_choice(error, option, "context", parts->items[0], contexts);
    bool has_outputs = fewest_parts[context] == 3 && parts->count >= 3;
    const char *const *fields = text_equal(contexts[context], "needs") ? job_fields : step_fields;
    if (has_outputs && text_index(parts->items[2], fields) < 0)
        return error_choice(error, option, "field", parts->items[2], fields);
    size_t fewest = fewest_parts[context] + (has_outputs && text_equal(parts->items[2], "outputs"));
    return (parts->count >= fewest && parts->count <= DEPTH_LIMIT) ||
           error_at(error, option,
                    "'%.200s' is not the path of one value, as needs.JOB.outputs.NAME is", path);
}

/* As in $(cat FILE), the line breaks that end a file are not a part of the value. */
static const char *read_text(struct arena *arena, const char *text, struct error *error)
{
    if (*text != '@')
        return text;
    SCOPED_BUFFER(contents);
    if (!document_read_text(text + 1, &contents, error))
        return NULL;
    while (contents.length && strchr("\r\n", contents.bytes[contents.length - 1]))
        buffer_truncate(&contents, contents.length - 1);
    return buffer_keep(&contents, arena);
}

/* Everything is text but the event's payload, where the text "false" would be true. */
static const struct value *typed(struct arena *arena, const char *path, const char *text)
{
    bool in_payload = text_equal(path, "github.event") ||
                      text_equal(path, "github.ref_protected") ||
                      (text_starts_with(path, "github.event.") &&
                       !text_starts_with(path, "github.event.inputs."));
    struct error ignored;
    const struct value *json =
        in_payload ? json_parse(arena, text, strlen(text), option, &ignored) : NULL;
    struct value *value = json ? value_copy(arena, json) : value_string(arena, text);
    value->at = option;
    return value;
}

/* The maps on the way to a value are open, unlike a map that was given whole. */
static const struct value *nest(struct arena *arena, const char *const *parts,
                                const struct value *value)
{
    if (!*parts)
        return value;
    struct value *map = unknown_open_map(arena, *parts);
    value_put(arena, map, *parts, nest(arena, parts + 1, value));
    return map;
}

const struct value *supplied_read(struct arena *arena, const struct strings *assignments,
                                  struct error *error)
{
    const struct value *supplied = value_map(arena);
    array_each (assignment, assignments) {
        const char *path = arena_copy(arena, *assignment, strcspn(*assignment, "="));
        struct strings parts = text_split(arena, path, ".");
        if (!parts.count || !strchr(*assignment, '=')) {
            error_at(error, option, "'%.200s' is not PATH=TEXT or PATH=@FILE", *assignment);
            return NULL;
        }
        const char *text = check_path(&parts, path, error)
                               ? read_text(arena, *assignment + strlen(path) + 1, error)
                               : NULL;
        if (!text)
            return NULL;
        supplied =
            supplied_merge(arena, supplied, nest(arena, parts.items, typed(arena, path, text)));
    }
    return supplied;
}

const struct value *supplied_merge(struct arena *arena, const struct value *value,
                                   const struct value *supplied)
{
    if (!supplied)
        return value;
    if (!supplied->unknown || !value)
        return supplied;
    struct value *map = value_copy(arena, value);
    map->type = VALUE_MAP;
    array_each (member, &supplied->members)
        value_put(arena, map, member->key,
                  supplied_merge(arena, unknown_member(arena, value, member->key), member->value));
    return map;
}

const struct value *supplied_context(struct arena *arena, const struct value *supplied,
                                     const char *name)
{
    return supplied_merge(arena, unknown_open_map(arena, name), value_get(supplied, name));
}
