/* Dividing work of known lengths into even parts. The same lengths always give the same parts. */
#pragma once

#include "base/array.h"

struct piece {
    double seconds;
    size_t index; /* the caller's, by which pieces of one length are ordered */
    size_t part;  /* that it has been dealt to */
};
struct pieces ARRAY_OF(struct piece);

/*
 * Deals the pieces, longest first, each to the part with the least so far, and leaves them in that
 * order. `loads` has what each of the `count` parts holds already, and is kept up.
 */
void deal_longest_first(struct pieces *pieces, double *loads, size_t count);

/*
 * The same for the few that are long beside a part. The others follow them in their own order, in
 * unbroken runs that even the parts out, as neighbours share fixtures and compiled kernels.
 */
void deal_in_runs(struct pieces *pieces, double *loads, size_t count);
