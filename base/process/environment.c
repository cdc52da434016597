#include "base/process/environment.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

struct environment environment_inherited(struct arena *arena)
{
    struct environment environment = {0};
    for (char **entry = environ; *entry; entry++)
        if (strchr(*entry, '='))
            array_push(arena, &environment.entries, *entry);
    return environment;
}

struct environment environment_copy(struct arena *arena, const struct environment *environment)
{
    enum { ROOM_TO_ADD = 8 };
    struct strings entries = environment->entries;
    entries.capacity = entries.count + ROOM_TO_ADD;
    entries.items = arena_new_array(arena, const char *, entries.capacity);
    if (entries.count)
        memcpy(entries.items, environment->entries.items, entries.count * sizeof *entries.items);
    return (struct environment){entries};
}

static const char **find(const struct environment *environment, const char *name)
{
    size_t length = strlen(name);
    array_each (entry, &environment->entries)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    return NULL;
}

const char *environment_get(const struct environment *environment, const char *name)
{
    const char **entry = find(environment, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

void environment_set(struct arena *arena, struct environment *environment, const char *name,
                     const char *value)
{
    struct strings *entries = &environment->entries;
    const char **old = find(environment, name);
    if (old) {
        *old = entries->items[--entries->count];
        entries->items[entries->count] = NULL;
    }
    if (value)
        array_push(arena, entries, arena_format(arena, "%s=%s", name, value));
}

void environment_prepend(struct arena *arena, struct environment *environment, const char *name,
                         const char *folder)
{
    const char *others = environment_get(environment, name);
    environment_set(arena, environment, name,
                    others && *others ? arena_format(arena, "%s:%s", folder, others) : folder);
}

void environment_set_all(struct arena *arena, struct environment *environment,
                         const struct value *variables)
{
    if (!variables)
        return;
    array_each (variable, &variables->members)
        environment_set(arena, environment, variable->key, variable->value->text);
}

struct value *environment_to_value(struct arena *arena, const struct environment *environment)
{
    struct value *map = value_map(arena);
    map->exact_keys = true;
    array_each (entry, &environment->entries) {
        size_t length = strcspn(*entry, "=");
        value_put_text(arena, map, arena_copy(arena, *entry, length), *entry + length + 1);
    }
    return map;
}

const char *environment_find_program(struct arena *arena, const struct environment *environment,
                                     const char *folder, const char *name)
{
    if (strchr(name, '/'))
        return path_join(arena, folder, name);

    const char *search = environment_get(environment, "PATH");
    struct strings places = text_split(arena, search ? search : "/usr/bin:/bin", ":");
    array_each (place, &places) {
        const char *path = path_join(arena, folder, path_join(arena, *place, name));
        if (file_is_program(path))
            return path;
    }
    return NULL;
}

bool environment_is_github_actions(void)
{
    const char *flag = getenv("GITHUB_ACTIONS");
    return flag && text_equal(flag, "true");
}
