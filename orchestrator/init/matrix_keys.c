#include "orchestrator/init/matrix_keys.h"

#include <strings.h>

#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/workflow/schema.h"

bool matrix_keys_has_map(const struct matrix_keys *keys, const char *key)
{
    array_each (combination, &keys->cells) {
        const struct value *value = value_get(combination->values, key);
        if (value && value->type == VALUE_MAP)
            return true;
    }
    return false;
}

struct matrix_keys matrix_keys_list(struct arena *arena, const struct combinations *cells)
{
    struct matrix_keys keys = {arena, *cells};
    struct value *all = value_map(arena);
    array_each (cell, cells)
        value_put_all(arena, all, cell->values);
    array_each (member, &all->members)
        if (schema_check_id(member->key, member->at, &(struct error){0}) &&
            !matrix_keys_has_map(&keys, member->key))
            array_push(arena, &keys.names, member->key);
    return keys;
}

const char *matrix_keys_find(const struct matrix_keys *keys, const char *words)
{
    struct strings wanted = text_split(keys->arena, words, " ");
    array_each (word, &wanted)
        array_each (key, &keys->names)
            if (strcasecmp(*key, *word) == 0)
                return *key;
    return NULL;
}

const char *matrix_keys_text(const struct matrix_keys *keys, size_t cell, const char *key)
{
    const struct value *value = value_get(keys->cells.items[cell].values, key);
    return value ? coerce_text(keys->arena, value) : "";
}
