/* Splits work of known lengths into even parts. The same lengths always give the same parts. */
#pragma once

#include "base/array.h"

struct piece {
    double seconds;
    size_t index; /* the caller's; it breaks ties */
    size_t part;  /* the result */
};
struct pieces ARRAY_OF(struct piece);

void pieces_sort_longest_first(struct pieces *pieces);

/*
 * Assigns each piece, longest first, to the part with the least load, and leaves the pieces in that
 * order. `loads` holds the starting load of each of the `count` parts, and is updated.
 */
void partition_longest_first(struct pieces *pieces, double *loads, size_t count);

/*
 * As above for the few long pieces. The others follow in their own order, in contiguous runs that
 * even out the parts, because neighbours share fixtures and compiled kernels.
 */
void partition_in_runs(struct pieces *pieces, double *loads, size_t count);
