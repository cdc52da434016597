/* Typed arrays that grow in an arena. A zeroed array is empty. */
#pragma once

#include <string.h>

#include "base/arena.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))

/* The body of an array type: `struct cells ARRAY_OF(struct cell);`. */
#define ARRAY_OF(type)                                                                             \
    {                                                                                              \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Appends an item. A zeroed one always follows the last, so `struct strings` can be an argv. */
#define array_push(arena, array, ...)                                                              \
    do {                                                                                           \
        __typeof__(array) array_ = (array);                                                        \
        __typeof__(*array_->items) item_ = __VA_ARGS__;                                            \
        array_->items =                                                                            \
            array_make_room(arena, array_->items, array_->count, &array_->capacity, sizeof item_); \
        array_->items[array_->count++] = item_;                                                    \
    } while (0)

/* Loops with `item` pointing at each element. The array must not grow meanwhile. */
#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)

/* Appends the items of another array. */
#define array_append(arena, array, other)                                                          \
    do {                                                                                           \
        array_each (each_, other)                                                                  \
            array_push(arena, array, *each_);                                                      \
    } while (0)

struct strings ARRAY_OF(const char *);

static inline void *array_make_room(struct arena *arena, void *items, size_t count,
                                    size_t *capacity, size_t item_size)
{
    if (items && count + 1 < *capacity)
        return items;
    *capacity = count < 4 ? 8 : 2 * count + 2;
    void *larger = arena_allocate(arena, *capacity * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}
