/* One tree for YAML, JSON and the results of expressions. An arena owns every node. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum value_type {
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_MAP,
    VALUE_UNKNOWN, /* only while a workflow is planned; null in JSON */
};

struct member {
    const char *key;
    const struct value *value;
    struct position at; /* of the key */
    uint32_t hash;      /* of the key, whatever its letter case */
};

struct value {
    enum value_type type;
    struct position at;
    bool exact_keys; /* a map whose keys are case-sensitive; GitHub's, but for `env`, are not */
    bool filtered;   /* a list made by `.*`, through which further indexes reach each item */
    bool boolean;
    double number;
    const char *text; /* a string, or the spelling of any other scalar that came from a file */
    struct values ARRAY_OF(const struct value *) items;
    struct members ARRAY_OF(struct member) members; /* in the order written */
    struct unknown *unknown;                        /* see matrix/expr/unknown.h */
};

extern const struct value value_null;

const struct value *value_boolean(bool boolean);
struct value *value_number(struct arena *arena, double number);
struct value *value_list(struct arena *arena);
struct value *value_map(struct arena *arena);

/* Borrows `text`. NULL gives a null value. */
struct value *value_string(struct arena *arena, const char *text);
struct value *value_from_strings(struct arena *arena, const struct strings *strings);

/* A copy that can be changed without changing the original; the children are shared. */
struct value *value_copy(struct arena *arena, const struct value *value);

void value_append(struct arena *arena, struct value *list, const struct value *item);

/* Sets a key, which is borrowed. A key that is there already keeps its place and spelling. */
struct member *value_put(struct arena *arena, struct value *map, const char *key,
                         const struct value *value);

/* Sets each key of `additions`, which has none if it is no map. */
void value_put_all(struct arena *arena, struct value *map, const struct value *additions);

/* Shorthands for building output. A NULL `text` leaves the key out. */
void value_put_text(struct arena *arena, struct value *map, const char *key, const char *text);
void value_put_number(struct arena *arena, struct value *map, const char *key, double number);

/* Puts `true`, or leaves the key out. */
void value_put_flag(struct arena *arena, struct value *map, const char *key, bool flag);

/* NULL if there is no such key, or `map` is NULL or no map. */
const struct member *value_member(const struct value *map, const char *key);
const struct value *value_get(const struct value *map, const char *key);

/* The keys of a map, which may be NULL. */
struct strings value_keys(struct arena *arena, const struct value *map);

/* Shorthands for reading what a program wrote; a wrong type gives the fallback too. */
const char *value_get_text(const struct value *map, const char *key, const char *fallback);
double value_get_number(const struct value *map, const char *key, double fallback);
bool value_get_flag(const struct value *map, const char *key);

/* The items of the list at `key`; none if there is no such list. */
const struct values *value_get_items(const struct value *map, const char *key);

/* The strings in the list at `key`, copied to the arena. */
struct strings value_get_strings(struct arena *arena, const struct value *map, const char *key);

static inline bool value_is_scalar(const struct value *value)
{
    return value->type != VALUE_LIST && value->type != VALUE_MAP;
}

/* For messages: "a list", "a map", "nothing", or a scalar in quotes. */
const char *value_describe(struct arena *arena, const struct value *value);
