#include "runners/suites/ctest/entry.h"

#include <math.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/text.h"
#include "runners/suites/ctest/launcher.h"

struct strings entry_list(struct arena *arena, const struct entry *entry, const char *property)
{
    return value_get_strings(arena, entry->properties, property);
}

bool entry_has(const struct entry *entry, const char *property)
{
    const struct value *value = value_get(entry->properties, property);
    return value && (value->type != VALUE_BOOLEAN || value->boolean);
}

static const struct value *item_at(const struct value *list, double index)
{
    return list && index >= 0 && index < (double)list->items.count
               ? list->items.items[(size_t)index]
               : NULL;
}

static void read_place(struct arena *arena, const struct value *graph, const struct value *test,
                       struct entry *entry)
{
    const char *source = value_get_text(entry->properties, "DEF_SOURCE_LINE", "");
    const char *colon = strrchr(source, ':');
    const struct value *node =
        item_at(value_get(graph, "nodes"), value_get_number(test, "backtrace", -1));
    const struct value *file =
        item_at(value_get(graph, "files"), value_get_number(node, "file", -1));
    entry->file = colon  ? arena_copy(arena, source, (size_t)(colon - source))
                  : file ? file->text
                         : NULL;
    double line = colon ? strtod(colon + 1, NULL) : value_get_number(node, "line", 0);
    entry->line = (int)fmin(fmax(line, 0), INT32_MAX);
}

static struct entry *read_entry(struct arena *arena, const struct value *graph,
                                const struct value *test)
{
    struct entry *entry = arena_new(arena, struct entry);
    entry->name = value_get_text(test, "name", "");
    entry->command = launcher_unwrap(arena, value_get_strings(arena, test, "command"));
    entry->properties = value_map(arena);
    array_each (property, value_get_items(test, "properties"))
        value_put(arena, entry->properties, value_get_text(*property, "name", ""),
                  value_get(*property, "value") ?: &value_null);
    entry->folder = value_get_text(entry->properties, "WORKING_DIRECTORY", NULL);
    read_place(arena, graph, test, entry);
    return entry;
}

/* An index of the entries, by name and by the fixtures that they provide. */
struct role {
    enum role_type { ROLE_TEST, ROLE_SETUP, ROLE_CLEANUP } type;
    const char *name;
    size_t index;
    struct entry *entry;
};
struct roles ARRAY_OF(struct role);

static int compare_roles(const void *left, const void *right)
{
    const struct role *a = left;
    const struct role *b = right;
    int order = a->type != b->type ? (int)a->type - (int)b->type : strcmp(a->name, b->name);
    return order ?: (a->index > b->index) - (a->index < b->index);
}

static struct roles list_roles(struct arena *arena, const struct entries *entries)
{
    struct roles roles = {0};
    array_each (entry, entries) {
        struct strings setups = entry_list(arena, *entry, "FIXTURES_SETUP");
        struct strings cleanups = entry_list(arena, *entry, "FIXTURES_CLEANUP");
        array_push(arena, &roles, {ROLE_TEST, (*entry)->name, roles.count, *entry});
        array_each (name, &setups)
            array_push(arena, &roles, {ROLE_SETUP, *name, roles.count, *entry});
        array_each (name, &cleanups)
            array_push(arena, &roles, {ROLE_CLEANUP, *name, roles.count, *entry});
    }
    if (roles.count)
        qsort(roles.items, roles.count, sizeof *roles.items, compare_roles);
    return roles;
}

/* Adds the other entries that have a role for any of the names in the entry's property. */
static void add_providers(struct arena *arena, const struct roles *roles, enum role_type type,
                          const struct entry *entry, const char *property,
                          struct entries *providers)
{
    SCOPED_ARENA(scratch);
    struct strings names = entry_list(&scratch, entry, property);
    array_each (name, &names) {
        size_t low = 0;
        for (size_t high = roles->count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (compare_roles(&roles->items[middle], &(struct role){type, *name}) < 0)
                low = middle + 1;
            else
                high = middle;
        }
        for (size_t i = low; i < roles->count; i++) {
            const struct role *role = &roles->items[i];
            if (role->type != type || !text_equal(role->name, *name))
                break;
            if (role->entry != entry)
                array_push(arena, providers, role->entry);
        }
    }
}

