#include "matrix/project/expand.h"

#include "base/text.h"
#include "base/unicode.h"
#include "matrix/expr/coerce.h"
#include "matrix/project/warnings.h"

enum { NAME_LIMIT = 100, MOST_AXES = 100, MOST_EXCLUDES = 1000 };

/* A bit for each entry of `exclude`. */
struct exclusions {
    uint64_t words[(MOST_EXCLUDES + 63) / 64];
};

/* An include or exclude entry. */
struct entry {
    const struct value *test;      /* its keys that name an axis */
    const struct value *additions; /* the others */
    struct position at;
    bool used;
};
struct entries ARRAY_OF(struct entry);

struct expansion {
    struct arena *arena;
    const struct value *matrix;
    struct value *axes;
    struct entries includes, excludes;
    struct combinations *combinations;
    struct error *error;
};

/* Whether every scalar in `pattern` equals what `value` has at the same path. */
static bool matches(const struct value *pattern, const struct value *value)
{
    if (!value)
        value = &value_null;
    for (size_t i = 0; i < pattern->items.count; i++)
        if (!matches(pattern->items.items[i],
                     i < value->items.count ? value->items.items[i] : NULL))
            return false;
    array_each (member, &pattern->members)
        if (!matches(member->value, value_get(value, member->key)))
            return false;
    return !value_is_scalar(pattern) || coerce_equal(pattern, value);
}

static bool read_axes(struct expansion *expansion)
{
    double product = 1;
    array_each (member, &expansion->matrix->members) {
        const struct value *axis = member->value;
        if (text_equal(member->key, "include") || text_equal(member->key, "exclude"))
            continue;
        if (axis->type != VALUE_LIST)
            return error_at(expansion->error, axis->at, "the axis '%s' must be a list, not %s",
                            member->key, value_describe(expansion->arena, axis));
        if (!axis->items.count)
            return error_at(expansion->error, axis->at, "the axis '%s' has no values", member->key);
        product *= (double)axis->items.count;
        if (product > EXPAND_PRODUCT_LIMIT)
            return error_at(expansion->error, member->at,
                            "with '%s' the axes multiply to more than the limit of %d", member->key,
                            EXPAND_PRODUCT_LIMIT);
        if (expansion->axes->members.count == MOST_AXES)
            return error_at(expansion->error, member->at,
                            "the matrix has more than the limit of %d axes", MOST_AXES);
        value_put(expansion->arena, expansion->axes, member->key, axis);
    }
    return true;
}

static bool read_entries(struct expansion *expansion, const char *key, struct entries *entries)
{
    struct arena *arena = expansion->arena;
    const struct member *given = value_member(expansion->matrix, key);
    if (!given || !text_equal(given->key, key))
        return true;
    if (given->value->type != VALUE_LIST)
        return error_at(expansion->error, given->value->at, "%s must be a list, not %s", key,
                        value_describe(arena, given->value));

    if (entries == &expansion->excludes && given->value->items.count > MOST_EXCLUDES)
        return error_at(expansion->error, given->at,
                        "exclude has more than the limit of %d entries", MOST_EXCLUDES);

    array_each (item, &given->value->items) {
        if (!(*item)->members.count)
            return error_at(expansion->error, (*item)->at,
                            "an entry of %s must be a map with at least one key", key);
        struct value *test = value_map(arena);
        struct value *additions = value_map(arena);
        array_each (member, &(*item)->members) {
            bool is_axis = value_get(expansion->axes, member->key) != NULL;
            if (!is_axis && entries == &expansion->excludes)
                return error_choice(expansion->error, member->at, "axis in exclude", member->key,
                                    value_keys(arena, expansion->axes).items);
            value_put(arena, is_axis ? test : additions, member->key, member->value);
        }
        array_push(arena, entries, {test, additions, (*item)->at});
    }
    return true;
}

static bool add(struct expansion *expansion, struct combination combination)
{
    array_push(expansion->arena, expansion->combinations, combination);
    return expansion->combinations->count <= EXPAND_CELL_LIMIT ||
           error_at(expansion->error, expansion->matrix->at,
                    "the matrix has more than GitHub's limit of %d cells", EXPAND_CELL_LIMIT);
}

static bool add_point(struct expansion *expansion, const struct value *point)
{
    struct value *values = value_copy(expansion->arena, point);
    array_each (include, &expansion->includes) {
        if (matches(include->test, point)) {
            include->used = true;
            value_put_all(expansion->arena, values, include->additions);
        }
    }
    return add(expansion, (struct combination){values, value_copy(expansion->arena, point)});
}

