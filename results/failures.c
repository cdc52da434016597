#include "results/failures.h"

#include <sys/param.h>

#include "base/text.h"
#include "results/json.h"

#define SEPARATOR "::"

struct strings failures_of_cell(struct arena *arena, const struct cell_result *result,
                                bool with_quarantined)
{
    struct strings ids = {0};
    array_each (test, &result->tests) {
        if ((*test)->status != TEST_FAILED || ((*test)->quarantined && !with_quarantined))
            continue;
        const struct attempt *failure = test_last_failure(*test);
        if (failure && failure->predecessors)
            array_append(arena, &ids, &failure->predecessors->latest);
        array_push(arena, &ids, (*test)->id);
    }
    return ids;
}

/* None, which is the whole cell, if a problem may have kept tests from running. */
static struct strings failed_tests(struct arena *arena, const struct cell_result *result)
{
    array_each (problem, &result->problems)
        if (problem->blame == BLAME_CODE)
            return (struct strings){0};
    return failures_of_cell(arena, result, false);
}

struct failures failures_of_run(const struct matrix_run *run)
{
    struct arena *arena = run->arena;
    struct failures failures = {0};
    array_each (each, &run->results) {
        const struct cell_result *result = *each;
        if (result->state != CELL_FAILED || result->superseded || result->foreign)
            continue;
        array_push(arena, &failures.cells,
                   {result->name, result->shard, result->matrix ?: value_map(arena),
                    failed_tests(arena, result), result->seed});
        if (!failures.options.count)
            failures.options = result->options;
    }
    return failures;
}

static bool is_of_another_shard(const struct failed_cell *cell, const char *shard)
{
    return cell->shard && shard && !text_equal(cell->shard, shard) &&
           text_ends_with(cell->shard, strchr(shard, '/'));
}

const struct failed_cell *failures_find(struct arena *arena, const struct failures *failures,
                                        const struct value *matrix, const char *shard)
{
    struct failed_cell *found = NULL;
    bool whole = false;
    array_each (cell, &failures->cells) {
        bool both_empty = matrix && !matrix->members.count && !cell->matrix->members.count;
        if ((matrix && !both_empty && !matrix_values_equal(matrix, cell->matrix)) ||
            is_of_another_shard(cell, shard))
            continue;
        if (!found) {
            found = arena_new(arena, struct failed_cell);
            *found = (struct failed_cell){cell->name, shard, cell->matrix, .seed = cell->seed};
        }
        if (found->seed != cell->seed)
            found->seed = SEEDS_DIFFER;
        whole |= !cell->tests.count;
        array_append(arena, &found->tests, &cell->tests);
    }
    if (whole)
        found->tests = (struct strings){0};
    return found;
}

/* Returns how many there are. Parameters in brackets may hold any text, and are not searched. */
static size_t find_separators(const char *id, const char **last)
{
    size_t count = 0;
    const char *end = id + strcspn(id, "[");
    for (; (id = strstr(id, SEPARATOR)) && id < end; id += strlen(SEPARATOR), count++)
        *last = id;
    return count;
}

bool failures_widen(struct arena *arena, struct failures *failures)
{
    size_t most = 0;
    const char *last = NULL;
    array_each (cell, &failures->cells)
        array_each (id, &cell->tests)
            most = MAX(most, find_separators(*id, &last));
    if (!most)
        return false;
    array_each (cell, &failures->cells) {
        struct strings wider = {0};
        array_each (id, &cell->tests) {
            bool is_cut = find_separators(*id, &last) == most;
            const char *start = is_cut ? arena_copy(arena, *id, (size_t)(last - *id)) : *id;
            if (text_index(start, wider.items) < 0)
                array_push(arena, &wider, start);
        }
        cell->tests = wider;
    }
    return true;
}

struct value *failures_to_value(struct arena *arena, const struct failures *failures)
{
    struct value *list = value_list(arena);
    array_each (cell, &failures->cells) {
        struct value *map = value_map(arena);
        value_put_text(arena, map, "name", cell->name);
        value_put_text(arena, map, "shard", cell->shard);
        value_put(arena, map, "matrix", cell->matrix);
        value_put(arena, map, "tests", value_from_strings(arena, &cell->tests));
        value_put_number(arena, map, "seed", cell->seed);
        value_append(arena, list, map);
    }
    return list;
}

struct failures failures_from_value(struct arena *arena, const struct value *list)
{
    struct failures failures = {0};
    array_each (map, &list->items)
        array_push(arena, &failures.cells,
                   {value_get_text(*map, "name", ""), value_get_text(*map, "shard", NULL),
                    value_get(*map, "matrix") ?: &value_null,
                    value_get_strings(arena, *map, "tests"),
                    (int)result_json_get_count(*map, "seed")});
    return failures;
}
