#include "orchestrator/bisect/range.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

struct place {
    const char *id;
    ptrdiff_t index; /* in the range, or -1 */
};

static int compare_places(const void *a, const void *b)
{
    return strcmp(((const struct place *)a)->id, ((const struct place *)b)->id);
}

static struct place *find_place(struct place *places, size_t count, const char *id)
{
    return bsearch(&(struct place){id}, places, count, sizeof *places, compare_places);
}

/* `log` has the newest first, and the good end last. */
static void keep_descendants(struct arena *arena, const struct commits *log, struct range *range)
{
    struct place *places = arena_new_array(arena, struct place, log->count);
    for (size_t i = 0; i < log->count; i++)
        places[i] = (struct place){log->items[i].id, -1};
    qsort(places, log->count, sizeof *places, compare_places);

    for (size_t i = log->count; i-- > 0;) {
        struct node node = {0};
        array_each (id, &log->items[i].parents) {
            const struct place *parent = find_place(places, log->count, *id);
            if (parent && parent->index >= 0)
                array_push(arena, &node.parents, (size_t)parent->index);
        }
        if (range->commits.count && !node.parents.count)
            continue;
        find_place(places, log->count, log->items[i].id)->index = (ptrdiff_t)range->commits.count;
        array_push(arena, &range->commits, log->items[i]);
        array_push(arena, &range->graph, node);
    }
}

bool range_load(const struct checkout *checkout, const char *good, const char *bad,
                struct range *range, struct error *error)
{
    struct commits log = {0};
    size_t total;
    const char *base = checkout_merge_base(checkout, good, bad, error);
    if (!base || !checkout_log(checkout, base, bad, SIZE_MAX, &log, &total, error) ||
        !checkout_show(checkout, base, &log, error))
        return false;
    *range = (struct range){0};
    keep_descendants(checkout->arena, &log, range);
    return true;
}

struct strings range_older_branches(struct arena *arena, const struct range *range, size_t index)
{
    struct strings tips = {0};
    array_each (id, &range->commits.items[index].parents) {
        bool within = false;
        array_each (parent, &range->graph.items[index].parents)
            within |= text_equal(*id, range->commits.items[*parent].id);
        if (!within)
            array_push(arena, &tips, *id);
    }
    return tips;
}