/* For each value of the axis, the entries that do not ask for another. */
static const struct exclusions *exclusions_of(const struct expansion *expansion,
                                              struct arena *arena, const struct member *axis)
{
    const struct values *values = &axis->value->items;
    struct exclusions *sets = arena_new_array(arena, struct exclusions, values->count);
    for (size_t bit = 0; bit < expansion->excludes.count; bit++) {
        const struct value *pattern = value_get(expansion->excludes.items[bit].test, axis->key);
        for (size_t i = 0; i < values->count; i++)
            if (!pattern || matches(pattern, values->items[i]))
                sets[i].words[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return sets;
}

/* A walk through the product of the axes, in which the last turns fastest. */
struct walk {
    struct value *point;
    struct ARRAY_OF(const struct exclusions *) by_axis;
    struct exclusions used;
};

/* `matching` are the entries that fit the point's values before this axis. */
static bool add_points(struct expansion *expansion, struct walk *walk, size_t axis,
                       const struct exclusions *matching)
{
    if (axis == walk->by_axis.count) {
        uint64_t any = 0;
        for (size_t word = 0; word < COUNT_OF(matching->words); word++) {
            any |= matching->words[word];
            walk->used.words[word] |= matching->words[word];
        }
        return any || add_point(expansion, walk->point);
    }
    const struct values *values = &expansion->axes->members.items[axis].value->items;
    for (size_t i = 0; i < values->count; i++) {
        struct exclusions still = walk->by_axis.items[axis][i];
        for (size_t word = 0; word < COUNT_OF(still.words); word++)
            still.words[word] &= matching->words[word];
        walk->point->members.items[axis].value = values->items[i];
        if (!add_points(expansion, walk, axis + 1, &still))
            return false;
    }
    return true;
}

static bool add_product(struct expansion *expansion)
{
    SCOPED_ARENA(scratch);
    struct walk walk = {value_copy(expansion->arena, expansion->axes)};
    struct exclusions all;
    memset(&all, 0xFF, sizeof all);
    array_each (axis, &expansion->axes->members)
        array_push(&scratch, &walk.by_axis, exclusions_of(expansion, &scratch, axis));
    if (walk.by_axis.count && !add_points(expansion, &walk, 0, &all))
        return false;
    for (size_t bit = 0; bit < expansion->excludes.count; bit++)
        expansion->excludes.items[bit].used = walk.used.words[bit / 64] >> bit % 64 & 1;
    return true;
}

bool expand_matrix(struct arena *arena, const struct value *matrix,
                   struct combinations *combinations, struct warnings *warnings,
                   struct error *error)
{
    struct expansion expansion = {arena, matrix, value_map(arena), .combinations = combinations,
                                  .error = error};
    if (matrix->type != VALUE_MAP)
        return error_at(error, matrix->at, "a matrix must be a map of axes, not %s%s",
                        value_describe(arena, matrix),
                        matrix->type == VALUE_LIST ? "; a list of cells goes under include" : "");
    if (!read_axes(&expansion) || !read_entries(&expansion, "include", &expansion.includes) ||
        !read_entries(&expansion, "exclude", &expansion.excludes))
        return false;
    if (!expansion.axes->members.count && !expansion.includes.count)
        return error_at(error, matrix->at, "a matrix needs an axis or an include");
    if (!add_product(&expansion))
        return false;
    array_each (exclude, &expansion.excludes)
        if (!exclude->used)
            warn_at(warnings, exclude->at, "this exclude matches no combination of the axes%s",
                    expansion.includes.count ? "; it cannot remove what include adds" : "");

    array_each (include, &expansion.includes) {
        if (include->used)
            continue;
        struct value *values = value_copy(arena, include->test);
        value_put_all(arena, values, include->additions);
        if (!add(&expansion, (struct combination){values, values}))
            return false;
    }
    return true;
}

static void add_scalars(struct arena *arena, struct buffer *list, const struct value *value)
{
    array_each (item, &value->items)
        add_scalars(arena, list, *item);
    array_each (member, &value->members)
        add_scalars(arena, list, member->value);
    const char *text = value_is_scalar(value) ? coerce_text(arena, value) : "";
    if (*text)
        buffer_join(list, ", ", text);
}

/* The bytes at the start of `text` that make at most `units` UTF-16 units. */
static size_t utf16_fit(const char *text, int units)
{
    const char *fitted = text;
    for (const char *cursor = text, *end = text + strlen(text); cursor < end; fitted = cursor)
        if ((units -= unicode_next(&cursor, end) > 0xFFFF ? 2 : 1) < 0)
            break;
    return (size_t)(fitted - text);
}

const char *expand_name(struct arena *arena, const char *base,
                        const struct combination *combination)
{
    SCOPED_BUFFER(list);
    add_scalars(arena, &list, combination->name_values);
    const char *name = list.length ? arena_format(arena, "%s (%s)", base, list.bytes) : base;
    if (!name[utf16_fit(name, NAME_LIMIT)])
        return name;
    return arena_format(arena, "%.*s...", (int)utf16_fit(name, NAME_LIMIT - 3), name);
}
