#include "orchestrator/history/shared_names.h"

#include "base/data/json.h"
#include "base/text.h"

static bool tells_apart(const struct shared_names *all, const char *name,
                        const struct member *member)
{
    array_each (other, all)
        if (text_equal(other->name, name) &&
            !matrix_values_equal(member->value, value_get(other->matrix, member->key)))
            return true;
    return false;
}

static const char *title_of(struct arena *arena, const struct shared_names *all,
                            const struct shared_name *cell)
{
    SCOPED_BUFFER(values);
    array_each (member, &cell->matrix->members) {
        const struct value *value = member->value;
        if (tells_apart(all, cell->name, member))
            buffer_join(
                &values, ", ",
                arena_format(arena, "%s=%s", member->key,
                             value->type == VALUE_STRING ? value->text : json_text(arena, value)));
    }
    return values.length ? arena_format(arena, "%s [%s]", cell->name, values.bytes) : cell->name;
}

struct shared_names shared_names_find(struct arena *arena, struct database *history)
{
    struct shared_names all = {0};
    database_each (row, history,
                   "SELECT DISTINCT cell, text FROM results JOIN texts ON texts.id = matrix"
                   " WHERE text != '{}' AND cell IN (SELECT cell FROM results GROUP BY run, cell"
                   "  HAVING min(matrix) != max(matrix))") {
        const char *text = row_text(arena, row, 1);
        const struct value *matrix =
            json_parse(arena, text, strlen(text), (struct position){0}, &(struct error){0});
        if (matrix)
            array_push(arena, &all, {row_text(arena, row, 0), matrix});
    }
    array_each (cell, &all)
        cell->title = title_of(arena, &all, cell);
    return all;
}

void shared_names_rename(const struct shared_names *shared_names, struct matrix_run *run)
{
    array_each (result, &run->results)
        array_each (cell, shared_names)
            if (text_equal((*result)->name, cell->name) &&
                matrix_values_equal(cell->matrix, (*result)->matrix))
                (*result)->name = cell->title;
}

const char *shared_names_argument(struct arena *arena, const struct shared_names *shared_names,
                                  const struct cell_result *result)
{
    array_each (cell, shared_names)
        if (text_equal(result->name, cell->title))
            return json_text(arena, cell->matrix);
    return result->name;
}
