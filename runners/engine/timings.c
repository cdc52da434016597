#include "runners/engine/timings.h"

#include <math.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "results/formats.h"

static int compare_timings(const void *a, const void *b)
{
    return strcmp(((const struct timing *)a)->id, ((const struct timing *)b)->id);
}

static void sort(struct timings *timings)
{
    if (timings->count)
        qsort(timings->items, timings->count, sizeof *timings->items, compare_timings);
}

const struct timing *timings_find(const struct timings *timings, const char *id)
{
    if (!timings->count)
        return NULL;
    return bsearch(&(struct timing){id}, timings->items, timings->count, sizeof *timings->items,
                   compare_timings);
}

struct timings timings_from_journal(struct arena *arena, const struct buffer *text)
{
    SCOPED_ARENA(scratch);
    struct timings timings = {0};
    struct cell_result result = {0};
    struct error error;
    if (!format_read_journal(&scratch, text, "the last run", &result, &error))
        return timings;
    array_each (test, &result.tests)
        if ((*test)->attempts.count)
            array_push(arena, &timings, {arena_string(arena, (*test)->id), test_seconds(*test)});
    sort(&timings);
    return timings;
}

static double seconds_of(const struct value *test)
{
    const struct value *attempts = value_get(test, "attempts");
    if (attempts && attempts->items.count)
        test = attempts->items.items[attempts->items.count - 1];
    return fmax(value_get_number(test, "seconds", 0), 0);
}

bool timings_from_file(struct arena *arena, const char *path, struct timings *timings,
                       struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    struct position at = {.file = path};
    if (!file_read(path, LARGEST_TIMINGS, &text, error)) {
        error->status = STATUS_USAGE;
        return false;
    }
    encoding_decode(&text, NULL);
    const struct value *root = json_parse(&scratch, buffer_text(&text), text.length, at, error);
    if (!root)
        return false;
    const struct value *tests = value_get(root, "tests");
    if (!tests || tests->type != VALUE_LIST)
        return error_at(error, at, "timings need a list 'tests', as result.json has");
    array_each (test, &tests->items) {
        const char *id = value_get_text(*test, "id", NULL);
        if (!id)
            return error_at(error, at, "entry %td of 'tests' has no 'id'",
                            test - tests->items.items + 1);
        array_push(arena, timings, {arena_string(arena, id), seconds_of(*test)});
    }
    sort(timings);
    return true;
}
