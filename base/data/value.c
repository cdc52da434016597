#include "base/data/value.h"

#include <ctype.h>

#include "base/text.h"
#include "base/unicode.h"

const struct value value_null = {.type = VALUE_NULL};

const struct value *value_boolean(bool boolean)
{
    static const struct value booleans[] = {
        {.type = VALUE_BOOLEAN, .boolean = false},
        {.type = VALUE_BOOLEAN, .boolean = true},
    };
    return &booleans[boolean];
}

static struct value *make(struct arena *arena, enum value_type type)
{
    struct value *value = arena_new(arena, struct value);
    value->type = type;
    return value;
}

struct value *value_number(struct arena *arena, double number)
{
    struct value *value = make(arena, VALUE_NUMBER);
    value->number = number;
    return value;
}

struct value *value_string(struct arena *arena, const char *text)
{
    struct value *value = make(arena, text ? VALUE_STRING : VALUE_NULL);
    value->text = text;
    return value;
}

struct value *value_list(struct arena *arena)
{
    return make(arena, VALUE_LIST);
}

struct value *value_map(struct arena *arena)
{
    return make(arena, VALUE_MAP);
}

struct value *value_from_strings(struct arena *arena, const struct strings *strings)
{
    struct value *list = value_list(arena);
    array_each (text, strings)
        value_append(arena, list, value_string(arena, *text));
    return list;
}

struct value *value_copy(struct arena *arena, const struct value *value)
{
    struct value *copy = make(arena, value->type);
    *copy = *value;
    copy->items = (struct values){0};
    copy->members = (struct members){0};
    array_each (item, &value->items)
        array_push(arena, &copy->items, *item);
    array_each (member, &value->members)
        array_push(arena, &copy->members, *member);
    return copy;
}

void value_append(struct arena *arena, struct value *list, const struct value *item)
{
    array_push(arena, &list->items, item);
}

/* FNV-1a over the ASCII bytes alone, so that keys which are equal but for case hash alike. */
static uint32_t hash_key(const char *key)
{
    uint32_t hash = 2166136261U;
    for (; *key; key++)
        if (isascii(*key))
            hash = (hash ^ (uint32_t)toupper(*key)) * 16777619U;
    return hash;
}

static struct member *find(const struct value *map, const char *key, uint32_t hash)
{
    array_each (member, &map->members)
        if (member->hash == hash &&
            (text_equal(member->key, key) ||
             (!map->exact_keys && unicode_compare_caseless(member->key, key) == 0)))
            return member;
    return NULL;
}

struct member *value_put(struct arena *arena, struct value *map, const char *key,
                         const struct value *value)
{
    uint32_t hash = hash_key(key);
    struct member *member = find(map, key, hash);
    if (!member) {
        array_push(arena, &map->members, {.key = key, .at = value->at, .hash = hash});
        member = &map->members.items[map->members.count - 1];
    }
    member->value = value;
    return member;
}

void value_put_all(struct arena *arena, struct value *map, const struct value *additions)
{
    array_each (member, &additions->members)
        value_put(arena, map, member->key, member->value);
}

void value_put_text(struct arena *arena, struct value *map, const char *key, const char *text)
{
    if (text)
        value_put(arena, map, key, value_string(arena, text));
}

void value_put_flag(struct arena *arena, struct value *map, const char *key, bool flag)
{
    if (flag)
        value_put(arena, map, key, value_boolean(true));
}

void value_put_number(struct arena *arena, struct value *map, const char *key, double number)
{
    value_put(arena, map, key, value_number(arena, number));
}

const struct member *value_member(const struct value *map, const char *key)
{
    return map ? find(map, key, hash_key(key)) : NULL;
}

const struct value *value_get(const struct value *map, const char *key)
{
    const struct member *member = value_member(map, key);
    return member ? member->value : NULL;
}

struct strings value_keys(struct arena *arena, const struct value *map)
{
    struct strings keys = {0};
    if (map)
        array_each (member, &map->members)
            array_push(arena, &keys, member->key);
    return keys;
}

const char *value_get_text(const struct value *map, const char *key, const char *fallback)
{
    const struct value *value = value_get(map, key);
    return value && value->type == VALUE_STRING ? value->text : fallback;
}

double value_get_number(const struct value *map, const char *key, double fallback)
{
    const struct value *value = value_get(map, key);
    return value && value->type == VALUE_NUMBER ? value->number : fallback;
}

bool value_get_flag(const struct value *map, const char *key)
{
    const struct value *value = value_get(map, key);
    return value && value->boolean;
}

const struct values *value_get_items(const struct value *map, const char *key)
{
    return &(value_get(map, key) ?: &value_null)->items;
}

struct strings value_get_strings(struct arena *arena, const struct value *map, const char *key)
{
    struct strings strings = {0};
    const struct value *list = value_get(map, key);
    if (!list)
        return strings;
    array_each (item, &list->items)
        if ((*item)->type == VALUE_STRING)
            array_push(arena, &strings, arena_string(arena, (*item)->text));
    return strings;
}

const char *value_describe(struct arena *arena, const struct value *value)
{
    switch (value->type) {
    case VALUE_NULL:
        return "nothing";
    case VALUE_BOOLEAN:
        return value->boolean ? "'true'" : "'false'";
    case VALUE_NUMBER:
        return arena_format(arena, "'%.15g'", value->number);
    case VALUE_STRING:
        return arena_format(arena, "'%.200s'", value->text);
    case VALUE_LIST:
        return "a list";
    case VALUE_MAP:
        return "a map";
    default:
        return "an unknown value";
    }
}