static void link_entries(struct arena *arena, const struct entries *entries)
{
    SCOPED_ARENA(scratch);
    struct roles roles = list_roles(&scratch, entries);
    array_each (each, entries) {
        struct entry *entry = *each;
        entry->index = (size_t)(each - entries->items);
        add_providers(arena, &roles, ROLE_TEST, entry, "DEPENDS", &entry->after);
        add_providers(arena, &roles, ROLE_SETUP, entry, "FIXTURES_CLEANUP", &entry->after);
        add_providers(arena, &roles, ROLE_SETUP, entry, "FIXTURES_REQUIRED", &entry->after);
        add_providers(arena, &roles, ROLE_SETUP, entry, "FIXTURES_REQUIRED", &entry->setups);
        add_providers(arena, &roles, ROLE_CLEANUP, entry, "FIXTURES_REQUIRED", &entry->cleanups);
        array_each (cleanup, &entry->cleanups)
            array_push(arena, &(*cleanup)->after, entry);
    }
    /* Different folders of a build may each have a test of one name. */
    for (size_t i = 1, number = 1; i < roles.count && roles.items[i].type == ROLE_TEST; i++) {
        const struct role *role = &roles.items[i];
        number = text_equal(role[-1].name, role->name) ? number + 1 : 1;
        if (number > 1)
            role->entry->name = arena_format(arena, "%s #%zu", role->name, number);
    }
}

bool entries_read(struct arena *arena, const char *text, size_t length, struct entries *entries,
                  struct error *error)
{
    const char *start = length && *text == '{' ? text : memmem(text, length, "\n{\n", 3);
    const char *end = start ? memmem(start, (size_t)(text + length - start), "\n}", 2) : NULL;
    if (!end)
        return error_set(error, STATUS_FAILED, "ctest printed no list of tests");
    const struct value *root = json_parse(arena, start, (size_t)(end + 2 - start),
                                          (struct position){"ctest's list of tests"}, error);
    if (!root) {
        error->status = STATUS_FAILED;
        return false;
    }
    array_each (test, value_get_items(root, "tests"))
        array_push(arena, entries, read_entry(arena, value_get(root, "backtraceGraph"), *test));
    link_entries(arena, entries);
    return true;
}

/* One "NAME=OPERATION:VALUE". */
static bool modify(struct arena *arena, const char *text, const struct environment *original,
                   struct environment *environment, struct error *error)
{
    static const char *const operations[] = {
        "string_append",
        "string_prepend",
        "path_list_append",
        "path_list_prepend",
        "cmake_list_append",
        "cmake_list_prepend",
        "set",
        "unset",
        "reset",
        NULL,
    };
    static const char *const separators[] = {"", ":", ";"}; /* for each pair above */
    enum { SET = 2 * COUNT_OF(separators), UNSET, RESET };
    struct position at = {"ENVIRONMENT_MODIFICATION"};
    char *name = arena_string(arena, text);
    char *word = strchr(name, '=');
    char *value = word ? strchr(word, ':') : NULL;
    if (!value)
        return error_at(error, at, "expected NAME=OPERATION:VALUE for '%.*s'",
                        (int)strcspn(text, "="), text);
    *word++ = *value++ = '\0';
    int operation = text_index(word, operations);
    if (operation < 0)
        return error_choice(error, at, "operation", word, operations);

    const char *old = environment_get(environment, name);
    const char *new = operation == UNSET ? NULL : value;
    if (operation == RESET)
        new = environment_get(original, name);
    if (operation < SET && old && *old)
        new = arena_format(arena, "%s%s%s", operation % 2 ? value : old, separators[operation / 2],
                           operation % 2 ? old : value);
    environment_set(arena, environment, name, new);
    return true;
}

bool entry_set_variables(struct arena *arena, const struct entry *entry,
                         struct environment *environment, struct error *error)
{
    struct strings settings = entry_list(arena, entry, "ENVIRONMENT");
    array_each (setting, &settings) {
        const char *equals = *setting + strcspn(*setting, "=");
        environment_set(arena, environment,
                        arena_copy(arena, *setting, (size_t)(equals - *setting)),
                        *equals ? equals + 1 : NULL);
    }
    struct strings changes = entry_list(arena, entry, "ENVIRONMENT_MODIFICATION");
    struct environment original =
        changes.count ? environment_copy(arena, environment) : *environment;
    array_each (change, &changes) {
        if (!modify(arena, *change, &original, environment, error)) {
            error->status = STATUS_FAILED;
            return false;
        }
    }
    return true;
}
