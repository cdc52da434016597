#include "runners/engine/packing/partition.h"

#include <math.h>
#include <stdlib.h>

/* A piece is long if it is this much of a part, and of the mean piece. */
#define LONG_SHARE_OF_PART 0.1
#define LONG_SHARE_OF_MEAN 1.5

static int by_index(const void *left, const void *right)
{
    const struct piece *a = left;
    const struct piece *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

static int by_length(const void *left, const void *right)
{
    const struct piece *a = left;
    const struct piece *b = right;
    return a->seconds != b->seconds ? (a->seconds > b->seconds ? -1 : 1) : by_index(a, b);
}

static void sort(struct pieces *pieces, int (*compare)(const void *, const void *))
{
    if (pieces->count)
        qsort(pieces->items, pieces->count, sizeof *pieces->items, compare);
}

void pieces_sort_longest_first(struct pieces *pieces)
{
    sort(pieces, by_length);
}

void partition_longest_first(struct pieces *pieces, double *loads, size_t count)
{
    pieces_sort_longest_first(pieces);
    array_each (piece, pieces) {
        piece->part = 0;
        for (size_t part = 1; part < count; part++)
            piece->part = loads[part] < loads[piece->part] ? part : piece->part;
        loads[piece->part] += piece->seconds;
    }
}

/* The load that the parts from `first` on reach when `seconds` more go to the lightest of them. */
static double level_of(const double *loads, size_t first, size_t count, double seconds)
{
    for (double ceiling = INFINITY;;) {
        double total = seconds;
        double below = 0;
        for (size_t part = first; part < count; part++) {
            total += loads[part] < ceiling ? loads[part] : 0;
            below += loads[part] < ceiling;
        }
        if (below == 0 || total / below >= ceiling)
            return ceiling;
        ceiling = total / below;
    }
}

void partition_in_runs(struct pieces *pieces, double *loads, size_t count)
{
    double left = 0;
    array_each (piece, pieces)
        left += piece->seconds;
    double total = left;
    pieces_sort_longest_first(pieces);
    struct pieces longest = {pieces->items};
    for (; longest.count < pieces->count; longest.count++) {
        double seconds = pieces->items[longest.count].seconds;
        if (seconds < LONG_SHARE_OF_PART * total / (double)count ||
            seconds < LONG_SHARE_OF_MEAN * total / (double)pieces->count)
            break;
        left -= seconds;
    }
    partition_longest_first(&longest, loads, count);

    struct pieces others = {pieces->items + longest.count, pieces->count - longest.count};
    sort(&others, by_index);
    size_t part = 0;
    double level = level_of(loads, part, count, left);
    array_each (piece, &others) {
        while (part + 1 < count && loads[part] > 0 && loads[part] + piece->seconds / 2 > level)
            level = level_of(loads, ++part, count, left);
        piece->part = part;
        loads[part] += piece->seconds;
        left -= piece->seconds;
    }
}
